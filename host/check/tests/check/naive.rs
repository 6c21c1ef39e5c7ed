//! MEDL as its reference states it. It keeps each step, and answers by looking back through them.

use crate::random::{C, E, KEYS, NODES, Pick, Record, Scope, Script, X};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// If an event is present, its field.
type Presence = Option<Option<i64>>;
/// A scope, and a node or a key in it.
type Instance = (Scope, i64);
/// An event, its scope and instance, and a step.
type Question = (*const E, usize, i64, usize);
/// Variables that have been assigned. The others are 0.
type Variables = BTreeMap<(usize, i64), Option<i64>>;

#[derive(Clone, Default)]
struct Step {
    time: i64,
    record: Option<Record>,
    is_for_timers: bool,
    nodes: BTreeSet<i64>,
    variables: Variables,
}

pub struct Naive<'a> {
    script: &'a Script,
    steps: Vec<Step>,
    known: RefCell<HashMap<Question, Presence>>,
    /// The definition, its instance and the time.
    pub alarms: Vec<(usize, i64, i64)>,
}

impl<'a> Naive<'a> {
    /// Nothing, if the variables never come to rest.
    pub fn run(script: &'a Script, trace: &[Record], end: i64) -> Option<Self> {
        let mut naive =
            Self { script, steps: Vec::new(), known: RefCell::default(), alarms: Vec::new() };
        let nodes = (0..NODES).filter(|_| script.declares_nodes).collect();
        let mut now = naive.step(Step { nodes, ..Step::default() })?;
        // Each may need a step more for timers. One in which none is due does nothing.
        let forms = [" 0)", ")<0", ", 3, 2)"];
        let instant_timers =
            forms.map(|it| script.to_string().matches(it).count()).iter().sum::<usize>().min(4);
        for time in 0..=end {
            for record in trace.iter().filter(|record| record.time == time) {
                now.nodes.insert(record.node);
                now = naive.step(Step { time, record: Some(record.clone()), ..now })?;
            }
            for _ in 0..=instant_timers {
                now = naive.step(Step { time, is_for_timers: true, ..now })?;
            }
        }
        Some(naive)
    }

    pub fn global_variable(&self) -> Option<i64> {
        *self.steps.last()?.variables.get(&(0, 0)).unwrap_or(&Some(0))
    }

    fn instances(&self, scope: Scope, n: usize) -> Vec<Instance> {
        match scope {
            Scope::Global => vec![(scope, 0)],
            Scope::Node => self.steps[n].nodes.iter().map(|node| (scope, *node)).collect(),
            Scope::Key => (0..KEYS).map(|key| (scope, key)).collect(),
        }
    }

    fn step(&mut self, mut step: Step) -> Option<Step> {
        for _ in 0..=100 {
            let n = self.steps.len();
            self.steps.push(step.clone());
            for (number, (scope, event)) in self.script.events.iter().enumerate() {
                let present = Vec::from_iter(
                    self.instances(*scope, n)
                        .into_iter()
                        .filter(|at| self.event(event, *at, n).is_some()),
                );
                self.alarms.extend(present.into_iter().map(|at| (number, at.1, step.time)));
            }
            let mut variables = step.variables.clone();
            for (scope, guard, target, value) in &self.script.blocks {
                for at in self
                    .instances(*scope, n)
                    .into_iter()
                    .filter(|at| self.event(guard, *at, n).is_some())
                {
                    variables.extend(
                        self.address(target, at, n)
                            .map(|address| (address, self.value(value, at, n))),
                    );
                }
            }
            variables.retain(|_, value| *value != Some(0));
            let is_at_rest = variables == step.variables;
            step = Step { record: None, is_for_timers: false, variables, ..step };
            if is_at_rest {
                return Some(step);
            }
        }
        None
    }

    fn exists(&self, (scope, node): Instance, n: usize) -> bool {
        scope != Scope::Node || self.steps[n].nodes.contains(&node)
    }

    fn of_trace(&self, name: &str, pick: Pick, at: Instance, n: usize) -> Presence {
        let record = self.steps[n].record.as_ref().filter(|record| record.name == name)?;
        let is_meant = match pick {
            Pick::Any => true,
            Pick::Own => record.node == at.1,
            Pick::Node(node) => record.node == node,
            Pick::Key | Pick::Named => record.field == at.1,
        };
        is_meant.then_some(Some(record.field))
    }

    fn event(&self, event: &E, at: Instance, n: usize) -> Presence {
        let key = (std::ptr::from_ref(event), at.0 as usize, at.1, n);
        let known = self.known.borrow().get(&key).copied();
        known.unwrap_or_else(|| {
            let presence = self.exists(at, n).then(|| self.evaluate(event, at, n)).flatten();
            self.known.borrow_mut().insert(key, presence);
            presence
        })
    }

    /// Whether step `n` is the first for timers that comes `delay` after step `m`.
    fn is_due(&self, m: usize, delay: i64, n: usize) -> bool {
        let fits = |step: &Step| step.is_for_timers && step.time == self.steps[m].time + delay;
        fits(&self.steps[n]) && !self.steps[m + 1..n].iter().any(fits)
    }

    fn delayed(&self, event: impl Fn(usize) -> Presence, delay: i64, n: usize) -> Presence {
        let (m, field) = (0..n)
            .rev()
            .filter(|_| self.steps[n].is_for_timers)
            .find_map(|m| Some((m, event(m)?)))?;
        self.is_due(m, delay, n).then_some(field)
    }

    fn evaluate(&self, event: &E, at: Instance, n: usize) -> Presence {
        let is = |event: &E, m: usize| self.event(event, at, m).is_some();
        // Keys have no start, but are as they would be if nothing had happened.
        let was = |c: &C| match n.checked_sub(1) {
            Some(m) => self.exists(at, m) && self.condition(c, at, m) == Some(true),
            None => at.0 == Scope::Key && self.condition(c, at, 0) == Some(true),
        };
        match event {
            E::Trace(name, pick) => self.of_trace(name, *pick, at, n),
            E::Defined(number, scope, pick) => {
                let is_meant = |other: &Instance| match pick {
                    Pick::Any => true,
                    Pick::Own | Pick::Key | Pick::Named => *other == at,
                    Pick::Node(node) => other.1 == *node,
                };
                let mut instances = self.instances(*scope, n).into_iter().filter(is_meant);
                instances.find_map(|other| self.event(&self.script.events[*number].1, other, n))
            }
            E::Start(c) => (self.condition(c, at, n) == Some(true) && !was(c)).then_some(None),
            E::End(c) => (self.condition(c, at, n) != Some(true) && was(c)).then_some(None),
            E::Delay(e, delay) => self.delayed(|m| self.event(e, at, m), *delay, n),
            E::When(e, c) => {
                self.event(e, at, n).filter(|_| self.condition(c, at, n) == Some(true))
            }
            E::And(e) => self.event(&e[0], at, n).filter(|_| is(&e[1], n)),
            E::Or(e) => self.event(&e[0], at, n).or(self.event(&e[1], at, n)),
            E::Often(e) => {
                let (mut is_open, mut settled) = (false, Vec::new());
                for m in (0..=n).filter(|_| is(&e[0], n)) {
                    let settles = is_open && (is(&e[0], m) || is(&e[1], m));
                    settled.extend(settles.then(|| (m, is(&e[0], m))));
                    is_open = is(&e[1], m) || is_open && !settles;
                }
                matches!(settled[..], [.., (_, true), (last, true)] if last == n).then_some(None)
            }
            E::Deadline(e, delay) => {
                let mut waiting = None;
                for m in (0..n).filter(|_| self.steps[n].is_for_timers) {
                    waiting = waiting.filter(|(since, _)| !self.is_due(*since, *delay, m));
                    waiting = waiting
                        .or(self.event(&e[0], at, m).map(|field| (m, field)))
                        .filter(|_| !is(&e[1], m));
                }
                waiting.filter(|(since, _)| self.is_due(*since, *delay, n)).map(|(_, field)| field)
            }
            E::Period(e, period) => {
                let is_early = |_: &_| {
                    (0..n).rev().find(|m| is(e, *m)).is_some_and(|m| {
                        self.steps[n].time - self.steps[m].time < period - 2
                            && !(m + 1..n).any(|k| self.is_due(m, period - 3, k))
                    })
                };
                self.delayed(|m| self.event(e, at, m), period + 2, n)
                    .or(self.event(e, at, n).filter(is_early))
            }
            E::Forbid(e) => self.event(&e[1], at, n).filter(|_| {
                (0..n).rev().take_while(|m| !is(&e[2], *m)).any(|m| is(&e[0], m)) && !is(&e[2], n)
            }),
            E::Silent(e, delay) => {
                let is_start = |m: usize| self.exists(at, m) && (m == 0 || !self.exists(at, m - 1));
                self.delayed(|m| self.event(e, at, m).or(is_start(m).then_some(None)), *delay, n)
            }
        }
    }

    fn condition(&self, condition: &C, at: Instance, n: usize) -> Option<bool> {
        match condition {
            C::True => Some(true),
            C::Interval(e, bound) => {
                let open = |m: usize| self.event(&e[0], at, m);
                let closes = |m: usize| {
                    self.event(&e[1], at, m).is_some()
                        || bound.is_some_and(|bound| self.delayed(open, bound, m).is_some())
                };
                let opened = (0..=n).rev().find(|m| open(*m).is_some());
                Some(opened.is_some_and(|m| !(m..=n).any(closes)))
            }
            C::Compare(sign, x) => {
                let (a, b) = self.value(&x[0], at, n).zip(self.value(&x[1], at, n))?;
                Some(
                    [("==", a == b), ("!=", a != b), ("<", a < b), (">=", a >= b)]
                        .contains(&(sign, true)),
                )
            }
            C::Defined(x) => Some(self.value(x, at, n).is_some()),
            C::Not(c) => self.condition(c, at, n).map(|truth| !truth),
            C::Join(sign, c) => {
                // False, undefined and true are 0, 1 and 2.
                let [a, b] = c
                    .each_ref()
                    .map(|c| self.condition(c, at, n).map_or(1, |truth| 2 * usize::from(truth)));
                let level = match *sign {
                    "&&" => a.min(b),
                    "||" => a.max(b),
                    _ => (2 - a).max(b),
                };
                [Some(false), None, Some(true)][level]
            }
        }
    }

    fn address(&self, variable: &X, at: Instance, n: usize) -> Option<(usize, i64)> {
        match variable {
            X::Variable(Scope::Global, _) => Some((0, 0)),
            X::Variable(scope, Some(index)) => Some((*scope as usize, self.value(index, at, n)?)),
            _ => Some((at.0 as usize, at.1)),
        }
    }

    fn latest(&self, event: &E, at: Instance, n: usize) -> Option<(i64, Option<i64>)> {
        (0..=n).rev().find_map(|m| {
            // A name is that of the whole trace, even from before this instance was made.
            let field = if let E::Trace(name, pick) = event {
                self.of_trace(name, *pick, at, m)
            } else {
                self.event(event, at, m)
            };
            Some((self.steps[m].time, field?))
        })
    }

    fn value(&self, value: &X, at: Instance, n: usize) -> Option<i64> {
        match value {
            X::Number(number) => Some(*number),
            X::Variable(..) => {
                *self.steps[n].variables.get(&self.address(value, at, n)?).unwrap_or(&Some(0))
            }
            X::Time(e) => Some(self.latest(e, at, n)?.0),
            X::Field(e) => self.latest(e, at, n)?.1,
            X::Count(c) => Some(
                self.instances(Scope::Node, n)
                    .into_iter()
                    .filter(|at| self.condition(c, *at, n) == Some(true))
                    .count() as i64,
            ),
            X::Apply(sign, x) => {
                let (a, b) = self.value(&x[0], at, n).zip(self.value(&x[1], at, n))?;
                match sign {
                    '+' => a.checked_add(b),
                    '-' => a.checked_sub(b),
                    '*' => a.checked_mul(b),
                    _ => a.checked_div(b),
                }
            }
            X::Choose(c, x) => self.value(&x[usize::from(!self.condition(c, at, n)?)], at, n),
        }
    }
}
