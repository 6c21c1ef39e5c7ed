//! Turns `a -> (tau -> P | tau -> Q)` into `a -> P | a -> Q`.
//!
//! The choice is made one step sooner, so the result is not weakly bisimilar. But no partner can
//! tell: the traces are the same, and so is what can be refused after each.

use crate::budget::{Budget, TooLarge};
use crate::label::Label;
use crate::lts::{Edge, Lts, State};

/// Each tau of `lts` must lead to a lower state. The `initial` state stays, and becomes 0.
pub fn silent_states(lts: &Lts, initial: State, budget: Budget) -> Result<Lts, TooLarge> {
    // For each state, a tau to each that stands in for it.
    let (mut exits, mut own) = (Lts::over([]), Vec::new());
    let leave = |exits: &Lts, edge: Edge, own: &mut Vec<Edge>| match edge.is_fault() {
        true => own.push(edge),
        false => own.extend(exits.edges(edge.to).iter().map(|it| Edge { to: it.to, ..edge })),
    };
    for state in lts.states() {
        let edges = lts.edges(state);
        let is_silent = edges.last().is_some_and(|edge| edge.label == Label::TAU);
        if is_silent && state != initial && !lts.is_marked(state) {
            edges.iter().for_each(|edge| leave(&exits, *edge, &mut own));
        } else {
            own.push(Edge { label: Label::TAU, to: state });
        }
        exits.push(&mut own);
        budget.allows(exits.len(), exits.bytes())?;
    }
    let mut result = Lts::over(lts.alphabet.clone());
    for state in lts.states() {
        lts.edges(state).iter().for_each(|edge| leave(&exits, *edge, &mut own));
        result.push(&mut own);
        budget.allows(result.len(), exits.bytes() + result.bytes())?;
    }
    result.marked.clone_from(&lts.marked);
    Ok(result.reachable(initial).0)
}
