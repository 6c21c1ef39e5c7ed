//! Takes an event to the instances that it is for.

use super::blur::Truth;
use super::doubt::{Doubt, join};
use super::marks::MarkKind;
use super::record::Carried;
use super::state::{Held, Later};
use super::{Engine, Instance, NONE};
use crate::datum::Datum;
use crate::expr::Part;
use crate::graph::{GLOBAL, Graph, Has, Id, NODES, Op, Route, ScopeId, Wants};

/// Fills in the target's key as far as `has` knows it. Gives whether the event can be for any.
pub fn resolve(route: &Route, key: &mut [Datum], has: impl Fn(&Has) -> Option<Datum>) -> bool {
    route.tests.iter().all(|(place, wants)| {
        let Some(value) = has(place).map(Datum::into_key) else { return true };
        match wants {
            Wants::Constant(wanted) => value == *wanted,
            Wants::Index(index) if key[*index].is_defined() => value == key[*index],
            Wants::Index(index) => {
                key[*index] = value;
                key[*index].is_defined()
            }
        }
    })
}

impl Engine {
    /// `from` is the instance of the route's source.
    pub(super) fn route(&mut self, graph: &Graph, id: Id, from: Instance) {
        let cell = &graph.cells[id];
        let Op::Route(route) = &cell.op else { return };
        let (scope, source_scope) = (cell.scope, graph.cells[route.source].scope);
        let (mut presence, mut carried) = (Truth::sure(true), NONE);
        if !route.is_change {
            (presence, carried) =
                (self.presence(route.source, from), self.carried(route.source, from));
        }
        match (&route.tests[..], self.step.carried.get(carried as usize)) {
            ([], _) if scope == GLOBAL && (source_scope == GLOBAL || route.is_change) => {
                return self.deliver(graph, id, (from, 0), presence, carried);
            }
            ([(Has::Part(Part::Node), Wants::Index(_))], Some(it))
                if scope == NODES && it.vague.is_none() && it.node != NONE =>
            {
                return self.deliver(graph, id, (from, it.node), presence, carried);
            }
            _ => {}
        }
        let mut key = std::mem::take(&mut self.step.key);
        key.clear();
        key.resize(graph.scopes[scope].indices.len(), Datum::Undefined);
        let blank = Carried::default();
        let own = self.step.carried.get(carried as usize).unwrap_or(&blank);
        let is_for_any = resolve(route, &mut key, |has| {
            Some(match has {
                Has::Index(index) => self.scopes[source_scope].keys[from as usize][*index].clone(),
                Has::Part(part) => self.part(graph, own, part, self.now, None).datum,
            })
        });
        if let Some(vague) =
            own.vague.clone().filter(|_| route.tests.iter().any(|it| matches!(it.0, Has::Part(_))))
        {
            self.smear(graph, id, &[], vague.clone());
            presence = presence.doubted(Some(vague));
        }
        if is_for_any && !route.is_change {
            carried = self.on_node(graph, carried, source_scope, from);
        }
        if is_for_any && key.iter().all(Datum::is_defined) {
            let instance = self.instance(graph, scope, &key);
            self.step.key = key;
            if graph.makes_node(id, route) {
                self.make_node(graph, instance, &presence);
            }
            return self.deliver(graph, id, (from, instance), presence, carried);
        } else if is_for_any {
            self.broadcast(graph, id, from, &key, &presence, carried);
        }
        self.step.key = key;
    }

    /// Outside its instance, an event says which node's it was.
    fn on_node(&mut self, graph: &Graph, carried: u32, scope: ScopeId, instance: Instance) -> u32 {
        let node = match graph.scopes[scope].node {
            None => return carried,
            Some(_) if scope == NODES => instance,
            Some(index) => {
                self.node(graph, self.scopes[scope].keys[instance as usize][index].clone())
            }
        };
        if self.step.carried.get(carried as usize).is_some_and(|it| it.node == node) {
            return carried;
        }
        let kept = self.keep(carried);
        self.carry(Carried { node, ..kept })
    }

    fn make_node(&mut self, graph: &Graph, instance: Instance, presence: &Truth) {
        let Some(cell) = graph.scopes[NODES].exists else { return };
        if !self.exists(graph, instance).is_surely(true) {
            let held = Held { value: presence.clone().into(), ..Held::default() };
            self.step.later.push(Later { cell, instance, actor: self.step.actor, held });
        }
    }

    pub(super) fn exists(&self, graph: &Graph, node: Instance) -> Truth {
        let Some(id) = graph.scopes[NODES].exists else { return Truth::sure(true) };
        let value = self.store(id, node).now.value.datum.truth();
        Truth { value, doubt: self.doubt_about(graph, id, Some(node), value) }
    }

    #[inline]
    fn deliver(
        &mut self,
        graph: &Graph,
        id: Id,
        (from, to): (Instance, Instance),
        presence: Truth,
        carried: u32,
    ) {
        let signal = self.cells[id].signals.get_mut(to, self.step.number);
        if signal.step != self.step.number || !signal.is_present {
            signal.from = from;
        }
        self.emit(graph, id, to, presence, carried);
    }

    fn broadcast(
        &mut self,
        graph: &Graph,
        id: Id,
        from: Instance,
        pattern: &[Datum],
        presence: &Truth,
        carried: u32,
    ) {
        let scope = graph.cells[id].scope;
        let is_change = matches!(&graph.cells[id].op, Op::Route(route) if route.is_change);
        for instance in self.scopes[scope].all(pattern) {
            let is_live = if scope == NODES {
                self.exists(graph, instance)
            } else {
                self.is_busy(graph, scope, instance)
            };
            if is_change
                && scope != NODES
                && let Some(doubt) = is_live.doubt.clone()
            {
                let key = self.scopes[scope].keys[instance as usize].clone();
                self.smear(graph, id, &key, doubt.clone());
                self.step.maybe_at_rest.insert((scope, instance), doubt);
            }
            // A condition is evaluated whenever it is woken, so a mere doubt must not wake it.
            if !is_change || scope == NODES || is_live.is_true() {
                self.deliver(
                    graph,
                    id,
                    (from, instance),
                    presence.clone().and(|| is_live),
                    carried,
                );
            }
        }
        if let Some(doubt) = self.unseen_instances(graph, scope) {
            self.smear(graph, id, pattern, doubt);
        }
    }

    /// Whether an instance with keys was not at rest when the step began.
    fn is_busy(&self, graph: &Graph, scope: ScopeId, instance: Instance) -> Truth {
        let value = Some(self.scopes[scope].was_busy(instance, self.step.number));
        let mut doubt = None;
        for id in graph.stores(scope).filter(|_| self.is_troubled) {
            let (held, marked) =
                self.read(id, &super::evaluate::Place::of(graph, id, instance).old());
            let own = join(marked, held.and_then(|held| held.value.doubt()));
            if own.is_none()
                && held.map(|held| &held.value.datum) != graph.cells[id].op.initial().as_ref()
            {
                return Truth { value, doubt: None };
            }
            doubt = join(doubt, own);
        }
        Truth { value, doubt }
    }

    /// Why there may be live instances that the trace as given does not have.
    fn unseen_instances(&self, graph: &Graph, scope: ScopeId) -> Option<Doubt> {
        let is_telling = |id: &Id| graph.scopes[scope].exists.is_none_or(|exists| exists == *id);
        let is_marked = |id: &Id| {
            self.cells[*id]
                .marks
                .list
                .iter()
                .any(|mark| !matches!(mark.kind, MarkKind::Past { .. }))
        };
        let stores = graph.stores(scope).filter(is_telling).filter(is_marked);
        stores.fold(None, |doubt, id| {
            join(
                doubt,
                self.doubt_about(
                    graph,
                    id,
                    None,
                    graph.cells[id].op.initial().and_then(|it| it.truth()),
                ),
            )
        })
    }
}
