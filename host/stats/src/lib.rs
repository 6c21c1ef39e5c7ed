//! Counts and times each trace point, compares that with an earlier run, and follows packets
//! across nodes. Nothing here opens a file, and memory does not grow with the length of a run.
//! Internal to motetrace: this API may change in any release.
#![forbid(unsafe_code)]

mod baseline;
mod flow;
mod node;
mod points;
mod spread;

pub use baseline::{Baseline, Comparison, Difference, Error, Measure};
pub use flow::{Delivery, Flow, Flows, Lost, Origin};
pub use points::{Points, Row};
pub use spread::Spread;
