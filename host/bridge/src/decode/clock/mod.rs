//! Maps one boot's time to the run's, with a bound on the error.
//!
//! Each frame that states when it was made is a sample of the offset between the two clocks. The
//! offset in use follows a fit of the recent samples slowly, so that intervals stay the mote's own.

mod fit;
mod floats;
#[cfg(test)]
mod tests;

use super::Nanos;
use fit::{Fit, MAX_DRIFT};
use floats::{ceil, floor, max, min};
use motetrace_events::Drift;
use serde::{Deserialize, Serialize};

/// The latency timer of an FTDI adapter, as on a MIB520: it hands bytes on this often.
pub const BATCH_NS: f64 = 16e6;
/// A bit for each tells at which phases of that timer frames were on the wire.
const PHASES: u32 = u64::BITS;
/// Of the samples in so long, only the lowest is kept.
const BUCKET_NS: f64 = 0.5e9;
/// The window has so many of those, and of older ones than `MAX_AGE_NS` only the last.
const BUCKETS: usize = 128;
const MAX_AGE_NS: f64 = 1200e9;
/// If so many in a row are far too late, the mote's clock has lost time.
const STEP_BUCKETS: usize = 12;
/// A packet that is so much later than it can be has waited for a route, and says nothing of the time.
const STALE_NS: f64 = 0.5e9;
/// If all are for so long, it is the mote that has lost time.
const ALL_STALE_NS: f64 = 300e9;
/// A correction changes an interval by at most one part in so many,
const SLEW: f64 = 32.0;
/// unless it is larger than this, and would take too long.
const JUMP_NS: f64 = 0.5e9;

/// What a source declares about the way by which a frame has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Delay {
    /// Its quickest frames take no longer.
    pub least_ns: Nanos,
    /// Others may queue for about so long on the mote, behind the application's packets.
    pub queue_ns: Nanos,
    pub radio: bool,
}

/// When and how a frame reached the host.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Arrival {
    /// Its first byte was on the wire by then.
    pub began: Nanos,
    /// How long its bytes took.
    pub length: Nanos,
    pub link: Delay,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Bucket {
    /// The mote's time at its first sample.
    start: f64,
    /// Its lowest sample.
    mote: f64,
    offset: f64,
    phases: u64,
    link: Delay,
}

/// A time of the run, and how far off it can be if that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub time: Nanos,
    pub error: Option<Nanos>,
}

impl Estimate {
    /// The same for a time that is known to lie in this range, or has to.
    pub fn within(self, earliest: Nanos, latest: Nanos) -> Self {
        let time = self.time.min(latest).max(earliest);
        let moved = time.saturating_sub(self.time).saturating_abs();
        Self { time, error: self.error.map(|error| error.saturating_add(moved)) }
    }
}

/// Which of the [`PHASES`] of a batch a time falls in.
fn phase(time: f64) -> u32 {
    floor(time / (BATCH_NS / f64::from(PHASES))).rem_euclid(PHASES.into()) as u32
}

#[derive(Default, Serialize, Deserialize)]
pub struct Clock {
    buckets: Vec<Bucket>,
    fit: Option<Fit>,
    /// When the first came of the last samples, if those were left out as stale.
    stale_since: Option<Nanos>,
    /// For want of samples, what frames of unknown age say: the offset is no greater.
    ceiling: Option<f64>,
    /// The offset in use, and the mote's time at which it was last used.
    mapping: Option<(f64, f64)>,
}

impl Clock {
    /// A frame that was made at `mote` has arrived.
    pub fn observe(&mut self, mote: f64, arrival: Arrival) {
        let Arrival { began, length, link } = arrival;
        let step = BATCH_NS / f64::from(PHASES);
        let on_the_wire = u64::MAX >> (PHASES - 1).saturating_sub((length as f64 / step) as u32);
        let phases = on_the_wire.rotate_left(phase(mote));
        let sample = Bucket { start: mote, mote, offset: began as f64 - mote, phases, link };
        self.stale_since = self.is_stale(&sample).then(|| self.stale_since.unwrap_or(began));
        if self.stale_since.is_some_and(|since| (began.saturating_sub(since) as f64) < ALL_STALE_NS)
        {
            return;
        }
        if self.stale_since.take().is_some() || self.is_far_too_early(&sample) {
            self.buckets.clear();
        }
        if self.add(sample) {
            self.forget(mote);
            self.fit = Fit::of(&self.buckets);
        }
    }

    /// A frame that was made at `mote` or later has arrived.
    pub fn limit(&mut self, mote: f64, arrival: Arrival) {
        let offset = arrival.began as f64 - mote;
        self.ceiling = Some(self.ceiling.map_or(offset, |ceiling| ceiling.min(offset)));
    }

    /// Whether the fit can be trusted. A packet can have waited for a route for any time, so by radio
    /// that takes two which were made and came a second apart.
    #[inline]
    pub fn is_confirmed(&self) -> bool {
        let Some((first, last)) = self.buckets.first().zip(self.buckets.last()) else {
            return false;
        };
        let made = last.mote - first.mote;
        !last.link.radio || made.min(made + last.offset - first.offset) >= 1e9
    }

    /// Whether it has enough samples that one slow frame does no harm.
    pub fn is_settled(&self) -> bool {
        self.buckets.len() >= 6
    }

    pub fn drift(&self) -> Option<Drift> {
        self.fit?.drift()
    }

    fn is_stale(&self, sample: &Bucket) -> bool {
        self.fit.filter(|_| sample.link.radio).is_some_and(|fit| {
            let offset = fit.offset(sample.mote);
            sample.offset > offset + fit.error(sample.mote, offset) + STALE_NS
        })
    }

    /// Then the earlier samples were stale, as bytes are that a port held before it was opened.
    fn is_far_too_early(&self, sample: &Bucket) -> bool {
        self.buckets.last().is_some_and(|last| {
            let drift = MAX_DRIFT * (sample.mote - last.mote).abs();
            let slack = 2.0 * (BATCH_NS + sample.link.least_ns as f64) + drift;
            let lowest = self.fit.map_or(last.offset, |fit| fit.offset(last.mote));
            sample.offset < lowest - slack
        })
    }

    /// Says whether the fit may change.
    fn add(&mut self, sample: Bucket) -> bool {
        // At first, smaller buckets show the drift sooner.
        let span = self.buckets.first().map_or(0.0, |first| sample.mote - first.start);
        let width = BUCKET_NS.min(span / 32.0).max(1.0);
        let place = self.buckets.partition_point(|bucket| bucket.start <= sample.mote);
        let near =
            |bucket: &&mut Bucket| sample.mote < (bucket.start + width).max(bucket.mote + 1.0);
        let Some(bucket) = self.buckets[..place].last_mut().filter(near) else {
            self.buckets.insert(place, sample);
            return true;
        };
        bucket.phases |= sample.phases;
        let drift = self.fit.map_or(0.0, |fit| fit.offset(sample.mote) - fit.offset(bucket.mote));
        let is_lower = sample.offset < bucket.offset + drift;
        if is_lower {
            *bucket = Bucket { start: bucket.start, phases: bucket.phases, ..sample };
        }
        // One above the line cannot move it, and is taken in with the next bucket.
        is_lower && self.fit.is_none_or(|fit| !fit.is_under(&sample))
    }

    fn forget(&mut self, now: f64) {
        let aged = self.buckets.partition_point(|bucket| bucket.mote < now - MAX_AGE_NS);
        let mut old = aged.saturating_sub(1).max(self.buckets.len().saturating_sub(BUCKETS));
        if let Some(fit) = self.fit {
            let is_far_too_late = |bucket: &&Bucket| {
                let slack = 2.0 * (BATCH_NS + bucket.link.least_ns as f64);
                !bucket.link.radio && bucket.offset > fit.offset(bucket.mote) + slack
            };
            if self.buckets.iter().rev().take_while(is_far_too_late).count() >= STEP_BUCKETS {
                old = self.buckets.len() - STEP_BUCKETS;
            }
        }
        self.buckets.drain(..old);
    }

    fn best_offset(&self, mote: f64) -> Option<f64> {
        self.fit.map(|fit| fit.offset(mote)).or(self.ceiling)
    }

    #[inline(always)]
    fn with_offset(&self, mote: f64, offset: f64) -> Estimate {
        let error = self.fit.map(|fit| ceil(fit.error(mote, offset)));
        Estimate { time: floor(mote + offset + 0.5), error }
    }

    /// The likeliest time of the run at `mote`, if any frame had a time of arrival.
    pub fn estimate(&self, mote: f64) -> Option<Estimate> {
        let offset = self.best_offset(mote).or(self.mapping.map(|(offset, _)| offset))?;
        Some(self.with_offset(mote, offset))
    }

    /// The run's time at the mote's next record. A source without times of arrival puts the boot at
    /// `unobserved`.
    #[inline(always)]
    pub fn map(&mut self, mote: f64, unobserved: Nanos) -> Estimate {
        let best = self.best_offset(mote);
        let (offset, last) = self.mapping.unwrap_or((best.unwrap_or(unobserved as f64), mote));
        let (correction, most) = (best.unwrap_or(offset) - offset, max(mote - last, 0.0) / SLEW);
        let slewed = max(min(correction, most), -most);
        let offset = offset + if correction.abs() > JUMP_NS { correction } else { slewed };
        self.mapping = Some((offset, mote));
        self.with_offset(mote, offset)
    }
}
