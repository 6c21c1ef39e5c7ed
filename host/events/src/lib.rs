//! The stream of items that every source becomes, and that every view and back end reads.
//! Internal to motetrace: this API may change in any release.
#![forbid(unsafe_code)]

mod anomaly;
mod fact;
mod finding;
mod item;
mod node;
mod request;
mod summary;
mod time;
mod verification;
mod vitals;

pub use anomaly::{
    Anomaly, Change, Events, Mined, Mining, Nearest, Occurrence, Scoring, Side, SourceLine,
    Transition, Why,
};
pub use fact::{Beginning, Catalogue, Controls, Fact, Outline, Progress, Unit};
pub use finding::{Alarm, Blame, Check, Pending, Report, Standing, Trials, Variable, Verdict};
pub use item::{
    Boot, Event, Gap, Hex, Item, Kind, Origin, Packet, Phase, Place, Point, Text, Value,
};
pub use node::Node;
pub use request::{Request, Step};
pub use summary::{NodeTotals, Summary};
pub use time::{duration, nanos, signed_nanos};
pub use verification::{Effort, Executed, Mark, Move, Objective, Scenario, Stroke, Verification};
pub use vitals::{Drift, Gauge, NodeVitals, Vitals};

/// What a run gives its viewer.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// Something happened on a mote.
    Item(Item),
    /// The user should know something about the run itself.
    Notice(Notice),
    /// For back ends: how the run is made up.
    Fact(Fact),
    /// For back ends: how far it has come.
    Progress(Progress),
    /// A back end has found a violation.
    Alarm(Box<Alarm>),
    /// A back end has found an unusual sequence.
    Anomaly(Box<Anomaly>),
}

/// A message about the run. It is no part of the trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// How bad it is.
    pub severity: Severity,
    /// The cause and its place.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

/// How bad a notice is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Nothing is wrong.
    Note,
    /// Something may be missing.
    Warning,
    /// Part of the input cannot be shown. The run goes on, but fails in the end.
    Error,
}

impl Severity {
    /// A notice of this severity, without help.
    pub fn notice(self, message: impl Into<String>) -> Notice {
        Notice { severity: self, message: message.into(), help: None }
    }
}

impl Notice {
    /// Adds what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl From<Notice> for Output {
    fn from(notice: Notice) -> Self {
        Self::Notice(notice)
    }
}
