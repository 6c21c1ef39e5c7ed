//! The time of a live run, and what the host's own clock does meanwhile.

use crate::run::TICK;
use motetrace_bridge::{Content, Control, Entry};
use motetrace_events::nanos;
use std::time::{Duration, SystemTime};

/// Less than this is no step. NTP itself steps from 128 ms on, and slews what is less.
const LEAST_STEP: Duration = Duration::from_millis(50);
/// Two clocks that were read further apart than this cannot be compared.
const AT_ONCE: Duration = Duration::from_millis(5);
/// No busy host is this late for a tick.
const STANDSTILL: Duration = Duration::from_secs(5);

/// Counts real time from the run's start. Nobody can set it, and it goes on while the host sleeps.
#[derive(Clone, Copy)]
pub struct Clock {
    start: Duration,
    /// How long before that the run began.
    lead: Duration,
    pub start_utc_ns: u64,
}

impl Clock {
    pub fn start() -> Self {
        Self { start: uptime(), lead: Duration::ZERO, start_utc_ns: utc_ns() }
    }

    /// The clock of a run that began so long before this one's.
    pub fn begun_earlier(self, by: Duration) -> Self {
        let start_utc_ns = self.start_utc_ns.saturating_sub(nanos(by));
        Self { lead: self.lead + by, start_utc_ns, ..self }
    }

    pub fn now(&self) -> Duration {
        self.lead + uptime().saturating_sub(self.start)
    }

    /// The run's start as the host's clock now has it, unless this thread was held up in asking.
    pub fn present_start_utc_ns(&self) -> Option<u64> {
        let (before, utc_ns, after) = (self.now(), utc_ns(), self.now());
        (after.saturating_sub(before) < AT_ONCE).then(|| utc_ns.saturating_sub(nanos(before)))
    }
}

/// `Instant` stands still in a suspend, on Linux and on macOS, while the motes go on.
#[cfg(unix)]
fn uptime() -> Duration {
    use rustix::time::{ClockId, clock_gettime};
    #[cfg(target_os = "linux")]
    let now = clock_gettime(ClockId::Boottime);
    #[cfg(not(target_os = "linux"))]
    let now = clock_gettime(ClockId::Monotonic);
    now.try_into().unwrap_or_default()
}

#[cfg(not(unix))]
fn uptime() -> Duration {
    use std::{sync::LazyLock, time::Instant};
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    FIRST.elapsed()
}

fn utc_ns() -> u64 {
    nanos(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// Makes the ticks, and before one says what has happened to the host's time since the last.
pub struct Ticker {
    last: Duration,
    start_utc_ns: u64,
}

impl Ticker {
    pub fn new(start_utc_ns: u64, now: Duration) -> Self {
        Self { last: now, start_utc_ns }
    }

    pub fn due(&self) -> Duration {
        self.last + TICK
    }

    pub fn tick(&mut self, now: Duration, present_start_utc_ns: Option<u64>) -> Vec<Entry> {
        let mut entries = Vec::new();
        let last = std::mem::replace(&mut self.last, now);
        if now.saturating_sub(last) > STANDSTILL {
            let [from, to] = [last, now].map(|time| time.as_secs_f64());
            let message = format!(
                "the capture stood still from {from:.1} s to {to:.1} s, as when its host sleeps"
            );
            entries.push(Control::Warning { message }.at(now));
        }
        if let Some(start_utc_ns) = present_start_utc_ns
            && Duration::from_nanos(start_utc_ns.abs_diff(self.start_utc_ns)) >= LEAST_STEP
        {
            let step_ns = start_utc_ns.wrapping_sub(self.start_utc_ns) as i64;
            self.start_utc_ns = start_utc_ns;
            entries.push(Control::Clock { start_utc_ns, step_ns }.at(now));
        }
        entries.push(Entry { time: now, content: Content::Tick });
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: u64 = 1_800_000_000_000_000_000;

    #[test]
    fn a_step_either_way_is_stored_once_and_jitter_is_none() {
        let mut ticker = Ticker::new(START, Duration::ZERO);
        let starts =
            [2, -1, 3000, 3001, -500, -500].map(|ms: i64| START.checked_add_signed(ms * 1_000_000));
        let entries = (1..).zip(starts).flat_map(|(n, start)| ticker.tick(TICK * n, start));
        let steps = entries.filter(|entry| entry.content != Content::Tick);
        let step =
            |ns, step_ns| Control::Clock { start_utc_ns: START.wrapping_add_signed(ns), step_ns };
        let expected = [
            step(3_000_000_000, 3_000_000_000).at(TICK * 3),
            step(-500_000_000, -3_500_000_000).at(TICK * 5),
        ];
        assert_eq!(Vec::from_iter(steps), expected);
    }

    #[test]
    fn a_suspend_is_told_and_is_no_step() {
        let mut ticker = Ticker::new(START, Duration::from_secs(7));
        let entries = ticker.tick(Duration::from_secs(3607), Some(START));
        let message = "the capture stood still from 7.0 s to 3607.0 s, as when its host sleeps";
        let told = Content::Control(Control::Warning { message: message.into() });
        assert_eq!(Vec::from_iter(entries.into_iter().map(|e| e.content)), [told, Content::Tick]);
    }
}
