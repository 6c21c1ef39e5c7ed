//! When a step may truly have happened, and which steps are surely before which.

use super::Record;
use crate::scale::Ticks;
use std::rc::Rc;

/// How far a crystal's rate is taken to be from the nominal one.
const DRIFT: f64 = 1e-4;
/// A mote's timer counts at most so many cycles at a time.
const GRAIN: Ticks = 1024;

#[derive(Clone, Copy, Debug, Default)]
pub struct Stamp {
    /// As the trace states it.
    pub time: Ticks,
    pub earliest: Ticks,
    pub latest: Ticks,
    /// Whether it keeps its place among other exact steps, even those of the same time.
    pub is_exact: bool,
    /// Whether it stands for any number of steps between those two times.
    pub is_wide: bool,
    /// The records of one thread are in their true order. 0 is none.
    pub thread: u32,
    /// Of the record that it comes from. It rises in each thread, and is 0 for the run's start.
    pub serial: u64,
    /// For a timer, how long after that record it is.
    pub delay: Option<Ticks>,
    pub clock: Option<OwnClock>,
}

/// What the mote's own clock said.
#[derive(Clone, Copy, Debug)]
pub struct OwnClock {
    pub boot: u32,
    /// The stated time, less the cycles since that boot.
    pub offset: Ticks,
}

#[derive(Clone, Debug)]
pub struct Moment {
    pub stamp: Stamp,
    /// The number of its step, once that has begun.
    pub step: u64,
    pub record: Option<Rc<Record>>,
}

impl Stamp {
    pub fn exact(time: Ticks, serial: u64) -> Self {
        Self { time, earliest: time, latest: time, is_exact: true, serial, ..Self::default() }
    }

    pub fn error(&self) -> Ticks {
        (self.time - self.earliest).max(self.latest - self.time)
    }

    pub fn after(&self, delay: Ticks) -> Self {
        let [time, earliest, latest] =
            [self.time, self.earliest, self.latest].map(|it| it.saturating_add(delay));
        Self {
            time,
            earliest,
            latest,
            delay: Some(self.delay.unwrap_or(0).saturating_add(delay)),
            ..*self
        }
    }

    /// One that covers both.
    pub fn hull(&self, other: &Self) -> Self {
        let is_alike = (self.thread, self.delay) == (other.thread, other.delay);
        Self {
            time: self.time.min(other.time),
            earliest: self.earliest.min(other.earliest),
            latest: self.latest.max(other.latest),
            is_exact: false,
            is_wide: true,
            thread: if is_alike { self.thread } else { 0 },
            serial: self.serial.max(other.serial),
            delay: self.delay.max(other.delay),
            clock: None,
        }
    }

    pub fn offset(&self) -> Ticks {
        self.clock.map_or(0, |clock| clock.offset)
    }

    /// Whether both come from one record, so that their errors are the same.
    pub fn is_akin(&self, other: &Self) -> bool {
        self.serial == other.serial && !self.is_wide && !other.is_wide
    }

    /// How far the stated time between the two can be from the true one, if the mote has counted it.
    /// Each time may be far off, but on one boot both are off by much the same.
    pub fn own_error(&self, other: &Self) -> Option<Ticks> {
        if self.is_akin(other) {
            return Some(0);
        }
        let (a, b) = self.clock.zip(other.clock).filter(|(a, b)| a.boot == b.boot)?;
        let [from, to] = [self, other].map(|stamp| stamp.time - stamp.delay.unwrap_or(0));
        let drift = (from.abs_diff(to) as f64 * DRIFT) as Ticks;
        (self.thread == other.thread && self.thread != 0)
            .then(|| (a.offset - b.offset).abs() + drift + GRAIN)
    }
}

impl Moment {
    /// One that is still to come.
    pub fn ahead(stamp: Stamp, record: Option<Rc<Record>>) -> Rc<Self> {
        Rc::new(Self { stamp, step: u64::MAX, record })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.stamp.is_akin(&other.stamp) && self.stamp.delay == other.stamp.delay
    }

    /// Whether it is before `other` in each trace that fits the evidence.
    pub fn is_before(&self, other: &Self) -> bool {
        let (a, b) = (&self.stamp, &other.stamp);
        let is_start = |stamp: &Stamp| stamp.serial == 0 && stamp.delay.is_none();
        if is_start(a) || is_start(b) {
            return !is_start(b);
        } else if a.is_exact && b.is_exact || a.is_akin(b) {
            return (a.time, self.step) < (b.time, other.step);
        }
        // A timer runs after the records of its time.
        let wins_a_tie = a.delay.is_none() && b.delay.is_some();
        let is_in_turn = a.thread == b.thread && a.thread != 0 && a.serial < b.serial;
        a.latest < b.earliest + Ticks::from(wins_a_tie)
            || is_in_turn && (a.delay.is_none() || a.delay < b.delay)
            || !a.is_wide && a.own_error(b).is_some_and(|error| b.time - a.time > error)
    }
}

/// The largest error among the steps that are under way, rounded up to a power of two.
#[derive(Clone, Default)]
pub struct Reach {
    /// By the exponent: until when it is needed.
    until: Vec<Ticks>,
}

impl Reach {
    pub fn add(&mut self, error: Ticks, until: Ticks) {
        let exponent = (error.clamp(1, 1 << 56) as u64).next_power_of_two().ilog2() as usize;
        self.until.resize(self.until.len().max(exponent + 1), Ticks::MIN);
        self.until[exponent] = self.until[exponent].max(until);
    }

    pub fn at(&self, now: Ticks) -> Ticks {
        self.until.iter().rposition(|until| now <= *until).map_or(0, |exponent| 1 << exponent)
    }
}
