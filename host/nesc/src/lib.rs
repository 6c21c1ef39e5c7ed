//! A front end for nesC. Internal to motetrace: this API may change in any release.
//!
//! The [`Loader`] finds, preprocesses and parses an application's files. The [`Extractor`]
//! instantiates and wires its components, and turns each function that can run into a [`program`]
//! whose integers, pointers and structs are the AVR's.
#![forbid(unsafe_code)]

mod compiler;
mod load;
mod lower;
mod preprocess;
pub mod program;
mod source;
pub mod syntax;
pub mod types;

pub use compiler::{Compiler, Preprocessor};
pub use load::{Folder, Loader};
pub use lower::{Binding, Extractor, Hook, Observation, Observer, Outside, Viewpoint};
pub use source::{Error, Fault, Files, Position, Span};
