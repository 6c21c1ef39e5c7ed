//! Makes one HTML page of a run and of what was found in it. Nothing here opens a file.
//! Internal to motetrace: this API may change in any release.
//!
//! A [`Recording`] takes the run's stream, and becomes a [`Page`]. A page is a list of sections that
//! know nothing of each other. The HTML, CSS and JavaScript are in the folder `page/`.
#![forbid(unsafe_code)]

mod findings;
mod modules;
mod page;
mod problems;
mod recording;
mod rows;
mod sections;
mod sources;
mod verification;
mod words;

pub use modules::Module;
pub use page::{Page, Section, is_page};
pub use recording::{DEFAULT_LIMIT, Recording};
pub use sections::Results;
pub use sources::Finder;
