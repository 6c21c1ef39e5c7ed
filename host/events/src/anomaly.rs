//! What the miner finds.

use crate::Node;
use std::sync::Arc;
use std::time::Duration;

/// The names of a sequence's events, in order.
pub type Events = Vec<Arc<str>>;

/// Where one sequence was.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    /// Its file, or its sources.
    pub input: Arc<str>,
    /// A file of sequences has none.
    pub node: Option<Node>,
    /// Its number on its node or in its file, from 1.
    pub index: u64,
    /// In a file of sequences.
    pub line: Option<u64>,
    /// Of its first event and its last, if the source has times.
    pub times: Option<(Duration, Duration)>,
}

/// A distinct sequence, and how suspect it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Anomaly {
    /// From 1. A live run has none.
    pub rank: Option<u64>,
    /// Lower is more suspect.
    pub score: f64,
    /// What that is made of, if several methods or depths were used.
    pub scores: Vec<f64>,
    /// How often it has occurred.
    pub count: u64,
    /// What it is.
    pub events: Events,
    /// Whether it is beyond a trained model's threshold.
    pub flagged: bool,
    /// Whether the user has marked it so.
    pub is_bug: bool,
    /// The first, or in a live run the newest.
    pub at: Occurrence,
    /// Only those at the top have one.
    pub why: Option<Box<Why>>,
}

/// What makes a sequence unusual.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Why {
    /// Its least likely step.
    pub transition: Option<Transition>,
    /// The normal sequence that is most like it.
    pub nearest: Option<Nearest>,
    /// Of the events in these two.
    pub lines: Vec<SourceLine>,
    /// The first of the places where it occurred.
    pub occurrences: Vec<Occurrence>,
}

/// One event after some others. `(start)` and `(end)` stand for the ends of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    /// Those just before it.
    pub after: Events,
    /// The event.
    pub event: Arc<str>,
    /// How often it follows them, in the data that was learnt from.
    pub count: u64,
    /// How often anything does.
    pub of: u64,
    /// What follows them most often, and how often.
    pub usual: (Arc<str>, u64),
}

/// A sequence that another is compared with.
#[derive(Clone, Debug, PartialEq)]
pub struct Nearest {
    /// What it is.
    pub events: Events,
    /// How often it occurred.
    pub count: u64,
    /// The events of both.
    pub diff: Vec<(Side, Arc<str>)>,
}

/// Which of two sequences has an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// They agree.
    Both,
    /// Only the unusual one, or the new one.
    Extra,
    /// Only the normal one, or the old one.
    Missing,
}

/// Where a trace point is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// Its name.
    pub event: Arc<str>,
    /// Its file and line.
    pub location: (String, u32),
}

/// A node has begun to behave differently, and has kept to that.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The first sequence of the new kind.
    pub at: Occurrence,
    /// What shows the change best: two events in a row, or a whole sequence with its ends.
    pub sign: Events,
    /// How many sequences before have that, and of how many.
    pub before: (u64, u64),
    /// The same from then on.
    pub after: (u64, u64),
    /// The commonest sequence of the new kind, and its count.
    pub typical: (Events, u64),
    /// The commonest of the old kind.
    pub former: Nearest,
    /// Of the events in the sign and the difference.
    pub lines: Vec<SourceLine>,
}

/// One way in which sequences were scored.
#[derive(Clone, Debug, PartialEq)]
pub struct Scoring {
    /// As `--method` names it.
    pub method: &'static str,
    /// How many events of context it sees, if it has a context.
    pub depth: Option<usize>,
    /// An SVM's nu and gamma.
    pub svm: Option<(f64, f64)>,
    /// A trained one flags the scores below this.
    pub threshold: Option<f64>,
}

/// The totals of mining.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mined {
    /// How traces were cut, as `--cut` says it.
    pub cut: Option<String>,
    /// The methods.
    pub scorings: Vec<Scoring>,
    /// How many sequences were scored.
    pub sequences: u64,
    /// How many of them differ. A live run does not know.
    pub distinct: Option<u64>,
    /// Not scored, since they touch a gap or a reset.
    pub set_aside: u64,
    /// Not scored, since a node's trace begins or ends within them.
    pub unfinished: u64,
    /// Not scored, since the user has marked them so.
    pub harmless: u64,
    /// How many a trained model has flagged.
    pub flagged: Option<u64>,
    /// The events' names, with their numbers in a vector.
    pub alphabet: Vec<(Arc<str>, u32)>,
}

/// The result of one round.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mining {
    /// The most suspect first.
    pub anomalies: Vec<Anomaly>,
    /// The clearest first.
    pub changes: Vec<Change>,
    /// The totals.
    pub totals: Mined,
}
