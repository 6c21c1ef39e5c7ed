//! Labelled transition systems: FSP and Aldebaran models, their composition, reduction and
//! comparison, compositional safety checking, and following a run in a model. Free of I/O.
//! Internal to motetrace: this API may change in any release.
//!
//! A [`Model`] is a file. One of its processes is a [`System`] of components, which [`check`]
//! composes step by step and a [`Follower`] holds against a run. A [`Graph`] is all of a system's
//! states, to count, reduce, compare, slice and write.
#![forbid(unsafe_code)]

mod aut;
mod budget;
mod check;
mod claim;
mod compare;
mod component;
mod conform;
mod dot;
mod error;
mod fsp;
mod graph;
mod label;
mod lts;
mod model;
mod monitor;
mod product;
mod reduce;
mod slices;
mod system;
#[cfg(test)]
mod tests;

pub use budget::Memory;
pub use check::{
    Aspect, Finding, Method, Outcome, Report, Row, Settings, Step, Subject, Trace, check,
};
pub use compare::{Comparison, Distinction};
pub use component::Move;
pub use conform::{Conformance, Coverage, Covered, Follower, Following, Transition};
pub use error::{Error, Overflow};
pub use graph::Graph;
pub use lts::Size;
pub use model::{Importer, Model, Source};
pub use reduce::Equivalence;
pub use slices::{Encoding, Slice, Slices};
pub use system::System;
