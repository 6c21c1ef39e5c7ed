//! Makes a state-based property an event-based one, so that hiding and reduction keep it.
//!
//! Each state that it asks about gets a loop with a label of its own, a probe. Those stay visible,
//! with each label that leaves the state. What is forbidden is then the probes, directly followed
//! by the event.

use crate::budget::{Budget, TooLarge};
use crate::claim::{Condition, Forbidden};
use crate::component::Component;
use crate::label::Label;
use crate::lts::{Edge, Lts, State};
use crate::monitor::{Monitor, Polarity};

/// Of the ways in which a condition can hold. Beyond that, the flat search is the better tool.
const MAX_CASES: usize = 1000;

pub struct Probed {
    pub components: Vec<Component>,
    pub monitor: Monitor,
}

type Case<'a> = Vec<(usize, &'a [bool])>;

fn cases(condition: &Condition) -> Option<Vec<Case<'_>>> {
    let within_limit = |cases: &Vec<Case>| cases.len() <= MAX_CASES;
    match condition {
        Condition::In(component, states) => Some(vec![vec![(*component, states)]]),
        Condition::Any(any) => any.iter().try_fold(Vec::new(), |mut all, it| {
            all.extend(cases(it)?);
            Some(all).filter(within_limit)
        }),
        Condition::All(all) => all.iter().try_fold(vec![Vec::new()], |so_far: Vec<Case>, it| {
            let more = cases(it).filter(|more| more.len() * so_far.len() <= MAX_CASES)?;
            Some(
                so_far
                    .iter()
                    .flat_map(|a| more.iter().map(move |b| [&a[..], b].concat()))
                    .collect(),
            )
        }),
    }
}

/// `labels` is the number of those that the system has. The next few stand for each component's tau.
pub fn probe(
    components: &[Component],
    labels: usize,
    forbidden: &Forbidden,
    budget: Budget,
) -> Result<Probed, TooLarge> {
    let cases = cases(&forbidden.condition).ok_or(TooLarge(MAX_CASES))?;
    let own_tau = |component: usize| Label((labels + component) as u32);
    let (first_probe, mut components) = (own_tau(components.len()), components.to_vec());
    let (mut loops, mut watched) = (vec![Vec::new(); components.len()], Vec::new());
    let (mut pattern, mut accepting, mut count) = (Vec::new(), Vec::new(), 1);
    let mut extend = |from: State, labels: &[Label]| {
        pattern.extend(labels.iter().map(|&label| (from, Edge { label, to: count })));
        count += 1;
        count - 1
    };
    let mut probes = (first_probe.0..).map(Label);
    for case in cases {
        let mut state = 0;
        for ((index, states), label) in case.into_iter().zip(&mut probes) {
            let lts = &components[index].lts;
            let inside = lts.states().filter(|state| states[*state as usize]);
            loops[index].extend(inside.clone().map(|to| (to, Edge { label, to })));
            let leaving = inside
                .flat_map(|it| lts.edges(it))
                .filter(|it| !it.is_fault() && !states[it.to as usize]);
            watched.extend(
                leaving.map(|it| if it.label == Label::TAU { own_tau(index) } else { it.label }),
            );
            watched.push(label);
            budget.allows(0, 12 * (watched.len() + loops[index].len()))?;
            state = extend(state, &[label]);
        }
        accepting.push(forbidden.events.as_ref().map_or(state, |events| extend(state, events)));
    }
    for (index, mut edges) in loops.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
        let lts = &components[index].lts;
        let named = |it: Edge| {
            if it.label == Label::TAU { Edge { label: own_tau(index), ..it } } else { it }
        };
        edges.extend(lts.transitions().map(|(from, edge)| (from, named(edge))));
        let alphabet = lts.alphabet.iter().copied().chain(edges.iter().map(|it| it.1.label));
        components[index] = components[index].with(Lts::over(alphabet).with(lts.len(), edges));
    }
    let mut lts = Lts::over(watched.into_iter().chain(forbidden.events.iter().flatten().copied()));
    // The pattern may begin anywhere.
    pattern.extend(lts.alphabet.iter().map(|&label| (0, Edge { label, to: 0 })));
    lts = lts.with(count as usize, pattern);
    lts.marked = Some(lts.states().map(|state| accepting.binary_search(&state).is_ok()).collect());
    Ok(Probed { components, monitor: Monitor::new(&lts, Polarity::Negative, budget)? })
}
