//! The runtime checker: MEDL, PEDL and SADL over a stream of items. Internal to motetrace: this API
//! may change in any release. `docs/medl.md` has the language, and `docs/checking.md` the verdicts.
//!
//! A [`Script`] is parsed once and compiled to a graph for each run. A [`Checker`] puts the run's
//! items in order, waits until each node has vouched for a stretch of time, and runs the engine on it.
#![forbid(unsafe_code)]

mod catalogue;
mod checker;
mod compile;
mod datum;
mod engine;
mod expr;
mod feed;
mod graph;
mod provisional;
mod scale;
mod script;
mod shapes;
mod source;
mod syntax;

pub use checker::{Checker, Settings};
pub use script::{Files, Script};
pub use source::{Error, Source};
