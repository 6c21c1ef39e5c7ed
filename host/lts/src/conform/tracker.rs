//! The states that a model may be in. A set is a number, and each step between sets is worked out
//! once, so that a long run costs a look-up for each event.

use crate::label::{Label, LabelSet};
use crate::lts::{Lts, State};
use crate::reduce::subsets::{Closer, Sets};
use foldhash::HashMap;
use std::sync::Arc;

/// The states just after a visible step. Hidden steps may follow.
pub type Set = u32;

pub struct Tracker {
    pub lts: Arc<Lts>,
    pub hidden: LabelSet,
    pub sets: Sets,
    closer: Closer,
    steps: HashMap<(Set, Label), Option<Set>>,
    gaps: HashMap<(Set, Option<u64>), Set>,
}

impl Tracker {
    pub fn new(lts: Arc<Lts>, hidden: LabelSet) -> Self {
        let (sets, steps, gaps) = Default::default();
        Self { closer: Closer::new(&lts), lts, hidden, sets, steps, gaps }
    }

    pub fn initial(&mut self) -> Set {
        self.sets.intern(&[0])
    }

    pub fn any(&mut self) -> Set {
        let initial = self.initial();
        self.after_gap(initial, None)
    }

    /// With all that hidden steps reach.
    pub fn closed(&mut self, set: Set) -> Vec<State> {
        let mut states = self.sets.get(set).to_vec();
        self.closer.close(&self.lts, &mut states, |label| self.hidden.has(label));
        states
    }

    /// Nothing if the label cannot happen, or only into the error state.
    pub fn after(&mut self, set: Set, label: Label) -> Option<Set> {
        if let Some(&known) = self.steps.get(&(set, label)) {
            return known;
        }
        let states = self.closed(set);
        let edges = states.iter().flat_map(|state| self.lts.on(*state, label));
        let mut targets = Vec::from_iter(edges.filter(|edge| !edge.is_fault()).map(|edge| edge.to));
        targets.sort_unstable();
        targets.dedup();
        let next = (!targets.is_empty()).then(|| self.sets.intern(&targets));
        self.steps.insert((set, label), next);
        next
    }

    /// After up to `lost` visible steps, or any number. Fewer may be the model's.
    pub fn after_gap(&mut self, set: Set, lost: Option<u64>) -> Set {
        if let Some(&known) = self.gaps.get(&(set, lost)) {
            return known;
        }
        let (mut is_reached, mut frontier) =
            (vec![false; self.lts.len()], self.sets.get(set).to_vec());
        frontier.iter().for_each(|state| is_reached[*state as usize] = true);
        let mut left = lost.unwrap_or(u64::MAX);
        while !frontier.is_empty() {
            let mut later = Vec::new();
            while let Some(state) = frontier.pop() {
                for edge in self.lts.edges(state).iter().filter(|edge| !edge.is_fault()) {
                    if !self.hidden.has(edge.label) {
                        later.extend((left > 0).then_some(edge.to));
                    } else if !std::mem::replace(&mut is_reached[edge.to as usize], true) {
                        frontier.push(edge.to);
                    }
                }
            }
            later.retain(|state| !std::mem::replace(&mut is_reached[*state as usize], true));
            (frontier, left) = (later, left.saturating_sub(1));
        }
        let next = self
            .sets
            .intern(&Vec::from_iter(self.lts.states().filter(|it| is_reached[*it as usize])));
        self.gaps.insert((set, lost), next);
        next
    }

    /// The labels that can happen next.
    pub fn allowed(&mut self, set: Set) -> Vec<Label> {
        let states = self.closed(set);
        let edges = states.iter().flat_map(|state| self.lts.edges(*state));
        let mut labels = Vec::from_iter(
            edges.filter(|it| !it.is_fault() && !self.hidden.has(it.label)).map(|it| it.label),
        );
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    pub fn bytes(&self) -> usize {
        self.sets.bytes + 48 * (self.steps.len() + self.gaps.len())
    }

    /// Forgets all sets but these, which get new numbers.
    pub fn forget<'a>(&mut self, kept: impl Iterator<Item = &'a mut Set>) {
        let old = std::mem::take(&mut self.sets);
        (self.steps, self.gaps) = Default::default();
        kept.for_each(|set| *set = self.sets.intern(&old.get(*set)));
    }
}
