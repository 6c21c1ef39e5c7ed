//! Reduction and comparison against the definitions, on random systems.

use super::graph;
use super::random::{ACTIONS, Action, Automaton, TAU};
use super::reference::distances;
use crate::Equivalence::{self, Branching, Strong, Trace, Weak, WeakTrace};
use crate::{Encoding, Graph};
use fastrand::Rng;

const ALL: [Equivalence; 5] = [Strong, Branching, Weak, Trace, WeakTrace];

fn members(set: u32) -> impl Iterator<Item = usize> {
    (0..32).filter(move |state| set >> state & 1 == 1)
}

/// The largest bisimulation: for each state of `a`, the set of those of `b`.
fn bisimulation(a: &Automaton, b: &Automaton, by: Equivalence) -> Vec<u32> {
    let answers = |ours: &Automaton,
                   theirs: &Automaton,
                   p,
                   q: usize,
                   related: &dyn Fn(usize, usize) -> bool| {
        ours.edges.iter().filter(|edge| edge.0 == p).all(|&(_, action, to)| {
            let (to, before) = (to.unwrap(), theirs.closed(1 << q));
            let reaches = |set| members(set).any(|it| related(to, it));
            match by {
                Branching => {
                    let answers = |it| related(p, it) && reaches(theirs.after(1 << it, action));
                    action == TAU && related(to, q) || members(before).any(answers)
                }
                Weak if action == TAU => reaches(before),
                Weak => reaches(theirs.closed(theirs.after(before, action))),
                _ => reaches(theirs.after(1 << q, action)),
            }
        })
    };
    let mut relation = vec![(1 << b.states) - 1; a.states];
    loop {
        let related = |p: usize, q: usize| relation[p] >> q & 1 == 1;
        let stays =
            |p, q| answers(a, b, p, q, &related) && answers(b, a, q, p, &|q, p| related(p, q));
        let row = |p| members(relation[p]).filter(|q| stays(p, *q)).fold(0, |set, q| set | 1 << q);
        let smaller = Vec::from_iter((0..a.states).map(row));
        if smaller == relation {
            return relation;
        }
        relation = smaller;
    }
}

fn after(automaton: &Automaton, set: u32, action: Action, by: Equivalence) -> u32 {
    match by {
        Strong | Trace => automaton.after(set, action),
        _ if action == TAU => set,
        _ => automaton.after(automaton.closed(set), action),
    }
}

/// The length of a shortest trace that only one has.
fn distinction(a: &Automaton, b: &Automaton, by: Equivalence) -> Option<usize> {
    let pairs = distances((1, 1), |&(x, y)| {
        ["a", "b", TAU].map(|action| (after(a, x, action, by), after(b, y, action, by))).into()
    });
    pairs.iter().filter(|((x, y), _)| (*x == 0) != (*y == 0)).map(|it| *it.1).min()
}

fn are_equivalent(a: &Automaton, b: &Automaton, by: Equivalence) -> bool {
    match by {
        Trace | WeakTrace => distinction(a, b, by).is_none(),
        _ => bisimulation(a, b, by)[0] & 1 == 1,
    }
}

fn random(rng: &mut Rng) -> (Automaton, Graph) {
    let automaton = Automaton::new(rng, 7, &ACTIONS[..2], 0.35);
    let graph = graph(&automaton.to_aut());
    (automaton, graph)
}

#[test]
fn a_reduction_is_equivalent_and_has_no_two_states_alike() {
    for seed in 0..1000 {
        let (original, graph) = random(&mut Rng::with_seed(seed));
        for by in ALL {
            let reduced = Automaton::from_aut(&graph.reduce(by).unwrap().to_aut());
            if reduced.states > 30 {
                continue;
            }
            assert!(are_equivalent(&original, &reduced, by), "{seed} {by:?}");
            let identity = Vec::from_iter((0..reduced.states).map(|state| 1 << state));
            assert_eq!(bisimulation(&reduced, &reduced, by), identity, "{seed} {by:?}");
            let is_deterministic =
                reduced.edges.iter().all(|it| reduced.targets(it.0, it.1).count() == 1);
            assert!(is_deterministic || !matches!(by, Trace | WeakTrace), "{seed} {by:?}");
        }
    }
}

#[test]
fn a_comparison_agrees_with_the_definitions_and_gives_a_shortest_trace() {
    let mut equivalent = [0; 5];
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let (a, first) = random(rng);
        // Two that are drawn apart are seldom alike.
        let mut b = a.clone();
        let action = [TAU, TAU, "a"][rng.usize(..3)];
        b.edges.push((rng.usize(..a.states), action, Some(rng.usize(..a.states))));
        let second = graph(&b.to_aut());
        for (by, count) in ALL.into_iter().zip(&mut equivalent) {
            let comparison = first.compare(&second, by).unwrap();
            assert_eq!(comparison.is_equivalent, are_equivalent(&a, &b, by), "{seed} {by:?}");
            *count += u32::from(comparison.is_equivalent);
            let length = comparison.distinction.as_ref().map(|it| it.labels.len());
            assert_eq!(length, distinction(&a, &b, by), "{seed} {by:?}");
            let Some(found) = comparison.distinction else { continue };
            let actions =
                found.labels.iter().map(|it| ["a", "b", TAU].into_iter().find(|a| a == it));
            let has = |it| {
                actions.clone().fold(1, |set, action| after(it, set, action.unwrap(), by)) != 0
            };
            assert_eq!(
                [has(&a), has(&b)],
                [found.is_in_first, !found.is_in_first],
                "{seed} {by:?}"
            );
        }
        for encoding in [Encoding::OneHot, Encoding::Binary] {
            let by_slices = first.compare_slices(&second, encoding).unwrap().is_equivalent;
            assert_eq!(by_slices, are_equivalent(&a, &b, WeakTrace), "{seed} {encoding:?}");
        }
    }
    let [strong, branching, weak, trace, weak_trace] = equivalent;
    assert!(
        50 < strong && strong < branching && branching < weak && weak < weak_trace,
        "{equivalent:?}"
    );
    assert!(strong < trace && trace < weak_trace && weak_trace < 1400, "{equivalent:?}");
}

/// Of 20 states for each unit of `seed`. The stored sizes depend on each step of this.
fn scrambled(seed: u64) -> String {
    let mut state = seed;
    let mut below = |bound: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % bound
    };
    let (states, mut lines) = (20 * seed, Vec::new());
    for to in 1..states {
        // A tree, so that each state is reached, and a few steps across it.
        let steps = [(below(to), to), (below(states), below(states))];
        for (from, to) in &steps[..1 + usize::from(below(4) == 0)] {
            lines.push(format!(
                "({from},\"{}\",{to})\n",
                ["a", "b", "tau", "tau"][below(4) as usize]
            ));
        }
    }
    format!("des (0,{},{states})\n{}", lines.len(), lines.concat())
}

#[test]
fn larger_systems_reduce_to_the_sizes_that_merc_gives() {
    let rows =
        Vec::from_iter(include_str!("merc-sizes.txt").lines().filter(|it| !it.starts_with('#')));
    for (seed, row) in (1..).zip(&rows) {
        let graph = graph(&scrambled(seed));
        let sizes = [Strong, Branching, Weak].map(|by| graph.reduce(by).unwrap().size());
        let sizes = sizes.map(|it| format!("{} {}", it.states, it.transitions));
        assert_eq!(format!("{seed} {}", sizes.join(" ")), *row);
    }
    assert_eq!(rows.len(), 60);
}

#[test]
fn a_long_chain_is_reduced_without_a_round_for_each_pair_of_states() {
    let chain = graph("P = S[0], S[i:0..49999] = (tau -> a -> S[i+1]), S[50000] = STOP.");
    let states = ALL.map(|by| chain.reduce(by).unwrap().size().states);
    assert_eq!(states, [100_001, 50_001, 50_001, 100_001, 50_001]);
}
