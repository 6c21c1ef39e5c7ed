//! What a reader must know of a whole run to read only a little of it.

use crate::Step;
use motetrace_events::nanos;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::time::Duration;

/// Beyond this many, stretches are joined. A reader then reads more, and still misses nothing.
const MAX_STRETCHES: usize = 128;
/// A pause shorter than this is not worth a seek.
const SHORT_PAUSE_NS: u64 = 10_000_000_000;
/// One very late item makes its whole stretch worth reading, so a stretch is kept short.
const LONG_STRETCH_NS: u64 = 60_000_000_000;

/// It stands before each checkpoint and at the end of a file, and covers the run up to there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Index {
    /// Each time that the host's clock was set.
    pub steps: Vec<Step>,
    /// Where items came long after their time, in order.
    pub overdue: Vec<Overdue>,
}

/// A stretch of a run in which the decoder gave items of an earlier time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Overdue {
    /// When it gave the first.
    pub from_ns: u64,
    /// When it gave the last.
    pub until_ns: u64,
    /// The earliest time that any of them has.
    pub oldest_ns: u64,
    /// The longest that any came after its time.
    pub delay_ns: u64,
}

impl Overdue {
    fn join(self, later: Self) -> Self {
        Self {
            from_ns: self.from_ns,
            until_ns: later.until_ns,
            oldest_ns: self.oldest_ns.min(later.oldest_ns),
            delay_ns: self.delay_ns.max(later.delay_ns),
        }
    }
}

impl Index {
    /// Notes that an item with the time `time` was given only `now`.
    pub fn note(&mut self, time: Duration, now: Duration) {
        let (oldest_ns, now) = (nanos(time), nanos(now));
        let delay_ns = now.saturating_sub(oldest_ns);
        let new = Overdue { from_ns: now, until_ns: now, oldest_ns, delay_ns };
        let all = &mut self.overdue;
        let goes_on = |last: &mut Overdue| {
            now.saturating_sub(last.until_ns) < SHORT_PAUSE_NS
                && now.saturating_sub(last.from_ns) < LONG_STRETCH_NS
        };
        let new = all.pop_if(goes_on).map_or(new, |last| last.join(new));
        all.push(new);
        if all.len() > MAX_STRETCHES {
            let length = |&at: &usize| all[at].until_ns.saturating_sub(all[at - 1].from_ns);
            let at = (1..all.len()).min_by_key(length).unwrap_or(1);
            let later = all.remove(at);
            all[at - 1] = all[at - 1].join(later);
        }
    }

    /// When overdue items with a time in `times` may have been given, or gaps that reach into it.
    pub fn deliveries(&self, times: &Range<Duration>) -> impl Iterator<Item = Range<Duration>> {
        let ns = Duration::from_nanos;
        self.overdue.iter().filter_map(move |stretch| {
            let from = ns(stretch.from_ns).max(times.start);
            let until = ns(stretch.until_ns).min(times.end.saturating_add(ns(stretch.delay_ns)));
            (ns(stretch.oldest_ns) < times.end && from <= until).then_some(from..until)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_of_overdue_items_keeps_the_index_short_and_each_can_be_found() {
        let s = Duration::from_secs;
        let items = (0..20_000).map(|n: u64| (s(n * 30), s(n * 30 + 25 + n * n % 400)));
        let mut items = Vec::from_iter(items.chain([(s(1000), s(500_000))]));
        items.sort_by_key(|&(_, given)| given);
        let mut index = Index::default();
        items.iter().for_each(|&(time, given)| index.note(time, given));
        assert_eq!(index.overdue.len(), MAX_STRETCHES);
        for (time, given) in items {
            let found = Vec::from_iter(index.deliveries(&(time..time + s(60))));
            assert!(found.iter().any(|range| range.start <= given && given <= range.end));
            let read: Duration = found.iter().map(|range| range.end - range.start).sum();
            assert!(read < s(600_000) / 50, "{read:?}");
        }
    }
}
