//! Parallel composition, by a breadth-first search.

mod store;
mod sync;

use crate::budget::{Budget, TooLarge};
use crate::label::{Label, LabelSet};
use crate::lts::{Edge, Lts, State};
use store::{Field, Store};
use sync::{Successors, Synchroniser};

/// A product, or as much of it as the budget allowed.
#[derive(Debug)]
pub struct Product {
    /// Its states are in breadth-first order.
    pub lts: Lts,
    /// The states from this one on have been reached, but their steps are not known.
    pub expanded: usize,
    /// Each path of up to so many steps is there.
    pub depth: usize,
    vectors: Vec<u64>,
    fields: Vec<Field>,
    width: usize,
}

/// What one part does in a step of the product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    pub part: usize,
    pub from: State,
    pub to: State,
}

impl Product {
    /// A label moves all parts that have it, and tau moves one. Where a step with an `urgent`
    /// label is possible, no other is.
    pub fn explore(parts: &[&Lts], urgent: Option<&LabelSet>, budget: Budget) -> Self {
        let (fields, width) = Field::lay_out(parts.iter().map(|part| part.len()));
        let synchroniser = Synchroniser::new(parts, &fields);
        let mut lts = Lts::over(parts.iter().flat_map(|part| part.alphabet.iter().copied()));
        let (mut store, mut vector) = (Store::new(width), vec![0; width]);
        let (mut found, mut edges) = (Successors::default(), Vec::new());
        let (mut depth, mut layer_end, most) = (0, 1, budget.bytes / (8 * width + 32));
        store.intern(&vector);
        while lts.len() < store.len()
            && budget.allows(store.len(), store.bytes() + lts.bytes()).is_ok()
        {
            vector.copy_from_slice(store.get(lts.len()));
            if synchroniser.successors(&vector, most, &mut found).is_none() {
                break;
            }
            let only = urgent.filter(|it| found.edges.iter().any(|edge| it.has(edge.label)));
            for (&edge, target) in found.edges.iter().zip(found.vectors.chunks_exact(width)) {
                if only.is_none_or(|only| only.has(edge.label)) {
                    let to = if edge.is_fault() { edge.to } else { store.intern(target) };
                    edges.push(Edge { to, ..edge });
                }
            }
            lts.push(&mut edges);
            if lts.len() == layer_end {
                (depth, layer_end) = (depth + 1, store.len());
            }
        }
        let expanded = lts.len();
        (expanded..store.len()).for_each(|_| lts.push(&mut edges));
        let mut product = Self { lts, expanded, depth, vectors: store.vectors, fields, width };
        product.lts.marked = product.ended(parts);
        product
    }

    /// A product has ended when each part has that can.
    fn ended(&self, parts: &[&Lts]) -> Option<Vec<bool>> {
        let ending = Vec::from_iter((0..parts.len()).filter(|part| parts[*part].marked.is_some()));
        let has_ended = |state| ending.iter().all(|&it| parts[it].is_marked(self.local(state, it)));
        (!ending.is_empty()).then(|| self.lts.states().map(has_ended).collect())
    }

    pub fn is_complete(&self) -> bool {
        self.expanded == self.lts.len()
    }

    pub fn complete(self) -> Result<Self, TooLarge> {
        if self.is_complete() { Ok(self) } else { Err(TooLarge(self.lts.len())) }
    }

    #[inline]
    pub fn local(&self, state: State, part: usize) -> State {
        self.fields[part].get(&self.vectors[state as usize * self.width..])
    }

    /// Who takes a step, of the parts that the product was made from.
    pub fn shares(&self, parts: &[&Lts], state: State, edge: Edge) -> Vec<Share> {
        let share = |part: usize| {
            let from = self.local(state, part);
            let mut targets = parts[part].on(from, edge.label).iter().map(|it| it.to);
            let to = match edge.is_fault() {
                // The worst of the parts' targets is the product's.
                true => targets.rfind(|to| *to <= edge.to),
                false => targets.find(|to| *to == self.local(edge.to, part)),
            };
            Some(Share { part, from, to: to? })
        };
        let all = (0..parts.len()).filter_map(share);
        let is_mover = |it: &Share| match edge.is_fault() {
            true => it.to == edge.to,
            false => it.to != it.from || state == edge.to,
        };
        match edge.label {
            Label::TAU => all.filter(is_mover).take(1).collect(),
            _ => all.collect(),
        }
    }
}
