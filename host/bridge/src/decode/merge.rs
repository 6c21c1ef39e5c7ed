//! Puts the items of all nodes into the order of their times.
//!
//! Each item is held for a fixed time, in which earlier ones can still come. So no node can stall
//! the others, and what is shown depends only on the entries.

use super::outbox::Outbox;
use motetrace_events::{Item, Output};
use std::collections::BTreeMap;
use std::time::Duration;

/// Items are sorted a slot at a time, which costs less than a heap of them all.
const SLOT_MS: u128 = 50;
/// About 200 MB. With more, the oldest do not wait any longer.
const MAX_HELD: usize = 1 << 20;

#[derive(Default)]
pub struct Merge {
    slots: BTreeMap<u128, Vec<Item>>,
    held: usize,
    /// The latest time that has been given out.
    pub shown: Duration,
}

impl Merge {
    pub fn push(&mut self, item: Item, output: &mut Outbox) {
        let slot = item.time.unwrap_or(self.shown).as_millis() / SLOT_MS;
        self.slots.entry(slot).or_default().push(item);
        self.held += 1;
        if self.held > MAX_HELD {
            self.release_slot(output);
        }
    }

    /// Gives out what lies before `horizon`, as far as whole slots do, and says how far that is.
    pub fn release(&mut self, horizon: Duration, output: &mut Outbox) -> Duration {
        let end = horizon.as_millis() / SLOT_MS;
        while self.slots.first_key_value().is_some_and(|(&slot, _)| slot < end) {
            self.release_slot(output);
        }
        Duration::from_millis((end * SLOT_MS).try_into().unwrap_or(u64::MAX))
    }

    fn release_slot(&mut self, output: &mut Outbox) {
        let Some((_, mut items)) = self.slots.pop_first() else { return };
        self.held -= items.len();
        // This is stable, so items of one node that have the same time keep their order.
        items.sort_by_cached_key(|item| item.time);
        for item in items {
            output.push(Output::Item(Item { late: self.pass(item.time), ..item }));
        }
    }

    /// Notes that an item is given out, and says whether it comes after a later one.
    #[inline]
    pub fn pass(&mut self, time: Option<Duration>) -> bool {
        let time = time.unwrap_or(self.shown);
        let is_late = time < self.shown;
        self.shown = time.max(self.shown);
        is_late
    }
}
