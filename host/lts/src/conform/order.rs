//! Whether what a model of all nodes has come to rests on the order of events that are close in time.

use super::tracker::{Set, Tracker};
use crate::label::Label;
use motetrace_events::{Blame, Item};
use std::time::Duration;

/// With more, the doubt is no longer followed, and stays.
const MAX_RIVALS: usize = 32;

/// Whether the two, of different nodes, may have happened the other way round.
pub fn may_swap(earlier: &Item, later: &Item) -> bool {
    let slack = earlier.error.unwrap_or_default().saturating_add(later.error.unwrap_or_default());
    let overlap = |(a, b): (Duration, Duration)| b < a.saturating_add(slack);
    earlier.node != later.node && (later.late || earlier.time.zip(later.time).is_some_and(overlap))
}

pub fn unordered(earlier: &Item, later: &Item) -> Blame {
    let text = format!(
        "the events of nodes {} and {} are too close in time to tell their order",
        earlier.node, later.node
    );
    Blame { text, items: vec![earlier.clone(), later.clone()] }
}

#[derive(Default)]
pub struct Order {
    /// Each node's last event, the newest last, with the set before it and its label.
    latest: Vec<(Item, Option<(Set, Label)>)>,
    /// Where other orders would have led, for as long as that differs and the run fits them.
    rivals: Vec<(Set, Blame)>,
    /// One that cannot be followed so.
    doubt: Option<Blame>,
}

impl Order {
    /// The event is about to be followed from this set, or to be forbidden there.
    pub fn step(&mut self, item: &Item, (set, label): (Set, Label), tracker: &mut Tracker) {
        let next = tracker.after(set, label);
        self.rivals.retain_mut(|(rival, _)| {
            tracker
                .after(*rival, label)
                .filter(|it| Some(*it) != next)
                .map(|it| *rival = it)
                .is_some()
        });
        let close = self.latest.iter().rev().enumerate().filter(|(_, it)| may_swap(&it.0, item));
        for (age, (earlier, step)) in close {
            let mut both = |set, first, second| {
                tracker.after(set, first).and_then(|it| tracker.after(it, second))
            };
            let swapped = step.and_then(|(set, first)| {
                both(set, label, first).filter(|it| Some(*it) != both(set, first, label))
            });
            match (next, swapped) {
                (Some(_), None) => {}
                (Some(_), Some(rival))
                    if self.rivals.iter().any(|it| it.0 == rival) && age == 0 => {}
                (Some(_), Some(rival)) if self.rivals.len() < MAX_RIVALS && age == 0 => {
                    self.rivals.push((rival, unordered(earlier, item)));
                }
                _ => _ = self.doubt.get_or_insert_with(|| unordered(earlier, item)),
            }
        }
        self.latest.retain(|it| it.0.node != item.node);
        self.latest.push((item.clone(), Some((set, label))));
    }

    /// The sets that it has are no longer valid.
    pub fn forget_sets(&mut self) {
        self.doubt = self.take_doubt();
        self.latest.iter_mut().for_each(|it| it.1 = None);
    }

    pub fn take_doubt(&mut self) -> Option<Blame> {
        let rival = self.rivals.drain(..).next().map(|it| it.1);
        self.doubt.take().or(rival)
    }
}
