//! Starts, stops and fires timers.
//!
//! A timer's delay is constant, so its instances are due in the order in which they were started.
//! A list in that order makes each operation cost the same, whatever the delay and however many run.

mod phantoms;

use super::blur::Truth;
use super::moment::{Moment, Stamp};
use super::state::Held;
use super::{Engine, Instance, NONE};
use crate::graph::{Arming, Graph, Id, ScopeId};
use crate::scale::Ticks;
use phantoms::Phantom;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Timers {
    lists: Vec<List>,
    /// None is due before this.
    earliest: Ticks,
    /// By their deadlines and tickets.
    phantoms: BTreeMap<(Ticks, u64), Phantom>,
    /// By cell: whether a timer's step can wake it.
    pub can_wake: Rc<[bool]>,
    due: Vec<(usize, Instance)>,
}

#[derive(Clone)]
struct List {
    /// By instance.
    links: Vec<Link>,
    first: Instance,
    last: Instance,
    /// The first that no scout has seen.
    unscouted: Instance,
}

#[derive(Clone, Copy, Default)]
struct Link {
    deadline: Option<Ticks>,
    previous: Instance,
    next: Instance,
    ticket: u64,
}

impl List {
    fn unlink(&mut self, instance: Instance) -> Link {
        let link = std::mem::take(&mut self.links[instance as usize]);
        if link.deadline.is_some() {
            *self
                .links
                .get_mut(link.previous as usize)
                .map_or(&mut self.first, |it| &mut it.next) = link.next;
            *self.links.get_mut(link.next as usize).map_or(&mut self.last, |it| &mut it.previous) =
                link.previous;
            if self.unscouted == instance {
                self.unscouted = link.next;
            }
        }
        link
    }

    fn append(&mut self, instance: Instance, deadline: Ticks) {
        let previous = std::mem::replace(&mut self.last, instance);
        self.links[instance as usize] =
            Link { deadline: Some(deadline), previous, next: NONE, ticket: 0 };
        *self.links.get_mut(previous as usize).map_or(&mut self.first, |it| &mut it.next) =
            instance;
        if self.unscouted == NONE {
            self.unscouted = instance;
        }
    }

    fn deadline(&self, instance: Instance) -> Option<Ticks> {
        self.links.get(instance as usize)?.deadline
    }
}

impl Timers {
    pub fn new(graph: &Graph) -> Self {
        let list = List { links: Vec::new(), first: NONE, last: NONE, unscouted: NONE };
        let can_wake =
            graph.closure(graph.timers.iter().map(|timer| timer.fire), |id| graph.followers(id));
        Self {
            lists: vec![list; graph.timers.len()],
            earliest: Ticks::MAX,
            can_wake: can_wake.into(),
            ..Self::default()
        }
    }

    /// A scope has one more instance.
    pub fn grow(&mut self, graph: &Graph, scope: ScopeId) {
        let own = self
            .lists
            .iter_mut()
            .zip(&graph.timers)
            .filter(|(_, timer)| graph.cells[timer.fire].scope == scope);
        own.for_each(|(list, _)| list.links.push(Link::default()));
    }

    /// The first deadline, unless it is after `limit`.
    #[inline]
    pub fn next(&mut self, limit: Ticks) -> Option<Ticks> {
        if self.earliest > limit {
            return None;
        }
        let phantom = self.phantoms.first_key_value().map(|((deadline, _), _)| *deadline);
        let deadlines = self.lists.iter().filter_map(|list| list.deadline(list.first));
        self.earliest = deadlines.chain(phantom).min().unwrap_or(Ticks::MAX);
        Some(self.earliest).filter(|earliest| *earliest <= limit)
    }

    /// The instances of a timer that run, and their deadlines.
    pub fn running(&self, timer: usize) -> impl Iterator<Item = (Instance, Ticks)> {
        let list = &self.lists[timer];
        let with_deadline = move |instance| Some((instance, list.deadline(instance)?));
        std::iter::successors(with_deadline(list.first), move |(it, _)| {
            with_deadline(list.links[*it as usize].next)
        })
    }
}

impl Engine {
    /// The step that started a timer which runs or has just fired.
    fn armed(&mut self, graph: &Graph, timer: usize, instance: Instance) -> Rc<Moment> {
        let id = graph.timers[timer].running;
        if let Some(moment) = &self.store(id, instance).now.moment {
            return moment.clone();
        }
        // That was while all was exact.
        let Held { time, witness, .. } = &self.store(id, instance).now;
        let serial =
            if *time == self.start && witness.record.is_none() { 0 } else { self.serial() };
        let held = &mut self.store_mut(id, instance).now;
        let moment = Moment {
            stamp: Stamp::exact(held.time, serial),
            step: 0,
            record: held.witness.record.clone(),
        };
        held.moment.insert(Rc::new(moment)).clone()
    }

    pub(super) fn scout_timers(&mut self, graph: &Graph, until: Ticks) {
        for (number, timer) in graph.timers.iter().enumerate() {
            while let list = &self.timers.lists[number]
                && let instance = list.unscouted
                && list.deadline(instance).is_some_and(|deadline| deadline <= until)
            {
                let (armed, carried) = (
                    self.armed(graph, number, instance),
                    self.store(timer.running, instance).now.witness.clone(),
                );
                let ticket = self.scout_timer(graph, number, instance, &armed, &carried);
                let list = &mut self.timers.lists[number];
                list.links[instance as usize].ticket = ticket;
                list.unscouted = list.links[instance as usize].next;
            }
        }
    }

    /// Begins the step of the timers that are due now. Gives the tickets that end with it.
    pub(super) fn fire_timers(&mut self, graph: &Graph, tickets: &mut Vec<u64>) {
        let mut due = std::mem::take(&mut self.timers.due);
        for (number, list) in self.timers.lists.iter_mut().enumerate() {
            let start = due.len();
            while list.deadline(list.first) == Some(self.now) {
                due.push((number, list.first));
                tickets.extend(Some(list.unlink(list.first).ticket).filter(|ticket| *ticket != 0));
            }
            let keys = &self.scopes[graph.cells[graph.timers[number].fire].scope].keys;
            due[start..].sort_by_key(|(_, instance)| &keys[*instance as usize]);
        }
        if self.is_troubled {
            self.fire_in_doubt(graph, &due, tickets);
        } else {
            for &(number, instance) in &due {
                let timer = &graph.timers[number];
                let carried = self.carry(self.store(timer.running, instance).now.witness.clone());
                self.emit(graph, timer.fire, instance, Truth::sure(true), carried);
            }
        }
        due.clear();
        self.timers.due = due;
    }

    /// Its event, its start or its stop is possible in this step.
    #[inline]
    pub(super) fn run_timer(&mut self, graph: &Graph, number: usize, instance: Instance) {
        if self.is_troubled {
            return self.run_timer_in_doubt(graph, number, instance);
        }
        let (timer, is) =
            (&graph.timers[number], |id: Id| self.signal(id, instance).step == self.step.number);
        let (fires, stop) = (is(timer.fire), timer.cancel.filter(|cancel| is(*cancel)));
        let runs = self.timers.lists[number].deadline(instance).is_some();
        let may_start = match timer.arming {
            Arming::Latest => true,
            Arming::First => !runs,
        };
        let starts = is(timer.arm) && stop.is_none() && may_start;
        let event = match stop {
            _ if starts => timer.arm,
            Some(stop) if runs || fires => stop,
            None if fires => timer.fire,
            _ => return,
        };
        let (list, deadline) = (&mut self.timers.lists[number], self.now + timer.delay);
        list.unlink(instance);
        if starts {
            list.append(instance, deadline);
            self.timers.earliest = self.timers.earliest.min(deadline);
        }
        self.set(graph, timer.running, instance, starts, self.carried(event, instance));
    }
}
