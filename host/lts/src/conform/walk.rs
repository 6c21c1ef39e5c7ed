//! One node's way through the model, or that of the whole network.

use super::coverage::Ledger;
use super::order::Order;
use super::tracker::{Set, Tracker};
use crate::label::Label;
use motetrace_events::{Gap, Item, Kind, Origin};
use std::collections::VecDeque;

/// So many events are shown with the one that is forbidden.
const SHOWN: usize = 6;
/// So many later events may still decide which transition an earlier one took.
const UNSETTLED: usize = 1024;

pub struct Walk {
    pub set: Set,
    /// Those since the state was last known.
    steps: Vec<(Set, Label)>,
    pub recent: VecDeque<Item>,
    /// Those whose node has not been heard since. What they have lost may lie between other events.
    gaps: Vec<(Item, Gap)>,
    pub order: Order,
    /// It has met a forbidden event for certain.
    pub is_over: bool,
}

impl Walk {
    pub fn new(set: Set) -> Self {
        let (steps, recent, gaps, order) = Default::default();
        Self { set, steps, recent, gaps, order, is_over: false }
    }

    pub fn settle(&mut self, tracker: &mut Tracker, ledger: &mut Ledger) {
        ledger.settle(tracker, &mut self.steps, self.set);
    }

    /// Goes on from other states, with no step that leads there.
    pub fn jump(&mut self, set: Set, tracker: &mut Tracker, ledger: &mut Ledger) {
        self.settle(tracker, ledger);
        self.order.forget_sets();
        self.set = set;
    }

    pub fn remember(&mut self, item: &Item) {
        if self.recent.len() == SHOWN {
            self.recent.pop_front();
        }
        self.recent.push_back(item.clone());
    }

    pub fn open_gap(&mut self, item: &Item, gap: &Gap) {
        self.remember(item);
        match self.gaps.iter_mut().find(|it| it.0.node == item.node) {
            Some((_, known)) => {
                known.lost = known.lost.zip(gap.lost).map(|(a, b)| a.saturating_add(b));
                known.until = known.until.zip(gap.until).map(|(a, b)| a.max(b));
            }
            None => self.gaps.push((item.clone(), gap.clone())),
        }
    }

    pub fn restart(&mut self, set: Set, tracker: &mut Tracker, ledger: &mut Ledger) {
        self.jump(set, tracker, ledger);
        self.gaps.clear();
    }

    /// Allows for what may have been lost before this event.
    pub fn cross_gaps(&mut self, item: &Item, tracker: &mut Tracker, ledger: &mut Ledger) {
        if self.gaps.is_empty() {
            return;
        }
        let lost = self.gaps.iter().try_fold(0u64, |sum, it| Some(sum.saturating_add(it.1.lost?)));
        let set = tracker.after_gap(self.set, lost);
        self.jump(set, tracker, ledger);
        let is_record =
            matches!(&item.kind, Kind::Event(event) if event.point.origin != Origin::Probe);
        self.gaps.retain(|(at, gap)| {
            let slack = at.error.unwrap_or_default().saturating_add(item.error.unwrap_or_default());
            let is_past = gap
                .until
                .zip(item.time)
                .is_some_and(|(until, now)| now > until.saturating_add(slack));
            !(is_past || is_record && at.node == item.node)
        });
    }

    /// False if the model forbids it.
    pub fn step(
        &mut self,
        item: &Item,
        label: Label,
        tracker: &mut Tracker,
        ledger: &mut Ledger,
    ) -> bool {
        let next = tracker.after(self.set, label);
        self.order.step(item, (self.set, label), tracker);
        self.remember(item);
        let Some(next) = next else { return false };
        let step = (std::mem::replace(&mut self.set, next), label);
        self.steps.push(step);
        if self.steps.len() == UNSETTLED || tracker.sets.get(next).len() == 1 {
            self.settle(tracker, ledger);
        }
        true
    }
}
