//! Fits a line under a window of samples, and says how far from it the truth can be.
//!
//! A frame cannot arrive before it was made, so the true offset between the clocks lies below all
//! samples. The line is the edge of their lower hull at the middle of the window. It is too high by
//! the link's least delay, which no one-way arrival can show, and by what the samples have missed of
//! that: on a cable, because no frame was sent just before a batch left the USB adapter.

use super::floats::{max, min};
use super::{BATCH_NS, Bucket, PHASES, phase};
use motetrace_events::Drift;
use serde::{Deserialize, Serialize};
use std::array::from_fn;

/// No UART works with a clock that is further off.
pub const MAX_DRIFT: f64 = 0.02;
/// Crystals stay within this. A slope that could be mere noise is not used until it matters more.
const USUAL_DRIFT: f64 = 200e-6;
/// How far a clock's rate may move, with the temperature, while no sample comes.
const WANDER: f64 = 50e-6;
/// Samples that are further apart leave a hole in which that matters.
const HOLE_NS: f64 = 20e9;
/// One packet can take so long. The quickest of several is soon much nearer to the least delay.
const RADIO_JITTER_NS: f64 = 2e9;
/// The line is held against the lowest sample in each of so many parts of the window.
const PARTS: usize = 8;
/// The line can tilt, so at its ends it is further off than any of those.
const TILT: f64 = 1.5;
/// The slope of a shorter window is mostly noise.
const DRIFT_HALF_SPAN_NS: f64 = 5e9;

/// All times are in nanoseconds, and `mote` is one of the mote's.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fit {
    middle: f64,
    half_span: f64,
    /// The line's offset at `middle`.
    offset: f64,
    slope: f64,
    /// The lowest sample's offset.
    flat: f64,
    least_delay: f64,
    missed: f64,
    /// The start of the latest samples that have no hole between them.
    dense_from: f64,
}

impl Fit {
    /// The buckets are in the order of the mote's time.
    pub fn of(buckets: &[Bucket]) -> Option<Self> {
        let (first, last) = (buckets.first()?.mote, buckets.last()?.mote);
        let (middle, half_span) = (first.midpoint(last), (last - first) / 2.0);
        let slope = slope_under(buckets, middle).clamp(-MAX_DRIFT, MAX_DRIFT);
        let level = |bucket: &Bucket| bucket.offset - slope * (bucket.mote - middle);

        let part = |b: &Bucket| {
            (((b.mote - first) / (last - first) * PARTS as f64) as usize).min(PARTS - 1)
        };
        let starts: [usize; PARTS + 1] = from_fn(|n| buckets.partition_point(|b| part(b) < n));
        let parts = starts.windows(2).filter_map(|ends| buckets.get(ends[0]..ends[1]));
        let lowest =
            parts.filter(|part| !part.is_empty()).map(|part| least(part.iter().map(level)));
        let (offset, highest) =
            lowest.fold((f64::INFINITY, f64::MIN), |(low, high), it| (min(it, low), max(it, high)));
        let halves = buckets.split_at(buckets.partition_point(|bucket| bucket.mote <= middle));
        let halves = <[_; 2]>::from(halves).into_iter().filter(|half| !half.is_empty());
        let unseen = most(halves.map(|half| unseen_delay(half, slope)));
        let hole = buckets.windows(2).rfind(|pair| pair[1].mote - pair[0].mote > HOLE_NS);
        Some(Self {
            middle,
            half_span,
            offset,
            slope,
            flat: least(buckets.iter().map(|bucket| bucket.offset)),
            least_delay: most(buckets.iter().map(|bucket| bucket.link.least_ns as f64)),
            missed: TILT * unseen.max(highest - offset),
            dense_from: hole.map_or(first, |pair| pair[1].mote),
        })
    }

    fn line(&self, mote: f64) -> f64 {
        self.offset + self.slope * (mote - self.middle)
    }

    /// Whether its line, and the offset that it gives, are below this sample.
    pub fn is_under(&self, sample: &Bucket) -> bool {
        max(self.line(sample.mote), self.offset(sample.mote)) < sample.offset
    }

    /// The mote's, once the window is long enough to show one.
    pub fn drift(&self) -> Option<Drift> {
        let (ppm, doubt_ppm) = (-1e6 * self.slope, 1e6 * self.missed / TILT / self.half_span);
        (self.half_span >= DRIFT_HALF_SPAN_NS).then_some(Drift { ppm, doubt_ppm })
    }

    /// The likeliest offset.
    #[inline]
    pub fn offset(&self, mote: f64) -> f64 {
        let is_noise = self.half_span * max(self.slope.abs(), USUAL_DRIFT) < self.missed / TILT;
        if is_noise { self.flat } else { self.line(mote) }
    }

    /// How far the true offset can be from this one.
    #[inline]
    pub fn error(&self, mote: f64, offset: f64) -> f64 {
        let (near, distance) = (self.least_delay + self.missed, (mote - self.middle).abs());
        let outside = max(max(self.dense_from - mote, mote - self.middle - self.half_span), 0.0);
        let leverage = if distance > self.half_span { distance / self.half_span } else { 1.0 };
        let by_line = near * leverage + WANDER * outside + (offset - self.line(mote)).abs();
        let by_drift = near + MAX_DRIFT * (distance + self.half_span) + (offset - self.flat).abs();
        min(by_line, by_drift)
    }
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, |least, value| min(value, least))
}

fn most(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |most, value| max(value, most))
}

/// The slope of the lower hull at `mote`.
fn slope_under(buckets: &[Bucket], mote: f64) -> f64 {
    let edge = |a: &Bucket, b: &Bucket| (b.offset - a.offset, max(b.mote - a.mote, 1.0));
    let is_as_steep = |(rise, run): (f64, f64), (other_rise, other_run): (f64, f64)| {
        rise * other_run >= other_rise * run
    };
    let mut hull = Vec::<&Bucket>::with_capacity(buckets.len());
    for bucket in buckets {
        while matches!(hull[..], [.., a, b] if is_as_steep(edge(a, b), edge(b, bucket))) {
            hull.pop();
        }
        hull.push(bucket);
    }
    let found = hull.windows(2).find(|ends| ends[1].mote > mote).map(|ends| edge(ends[0], ends[1]));
    found.map_or(0.0, |(rise, run)| rise / run)
}

/// By how much even the quickest of these samples may be slower than the link can be.
///
/// A cable's frames wait for the adapter's timer, whose phase is not known. It may lie at the end of
/// the longest stretch of phases in which none was on the wire, as it well can if all are periodic.
fn unseen_delay(buckets: &[Bucket], slope: f64) -> f64 {
    if buckets.iter().any(|bucket| bucket.link.radio) {
        return RADIO_JITTER_NS / (buckets.len() as f64).powi(3);
    }
    let step = BATCH_NS / f64::from(PHASES);
    let mut unseen =
        !buckets.iter().fold(0, |seen, b| seen | b.phases.rotate_left(phase(slope * b.mote)));
    let mut longest = 0;
    while unseen != 0 && longest < PHASES {
        (unseen, longest) = (unseen & unseen.rotate_left(1), longest + 1);
    }
    let queue = most(buckets.iter().map(|bucket| bucket.link.queue_ns as f64));
    f64::from(longest + 1) * step + queue / buckets.len() as f64
}
