//! The grammar of nesC, which is C's with components, and with new statements and expressions in it.
//! Those reach into every part of C's grammar, so a parser of plain C does not serve.

mod components;
mod declarations;
mod expressions;
mod parser;
mod statements;
pub(crate) mod tokens;
pub mod tree;

pub(crate) use components::includes;
pub(crate) use expressions::NEEDS_MODEL;
pub(crate) use parser::Dependencies;
pub use parser::{Parser, Stop};
