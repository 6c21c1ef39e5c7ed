//! Finds the unusual sequences in a trace, with no specification. Nothing here opens a file.
//! Internal to motetrace: this API may change in any release.
//!
//! A [`Collector`] takes the input, and a [`Study`] cuts it into sequences and ranks them: among
//! themselves, or by a [`Model`] of a good run. A [`Watch`] holds a live run against a model.
#![forbid(unsafe_code)]

mod change;
mod collector;
mod combining;
mod corpus;
mod cutting;
mod error;
mod explain;
mod grams;
mod libsvm;
mod marks;
mod method;
mod model;
mod names;
mod neighbours;
mod order;
mod ranking;
mod rows;
mod shaping;
mod stored;
mod study;
mod surprisal;
mod svm;
mod watch;

pub use collector::Collector;
pub use cutting::Cut;
pub use error::Error;
pub use marks::{Mark, Marks};
pub use method::{MAX_DEPTH, Method, Settings};
pub use model::Model;
pub use ranking::{Basis, Extent};
pub use shaping::Recipe;
pub use study::Study;
pub use watch::Watch;

use motetrace_events::Notice;

/// Is told how long work goes.
pub trait Observer {
    /// So much of a stage is done.
    fn progress(&mut self, stage: &'static str, done: usize, of: usize);
    /// The user should know this.
    fn notice(&mut self, notice: Notice);
}

/// Keeps the notices.
impl Observer for Vec<Notice> {
    fn progress(&mut self, _: &'static str, _: usize, _: usize) {}

    fn notice(&mut self, notice: Notice) {
        self.push(notice);
    }
}
