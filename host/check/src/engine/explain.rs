//! Raises an alarm, with the values and the events that led to it.

use super::doubt::{Cause, Doubt};
use super::evaluate::Place;
use super::record::Record;
use super::{Engine, Finding, Instance, NONE};
use crate::datum::Datum;
use crate::expr::Expr;
use crate::graph::{Arming, Graph, Id, Op};
use crate::scale::Ticks;
use motetrace_events::{Alarm, Node, Pending, Severity, Standing, Value};
use std::rc::Rc;

/// Of each kind in one alarm.
const MAX_SHOWN: usize = 8;
/// Of the alarms of each check that the report holds.
pub const MAX_EXAMPLES: usize = 10;
const MAX_VISITS: usize = 48;

#[derive(Default)]
struct Evidence {
    reasons: Vec<String>,
    values: Vec<(String, Option<Value>)>,
    records: Vec<Rc<Record>>,
    visits: usize,
    /// Whether what is being explained is another instance's, whose variables need their indices.
    is_elsewhere: bool,
}

fn add<T>(list: &mut Vec<T>, new: T, is_same: impl Fn(&T, &T) -> bool) {
    if list.len() < MAX_SHOWN && !list.iter().any(|old| is_same(old, &new)) {
        list.push(new);
    }
}

impl Evidence {
    fn record(&mut self, record: Option<&Rc<Record>>) {
        record.into_iter().for_each(|record| add(&mut self.records, record.clone(), Rc::ptr_eq));
    }

    fn value(&mut self, label: String, value: &Datum) {
        add(&mut self.values, (label, value.value()), PartialEq::eq);
    }

    fn elsewhere(&mut self, is_elsewhere: bool, explain: impl FnOnce(&mut Self)) {
        let before = self.is_elsewhere;
        self.is_elsewhere |= is_elsewhere;
        explain(self);
        self.is_elsewhere = before;
    }

    fn reason(&mut self, reason: String) {
        // The alarm names the node.
        add(&mut self.reasons, reason.replace("[i]", ""), String::eq);
    }
}

impl Engine {
    pub(super) fn may_hide(&mut self, graph: &Graph, check: usize, doubt: &Doubt) {
        if doubt.can_hide() && self.checks[check].hidden.is_none() {
            self.checks[check].hidden = Some(self.blame(graph, doubt));
        }
    }

    /// A record from this time on has come late, and changes state that the check reads. If all its
    /// certain alarms are from after that, none stands as certain.
    pub(super) fn recant(&mut self, graph: &Graph, check: usize, since: Ticks, doubt: &Doubt) {
        let is_later =
            |alarm: &Alarm| alarm.time.is_some_and(|time| graph.scale.ticks(time) >= since);
        let result = &self.checks[check];
        if result.certain > 0 && result.examples.first().is_some_and(is_later) {
            let (blame, result) = (self.blame(graph, doubt), &mut self.checks[check]);
            result.uncertain += std::mem::take(&mut result.certain);
            result
                .examples
                .iter_mut()
                .for_each(|alarm| _ = alarm.doubt.get_or_insert(blame.clone()));
            let message =
                format!("the alarms of `{}` so far are not certain after all", result.name);
            self.findings.push(Finding::Notice(Severity::Warning.notice(message).help(blame.text)));
        }
    }

    pub(super) fn node_of(&self, graph: &Graph, id: Id, instance: Instance) -> Option<Node> {
        let scope = graph.cells[id].scope;
        self.scopes[scope].keys[instance as usize][graph.scopes[scope].node?].node()
    }

    pub(super) fn alarm(&mut self, graph: &Graph, number: usize, instance: Instance) {
        let (check, time) = (&graph.checks[number], graph.scale.duration(self.now));
        let presence = self.presence(check.event, instance);
        if !presence.is_true() {
            return presence.doubt.iter().for_each(|doubt| self.may_hide(graph, number, doubt));
        }
        let carried = self.step.carried.get(self.carried(check.event, instance) as usize);
        let node = self
            .node_of(graph, check.event, instance)
            .or_else(|| self.node_key(carried?.node).node());
        let name = check.name.clone();
        if presence.doubt.as_ref().is_some_and(|doubt| doubt.rank() == 0) {
            return self.undecided.push(Pending { name, node, time });
        }
        let mut evidence = Evidence::default();
        evidence.record(self.step.record.as_ref());
        self.explain_event(graph, check.event, instance, &mut evidence);
        let is_deadline = matches!(graph.cells[check.event].op, Op::Fire(timer) if graph.timers[timer].arming == Arming::First);
        if is_deadline
            && matches!(presence.doubt.as_deref(), Some(Cause::Order(two)) if two.iter().all(|it| it.stamp.delay.is_none()))
        {
            evidence.reason("a fourth argument would give it slack".into());
        }
        evidence.records.sort_by_key(|record| (record.stamp.time, record.stamp.serial));
        let scope = graph.cells[check.event].scope;
        // A record's own time has not been rounded to cycles.
        let time = self
            .step
            .record
            .as_ref()
            .filter(|_| self.step.adrift.is_none())
            .map_or(Some(time), |record| record.time);
        let keys =
            graph.scopes[scope].indices.iter().zip(&*self.scopes[scope].keys[instance as usize]);
        let alarm = Alarm {
            name,
            node,
            keys: keys
                .filter(|(index, _)| *index != "i")
                .filter_map(|(index, key)| Some((index.clone(), key.value()?)))
                .collect(),
            time,
            cycles: time.and_then(|time| graph.scale.cycles(graph.scale.ticks(time))),
            doubt: presence.doubt.map(|doubt| self.blame(graph, &doubt)),
            reasons: evidence.reasons,
            values: evidence.values,
            events: evidence.records.iter().map(|record| self.item(record)).collect(),
            location: (graph.file.clone(), check.line),
            standing: Standing::New,
        };
        let result = &mut self.checks[number];
        let place =
            if alarm.doubt.is_none() { result.certain } else { result.certain + result.uncertain };
        *(if alarm.doubt.is_none() { &mut result.certain } else { &mut result.uncertain }) += 1;
        if place < MAX_EXAMPLES as u64 {
            result.examples.insert(place as usize, alarm.clone());
            result.examples.truncate(MAX_EXAMPLES);
        }
        self.has_stopped |= self.stops_at_violation && alarm.doubt.is_none();
        self.findings.push(Finding::Alarm(self.now, alarm.into()));
    }

    fn explain_event(&self, graph: &Graph, id: Id, instance: Instance, evidence: &mut Evidence) {
        evidence.visits += 1;
        if evidence.visits > MAX_VISITS || !self.presence(id, instance).is_true() {
            return;
        }
        let (at, label) = (Place::of(graph, id, instance), |id: Id| &graph.cells[id].label);
        let carried = self.step.carried.get(self.carried(id, instance) as usize);
        evidence.record(carried.and_then(|carried| carried.record.as_ref()));
        match &graph.cells[id].op {
            Op::Route(route) => {
                let from = self.signal(id, instance).from;
                let source = Place::of(graph, route.source, from);
                let is_other = self.key(&source).iter().zip(self.key(&at)).any(|(a, b)| a != b);
                evidence.elsewhere(is_other, |it| self.explain_event(graph, route.source, from, it))
            }
            Op::When(event, test) => {
                self.explain_event(graph, *event, instance, evidence);
                self.explain_value(test, &at, evidence);
            }
            Op::And(a, b) | Op::Or(a, b) => {
                [a, b].into_iter().for_each(|it| self.explain_event(graph, *it, instance, evidence))
            }
            Op::Turn { condition, .. } => self.explain_value(condition, &at, evidence),
            Op::Fire(timer) => {
                let timer = &graph.timers[*timer];
                let (delay, event) = (graph.scale.length(timer.delay), label(timer.running));
                evidence.reason(match (timer.arming, timer.cancel) {
                    (Arming::First, Some(answer)) => {
                        format!("no {} within {delay} of {event}", label(answer))
                    }
                    _ if event.starts_with('[') => format!("{event} has run out"),
                    _ => format!("no {event} for {delay}"),
                });
            }
            Op::Trials(test) => {
                let hits = self.store(id, instance).tally.as_ref().map_or(0, |tally| tally.hits);
                let (window, z) = (test.window, test.z(hits, test.window));
                evidence.reason(format!("{hits} hits in {window} trials"));
                evidence.value("z".into(), &Datum::Float(z));
            }
            _ => {}
        }
    }

    fn explain_value(&self, expr: &Expr, at: &Place<'_>, evidence: &mut Evidence) {
        let graph = at.graph;
        let value = || self.value(expr, at).datum;
        let key = if evidence.is_elsewhere { self.key(at) } else { &[] };
        // A field's label is the script's own text, with any indices.
        let name = |id: Id, label: &str| {
            if key.is_empty() || graph.cells[id].scope != at.scope || label.contains(['.', '(']) {
                return label.to_owned();
            }
            format!("{label}[{}]", Vec::from_iter(key.iter().map(Datum::to_string)).join(", "))
        };
        match expr {
            Expr::At(scope, keys, inner) => {
                let (key, _) = self.address(keys, at);
                let instance = self.scopes[*scope].find(&key).unwrap_or(NONE);
                let place = Place { scope: *scope, instance, key: &key, ..*at };
                evidence.elsewhere(true, |it| self.explain_value(inner, &place, it));
            }
            Expr::Before(inner) => self.explain_value(inner, &at.old(), evidence),
            Expr::Current(id, _, label) | Expr::Latest(id, _, label) => {
                evidence.value(name(*id, label), &value())
            }
            Expr::Count(id) => {
                evidence.value(graph.cells[*id].label.clone(), &value());
                let members =
                    self.cells[*id].stores.iter().filter(|store| store.now.value.truth().is_true());
                members
                    .take(MAX_SHOWN)
                    .for_each(|store| evidence.record(store.now.witness.record.as_ref()));
            }
            Expr::Stored(id)
                if matches!(graph.cells[*id].op, Op::Variable(..) | Op::Reported(_)) =>
            {
                evidence.value(name(*id, &graph.cells[*id].label), &value());
            }
            _ => expr
                .children()
                .into_iter()
                .for_each(|child| self.explain_value(child, at, evidence)),
        }
        if let Expr::Stored(id) | Expr::Latest(id, ..) = expr {
            self.explain_state(*id, at, evidence);
        }
    }

    fn explain_state(&self, id: Id, at: &Place<'_>, evidence: &mut Evidence) {
        let (graph, instance) = (at.graph, at.instance_of(id));
        let (cell, (Some(held), _)) = (&graph.cells[id], self.read(id, at)) else { return };
        if matches!(cell.op, Op::Exists) {
            return;
        }
        let is_true = held.value.truth().is_true();
        evidence.record(held.witness.record.as_ref());
        let has_changed = !at.is_old && self.signal(id, instance).step == self.step.number;
        match cell.op {
            Op::Interval { close: ending, .. } if has_changed && !is_true => {
                evidence.record(self.signal(id, instance).old.witness.record.as_ref());
                self.explain_event(graph, ending, instance, evidence);
            }
            Op::Running(timer) if has_changed && !is_true => {
                evidence.record(self.signal(id, instance).old.witness.record.as_ref());
                self.explain_event(graph, graph.timers[timer].fire, instance, evidence);
            }
            Op::Interval { .. } | Op::Running(_) if at.is_old && is_true => {
                let length =
                    (self.now > held.time).then(|| graph.scale.length(self.now - held.time) + " ");
                evidence.reason(format!(
                    "it comes {}after {}",
                    length.unwrap_or_default(),
                    cell.label
                ));
            }
            _ => {}
        }
    }
}
