//! The smallest system that is equivalent to a given one.

mod bypass;
pub mod cycles;
mod partition;
pub mod subsets;
mod weak;

use crate::budget::{Budget, TooLarge};
use crate::label::Label;
use crate::lts::{ERROR, Edge, Lts, State};
use partition::{Tau, refine};

/// When two systems count as the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equivalence {
    /// Strong bisimulation: each matches the other's steps, tau among them.
    Strong,
    /// Branching bisimulation: a tau that decides nothing is not seen.
    Branching,
    /// Weak bisimulation, or observation equivalence: a step may have taus before and after it.
    Weak,
    /// The same traces, with tau as a label.
    Trace,
    /// The same traces of visible labels.
    WeakTrace,
}

/// A system whose states are the classes of another's. They are in no particular order.
pub struct Quotient {
    pub lts: Lts,
    /// By the other's state.
    pub class: Vec<State>,
}

impl Quotient {
    /// A tau within a class becomes a loop if it `stays`.
    fn new(
        lts: &Lts,
        (class, count): (Vec<State>, usize),
        stays: impl Fn(State, Edge) -> bool,
    ) -> Self {
        let mut members = Vec::from_iter(lts.states());
        members.sort_unstable_by_key(|state| class[*state as usize]);
        let (mut result, mut own) = (Lts::over(lts.alphabet.clone()), Vec::new());
        let mut marked = Vec::with_capacity(count);
        for members in members.chunk_by(|a, b| class[*a as usize] == class[*b as usize]) {
            let inner = Edge { label: Label::TAU, to: result.len() as State };
            for &state in members {
                let edges = lts.edges(state).iter().map(|it| (*it, it.renumbered(&class)));
                own.extend(edges.filter(|it| it.1 != inner || stays(state, it.0)).map(|it| it.1));
            }
            marked.push(members.iter().any(|state| lts.is_marked(*state)));
            result.push(&mut own);
        }
        result.marked = lts.marked.is_some().then_some(marked);
        Self { lts: result, class }
    }

    fn then(self, next: Self) -> Self {
        let class = self.class.iter().map(|class| next.class[*class as usize]).collect();
        Self { lts: next.lts, class }
    }

    /// Numbers the classes breadth-first from that of the initial state.
    pub fn rooted(self) -> Self {
        let (lts, order) = self.lts.reachable(self.class[0]);
        let mut class = vec![ERROR; self.lts.len()];
        (0..).zip(order).for_each(|(new, old)| class[old as usize] = new);
        self.then(Self { lts, class })
    }
}

pub fn strong(lts: &Lts, budget: Budget) -> Result<Quotient, TooLarge> {
    Ok(Quotient::new(lts, refine(lts, Tau::Counts, budget)?, |_, _| true))
}

/// Merges each cycle of taus, and leaves each tau leading to a lower state.
fn without_cycles(lts: &Lts, keeps_loops: bool) -> Quotient {
    let cycles = cycles::components(lts, |edge| edge.label == Label::TAU);
    Quotient::new(lts, cycles, |_, _| keeps_loops)
}

/// If it `keeps_divergence`, a state that can take taus for ever stays apart from a deadlock.
pub fn branching(lts: &Lts, keeps_divergence: bool, budget: Budget) -> Result<Quotient, TooLarge> {
    let acyclic = without_cycles(lts, keeps_divergence);
    let blocks = refine(&acyclic.lts, Tau::IsInert, budget)?;
    let quotient = Quotient::new(&acyclic.lts, blocks, |from, edge| edge.to == from);
    Ok(acyclic.then(quotient))
}

/// Its result is saturated.
pub fn weak(lts: &Lts, budget: Budget) -> Result<Quotient, TooLarge> {
    // Saturation is quadratic, and branching bisimulation does most of the work for less.
    let finer = branching(lts, false, budget)?;
    let sorted = without_cycles(&finer.lts, false);
    let saturated = weak::saturate(&sorted.lts, budget)?;
    let quotient =
        Quotient::new(&saturated, refine(&saturated, Tau::Counts, budget)?, |_, _| false);
    Ok(finer.then(sorted).then(quotient))
}

/// Traces say nothing of how a process ends.
fn unmarked(mut lts: Lts) -> Lts {
    lts.marked = None;
    lts
}

pub fn reduce(lts: &Lts, by: Equivalence, budget: Budget) -> Result<Lts, TooLarge> {
    let minimal = |finer: Quotient, tau_is_silent| {
        let deterministic = subsets::determinise(&finer.rooted().lts, tau_is_silent, budget)?;
        strong(&unmarked(deterministic), budget)
    };
    let quotient = match by {
        Equivalence::Strong => strong(lts, budget)?,
        Equivalence::Branching => branching(lts, false, budget)?,
        Equivalence::Weak => {
            let saturated = weak(lts, budget)?;
            Quotient { lts: weak::thin(&saturated.lts), ..saturated }
        }
        Equivalence::Trace => minimal(strong(lts, budget)?, false)?,
        Equivalence::WeakTrace => minimal(branching(lts, false, budget)?, true)?,
    };
    Ok(quotient.rooted().lts)
}

/// As LTSA minimises: by weak bisimulation, after bypassing each state that has only silent steps.
pub fn minimise(lts: &Lts, budget: Budget) -> Result<Lts, TooLarge> {
    let acyclic = without_cycles(lts, false);
    let direct = bypass::silent_states(&acyclic.lts, acyclic.class[0], budget)?;
    reduce(&direct, Equivalence::Weak, budget)
}

/// A small system with the same visible traces: the minimal deterministic one, unless the subset
/// construction grows far beyond what it starts from.
pub fn keeping_traces(lts: &Lts, budget: Budget) -> Result<Lts, TooLarge> {
    let finer = unmarked(branching(lts, false, budget)?.rooted().lts);
    let modest = budget.at_most(2 * finer.len() + 1000);
    match subsets::determinise(&finer, true, modest)
        .or_else(|_| subsets::eliminate_tau(&finer, budget))
    {
        Ok(free_of_tau) => Ok(strong(&free_of_tau, budget)?.rooted().lts),
        Err(TooLarge(_)) => Ok(finer),
    }
}
