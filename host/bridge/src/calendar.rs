//! What the host's clock said at each moment of a run.

use crate::{Content, Control, Entry};
use motetrace_events::nanos;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The host's clock was set. The run's own time takes no notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    /// When, since the run's start.
    pub time_ns: u64,
    /// When the run started, as the clock has it from then on.
    pub start_utc_ns: u64,
}

/// Turns a run's time into UTC. A simulation's is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Calendar {
    start_utc_ns: Option<u64>,
    steps: Vec<Step>,
}

impl Calendar {
    /// Learns what an entry says of the clock, and tells whether that was news.
    pub fn follow(&mut self, entry: &Entry) -> bool {
        let before = (self.start_utc_ns, self.steps.len());
        match &entry.content {
            Content::Control(Control::Run { start_utc_ns, .. }) => {
                self.start_utc_ns = self.start_utc_ns.or(*start_utc_ns);
            }
            Content::Control(Control::Clock { start_utc_ns, .. }) => {
                let time_ns = nanos(entry.time);
                self.add(&[Step { time_ns, start_utc_ns: *start_utc_ns }]);
            }
            Content::Control(Control::Index(index)) => self.add(&index.steps),
            _ => {}
        }
        before != (self.start_utc_ns, self.steps.len())
    }

    fn add(&mut self, steps: &[Step]) {
        for step in steps {
            if let Err(at) = self.steps.binary_search_by_key(&step.time_ns, |known| known.time_ns) {
                self.steps.insert(at, *step);
            }
        }
    }

    /// The steps so far.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Each setting of the clock, from the one that the run began with.
    pub fn settings(&self) -> impl Iterator<Item = Step> + Clone {
        let first = self.start_utc_ns.map(|start_utc_ns| Step { time_ns: 0, start_utc_ns });
        first.into_iter().chain(self.steps.iter().copied())
    }

    /// What the clock showed at this time of the run.
    pub fn utc_ns(&self, time: Duration) -> Option<u64> {
        let time_ns = nanos(time);
        let steps = &self.steps[..self.steps.partition_point(|step| step.time_ns <= time_ns)];
        let start = steps.last().map(|step| step.start_utc_ns).or(self.start_utc_ns)?;
        Some(start.saturating_add(time_ns))
    }
}
