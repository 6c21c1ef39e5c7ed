//! What a back end needs to know of a run, besides its items.

use crate::{Node, Point};
use std::sync::Arc;
use std::time::Duration;

/// It comes before the items that it is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// A run begins, and any earlier one is over.
    Run(Beginning),
    /// The names that a firmware, the probes or a file's header can give.
    Catalogue(Arc<Catalogue>),
    /// What the source counts its times in.
    Unit(Unit),
    /// A log has columns for errors or gaps, so that a row can reach back before earlier ones.
    Inexact,
    /// This node takes part, whether or not it is ever heard.
    Node {
        /// Which.
        node: Node,
        /// Whether its silence proves that it has recorded nothing.
        lossless: bool,
    },
}

/// How a run begins.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Beginning {
    /// Its file, or its sources.
    pub name: String,
    /// Later than zero in a window or a part of a run.
    pub time: Duration,
    /// Whether the motes may have been running before that.
    pub midway: bool,
    /// Whether it is a log, whose items come in the order of their times and with no [`Progress`].
    pub is_log: bool,
    /// The nodes that its file was narrowed to, if any. The others' silence proves nothing.
    pub only: Vec<Node>,
}

/// Names, and what they stand for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalogue {
    /// The file that they come from.
    pub name: String,
    /// All that it can report.
    pub points: Vec<Arc<Point>>,
    /// Whether the source can report no others, as with a firmware's table.
    pub is_complete: bool,
    /// What a script may steer, if the firmware was built for that.
    pub controls: Option<Controls>,
}

/// What a firmware has registered for steering.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    /// Those that can be set.
    pub variables: Vec<String>,
    /// Each with the number of its arguments.
    pub handlers: Vec<(String, usize)>,
    /// Groups of trace points that can be switched.
    pub groups: Vec<String>,
    /// The places at which the firmware obeys.
    pub safe_points: Vec<String>,
}

/// What a bare number of time counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Cycles of a CPU.
    Cycle {
        /// Its nominal clock.
        hz: u32,
    },
    /// The unit of a column.
    Time(Duration),
}

/// Time has passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// All that a node has recorded so far has been given, as an item or in a gap.
    Heard {
        /// Which.
        node: Node,
        /// Up to when.
        time: Duration,
        /// How far that can be from the truth.
        error: Duration,
    },
    /// A node has started afresh, and with that lost whatever it had not sent. Its boot is to follow.
    Reset {
        /// Which.
        node: Node,
        /// When its earlier boot was last heard.
        since: Duration,
    },
    /// The run has lasted so long.
    Tick {
        /// The host's time.
        now: Duration,
        /// What has arrived from before this time has been given.
        released: Duration,
    },
}

/// The facts of a whole run, which an export needs besides the items if a check of it is to agree
/// with one of the run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// How it began.
    pub beginning: Beginning,
    /// Each different unit that was stated.
    pub units: Vec<Unit>,
    /// The nodes that were said to take part, and whether each is lossless.
    pub members: Vec<(Node, bool)>,
    /// How many nodes had items.
    pub nodes: usize,
}

impl Outline {
    /// Takes the run's next fact.
    pub fn learn(&mut self, fact: &Fact) {
        match fact {
            Fact::Run(beginning) => self.beginning = beginning.clone(),
            Fact::Unit(unit) if !self.units.contains(unit) => self.units.push(*unit),
            Fact::Node { node, lossless } => self.members.push((node.clone(), *lossless)),
            _ => {}
        }
    }

    /// The run's one clock, if it counts cycles and all its motes have the same.
    pub fn clock_hz(&self) -> Option<u32> {
        if let [Unit::Cycle { hz }] = self.units[..] { Some(hz) } else { None }
    }
}
