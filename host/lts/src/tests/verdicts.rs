//! On random systems each way to check gives the flat product's verdict, and a true trace.

use super::random::{self, ACTIONS, Action, Automaton};
use super::reference::{Flat, Global, distances};
use super::{finding, system};
use crate::{Method, Outcome, Report, Settings, check};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

/// The system's state, and what a question remembers of the way there.
type Node = (Global, u32);
type Memory<'a> = &'a dyn Fn(&Node, Action) -> u32;
type Test<'a, J> = &'a dyn Fn(&J, &Node) -> bool;

struct Judge<'a> {
    flat: Flat<'a>,
    reports: Vec<Report>,
    /// How often each question came out each way.
    tally: &'a mut BTreeMap<(String, bool), u32>,
}

impl Judge<'_> {
    fn nodes(&self, start: Node, remember: Memory) -> BTreeMap<Node, usize> {
        distances(start, |node| {
            let steps = self.flat.steps(&node.0).into_iter();
            steps.map(|(action, end)| (end, remember(node, action))).collect()
        })
    }

    /// Says whether it holds. A trace that is not the shortest need only end in a node that `is_lost`.
    fn ask(
        &mut self,
        (name, aspect): (&str, usize),
        (start, remember): (u32, Memory),
        [is_bad, is_lost]: [Test<Self>; 2],
    ) -> bool {
        let start = (self.flat.initial(), start);
        let nodes = self.nodes(start.clone(), remember);
        let nearest = nodes.iter().filter(|it| is_bad(self, it.0)).map(|it| *it.1).min();
        for report in &self.reports {
            match (&finding(report, name).aspects[aspect].outcome, nearest) {
                (Outcome::Holds, None) => {}
                (Outcome::Violated(trace), Some(length)) => {
                    let end = trace.steps.iter().fold(start.clone(), |node, step| {
                        let (action, end) = self.flat.follow(&node.0, step);
                        (end, remember(&node, action))
                    });
                    assert!(is_lost(self, &end), "{name}: {trace:#?}");
                    assert!(
                        !trace.is_shortest || trace.steps.len() == length,
                        "{name}: {trace:#?}"
                    );
                    *self.tally.entry(("shortest".into(), trace.is_shortest)).or_default() += 1;
                }
                other => panic!("{name} {aspect}: {other:#?}"),
            }
        }
        *self.tally.entry((format!("{name} {aspect}"), nearest.is_none())).or_default() += 1;
        nearest.is_none()
    }

    fn deadlock_and_error(&mut self) {
        let is_stuck =
            |it: &Self, node: &Node| node.0.is_some() && it.flat.steps(&node.0).is_empty();
        self.ask(("deadlock", 0), (0, &|_, _| 0), [&is_stuck; 2]);
        if self.flat.0.iter().flat_map(|it| &it.edges).any(|edge| edge.2.is_none()) {
            self.ask(("error", 0), (0, &|_, _| 0), [&|_, node| node.0.is_none(); 2]);
        }
    }

    fn positive(&mut self, property: &Automaton) {
        let memory = (property.closed(1), &watch(property) as Memory);
        let is_safe = self.ask(("SAFE", 0), memory, [&|_, node| node.1 == 0; 2]);
        self.covered(property);
        let is_lost = |it: &Self, node: &Node| {
            let accepts = |node: &Node| node.0.is_some() && node.1 & property.accepting != 0;
            node.0.is_some() && !it.nodes(node.clone(), memory.1).keys().any(accepts)
        };
        if is_safe {
            self.ask(("SAFE", 2), memory, [&is_lost; 2]);
        }
    }

    fn covered(&mut self, property: &Automaton) {
        let flat = &self.flat;
        let after = |from: &Global, fits: &dyn Fn(Action) -> bool| {
            Vec::from_iter(flat.steps(from).into_iter().filter(|it| fits(it.0)).map(|it| it.1))
        };
        let unseen = |from: &Global| after(from, &|action| !property.alphabet.contains(&action));
        let start = (property.closed(1), BTreeSet::from([flat.initial()]));
        let pairs = distances(start, |(set, globals)| {
            let closed = globals.iter().flat_map(|it| distances(it.clone(), unseen).into_keys());
            let closed = BTreeSet::from_iter(closed);
            let next = property.alphabet.iter().map(|&action| {
                let ends = closed.iter().flat_map(|from| after(from, &|it| it == action));
                (property.closed(property.after(*set, action)), ends.collect())
            });
            next.filter(|it| it.0 != 0).collect()
        });
        let lacking = pairs.iter().filter(|it| it.0.1.is_empty()).map(|it| *it.1).min();
        for report in &self.reports {
            match &finding(report, "SAFE").aspects[1].outcome {
                Outcome::Lacks(trace) => assert_eq!(Some(trace.len()), lacking),
                outcome => assert!(matches!(outcome, Outcome::Holds) && lacking.is_none()),
            }
        }
        *self.tally.entry(("covered".into(), lacking.is_none())).or_default() += 1;
    }

    fn progress(&mut self, name: &str, given: Option<Action>, wanted: Action) {
        let later = |it: &Self, node: &Node| {
            let steps =
                it.flat.reachable(&node.0).into_iter().flat_map(|from| it.flat.steps(&from));
            BTreeSet::from_iter(steps.map(|step| step.0))
        };
        let is_lost = |it: &Self, node: &Node| {
            let later = later(it, node);
            node.0.is_some() && !later.contains(wanted) && given.is_none_or(|it| later.contains(it))
        };
        let starves = |it: &Self, node: &Node| {
            let returns = |from: &Global| it.flat.reachable(from).contains(&node.0);
            is_lost(it, node) && it.flat.reachable(&node.0).iter().all(returns)
        };
        self.ask((name, 0), (0, &|_, _| 0), [&starves, &is_lost]);
    }
}

fn watch(property: &Automaton) -> impl Fn(&Node, Action) -> u32 {
    |node, action| match property.alphabet.contains(&action) {
        true => property.closed(property.after(node.1, action)),
        false => node.1,
    }
}

/// The last three take no trace from the flat product, and so expand one from the reduced systems.
fn reports(text: &str, components: usize, rng: &mut Rng) -> Vec<Report> {
    let system = system(text, None);
    let methods = [Method::Flat, Method::Automatic, Method::Steps, Method::Steps, Method::Steps];
    let report = |(index, method)| {
        let mut order = Vec::from_iter((0..components).map(|part| format!("P{part}")));
        rng.shuffle(&mut order);
        let settings = match index {
            0 | 1 => Settings { method, ..Settings::default() },
            _ => Settings {
                method,
                order,
                shortest_states: 0,
                counted_states: 0,
                ..Settings::default()
            },
        };
        check(&system, &settings).unwrap()
    };
    methods.into_iter().enumerate().map(report).collect()
}

/// Prints its model if a test fails.
struct Shown(String);

impl Drop for Shown {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

fn judge(rng: &mut Rng, tally: &mut BTreeMap<(String, bool), u32>) {
    let components = random::components(rng, true);
    let flat = Flat(&components);
    if flat.reachable(&flat.initial()).len() > 40 {
        return;
    }
    let used = Vec::from_iter(ACTIONS.into_iter().filter(|it| !flat.users(it).is_empty()));
    let [mut safe, mut never, interface] = [(); 3].map(|()| Automaton::new(rng, 3, &used, 0.05));
    (safe.accepting, never.accepting) = (rng.u32(1..1 << safe.states), 1 << (never.states - 1));
    let [event, given, wanted, hidden] = [(); 4].map(|()| used[rng.usize(..used.len())]);
    let [x, y] = [0, 1].map(|part| rng.usize(..components[part].states));
    let text = Shown(format!(
        "{}property {}never {}interface {}\
         never WHILE = {event} while P0@S{x} && !P1@S{y}.\n\
         property ALWAYS = state P0@S{x} || !P1@S{y}.\n\
         progress LIVE = {{{wanted}}}\nprogress GIVEN = if {{{given}}} then {{{wanted}}}\n",
        random::composite(&components, &[hidden]),
        safe.to_fsp("SAFE"),
        never.to_fsp("NEVER"),
        interface.to_fsp("GUESS"),
    ));

    let mut judge = Judge { flat, reports: reports(&text.0, components.len(), rng), tally };
    judge.deadlock_and_error();
    judge.positive(&safe);
    let accepts = |_: &Judge, node: &Node| node.1 & never.accepting != 0;
    judge.ask(("NEVER", 0), (never.closed(1), &watch(&never)), [&accepts; 2]);
    let memory = (interface.closed(1), &watch(&interface) as Memory);
    judge.ask(("GUESS", 0), memory, [&|_, node| node.1 == 0; 2]);
    let is_in =
        |node: &Node, wanted| node.0.as_ref().is_some_and(|it| [it[0] == x, it[1] == y] == wanted);
    let strikes = |node: &Node, action| u32::from(action == event && is_in(node, [true, false]));
    judge.ask(("WHILE", 0), (0, &strikes), [&|_, node| node.1 == 1; 2]);
    judge.ask(("ALWAYS", 0), (0, &|_, _| 0), [&|_, node| is_in(node, [false, true]); 2]);
    judge.progress("LIVE", None, wanted);
    judge.progress("GIVEN", Some(given), wanted);
}

#[test]
fn the_compositional_verdict_is_the_flat_one_in_any_order() {
    let mut tally = BTreeMap::new();
    (0..600).for_each(|seed| judge(&mut Rng::with_seed(seed), &mut tally));
    assert!(tally.len() == 2 * 12 && tally.values().all(|count| *count >= 10), "{tally:#?}");
}
