//! Sets of states: what a system may be in after a trace.

use crate::budget::{Budget, TooLarge};
use crate::label::Label;
use crate::lts::{Edge, Lts, State};
use foldhash::HashMap;
use std::sync::Arc;

/// Numbers sorted sets.
#[derive(Default)]
pub struct Sets {
    all: Vec<Arc<[State]>>,
    numbers: HashMap<Arc<[State]>, u32>,
    pub bytes: usize,
}

impl Sets {
    pub fn intern(&mut self, set: &[State]) -> u32 {
        if let Some(&number) = self.numbers.get(set) {
            return number;
        }
        let (number, set) = (self.all.len() as u32, Arc::<[State]>::from(set));
        self.bytes += 4 * set.len() + 96;
        self.all.push(set.clone());
        self.numbers.insert(set, number);
        number
    }

    pub fn get(&self, number: u32) -> Arc<[State]> {
        self.all[number as usize].clone()
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }
}

/// Closes sets under silent steps.
pub struct Closer {
    /// All false between calls.
    seen: Vec<bool>,
}

impl Closer {
    pub fn new(lts: &Lts) -> Self {
        Self { seen: vec![false; lts.len()] }
    }

    /// Adds what silent steps reach, and leaves the set sorted and distinct.
    pub fn close(&mut self, lts: &Lts, set: &mut Vec<State>, is_silent: impl Fn(Label) -> bool) {
        set.retain(|state| !std::mem::replace(&mut self.seen[*state as usize], true));
        let mut next = 0;
        while let Some(&state) = set.get(next) {
            for edge in lts.edges(state).iter().filter(|it| is_silent(it.label) && !it.is_fault()) {
                if !std::mem::replace(&mut self.seen[edge.to as usize], true) {
                    set.push(edge.to);
                }
            }
            next += 1;
        }
        set.iter().for_each(|state| self.seen[*state as usize] = false);
        set.sort_unstable();
    }
}

/// The sorted steps of a set that are not silent. One to a fault never is.
pub fn steps(lts: &Lts, set: &[State], is_silent: impl Fn(Label) -> bool) -> Vec<Edge> {
    let all = set.iter().flat_map(|state| lts.edges(*state)).copied();
    let mut steps = Vec::from_iter(all.filter(|it| it.is_fault() || !is_silent(it.label)));
    steps.sort_unstable();
    steps.dedup();
    steps
}

/// The subset construction. A step to a fault stays beside the label's other step, since the two
/// compose differently. A set is marked if one of its states is.
pub fn determinise(lts: &Lts, tau_is_silent: bool, budget: Budget) -> Result<Lts, TooLarge> {
    let is_silent = |label| tau_is_silent && label == Label::TAU;
    let (mut sets, mut closer, mut set) = (Sets::default(), Closer::new(lts), vec![0]);
    closer.close(lts, &mut set, is_silent);
    sets.intern(&set);
    let (mut result, mut own, mut marked) = (Lts::over(lts.alphabet.clone()), vec![], vec![]);
    while result.len() < sets.len() {
        let current = sets.get(result.len() as u32);
        for same in steps(lts, &current, is_silent).chunk_by(|a, b| a.label == b.label) {
            own.extend(same.iter().filter(|edge| edge.is_fault()));
            set.clear();
            set.extend(same.iter().filter(|edge| !edge.is_fault()).map(|edge| edge.to));
            if !set.is_empty() {
                closer.close(lts, &mut set, is_silent);
                own.push(Edge { label: same[0].label, to: sets.intern(&set) });
                budget.allows(sets.len(), sets.bytes + result.bytes())?;
            }
        }
        marked.push(current.iter().any(|state| lts.is_marked(*state)));
        result.push(&mut own);
    }
    result.marked = lts.marked.is_some().then_some(marked);
    Ok(result)
}

/// The paper's λ-elimination: each state takes over the steps of all that it reaches silently.
/// That keeps the traces, and nothing more.
pub fn eliminate_tau(lts: &Lts, budget: Budget) -> Result<Lts, TooLarge> {
    let is_silent = |label| label == Label::TAU;
    let (mut result, mut closer) = (Lts::over(lts.alphabet.clone()), Closer::new(lts));
    for state in lts.states() {
        let mut set = vec![state];
        closer.close(lts, &mut set, is_silent);
        result.push(&mut steps(lts, &set, is_silent));
        budget.allows(result.len(), result.bytes())?;
    }
    Ok(result.reachable(0).0)
}
