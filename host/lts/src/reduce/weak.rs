//! Weak bisimulation is strong bisimulation once each step may have taus before and after it.

use crate::budget::{Budget, TooLarge};
use crate::label::Label;
use crate::lts::{Edge, Lts};

/// Each tau of `lts` must lead to a lower state. In the result each state has a tau loop.
pub fn saturate(lts: &Lts, budget: Budget) -> Result<Lts, TooLarge> {
    let (mut closures, mut own) = (Lts::over([]), Vec::new());
    for state in lts.states() {
        own.push(Edge { label: Label::TAU, to: state });
        for &edge in lts.on(state, Label::TAU) {
            match edge.is_fault() {
                true => own.push(edge),
                false => own.extend_from_slice(closures.edges(edge.to)),
            }
        }
        closures.push(&mut own);
        budget.allows(closures.len(), closures.bytes())?;
    }
    let mut result = Lts::over(lts.alphabet.clone());
    for state in lts.states() {
        own.extend_from_slice(closures.edges(state));
        for &Edge { label, to } in lts.edges(state) {
            match (label, to as usize >= lts.len()) {
                (_, true) => own.push(Edge { label, to }),
                (Label::TAU, _) => own.extend_from_slice(result.edges(to)),
                _ => own.extend(closures.edges(to).iter().map(|it| Edge { label, to: it.to })),
            }
            budget.allows(result.len(), closures.bytes() + result.bytes() + 8 * own.len())?;
        }
        result.push(&mut own);
    }
    result.marked.clone_from(&lts.marked);
    Ok(result)
}

/// Drops each step that others imply, from a saturated system with no cycle or loop of taus.
pub fn thin(saturated: &Lts) -> Lts {
    let (mut result, mut own) = (Lts::over(saturated.alphabet.clone()), Vec::new());
    for state in saturated.states() {
        let edges = saturated.edges(state);
        let mut is_implied = vec![false; edges.len()];
        let mut imply = |edge| edges.binary_search(&edge).map(|it| is_implied[it] = true).ok();
        for first in edges.iter().filter(|edge| !edge.is_fault()) {
            if first.label == Label::TAU {
                saturated.edges(first.to).iter().for_each(|then| _ = imply(*then));
            } else {
                let then = saturated.on(first.to, Label::TAU);
                then.iter().for_each(|then| _ = imply(Edge { to: then.to, ..*first }));
            }
        }
        own.extend(edges.iter().zip(is_implied).filter(|it| !it.1).map(|it| *it.0));
        result.push(&mut own);
    }
    result.marked.clone_from(&saturated.marked);
    result
}
