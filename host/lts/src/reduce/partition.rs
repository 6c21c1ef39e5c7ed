//! Splits states into blocks until all in a block have the same signature: what they can do, and
//! into which blocks.
//!
//! A round looks only at the states whose signature may have changed, and the largest piece of a
//! block keeps its number. So a state moves at most log n times, and a long chain is no slower
//! than a bush.

use crate::budget::{Budget, TooLarge};
use crate::label::Label;
use crate::lts::{Edge, Lts, State};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tau {
    /// It is a label like any other.
    Counts,
    /// Within a block it is not seen, except as a loop. Each other tau must lead to a lower state.
    IsInert,
}

struct Refiner<'a> {
    lts: &'a Lts,
    reversed: Lts,
    tau: Tau,
    block: Vec<State>,
    members: Vec<Vec<State>>,
    /// Of each state in its block's `members`.
    place: Vec<u32>,
    signatures: Vec<Rc<[Edge]>>,
    signature_bytes: usize,
    /// The lowest comes first, since a state inherits from those that its inert steps reach.
    stale: BinaryHeap<Reverse<State>>,
    is_stale: Vec<bool>,
}

/// Each state's block, and how many there are. Marked states are kept apart from the others.
pub fn refine(lts: &Lts, tau: Tau, budget: Budget) -> Result<(Vec<State>, usize), TooLarge> {
    let count = lts.len();
    let mut refiner = Refiner {
        lts,
        reversed: lts.reversed(),
        tau,
        block: vec![0; count],
        members: vec![lts.states().collect()],
        place: lts.states().collect(),
        signatures: vec![Rc::from([]); count],
        signature_bytes: 0,
        stale: lts.states().map(Reverse).collect(),
        is_stale: vec![true; count],
    };
    let marked = Vec::from_iter(lts.states().filter(|state| lts.is_marked(*state)));
    if (1..count).contains(&marked.len()) {
        refiner.move_out(&marked);
    }
    while !refiner.stale.is_empty() {
        let changed = refiner.sign(budget)?;
        refiner.split(changed);
    }
    Ok((refiner.block, refiner.members.len()))
}

impl Refiner<'_> {
    fn touch(&mut self, state: State) {
        if !std::mem::replace(&mut self.is_stale[state as usize], true) {
            self.stale.push(Reverse(state));
        }
    }

    fn is_inert(&self, from: State, edge: Edge) -> bool {
        (self.tau == Tau::IsInert && edge.label == Label::TAU && edge.to != from)
            && self.block.get(edge.to as usize) == Some(&self.block[from as usize])
    }

    /// Brings the signatures up to date, and gives the states whose signature has changed.
    fn sign(&mut self, budget: Budget) -> Result<Vec<State>, TooLarge> {
        let (mut changed, mut signature) = (Vec::new(), Vec::new());
        let own_bytes = |it: &Rc<[Edge]>| if Rc::strong_count(it) == 1 { 8 * it.len() } else { 0 };
        while let Some(Reverse(state)) = self.stale.pop() {
            self.is_stale[state as usize] = false;
            signature.clear();
            let mut inherited: Option<&Rc<[Edge]>> = None;
            for &edge in self.lts.edges(state) {
                if !self.is_inert(state, edge) {
                    signature.push(edge.renumbered(&self.block));
                    continue;
                }
                let other = &self.signatures[edge.to as usize];
                if !inherited.is_some_and(|it| Rc::ptr_eq(it, other)) {
                    signature.extend_from_slice(other);
                    inherited = Some(other);
                }
            }
            signature.sort_unstable();
            signature.dedup();
            if *self.signatures[state as usize] == *signature {
                continue;
            }
            let shared = inherited.filter(|it| it.len() == signature.len()).cloned();
            let new = shared.unwrap_or_else(|| signature[..].into());
            self.signature_bytes += own_bytes(&new);
            let old = std::mem::replace(&mut self.signatures[state as usize], new);
            self.signature_bytes = self.signature_bytes.saturating_sub(own_bytes(&old));
            budget.allows(0, self.signature_bytes).map_err(|_| TooLarge(self.lts.len()))?;
            changed.push(state);
            for index in 0..self.reversed.on(state, Label::TAU).len() {
                let heir = self.reversed.edges(state)[index].to;
                if self.is_inert(heir, Edge { label: Label::TAU, to: state }) {
                    self.touch(heir);
                }
            }
        }
        Ok(changed)
    }

    fn split(&mut self, changed: Vec<State>) {
        let keyed = |state: State| {
            (self.block[state as usize], self.signatures[state as usize].clone(), state)
        };
        let mut changed = Vec::from_iter(changed.into_iter().map(keyed));
        changed.sort_unstable_by(|a, b| match a.0.cmp(&b.0) {
            order if order.is_ne() || Rc::ptr_eq(&a.1, &b.1) => order,
            _ => a.1.cmp(&b.1),
        });
        for of_block in changed.chunk_by(|a, b| a.0 == b.0) {
            let block = of_block[0].0 as usize;
            let unchanged = self.members[block].len() - of_block.len();
            let pieces = Vec::from_iter(of_block.chunk_by(|a, b| a.1 == b.1));
            let largest = (0..pieces.len()).max_by_key(|it| pieces[*it].len());
            let staying = largest.filter(|it| pieces[*it].len() > unchanged);
            for (_, piece) in pieces.iter().enumerate().filter(|it| Some(it.0) != staying) {
                self.move_out(&Vec::from_iter(piece.iter().map(|it| it.2)));
            }
            if let Some(staying) = staying.filter(|_| unchanged > 0) {
                let differs = |it: &State| self.signatures[*it as usize] != pieces[staying][0].1;
                self.move_out(&Vec::from_iter(self.members[block].iter().copied().filter(differs)));
            }
        }
    }

    fn move_out(&mut self, states: &[State]) {
        for (new_place, &state) in (0..).zip(states) {
            let members = &mut self.members[self.block[state as usize] as usize];
            let place = self.place[state as usize];
            members.swap_remove(place as usize);
            if let Some(&moved) = members.get(place as usize) {
                self.place[moved as usize] = place;
            }
            self.place[state as usize] = new_place;
            self.block[state as usize] = self.members.len() as State;
            if self.tau == Tau::IsInert {
                self.touch(state);
            }
            for index in 0..self.reversed.edges(state).len() {
                self.touch(self.reversed.edges(state)[index].to);
            }
        }
        self.members.push(states.into());
    }
}
