//! Strongly connected components, by Tarjan's method with a stack of its own.

use crate::lts::{Edge, Lts, State};

/// Each state's component, and how many there are. An edge never leads to a higher component.
pub fn components(lts: &Lts, follows: impl Fn(Edge) -> bool) -> (Vec<State>, usize) {
    const NONE: u32 = u32::MAX;
    let (mut component, mut count) = (vec![NONE; lts.len()], 0);
    let (mut low, mut open) = (vec![NONE; lts.len()], Vec::<State>::new());
    // A state, its place in `open`, and its next edge.
    let mut calls = Vec::<(State, u32, u32)>::new();
    for root in lts.states() {
        let mut entering = (low[root as usize] == NONE).then_some(root);
        loop {
            if let Some(state) = entering.take() {
                low[state as usize] = open.len() as u32;
                calls.push((state, open.len() as u32, 0));
                open.push(state);
            }
            let Some((state, place, next)) = calls.last_mut() else { break };
            let (state, place) = (*state as usize, *place);
            for &edge in &lts.edges(state as State)[*next as usize..] {
                if !edge.is_fault() && follows(edge) && component[edge.to as usize] == NONE {
                    if low[edge.to as usize] == NONE {
                        // The edge is looked at again on return, for what its target has found.
                        entering = Some(edge.to);
                        break;
                    }
                    low[state] = low[state].min(low[edge.to as usize]);
                }
                *next += 1;
            }
            if entering.is_none() {
                calls.pop();
                if low[state] == place {
                    open.drain(place as usize..).for_each(|it| component[it as usize] = count);
                    count += 1;
                }
            }
        }
    }
    (component, count as usize)
}
