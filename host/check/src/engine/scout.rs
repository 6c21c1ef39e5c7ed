//! Finds all that a step could do, whatever the state is then, and marks it.

use super::doubt::Doubt;
use super::instances::Key;
use super::marks::{Mark, MarkKind, Via};
use super::moment::Moment;
use super::record::{Carried, Record, View};
use super::routes::resolve;
use super::{Engine, Instance, NONE};
use crate::datum::Datum;
use crate::expr::{Expr, Part};
use crate::graph::{Edge, GLOBAL, Graph, Has, Id, NODES, Op, Role, ScopeId, Statement};
use std::rc::Rc;

/// A cell that may be present or may change, and what is known of that.
#[derive(Clone)]
pub struct Trail {
    cell: Id,
    key: Key,
    record: Option<(Rc<Record>, View)>,
    node: Option<Instance>,
    /// For state: the one truth that it may turn to.
    way: Option<bool>,
    /// Whether that is only a timer's running out.
    is_expiry: bool,
    /// Whether it is after a short timer.
    is_delayed: bool,
    /// Whether it is still in the instance in which it began.
    is_home: bool,
}

/// What a scout is sent for.
pub enum Errand {
    /// A step that will come.
    Preview(u64),
    /// A ghost: to mark what it may write, to note the violations that it may hold, or both.
    Ghost { doubt: Doubt, via: Option<Via>, marks: bool, judges: bool },
}

impl Trail {
    pub fn new(cell: Id, key: Key) -> Self {
        Self {
            cell,
            key,
            record: None,
            node: None,
            way: None,
            is_expiry: false,
            is_delayed: false,
            is_home: true,
        }
    }

    pub fn on(self, node: Option<Instance>) -> Self {
        Self { node, ..self }
    }

    /// Another cell, of whose event nothing is known.
    fn to(&self, cell: Id, way: Option<bool>) -> Self {
        Self { cell, record: None, node: None, way, is_expiry: false, ..self.clone() }
    }
}

pub fn any_key(graph: &Graph, scope: ScopeId) -> Key {
    vec![Datum::Undefined; graph.scopes[scope].indices.len()].into()
}

impl Engine {
    /// Gives the ticket of its marks.
    fn preview(&mut self, graph: &Graph, moment: &Rc<Moment>, trails: Vec<Trail>) -> u64 {
        let ticket = self.serial();
        self.tickets.insert(ticket);
        self.scout(graph, moment, trails, &Errand::Preview(ticket));
        ticket
    }

    pub(super) fn trails(&self, graph: &Graph, record: &Rc<Record>) -> Vec<Trail> {
        let inputs = record.shape.taps.iter().filter(|tap| tap.fits(&record.values)).map(|tap| {
            let trail =
                Trail::new(tap.input, self.scopes[GLOBAL].keys[0].clone()).on(Some(record.node));
            Trail { record: Some((record.clone(), tap.view)), ..trail }
        });
        inputs.chain(self.birth(graph, Some(record.node)).filter(|_| record.is_first)).collect()
    }

    /// The making of a node, unless it exists for sure.
    pub(super) fn birth(&self, graph: &Graph, node: Option<Instance>) -> Option<Trail> {
        let exists = graph.scopes[NODES].exists?;
        let is_old = |node: Instance| {
            let store = self.store(exists, node);
            let is_plain = store.marks.as_ref().is_none_or(|marks| {
                marks.settled.is_some() || marks.list.iter().all(|it| it.value.is_some())
            });
            store.now.value.truth().is_true()
                && is_plain
                && store
                    .now
                    .moment
                    .as_ref()
                    .is_none_or(|it| it.stamp.latest < self.floor || it.stamp.serial == 0)
        };
        let key = node.map_or_else(
            || any_key(graph, NODES),
            |node| self.scopes[NODES].keys[node as usize].clone(),
        );
        (!node.is_some_and(is_old)).then(|| Trail { way: Some(true), ..Trail::new(exists, key) })
    }

    pub(super) fn scout_record(&mut self, graph: &Graph, record: &Rc<Record>) -> u64 {
        self.preview(
            graph,
            &Moment::ahead(record.stamp, Some(record.clone())),
            self.trails(graph, record),
        )
    }

    pub(super) fn scout_timer(
        &mut self,
        graph: &Graph,
        timer: usize,
        instance: Instance,
        armed: &Moment,
        carried: &Carried,
    ) -> u64 {
        let timer = &graph.timers[timer];
        let mut trail = Trail::new(
            timer.fire,
            self.scopes[graph.cells[timer.fire].scope].keys[instance as usize].clone(),
        );
        if carried.vague.is_none() {
            trail.record = carried.record.clone().map(|record| (record, carried.view));
            trail.node = Some(carried.node).filter(|node| *node != NONE);
        }
        self.preview(
            graph,
            &Moment::ahead(armed.stamp.after(timer.delay), armed.record.clone()),
            vec![trail],
        )
    }

    /// The step at hand may also reach this cell in any instance that fits the pattern.
    pub(super) fn smear(&mut self, graph: &Graph, id: Id, pattern: &[Datum], doubt: Doubt) {
        let Some(moment) = self.moment().cloned() else { return };
        let key =
            if pattern.is_empty() { any_key(graph, graph.cells[id].scope) } else { pattern.into() };
        self.scout(
            graph,
            &moment,
            vec![Trail::new(id, key)],
            &Errand::Ghost { doubt, via: None, marks: true, judges: true },
        );
    }

    pub(super) fn scout(
        &mut self,
        graph: &Graph,
        moment: &Rc<Moment>,
        mut trails: Vec<Trail>,
        errand: &Errand,
    ) {
        // A timer that is not yet started can be due before a step that comes first as given.
        let delays = graph.timers.iter().map(|timer| timer.delay);
        let shortest = delays.min().filter(|delay| *delay <= self.lookahead());
        let delayed =
            shortest.map(|delay| Moment::ahead(moment.stamp.after(delay), moment.record.clone()));
        let mut seen = foldhash::HashSet::default();
        while let Some(trail) = trails.pop() {
            let Trail { cell, ref key, ref record, node, way, is_expiry, is_delayed, is_home } =
                trail;
            let view = record.as_ref().map(|(_, view)| *view);
            if seen.insert((cell, key.clone(), view, node, way, [is_expiry, is_delayed, is_home])) {
                let moment = delayed.as_ref().filter(|_| is_delayed).unwrap_or(moment);
                self.arrive(graph, moment, &trail, errand, &mut trails);
                trails.extend(
                    graph.cells[cell]
                        .edges
                        .iter()
                        .filter_map(|edge| self.follow(graph, &trail, *edge)),
                );
            }
        }
    }

    fn arrive(
        &mut self,
        graph: &Graph,
        moment: &Rc<Moment>,
        trail: &Trail,
        errand: &Errand,
        trails: &mut Vec<Trail>,
    ) {
        let cell = &graph.cells[trail.cell];
        let is_one = trail.key.iter().all(Datum::is_defined);
        let kind = match errand {
            _ if cell.op.initial().is_none() => None,
            Errand::Preview(ticket) => Some(MarkKind::Ahead(*ticket)),
            // The mark of the timer's start lasts until then.
            Errand::Ghost { marks, .. } if !marks || trail.is_expiry => None,
            Errand::Ghost { doubt, via, .. } => {
                Some(MarkKind::Doubtful(doubt.clone(), via.clone().filter(|_| trail.is_home)))
            }
        };
        if let Some(kind) = kind {
            let instance = is_one.then(|| self.instance(graph, cell.scope, &trail.key));
            let pattern = (!is_one).then(|| trail.key.clone());
            self.place(
                graph,
                trail.cell,
                instance,
                Mark { kind, moment: moment.clone(), value: trail.way, pattern },
            );
        }
        match (&cell.op, errand) {
            (Op::Alarm(check), Errand::Ghost { doubt, judges: true, .. }) => {
                self.may_hide(graph, *check, doubt)
            }
            (Op::Running(timer), Errand::Ghost { doubt, marks: true, .. })
                if trail.way == Some(true) =>
            {
                self.haunt_timer(
                    graph,
                    Via { timer: *timer, armed: moment.clone() },
                    trail.key.clone(),
                    doubt.clone(),
                );
            }
            (Op::Running(timer), Errand::Preview(_))
                if trail.way == Some(true) && graph.timers[*timer].delay <= self.lookahead() =>
            {
                trails
                    .push(Trail { is_delayed: true, ..trail.to(graph.timers[*timer].fire, None) });
            }
            (Op::Forget(_), _) => {
                trails.extend(graph.forgotten(cell.scope).map(|store| trail.to(store, None)))
            }
            (Op::Route(route), _) if graph.makes_node(trail.cell, route) => {
                let node = is_one.then(|| self.instance(graph, NODES, &trail.key));
                trails.extend(self.birth(graph, node).map(|birth| Trail {
                    is_delayed: trail.is_delayed,
                    is_home: false,
                    ..birth
                }));
            }
            (Op::Block(_, statements), _) => {
                trails.extend(statements.iter().filter_map(|it| self.assigned_by(graph, trail, it)))
            }
            _ => {}
        }
    }

    fn assigned_by(&self, graph: &Graph, trail: &Trail, statement: &Statement) -> Option<Trail> {
        let Statement::Assign { variable, keys, .. } = statement else { return None };
        let guess =
            |key: &Expr| key.guess(&|leaf| self.known(trail, leaf)).unwrap_or_default().into_key();
        let key = match keys {
            Some(keys) => keys.iter().map(guess).collect(),
            None if graph.cells[*variable].scope == graph.cells[trail.cell].scope => {
                return Some(trail.to(*variable, None));
            }
            None => any_key(graph, GLOBAL),
        };
        Some(Trail { key, is_home: false, ..trail.to(*variable, None) })
    }

    fn known(&self, trail: &Trail, leaf: &Expr) -> Option<Datum> {
        match leaf {
            Expr::Index(index) => trail.key.get(*index).filter(|it| it.is_defined()).cloned(),
            Expr::Current(_, part, _) => self.known_part(trail, part),
            _ => None,
        }
    }

    fn known_part(&self, trail: &Trail, part: &Part) -> Option<Datum> {
        match part {
            Part::Field(field) => {
                trail.record.as_ref().map(|(record, view)| record.field(*view, field))
            }
            Part::Node => trail.node.map(|node| self.node_key(node)),
            Part::Time => None,
        }
    }

    fn follow(&self, graph: &Graph, trail: &Trail, Edge { to, role }: Edge) -> Option<Trail> {
        let same = || Trail { cell: to, is_expiry: false, ..trail.clone() };
        Some(match (&graph.cells[to].op, role) {
            (Op::Route(route), _) => {
                let mut key = any_key(graph, graph.cells[to].scope).to_vec();
                let has = |has: &Has| match has {
                    Has::Index(index) => self.known(trail, &Expr::Index(*index)),
                    Has::Part(part) => self.known_part(trail, part),
                };
                let own = graph.scopes[graph.cells[trail.cell].scope].node;
                let node = own
                    .map_or(trail.node, |index| self.scopes[NODES].find(&trail.key[index..=index]));
                resolve(route, &mut key, has).then(|| Trail {
                    key: key.into(),
                    node,
                    is_home: false,
                    ..same()
                })?
            }
            (Op::When(_, test), _) => {
                let outcome = test.guess(&|leaf| self.known(trail, leaf));
                outcome.is_none_or(|outcome| outcome.truth() == Some(true)).then(same)?
            }
            (Op::Or(..) | Op::Block(..), _) => same(),
            (Op::Turn { to: wanted, .. }, Role::Watched(is_alike)) => {
                let way = trail.way.zip(is_alike).map(|(way, is_alike)| way == is_alike);
                way.is_none_or(|way| way == *wanted).then(|| trail.to(to, None))?
            }
            (Op::Running(_), Role::Operand) => {
                Trail { is_expiry: true, ..trail.to(to, Some(false)) }
            }
            (_, Role::Opens | Role::Closes) => trail.to(to, Some(role == Role::Opens)),
            _ => trail.to(to, None),
        })
    }
}
