//! Sums a run up.

use super::{Engine, Instance};
use crate::datum::Datum;
use crate::graph::{GLOBAL, Graph, Id, Op};
use motetrace_events::{Pending, Report, Trials, Variable};

/// Of the pending timers, and of the instances of a variable with keys.
const MAX_LISTED: usize = 1000;

impl Engine {
    pub fn report(&self, graph: &Graph) -> Report {
        let mut checks = self.checks.clone();
        for (result, check) in
            checks.iter_mut().zip(&graph.checks).filter(|(it, _)| it.certain + it.uncertain == 0)
        {
            let premise = check.premise.filter(|premise| !self.cells[*premise].was_true);
            let premise =
                premise.map(|premise| format!("{} was never true", graph.cells[premise].label));
            result.unexercised = premise.or_else(|| self.unexercised(graph, check.event, 0));
        }
        let mut pending = self.pending(graph);
        let pending_count = pending.len() as u64;
        pending.truncate(MAX_LISTED);
        let variables = graph.variables.iter().map(|id| self.variable(graph, *id)).collect();
        Report {
            script: graph.file.clone(),
            checks,
            variables,
            trials: self.trials(graph),
            pending,
            pending_count,
        }
    }

    /// Why nothing has put this event to the test. An event of the trace needs no test.
    fn unexercised(&self, graph: &Graph, id: Id, depth: usize) -> Option<String> {
        let (cell, state, label) =
            (&graph.cells[id], &self.cells[id], |id: Id| &graph.cells[id].label);
        let inner = |id: Id| self.unexercised(graph, id, depth + 1);
        let never = |id: Id| format!("{} never came", label(id));
        let is_of_trace = |id: Id| match &graph.cells[id].op {
            Op::Route(route) => matches!(graph.cells[route.source].op, Op::Input),
            op => matches!(op, Op::Input),
        };
        match &cell.op {
            _ if state.was_seen || depth > 16 => None,
            Op::Route(route) => inner(route.source),
            Op::Or(a, b) => inner(*a).filter(|_| inner(*b).is_some()),
            Op::And(a, b) => [a, b].iter().all(|it| !self.cells[**it].was_seen).then(|| never(*a)),
            Op::When(event, _) if self.cells[*event].was_seen && !state.was_defined => {
                Some(format!("the condition of {} was never defined", cell.label))
            }
            Op::When(event, _) if !is_of_trace(*event) => inner(*event),
            Op::When(event, test) => {
                // `e when [a, b)` has been tested if the interval has been open.
                let is_scope = |id: Id| {
                    matches!(
                        graph.cells[id].op,
                        Op::Interval { .. } | Op::Running(_) | Op::Reported(_)
                    )
                };
                let was_open = test.contains(&mut |it| {
                    it.cell().is_some_and(|id| is_scope(id) && self.cells[id].was_seen)
                });
                (!was_open && !self.cells[*event].was_seen).then(|| never(*event))
            }
            Op::Fire(timer) => {
                let timer = &graph.timers[*timer];
                (!self.cells[timer.arm].was_seen).then(|| never(timer.running))
            }
            Op::Turn { to: false, .. } => {
                (!state.was_true).then(|| format!("{} was never true", cell.label))
            }
            Op::Turn { to: true, .. } => {
                (!state.was_defined).then(|| format!("{} was never defined", cell.label))
            }
            Op::Trials(test) => {
                (!state.was_true).then(|| format!("there were never {} trials", test.window))
            }
            _ => None,
        }
    }

    /// The timers that could still raise an alarm, and the alarms that the run's end leaves open.
    fn pending(&self, graph: &Graph) -> Vec<Pending> {
        let mut pending = self.undecided.clone();
        for (number, timer) in graph.timers.iter().enumerate() {
            let reached = graph.closure([timer.fire], |id| graph.followers(id));
            let Some(check) = graph.checks.iter().find(|check| reached[check.event]) else {
                continue;
            };
            let running = self.timers.running(number).map(|(instance, deadline)| {
                (number, self.node_of(graph, timer.fire, instance), deadline)
            });
            let outlasted = self.outlasted.iter().filter(|(other, ..)| *other == number).cloned();
            pending.extend(running.chain(outlasted).map(|(_, node, deadline)| Pending {
                name: check.name.clone(),
                node,
                time: graph.scale.duration(deadline),
            }));
        }
        pending.sort_by(|a, b| (a.time, &a.node).cmp(&(b.time, &b.node)));
        pending
    }

    fn variable(&self, graph: &Graph, id: Id) -> Variable {
        let (cell, instances) = (&graph.cells[id], &self.scopes[graph.cells[id].scope]);
        let initial = cell.op.initial();
        let is_there = |instance: &Instance| {
            let exists = graph.scopes[cell.scope]
                .exists
                .is_some_and(|it| self.store(it, *instance).now.value.truth().is_true());
            exists || Some(&self.store(id, *instance).now.value.datum) != initial.as_ref()
        };
        let entry = |instance: Instance| {
            let key =
                Vec::from_iter(instances.keys[instance as usize].iter().map(Datum::to_string));
            (key.join(","), self.store(id, instance).now.value.datum.value())
        };
        let most = if graph.scopes[cell.scope].exists.is_some() { usize::MAX } else { MAX_LISTED };
        let values =
            instances.all(&[]).into_iter().filter(is_there).take(most).map(entry).collect();
        Variable { name: cell.label.clone(), is_indexed: cell.scope != GLOBAL, values }
    }

    fn trials(&self, graph: &Graph) -> Vec<Trials> {
        let mut all = Vec::new();
        for (id, cell) in graph.cells.iter().enumerate() {
            let Op::Trials(test) = &cell.op else { continue };
            all.extend(self.scopes[cell.scope].all(&[]).into_iter().filter_map(|instance| {
                let tally = self
                    .store(id, instance)
                    .tally
                    .as_ref()
                    .filter(|tally| !tally.window.is_empty())?;
                let (hits, trials, node) =
                    (tally.hits, tally.window.len(), self.node_of(graph, id, instance));
                Some(Trials {
                    name: cell.owner.clone(),
                    node,
                    hits: hits as u32,
                    trials: trials as u32,
                    z: test.z(hits, trials),
                })
            }));
        }
        all
    }
}
