//! Random runs of random systems, followed with and without losses.

use super::random::{self, ACTIONS, Action, Automaton, TAU};
use super::reference::{Flat, Global, distances};
use super::system;
use crate::{Conformance, Covered, Follower, Following};
use fastrand::Rng;
use motetrace_events::{Event, Gap, Item, Kind, Node, Output, Place, Point, Verdict};
use std::collections::BTreeSet;

const HIDDEN: Action = "a";

fn is_seen(action: Action) -> bool {
    action != HIDDEN && action != TAU
}

fn event(name: &str) -> Kind {
    let point = Point { name: name.into(), ..Point::default() }.into();
    Kind::Event(Event { point, values: Vec::new(), boot: None, cycles: None })
}

fn follow(components: &[Automaton], kinds: impl IntoIterator<Item = Kind>) -> Conformance {
    let system = system(&random::composite(components, &[HIDDEN]), None);
    let (mut follower, found) =
        (Follower::new(&system, Following::default()).unwrap(), &mut Vec::new());
    for kind in kinds {
        let node = Node::Name("mote".into());
        let item = Item { node, time: None, error: None, late: false, recovered: 0, kind };
        follower.take(&Output::Item(item), found);
    }
    follower.finish(found)
}

/// Each action, with the states before and after it.
fn run(flat: &Flat, rng: &mut Rng) -> Vec<(Global, Action, Global)> {
    let mut state = flat.initial();
    let step = |_| {
        let (action, end) = rng.choice(flat.steps(&state))?;
        Some((std::mem::replace(&mut state, end.clone()), action, end))
    };
    (0..30).map_while(step).collect()
}

#[test]
fn the_first_event_that_no_run_has_is_the_one_reported() {
    let mut violated = 0;
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let components = random::components(rng, false);
        let flat = Flat(&components);
        let mut events =
            Vec::from_iter(run(&flat, rng).iter().map(|it| it.1).filter(|it| is_seen(it)));
        let known = ACTIONS.into_iter().filter(|it| is_seen(it) && !flat.users(it).is_empty());
        let Some(stray) = rng.choice(Vec::from_iter(known)) else { continue };
        events.insert(rng.usize(..=events.len()), stray);

        let after = |from: &Global, fits: &dyn Fn(Action) -> bool| {
            Vec::from_iter(flat.steps(from).into_iter().filter(|it| fits(it.0)).map(|it| it.1))
        };
        let mut states = BTreeSet::from([flat.initial()]);
        let forbidden = events.iter().position(|event| {
            let unseen = |from: &Global| after(from, &|it| !is_seen(it));
            let closed = states.iter().flat_map(|it| distances(it.clone(), unseen).into_keys());
            states = closed.flat_map(|from| after(&from, &|it| it == *event)).collect();
            states.is_empty()
        });
        let Conformance { report, followed, .. } =
            follow(&components, events.iter().map(|it| event(it)));
        let expected = if forbidden.is_some() { Verdict::Violated } else { Verdict::Holds };
        assert_eq!(
            (report.verdict(), followed as usize),
            (expected, forbidden.unwrap_or(events.len())),
            "{seed}"
        );
        violated += u32::from(forbidden.is_some());
    }
    assert!((100..450).contains(&violated), "{violated}");
}

#[test]
fn a_true_run_with_losses_raises_no_alarm_and_covers_only_what_it_took() {
    let mut covered = 0;
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let components = random::components(rng, false);
        let run = run(&Flat(&components), rng);
        let kinds = run.iter().filter(|it| is_seen(it.1)).map(|it| match rng.u8(..12) {
            lost @ 0..3 => Kind::Gap(Gap {
                until: None,
                lost: (lost > 0).then_some(lost.into()),
                place: Place::Link,
            }),
            _ => event(it.1),
        });
        let Conformance { report, coverage, .. } = follow(&components, kinds);
        assert_ne!(report.verdict(), Verdict::Violated, "{seed}");
        for it in coverage.transitions.iter().filter(|it| it.covered == Covered::Yes) {
            let [part, from, to] =
                [&it.component, &it.from, &it.to].map(|it| it[1..].parse::<usize>().unwrap());
            let own = |global: &Global| global.as_ref().unwrap()[part];
            assert!(
                run.iter()
                    .any(|step| (own(&step.0), step.1, own(&step.2)) == (from, &it.label, to)),
                "{seed}: {it:?}"
            );
            covered += 1;
        }
    }
    assert!(covered > 500, "{covered}");
}
