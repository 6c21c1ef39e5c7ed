//! The engine counts ticks: cycles where the run has a clock, and otherwise nanoseconds.

use crate::datum::Datum;
use motetrace_events::Unit;
use std::time::Duration;

pub type Ticks = i64;

/// Leaves room to add delays and errors. In nanoseconds it is 36 years.
pub const LAST_TICK: Ticks = 1 << 60;
const NANOS: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    hz: Option<u32>,
    /// How many ticks a bare 1 is.
    unit: Ticks,
}

impl Scale {
    pub fn new(unit: Option<Unit>) -> Self {
        match unit {
            Some(Unit::Cycle { hz }) => Self { hz: Some(hz.max(1)), unit: 1 },
            Some(Unit::Time(unit)) => Self { hz: None, unit: Self::new(None).ticks(unit).max(1) },
            None => Self { hz: None, unit: 1 },
        }
    }

    #[inline]
    pub fn ticks(self, time: Duration) -> Ticks {
        let (rate, part) = match self.hz.map(u64::from) {
            Some(hz) => (hz, (u64::from(time.subsec_nanos()) * hz + NANOS / 2) / NANOS),
            None => (NANOS, time.subsec_nanos().into()),
        };
        time.as_secs().saturating_mul(rate).saturating_add(part).min(LAST_TICK as u64) as Ticks
    }

    pub fn duration(self, ticks: Ticks) -> Duration {
        let (ticks, hz) = (ticks.max(0) as u64, self.hz.map_or(NANOS, u64::from));
        Duration::new(ticks / hz, ((ticks % hz * NANOS + hz / 2) / hz) as u32)
    }

    pub fn cycles(self, ticks: Ticks) -> Option<u64> {
        self.hz.map(|_| ticks.max(0) as u64)
    }

    /// A time as the script sees it.
    pub fn bare(self, ticks: Ticks) -> Datum {
        match self.unit {
            1 => Datum::Int(ticks),
            unit if ticks % unit == 0 => Datum::Int(ticks / unit),
            _ => Datum::Float(self.bare_float(ticks)),
        }
    }

    pub fn bare_float(self, ticks: Ticks) -> f64 {
        ticks as f64 / self.unit as f64
    }

    /// In a coarse unit it is a float, so that half of `1s` is not 0.
    pub fn literal(self, duration: Duration) -> Datum {
        let ticks = self.ticks(duration);
        if self.unit == 1 { Datum::Int(ticks) } else { Datum::Float(self.bare_float(ticks)) }
    }

    pub fn delay(self, bare: &Datum) -> Option<Ticks> {
        match bare {
            Datum::Int(count) => Some(count.saturating_mul(self.unit)),
            Datum::Float(count) => Some((count * self.unit as f64).round() as Ticks),
            _ => None,
        }
    }

    /// For people: a time of the run.
    pub fn moment(self, ticks: Ticks) -> String {
        format!("{:.6}", self.duration(ticks).as_secs_f64())
    }

    /// For people: a length of time.
    pub fn length(self, ticks: Ticks) -> String {
        let seconds = self.duration(ticks).as_secs_f64();
        let (number, unit) = match seconds {
            1.0.. | 0.0 => (format!("{seconds:.6}"), "s"),
            0.001.. => (format!("{:.3}", seconds * 1e3), "ms"),
            _ => (format!("{:.3}", seconds * 1e6), "us"),
        };
        format!("{} {unit}", number.trim_end_matches('0').trim_end_matches('.'))
    }
}
