//! How far the collector's clock is ahead of a gateway's.
//!
//! A gateway reads its clock after a question was sent, and before its answer arrived. That bounds the
//! offset from both sides, whatever the broker's delays are, and nobody's wall clock matters.

use crate::{Nanos, SECOND};

/// Two computers' clocks are taken to drift apart by one part in so many at most: 200 ppm.
const DRIFT: Nanos = 5000;
const MAX_SAMPLES: usize = 128;
/// Beside a newer sample, one so old says nothing more.
const USEFUL: Nanos = 20 * SECOND;

#[derive(Clone, Copy)]
struct Sample {
    /// By the gateway's clock.
    time: Nanos,
    least: Nanos,
    most: Nanos,
}

impl Sample {
    fn at(&self, time: Nanos) -> (Nanos, Nanos) {
        let drift = time.saturating_sub(self.time).saturating_abs() / DRIFT;
        (self.least.saturating_sub(drift), self.most.saturating_add(drift))
    }
}

#[derive(Default)]
pub struct Offsets {
    samples: Vec<Sample>,
    in_use: Option<Nanos>,
    /// How many samples there have been.
    count: u8,
}

impl Offsets {
    /// The gateway's clock showed `time` between these two readings of the collector's.
    pub fn observe(&mut self, time: Nanos, asked: Nanos, answered: Nanos) {
        if self.samples.len() >= MAX_SAMPLES {
            // The earlier half is thinned, and still covers batches that are long overdue.
            let mut place = 0;
            self.samples.retain(|_| {
                place += 1;
                place % 2 == 1 || place > MAX_SAMPLES / 2
            });
        }
        let (least, most) = (asked.saturating_sub(time), answered.saturating_sub(time));
        self.samples.push(Sample { time, least, most });
        self.count = self.count.saturating_add(1);
    }

    /// Whether it has enough samples that one slow answer does no harm.
    pub fn is_settled(&self) -> bool {
        self.count >= 4
    }

    /// The offset at a time of the gateway's, and how far off it can be. Times must not go back much.
    pub fn at(&mut self, time: Nanos) -> Option<(Nanos, Nanos)> {
        let nearest = *self.samples.iter().min_by_key(|sample| sample.time.abs_diff(time))?;
        self.samples.retain(|sample| sample.time >= nearest.time.min(time).saturating_sub(USEFUL));
        let bounds = self.samples.iter().map(|sample| sample.at(time));
        let (mut least, mut most) = bounds.reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)))?;
        if least > most {
            // A clock is being slewed faster than that, so only the nearest sample is trusted.
            let (own, excess) = (nearest.at(time), least.saturating_sub(most));
            (least, most) = (own.0.saturating_sub(excess), own.1.saturating_add(excess));
        }
        // It moves only when it must, since each move would pass for a mote's jitter.
        let (middle, play) = (least.midpoint(most), most.saturating_sub(least) / 4);
        let offset = self.in_use.unwrap_or(middle);
        let offset = offset.min(middle.saturating_add(play)).max(middle.saturating_sub(play));
        self.in_use = Some(offset);
        Some((offset, offset.saturating_sub(least).max(most.saturating_sub(offset))))
    }
}
