//! Programs boards through avrdude. Internal to motetrace: this API may change in any release.
//!
//! A [`Job`] puts one image on one board, and says where its trace will arrive. A [`Rollout`]
//! does so for each node of a [`Deployment`].
#![forbid(unsafe_code)]

mod avrdude;
pub mod deployment;
mod error;
mod fit;
mod fuses;
mod job;
pub mod ports;
mod remembered;
mod rollout;
mod route;
mod transcript;

pub use avrdude::program as avrdude_program;
pub use deployment::{Deployment, Listening, Tap};
pub use error::Error;
pub use job::{Flashed, Job, Request, built_for};
pub use remembered::{Firmware, Remembered};
pub use rollout::{Answer, Operator, Outcome, Rollout};
pub use route::Route;
pub use transcript::Progress;
