//! The full-screen view of a live run. Internal to motetrace: this API may change in any release.
//!
//! `state` takes outputs and keys, `draw` paints a state, and only `screen` touches the terminal.
#![forbid(unsafe_code)]

mod draw;
mod keys;
mod log;
mod nodes;
mod screen;
mod state;
#[cfg(test)]
mod tests;

pub use screen::Screen;
