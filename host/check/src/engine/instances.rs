//! Makes the instances of a scope, and frees those with keys when they come to rest.

use super::marks::{Mark, MarkKind};
use super::state::Store;
use super::{Engine, Instance};
use crate::datum::Datum;
use crate::graph::{Graph, NODES, ScopeId};
use foldhash::HashMap;
use motetrace_events::Severity;
use std::collections::VecDeque;
use std::rc::Rc;

const MAX_INSTANCES: usize = 1_000_000;
/// With more that are at rest and in doubt, the doubts of the oldest pass to the whole scope.
const MAX_LINGERING: usize = 4096;

/// A value for each index. In a pattern, an undefined one stands for any.
pub type Key = Rc<[Datum]>;

pub fn fits(pattern: &[Datum], key: &[Datum]) -> bool {
    pattern.iter().zip(key).all(|(wanted, value)| !wanted.is_defined() || wanted == value)
}

#[derive(Clone, Default)]
pub struct Instances {
    pub keys: Vec<Key>,
    pub lives: Vec<Life>,
    by_key: HashMap<Key, Instance>,
    free: Vec<Instance>,
    /// At rest, but with marks.
    lingering: VecDeque<Instance>,
}

#[derive(Clone, Default)]
pub struct Life {
    pub is_free: bool,
    /// How many timers refer to it that the trace as given does not have.
    pub phantoms: u32,
    /// How many of its cells are other than at first.
    busy: u32,
    /// Whether any was before the step in which that last changed.
    before: (bool, u64),
    lingers: bool,
}

impl Instances {
    #[inline]
    pub fn find(&self, key: &[Datum]) -> Option<Instance> {
        self.by_key.get(key).copied()
    }

    /// In the order of their keys.
    pub fn all(&self, pattern: &[Datum]) -> Vec<Instance> {
        let is_meant = |it: &usize| !self.lives[*it].is_free && fits(pattern, &self.keys[*it]);
        let mut all =
            Vec::from_iter((0..self.keys.len()).filter(is_meant).map(|it| it as Instance));
        self.sort(&mut all);
        all
    }

    pub fn sort(&self, instances: &mut [Instance]) {
        instances.sort_by_key(|instance| &self.keys[*instance as usize]);
    }

    pub fn count_business(&mut self, instance: Instance, was_busy: bool, is_busy: bool, step: u64) {
        let life = &mut self.lives[instance as usize];
        if life.before.1 != step {
            life.before = (life.busy > 0, step);
        }
        life.busy = life.busy + u32::from(is_busy) - u32::from(was_busy);
    }

    /// When this step began.
    pub fn was_busy(&self, instance: Instance, step: u64) -> bool {
        let life = &self.lives[instance as usize];
        if life.before.1 == step { life.before.0 } else { life.busy > 0 }
    }
}

impl Engine {
    /// Makes it if it is not there.
    #[inline]
    pub(super) fn instance(&mut self, graph: &Graph, scope: ScopeId, key: &[Datum]) -> Instance {
        self.scopes[scope].find(key).unwrap_or_else(|| self.make(graph, scope, key.into()))
    }

    fn make(&mut self, graph: &Graph, scope: ScopeId, key: Key) -> Instance {
        let instances = &mut self.scopes[scope];
        let instance = instances.free.pop().unwrap_or(instances.keys.len() as Instance);
        instances.by_key.insert(key.clone(), instance);
        if scope > NODES {
            self.step.touched.push((scope, instance));
        } else if scope == NODES {
            self.node_keys.extend(key.first().cloned());
        }
        if let Some(old) = instances.keys.get_mut(instance as usize) {
            (*old, instances.lives[instance as usize]) = (key, Life::default());
            return instance;
        }
        instances.keys.push(key);
        instances.lives.push(Life::default());
        for &id in &graph.scopes[scope].cells {
            self.cells[id].stores.extend(graph.cells[id].op.initial().map(Store::new));
        }
        self.timers.grow(graph, scope);
        if instance as usize == MAX_INSTANCES {
            let indices = graph.scopes[scope].indices.join(", ");
            let message = format!("more than a million instances of `[{indices}]` are not at rest");
            self.fail(
                Severity::Error
                    .notice(message)
                    .help("end each with `forget`, or bound its wait with a deadline"),
            );
        }
        instance
    }

    /// After a step and those that follow it.
    #[inline]
    pub(super) fn free_finished(&mut self, graph: &Graph) {
        while let Some((scope, instance)) = self.step.touched.pop() {
            if !self.scopes[scope].lives[instance as usize].lingers {
                self.retire(graph, scope, instance, false);
            }
            for _ in 0..self.scopes[scope].lingering.len().min(2) {
                let instances = &mut self.scopes[scope];
                let is_crowded = instances.lingering.len() > MAX_LINGERING;
                let Some(oldest) = instances.lingering.pop_front() else { break };
                instances.lives[oldest as usize].lingers = false;
                self.retire(graph, scope, oldest, is_crowded);
            }
        }
    }

    fn retire(&mut self, graph: &Graph, scope: ScopeId, instance: Instance, is_crowded: bool) {
        let life = &self.scopes[scope].lives[instance as usize];
        if life.is_free || life.busy > 0 {
            return;
        }
        let mut is_needed = life.phantoms > 0;
        if self.is_troubled {
            for id in graph.stores(scope) {
                is_needed |= self.is_marked(graph, id, instance, is_crowded && !is_needed);
            }
        }
        let instances = &mut self.scopes[scope];
        let life = &mut instances.lives[instance as usize];
        if is_needed {
            life.lingers = true;
            return instances.lingering.push_back(instance);
        }
        life.is_free = true;
        instances.by_key.remove(&instances.keys[instance as usize]);
        instances.free.push(instance);
        for &id in &graph.scopes[scope].cells {
            if let Some(initial) = graph.cells[id].op.initial() {
                let old = std::mem::replace(self.store_mut(id, instance), Store::new(initial));
                self.give_back(old.now.witness.record);
            }
        }
    }

    /// With `must_go`, what is merely doubtful in the past becomes a mark of all instances.
    fn is_marked(&mut self, graph: &Graph, id: usize, instance: Instance, must_go: bool) -> bool {
        let store = self.store(id, instance);
        let blur = store.now.value.doubt().zip(store.now.moment.clone());
        let has_marks = store.marks.is_some() && self.prune(graph, id, Some(instance));
        if !must_go {
            return has_marks || blur.is_some();
        }
        let floor = self.floor;
        let list = &mut self.store_mut(id, instance).marks.get_or_insert_default().list;
        let is_old = |mark: &mut Mark| {
            matches!(mark.kind, MarkKind::Doubtful(..)) && mark.moment.stamp.latest < floor
        };
        let mut old = Vec::from_iter(list.extract_if(.., is_old));
        let is_left = !list.is_empty();
        old.extend(blur.map(|(doubt, moment)| Mark {
            kind: MarkKind::Doubtful(doubt, None),
            moment,
            value: None,
            pattern: None,
        }));
        old.into_iter().for_each(|mark| self.place(graph, id, None, mark));
        is_left
    }
}
