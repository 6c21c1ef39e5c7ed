//! What each cell holds in each instance, and how one cell wakes the next.

use super::blur::{Blurred, Truth};
use super::doubt::{Doubt, join};
use super::marks::{Marks, Writing};
use super::moment::Moment;
use super::operators::Tally;
use super::record::Carried;
use super::signals::{Signal, Signals};
use super::{Engine, Instance, NONE};
use crate::datum::Datum;
use crate::graph::{Graph, Id, NODES, Op, Role};
use crate::scale::Ticks;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct CellState {
    pub signals: Signals,
    /// By instance, if the cell is state.
    pub stores: Vec<Store>,
    pub woken: Vec<Instance>,
    /// Those that are for many instances.
    pub marks: Marks,
    /// Whether it has ever been present, or other than at first.
    pub was_seen: bool,
    /// Whether its condition has ever been true, or its window full.
    pub was_true: bool,
    pub was_defined: bool,
    /// How many instances are members, how many were, and the step that changed it.
    pub count: (i64, i64, u64),
}

#[derive(Clone, Default)]
pub struct Held {
    pub value: Blurred,
    /// What made it so.
    pub witness: Carried,
    pub time: Ticks,
    pub moment: Option<Rc<Moment>>,
}

#[derive(Clone, Default)]
pub struct Store {
    pub now: Held,
    pub marks: Option<Box<Marks>>,
    pub tally: Option<Box<Tally>>,
    /// Where a new value waits among the step's `later`.
    pub assigned: Option<u32>,
    pub is_busy: bool,
}

impl Store {
    pub fn new(initial: Datum) -> Self {
        Self { now: Held { value: initial.into(), ..Held::default() }, ..Self::default() }
    }
}

/// What is done at the start of the step that follows.
#[derive(Clone)]
pub struct Later {
    pub cell: Id,
    pub instance: Instance,
    pub actor: u32,
    /// A variable's value, or whether the event was present that makes or forgets an instance.
    pub held: Held,
}

impl Engine {
    #[inline]
    pub(super) fn signal(&self, id: Id, instance: Instance) -> &Signal {
        self.cells[id].signals.get(instance, self.step.number)
    }

    #[inline]
    pub(super) fn store(&self, id: Id, instance: Instance) -> &Store {
        &self.cells[id].stores[instance as usize]
    }

    #[inline]
    pub(super) fn store_mut(&mut self, id: Id, instance: Instance) -> &mut Store {
        &mut self.cells[id].stores[instance as usize]
    }

    #[inline]
    pub(super) fn moment(&self) -> Option<&Rc<Moment>> {
        let several = || self.step.several.as_ref().map(|(moment, _)| moment);
        self.step.actors.get(self.step.actor as usize).or_else(several)
    }

    /// Why the work at hand may be that of several steps.
    #[inline]
    pub(super) fn shared_doubt(&self) -> Option<Doubt> {
        let several = self.step.several.as_ref().filter(|_| self.step.actor == NONE);
        several.map(|(_, doubt)| doubt.clone())
    }

    #[inline]
    pub(super) fn presence(&self, id: Id, instance: Instance) -> Truth {
        let signal = self.signal(id, instance);
        if signal.step != self.step.number {
            return Truth::sure(false);
        }
        let doubt =
            if self.is_troubled { join(signal.doubt.clone(), self.shared_doubt()) } else { None };
        Truth { value: Some(signal.is_present), doubt }
    }

    /// The occurrence, if the event is possible.
    #[inline]
    pub(super) fn carried(&self, id: Id, instance: Instance) -> u32 {
        let signal = self.signal(id, instance);
        if signal.step == self.step.number { signal.carried } else { NONE }
    }

    /// Either of two occurrences: the first, if that is present.
    pub(super) fn either(
        &mut self,
        (a, first): (Truth, u32),
        (b, second): (Truth, u32),
    ) -> (Truth, u32) {
        let mut carried =
            if a.is_true() || a.is_possible() && !b.is_true() { first } else { second };
        if a.doubt.is_some() && b.is_possible() && first != second {
            let kept = self.keep(carried);
            carried =
                self.carry(Carried { vague: join(kept.vague.clone(), a.doubt.clone()), ..kept });
        }
        (a.or(|| b), carried)
    }

    #[inline]
    pub(super) fn emit(
        &mut self,
        graph: &Graph,
        id: Id,
        instance: Instance,
        presence: Truth,
        carried: u32,
    ) {
        if presence.is_possible() {
            self.emit_possible(graph, id, instance, presence, carried);
        }
    }

    fn emit_possible(
        &mut self,
        graph: &Graph,
        id: Id,
        instance: Instance,
        mut presence: Truth,
        mut carried: u32,
    ) {
        if self.signal(id, instance).step == self.step.number {
            let earlier = (self.presence(id, instance), self.carried(id, instance));
            (presence, carried) = self.either(earlier, (presence, carried));
        }
        let cell = &mut self.cells[id];
        let signal = cell.signals.get_mut(instance, self.step.number);
        (signal.step, signal.is_present, signal.carried) =
            (self.step.number, presence.is_true(), carried);
        signal.doubt = presence.doubt;
        cell.was_seen |= signal.is_present;
        self.announce(graph, id, instance);
    }

    /// Wakes the followers of a cell.
    #[inline]
    pub(super) fn announce(&mut self, graph: &Graph, id: Id, instance: Instance) {
        for edge in &graph.cells[id].edges {
            if edge.role == Role::Route {
                self.route(graph, edge.to, instance);
            } else {
                self.wake(edge.to, instance);
            }
        }
    }

    #[inline]
    fn wake(&mut self, id: Id, instance: Instance) {
        let (cell, step) = (&mut self.cells[id], &mut self.step);
        let signal = cell.signals.get_mut(instance, step.number);
        if signal.woken_in != step.number {
            (signal.woken_in, signal.waker) = (step.number, step.actor);
            cell.woken.push(instance);
            step.woken[id / 64] |= 1 << (id % 64);
        } else if signal.waker != step.actor {
            signal.waker = NONE;
        }
    }

    /// What a cell keeps of an event.
    #[inline]
    pub(super) fn held(&self, value: Blurred, carried: u32) -> Held {
        Held { value, witness: self.keep(carried), time: self.now, moment: self.moment().cloned() }
    }

    /// Without `new`, the trace as given does not write it. Gives whether its value has changed.
    pub(super) fn write(
        &mut self,
        graph: &Graph,
        id: Id,
        instance: Instance,
        new: Option<Held>,
        writing: Writing,
    ) -> bool {
        let (op, store) = (&graph.cells[id].op, self.store(id, instance));
        let remembers = matches!(op, Op::Latest(_));
        let differs =
            new.as_ref().is_some_and(|new| remembers || new.value.datum != store.now.value.datum);
        let (mut is_news, mut old_doubt) = (differs, None);
        if self.is_troubled {
            let is_blurred = |held: &Held| held.value.blur.is_some();
            is_news |= is_blurred(&store.now)
                || new.as_ref().is_some_and(is_blurred)
                || writing.doubt.is_some();
            old_doubt = self.doubt_about(graph, id, Some(instance), store.now.value.datum.truth());
            is_news |= old_doubt.is_some() || self.step.adrift.is_some();
            // A timer that is started anew is true as before, but for longer.
            let lasts_longer =
                matches!(op, Op::Running(_)) && new.is_some() && writing.value == Some(true);
            self.mark_write(graph, id, instance, writing, differs || lasts_longer, is_news);
        }
        let (cell, step) = (&mut self.cells[id], &self.step);
        let (store, signal) =
            (&mut cell.stores[instance as usize], cell.signals.get_mut(instance, self.step.number));
        let is_first = (is_news || new.is_some()) && signal.step != step.number;
        let replaced = match new {
            Some(new) => Some(std::mem::replace(&mut store.now, new)),
            None => is_first.then(|| store.now.clone()),
        };
        let replaced =
            replaced.map(|it| if is_first { std::mem::replace(&mut signal.old, it) } else { it });
        if is_first {
            (signal.step, signal.doubt, signal.actor) = (step.number, old_doubt, step.actor);
        }
        cell.was_seen |= differs;
        self.give_back(replaced.and_then(|it| it.witness.record));
        if is_news {
            self.note_business(graph, id, instance);
            self.announce(graph, id, instance);
        }
        differs
    }

    /// Writes a truth while all is exact, which is much less work.
    #[inline]
    pub(super) fn set(
        &mut self,
        graph: &Graph,
        id: Id,
        instance: Instance,
        value: bool,
        carried: u32,
    ) {
        let (witness, cell) = (self.keep(carried), &mut self.cells[id]);
        let (store, signal) =
            (&mut cell.stores[instance as usize], cell.signals.get_mut(instance, self.step.number));
        let differs = !matches!(store.now.value.datum, Datum::Bool(old) if old == value);
        if signal.step != self.step.number {
            signal.step = self.step.number;
            std::mem::swap(&mut store.now, &mut signal.old);
        }
        (store.now.value.datum, store.now.time) = (Datum::Bool(value), self.now);
        let replaced = std::mem::replace(&mut store.now.witness, witness);
        cell.was_seen |= differs;
        self.give_back(replaced.record);
        if differs {
            self.note_business(graph, id, instance);
            self.announce(graph, id, instance);
        }
    }

    #[inline]
    pub(super) fn note_business(&mut self, graph: &Graph, id: Id, instance: Instance) {
        let cell = &graph.cells[id];
        if cell.scope > NODES {
            let store = self.store_mut(id, instance);
            let is_busy = cell.op.initial().as_ref() != Some(&store.now.value.datum);
            let was_busy = std::mem::replace(&mut store.is_busy, is_busy);
            self.scopes[cell.scope].count_business(instance, was_busy, is_busy, self.step.number);
            self.step.touched.push((cell.scope, instance));
        }
    }
}
