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

/// Each event has its node, its name and its time in milliseconds, which is exact to 5.
fn as_whole(model: &str, events: &[(u16, &str, u64)]) -> Verdict {
    let following = Following { as_whole: true, ..Following::default() };
    let (mut follower, found) =
        (Follower::new(&system(model, None), following).unwrap(), &mut Vec::new());
    for &(node, name, time) in events {
        let [time, error] = [time, 5].map(|it| Some(std::time::Duration::from_millis(it)));
        let item = Item {
            node: Node::Id(node),
            time,
            error,
            late: false,
            recovered: 0,
            kind: event(name),
        };
        follower.take(&Output::Item(item), found);
    }
    follower.finish(found).report.verdict()
}

#[test]
fn an_order_is_in_doubt_past_other_events_and_only_while_it_matters() {
    let model = "P = (y -> a -> P | a -> STOP). Q = (x -> Q). ||S = (P || Q).";
    assert_eq!(as_whole(model, &[(1, "a", 0), (2, "x", 1), (2, "y", 2)]), Verdict::Inconclusive);
    assert_eq!(as_whole(model, &[(1, "a", 0), (2, "x", 1), (2, "y", 20)]), Verdict::Violated);

    let model = "P = (a -> P | b -> Q), Q = (a -> P | b -> Q | r -> P).";
    assert_eq!(as_whole(model, &[(2, "b", 0), (1, "a", 1), (1, "r", 100)]), Verdict::Inconclusive);
    assert_eq!(
        as_whole(model, &[(2, "b", 0), (1, "a", 1), (1, "a", 50), (1, "r", 100)]),
        Verdict::Violated
    );
}

#[test]
fn a_node_that_the_model_lacks_is_not_passed_over() {
    let model = "N = (send -> ack -> N). ||NET = (node[1..2]:N).";
    assert_eq!(as_whole(model, &[(1, "send", 0), (3, "other", 50)]), Verdict::Holds);
    assert_eq!(as_whole(model, &[(1, "send", 0), (3, "ack", 50)]), Verdict::Violated);
}
