//! FSP, the notation of Magee and Kramer's LTSA. `docs/fsp.md` is the reference.

mod build;
mod lexer;
mod parse;
mod syntax;

pub use build::system;
pub use parse::read;
pub use syntax::File;
