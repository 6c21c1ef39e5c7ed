//! Frames that are either very late, or the start of a new boot with the same counter.
//!
//! One cannot tell which by itself. They are of a new boot if they keep coming while the old one
//! stands still, and late if it goes on.

use super::boot::MAX_TRANSIT;
use super::order::Standing;
use super::stated::Stated;
use super::{Nanos, Run};
use serde::{Deserialize, Serialize};

/// So many different ones make a new boot, if they are spread over time,
const ENOUGH: usize = 3;
/// or so many in any case. No forwarder's queue has more of one node.
const PLENTY: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Doubts {
    /// With the time at which each came.
    frames: Vec<(Stated, Nanos)>,
    /// When a boot last went on.
    progress: Nanos,
}

fn patience(run: &Run) -> Nanos {
    if run.timed { run.wait() / 2 } else { 0 }
}

impl Doubts {
    pub fn concern(&self, standing: Standing) -> bool {
        standing == Standing::StaleStart || standing == Standing::Stale && !self.frames.is_empty()
    }

    /// Says whether they are of a new boot.
    pub fn add(&mut self, frame: Stated, run: &mut Run) -> bool {
        if self.frames.iter().any(|(other, _)| other.position == frame.position) {
            run.summary.duplicate_frames += 1;
            return false;
        }
        self.frames.push((frame, run.now));
        let since = self.frames[0].1.max(self.progress);
        let is_spread = patience(run) > 0 && run.now.saturating_sub(since) >= patience(run);
        self.frames.len() >= if is_spread { ENOUGH } else { PLENTY }
    }

    /// Gives those that this shows to be late. Newer ones may have overtaken an old boot's last frames.
    pub fn note_progress(&mut self, run: &Run) -> impl Iterator<Item = Stated> + use<> {
        self.progress = run.now;
        self.take_until(run.now.saturating_sub(patience(run)))
    }

    pub fn take_expired(&mut self, run: &Run) -> impl Iterator<Item = Stated> + use<> {
        let last = self.frames.last().map_or(0, |&(_, came)| came);
        self.take_until(if run.now.saturating_sub(last) > MAX_TRANSIT { last } else { Nanos::MIN })
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = Stated> + use<> {
        self.take_until(Nanos::MAX)
    }

    fn take_until(&mut self, time: Nanos) -> impl Iterator<Item = Stated> + use<> {
        let count = self.frames.partition_point(|&(_, came)| came <= time);
        Vec::from_iter(self.frames.drain(..count).map(|(frame, _)| frame)).into_iter()
    }
}
