//! Which transitions a run has taken.
//!
//! An event can fit several, through choice, hidden steps or a gap. Later events rule some out, so
//! the steps are settled from the last to the first.

use super::tracker::{Set, Tracker};
use crate::component::Component;
use crate::label::{Label, Labels};
use crate::lts::{Edge, Lts, State};
use crate::product::Product;
use foldhash::{HashMap, HashSet};

/// Whether a transition was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Covered {
    /// No event that arrived needs it.
    No,
    /// It is one of several that would explain the run.
    Perhaps,
    /// The run cannot be explained without it.
    Yes,
}

/// One transition of a component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The component's name.
    pub component: String,
    /// Its state before.
    pub from: String,
    /// As the whole system has it.
    pub label: String,
    /// Its state after.
    pub to: String,
    /// Whether the run has taken it.
    pub covered: Covered,
}

/// What a run has done of a model. Transitions to ERROR are no part of that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// Those of each component that it can take in this system.
    pub transitions: Vec<Transition>,
    /// How many transitions the product has.
    pub product: usize,
    /// How many of those were certainly taken.
    pub product_covered: usize,
}

/// A component's place, its state, and its step.
type Own = (usize, State, Edge);

pub struct Ledger {
    parts: Vec<Component>,
    /// The rest of `parts` are properties.
    components: usize,
    product: Product,
    /// By the product's edge.
    is_taken: Vec<bool>,
    own: HashMap<Own, Covered>,
    /// For a set, a label and the states after it that lead on: the states before it that do.
    pub settled: HashMap<(Set, Label, Set), Set>,
}

impl Ledger {
    pub fn new(parts: Vec<Component>, components: usize, product: Product, lts: &Lts) -> Self {
        let (is_taken, own, settled) =
            (vec![false; lts.size().transitions], HashMap::default(), HashMap::default());
        Self { parts, components, product, is_taken, own, settled }
    }

    fn shares(&self, state: State, edge: Edge) -> Vec<Own> {
        let parts = Vec::from_iter(self.parts.iter().map(|part| &*part.lts));
        let shares = self
            .product
            .shares(&parts, state, edge)
            .into_iter()
            .filter(|it| it.part < self.components);
        shares.map(|it| (it.part, it.from, Edge { to: it.to, ..edge })).collect()
    }

    /// One of the `steps` was taken, or if that is not `sure` perhaps none.
    fn note(&mut self, lts: &Lts, steps: &[(State, Edge)], is_sure: bool) {
        let mut counts = HashMap::<Own, usize>::default();
        steps
            .iter()
            .flat_map(|it| self.shares(it.0, it.1))
            .for_each(|own| *counts.entry(own).or_default() += 1);
        for (own, count) in counts {
            let covered =
                if is_sure && count == steps.len() { Covered::Yes } else { Covered::Perhaps };
            self.own.entry(own).and_modify(|it| *it = covered.max(*it)).or_insert(covered);
        }
        if let (&[(state, edge)], true) = (steps, is_sure) {
            self.is_taken
                [lts.first_edge(state) + lts.edges(state).partition_point(|it| *it < edge)] = true;
        }
    }

    /// Each of the `steps` is a set and the label that left it. They have led to `last`.
    pub fn settle(&mut self, tracker: &mut Tracker, steps: &mut Vec<(Set, Label)>, last: Set) {
        steps.drain(..).rev().fold(last, |after, (set, label)| {
            match self.settled.get(&(set, label, after)) {
                Some(&before) => before,
                None => {
                    let before = self.explain(tracker, set, label, after);
                    self.settled.insert((set, label, after), before);
                    before
                }
            }
        });
    }

    fn explain(&mut self, tracker: &mut Tracker, set: Set, label: Label, after: Set) -> Set {
        let (lts, after) = (tracker.lts.clone(), tracker.sets.get(after));
        let (mut fitting, mut hidden) =
            (Vec::new(), HashMap::<State, Vec<(State, Edge)>>::default());
        for from in tracker.closed(set) {
            for &edge in lts.edges(from) {
                if edge.label == label && after.binary_search(&edge.to).is_ok() {
                    fitting.push((from, edge));
                } else if tracker.hidden.has(edge.label) {
                    hidden.entry(edge.to).or_default().push((from, edge));
                }
            }
        }
        self.note(&lts, &fitting, true);
        let sources = HashSet::from_iter(fitting.iter().map(|it| it.0));
        let (mut leads_on, mut open, mut ways) =
            (sources.clone(), Vec::from_iter(sources.iter().copied()), Vec::new());
        while let Some(state) = open.pop() {
            for (from, edge) in hidden.remove(&state).unwrap_or_default() {
                ways.push((from, edge));
                open.extend(leads_on.insert(from).then_some(from));
            }
        }
        self.note(&lts, &ways, false);
        let before = Vec::from_iter(
            tracker.sets.get(set).iter().copied().filter(|it| leads_on.contains(it)),
        );
        // A hidden action is sure if the event cannot be reached without it.
        let mut labels = Vec::from_iter(ways.iter().map(|it| it.1.label));
        labels.sort_unstable();
        labels.dedup();
        ways.sort_unstable();
        for needed in labels {
            let (mut seen, mut open, mut first) =
                (HashSet::from_iter(before.iter().copied()), before.clone(), Vec::new());
            while let Some(state) = open.pop() {
                for &way in ways[ways.partition_point(|it| it.0 < state)..]
                    .iter()
                    .take_while(|it| it.0 == state)
                {
                    match way.1.label == needed {
                        true => first.push(way),
                        false => open.extend(seen.insert(way.1.to).then_some(way.1.to)),
                    }
                }
            }
            if seen.is_disjoint(&sources) {
                self.note(&lts, &first, true);
            }
        }
        tracker.sets.intern(&before)
    }

    pub fn state_name(&self, state: State) -> String {
        let parts = self.parts.iter().enumerate().take(self.components);
        let names = Vec::from_iter(
            parts.map(|(index, part)| part.state_name(self.product.local(state, index))),
        );
        if names.len() == 1 { names.concat() } else { format!("({})", names.join(", ")) }
    }

    /// Who would go to ERROR on this step.
    pub fn objectors(&self, state: State, edge: Edge) -> Vec<String> {
        let parts = Vec::from_iter(self.parts.iter().map(|part| &*part.lts));
        let shares = self.product.shares(&parts, state, edge);
        shares.iter().filter(|it| it.to == edge.to).map(|it| self.parts[it.part].name()).collect()
    }

    pub fn coverage(&self, lts: &Lts, labels: &Labels) -> Coverage {
        let proper = || lts.transitions().filter(|(_, edge)| !edge.is_fault());
        let possible =
            HashSet::from_iter(proper().flat_map(|(state, edge)| self.shares(state, edge)));
        let mut possible = Vec::from_iter(possible);
        possible.sort_unstable();
        let transition = |own @ (part, from, edge): Own| Transition {
            component: self.parts[part].name(),
            from: self.parts[part].state_name(from),
            label: labels.name(edge.label).to_string(),
            to: self.parts[part].state_name(edge.to),
            covered: self.own.get(&own).copied().unwrap_or(Covered::No),
        };
        Coverage {
            transitions: possible.into_iter().map(transition).collect(),
            product: proper().count(),
            product_covered: self.is_taken.iter().filter(|it| **it).count(),
        }
    }
}
