//! Model-checks a nesC application against an intruder and faults that its annotation describes.
//! Internal to motetrace: this API may change in any release.
//!
//! The application becomes C, in which each access to memory is checked. `runtime/` adds the
//! scheduler, the radio and the intruder, and `models/` stands in for TinyOS. SPIN searches the
//! states of that, and its trail is played back for the lines of nesC.
#![forbid(unsafe_code)]

mod annotation;
mod error;
mod folder;
mod judge;
mod load;
mod model;
mod print;
mod remarks;
mod spin;
mod trace;
mod vacuity;

pub use error::Error;
pub use judge::{Observer, verify};

use std::path::{Path, PathBuf};
use std::time::Duration;

/// Only makes the files that SPIN and the compiler would get, each with its name. It takes its
/// built-in models from `models/` in `folder`, and starts no process unless the preprocessor does.
pub fn translate(
    job: &Job,
    folder: &Path,
    preprocessing: load::Preprocessing,
) -> Result<[(&'static str, String); 3], Error> {
    let loaded = load::load(job, folder, preprocessing)?;
    Ok(print::print(&model::Model::new(&loaded, job)?).files)
}

/// What to verify, and how.
#[derive(Clone, Debug)]
pub struct Job {
    /// The top-level configuration.
    pub application: PathBuf,
    /// Holds the annotation, in place of the application's comments.
    pub spec: Option<PathBuf>,
    /// More annotation: where each part came from, and its text.
    pub additions: Vec<(String, String)>,
    /// Where more of the application is.
    pub includes: Vec<PathBuf>,
    /// Where the user's models are.
    pub models: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Unless the application is to tell.
    pub tinyos: Option<TinyOs>,
    /// Only the objectives with these names, if there are any.
    pub objectives: Vec<String>,
    /// Whether any event may come between any two statements.
    pub between_statements: bool,
    /// Whether to look for the fewest faults that decide each objective.
    pub sweeps: bool,
    /// Where to leave the model.
    pub keep: Option<PathBuf>,
    /// For each search.
    pub limits: Limits,
    /// The program SPIN.
    pub spin: String,
    /// The host's C compiler.
    pub compiler: String,
}

/// The two generations of TinyOS, which have different libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TinyOs {
    /// 1.x.
    One,
    /// 2.x.
    Two,
}

/// Where a search gives up.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// By the clock.
    pub time: Duration,
    /// In megabytes.
    pub memory: u64,
    /// In steps. Without one, the memory decides.
    pub depth: Option<u32>,
}
