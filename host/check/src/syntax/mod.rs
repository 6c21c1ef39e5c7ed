//! Reads MEDL, PEDL and SADL, which share their words and their expressions.

mod declarations;
mod expressions;
mod parser;
mod tokens;
mod tree;

pub use declarations::{Language, parse};
pub use expressions::parse_value;
pub use tree::*;
