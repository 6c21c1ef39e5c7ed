//! Starts, stops and fires timers.
//!
//! A timer's delay is constant, so its instances are due in the order in which they were started.
//! A list in that order makes each operation cost the same, whatever the delay and however many run.

use super::blur::Truth;
use super::doubt::{Cause, Doubt, join};
use super::marks::{Via, Writing};
use super::moment::{Moment, Stamp};
use super::record::Carried;
use super::scout::{Errand, Trail};
use super::state::Held;
use super::{Engine, Instance, NONE};
use crate::datum::Datum;
use crate::graph::{Arming, Graph, Id, ScopeId};
use crate::scale::Ticks;
use std::collections::BTreeMap;
use std::rc::Rc;

/// With more in one instance, they become ghosts, which can be merged.
const MAX_PHANTOMS: u32 = 16;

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

/// A timer that the trace as given does not have running, but another trace may.
#[derive(Clone)]
struct Phantom {
    via: Via,
    instance: Instance,
    carried: Carried,
    doubt: Doubt,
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

    fn fire_in_doubt(&mut self, graph: &Graph, due: &[(usize, Instance)], tickets: &mut Vec<u64>) {
        let mut all = Vec::from_iter(due.iter().map(|&(timer, instance)| {
            let via = Via { timer, armed: self.armed(graph, timer, instance) };
            (
                via,
                instance,
                self.store(graph.timers[timer].running, instance).now.witness.clone(),
                None,
            )
        }));
        while let Some(entry) =
            self.timers.phantoms.first_entry().filter(|entry| entry.key().0 == self.now)
        {
            let ((_, ticket), Phantom { via, instance, carried, doubt }) = entry.remove_entry();
            let timer = &graph.timers[via.timer];
            let scope = graph.cells[timer.fire].scope;
            self.scopes[scope].lives[instance as usize].phantoms -= 1;
            let due = Moment::ahead(via.armed.stamp.after(timer.delay), None);
            if self.cut(graph, &via, Some(instance)).is_some_and(|cut| cut.is_before(&due)) {
                self.tickets.remove(&ticket);
            } else {
                tickets.push(ticket);
                all.push((via, instance, carried, Some(doubt)));
            }
        }
        let moments = all.iter().map(|(via, ..)| {
            (via.armed.stamp.after(graph.timers[via.timer].delay), via.armed.record.clone())
        });
        let actors = self.enlist(moments.collect());
        self.step.may_coincide = all.iter().fold(None, |doubt, (.., own)| join(doubt, own.clone()));
        if self.lookahead() > 0 && !all.is_empty() {
            let inexact = Rc::new(Cause::Time(self.step.actors.iter().take(1).cloned().collect()));
            self.step.may_coincide = Some(inexact);
        }
        for ((via, instance, carried, phantom), actor) in all.into_iter().zip(actors) {
            let timer = &graph.timers[via.timer];
            self.step.actor = actor;
            let is_real = phantom.is_none();
            let doubt =
                phantom.or_else(|| self.doubt_about(graph, timer.running, Some(instance), None));
            // For this timer the run has ended, with the last frame of a node that could stop it.
            let is_after = |doubt: &Doubt| matches!(&**doubt, Cause::Loss(loss) if doubt.rank() == 0 && loss.from < self.now);
            let is_pending = is_real && doubt.as_ref().is_some_and(is_after);
            if is_pending {
                self.outlasted.push((
                    via.timer,
                    self.node_of(graph, timer.fire, instance),
                    self.now,
                ));
            }
            let value = Some(is_real && !is_pending);
            let carried = self.carry(carried);
            self.emit(graph, timer.fire, instance, Truth { value, doubt }, carried);
        }
    }

    /// The run ends before a deadline that a record has only just beaten, or perhaps not.
    pub fn judge_close_calls(&mut self, graph: &Graph) {
        for Phantom { via, instance, doubt, .. } in
            std::mem::take(&mut self.timers.phantoms).into_values()
        {
            let timer = &graph.timers[via.timer];
            let due = Moment::ahead(via.armed.stamp.after(timer.delay), None);
            if matches!(&*doubt, Cause::Order([_, second]) if second.is_same(&due)) {
                let key =
                    self.scopes[graph.cells[timer.fire].scope].keys[instance as usize].clone();
                let errand = Errand::Ghost { doubt, via: None, marks: false, judges: true };
                self.scout(graph, &due, vec![Trail::new(timer.fire, key)], &errand);
            }
        }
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

    fn run_timer_in_doubt(&mut self, graph: &Graph, number: usize, instance: Instance) {
        let timer = &graph.timers[number];
        let (id, fires) = (timer.running, self.presence(timer.fire, instance));
        let stops =
            timer.cancel.map_or(Truth::sure(false), |cancel| self.presence(cancel, instance));
        let starts =
            self.presence(timer.arm, instance).and(|| stops.clone().negated()).and(|| match timer
                .arming
            {
                Arming::Latest => Truth::sure(true),
                Arming::First => {
                    let runs = self.timers.lists[number].deadline(instance).is_some();
                    let doubt = self.doubt_about(
                        graph,
                        id,
                        Some(instance),
                        Some(runs).filter(|_| !fires.is_possible()),
                    );
                    Truth { value: Some(!runs), doubt: join(doubt, fires.doubt.clone()) }
                }
            });
        if fires.is_possible() && !starts.is_surely(true) {
            // One that is left pending has stopped all the same.
            let new = self.timers.lists[number]
                .deadline(instance)
                .is_none()
                .then(|| self.held(Datum::Bool(false).into(), self.carried(timer.fire, instance)));
            self.write(
                graph,
                id,
                instance,
                new,
                Writing {
                    doubt: fires.doubt,
                    value: Some(false),
                    is_expiry: true,
                    commutes: false,
                },
            );
        }
        if stops.is_possible() {
            self.stop_timer(graph, number, instance, &stops);
        }
        if starts.is_possible() {
            self.start_timer(graph, number, instance, starts);
        }
    }

    pub(super) fn stop_timer(
        &mut self,
        graph: &Graph,
        number: usize,
        instance: Instance,
        stops: &Truth,
    ) -> bool {
        let timer = &graph.timers[number];
        let mut new = None;
        if stops.is_true() {
            self.unlink(graph, number, instance, stops);
            new = Some(self.held(
                Datum::Bool(false).into(),
                timer.cancel.map_or(NONE, |it| self.carried(it, instance)),
            ));
        }
        self.write(graph, timer.running, instance, new, Writing::of(false, stops.doubt.clone()))
    }

    fn start_timer(&mut self, graph: &Graph, number: usize, instance: Instance, starts: Truth) {
        let timer = &graph.timers[number];
        let (mut held, deadline) = (
            self.held(Datum::Bool(true).into(), self.carried(timer.arm, instance)),
            self.now + timer.delay,
        );
        let merges =
            starts.is_surely(true) && self.merge_starts(graph, number, instance, &mut held);
        if let Some(moment) = &held.moment {
            self.expect_error(moment.stamp.error(), deadline);
        }
        let new = match (&starts.doubt, held.moment.clone()) {
            (Some(doubt), Some(armed)) if !starts.is_true() => {
                let via = Via { timer: number, armed };
                self.add_phantom(
                    graph,
                    Phantom { via, instance, carried: held.witness, doubt: doubt.clone() },
                );
                None
            }
            _ => {
                self.unlink(graph, number, instance, &starts);
                self.timers.lists[number].append(instance, deadline);
                self.timers.earliest = self.timers.earliest.min(deadline);
                Some(held)
            }
        };
        let writing = Writing { commutes: merges, ..Writing::of(true, starts.doubt) };
        self.write(graph, timer.running, instance, new, writing);
    }

    /// Of two starts that may be in either order the later counts, whichever that is. So the timer
    /// is sure, and only its time and its fields are less so. Gives whether that is the case.
    fn merge_starts(
        &mut self,
        graph: &Graph,
        number: usize,
        instance: Instance,
        new: &mut Held,
    ) -> bool {
        let runs = self.timers.lists[number].deadline(instance).is_some();
        let Some(own) = new.moment.clone().filter(|_| runs && self.step.adrift.is_none()) else {
            return false;
        };
        let armed = self.armed(graph, number, instance);
        let due = Moment::ahead(armed.stamp.after(graph.timers[number].delay), None);
        if armed.is_before(&own) || Rc::ptr_eq(&armed, &own) || !own.is_before(&due) {
            return false;
        }
        let (earliest, latest) = (
            own.stamp.earliest.max(armed.stamp.earliest),
            own.stamp.latest.max(armed.stamp.latest),
        );
        let stamp =
            Stamp { earliest, latest, is_exact: false, ..Stamp::exact(self.now, self.serial()) };
        new.moment = Some(Rc::new(Moment { stamp, step: own.step, record: own.record.clone() }));
        new.witness.vague = Some(Rc::new(Cause::Order([armed, own])));
        let ticket = self.timers.lists[number].unlink(instance).ticket;
        self.tickets.remove(&ticket);
        true
    }

    /// Ends a wait, if there is one. Unless that is sure, it goes on as a phantom.
    #[inline]
    fn unlink(&mut self, graph: &Graph, number: usize, instance: Instance, event: &Truth) {
        let link = self.timers.lists[number].unlink(instance);
        if link.deadline.is_some()
            && let Some(own) = self.moment().cloned()
        {
            self.tickets.remove(&link.ticket);
            let (timer, armed) = (&graph.timers[number], self.armed(graph, number, instance));
            let due = Moment::ahead(armed.stamp.after(timer.delay), armed.record.clone());
            let race = [[armed.clone(), own.clone()], [own, due]]
                .into_iter()
                .find(|[a, b]| !a.is_before(b) && !Rc::ptr_eq(a, b));
            let doubt = join(
                join(event.doubt.clone(), self.step.adrift.clone()),
                race.map(|two| Rc::new(Cause::Order(two))),
            );
            if let Some(doubt) = doubt {
                let carried = self.store(timer.running, instance).now.witness.clone();
                self.add_phantom(
                    graph,
                    Phantom { via: Via { timer: number, armed }, instance, carried, doubt },
                );
            }
        }
    }

    fn add_phantom(&mut self, graph: &Graph, phantom: Phantom) {
        let Phantom { via, instance, carried, doubt } = &phantom;
        let timer = &graph.timers[via.timer];
        let instances = &mut self.scopes[graph.cells[timer.fire].scope];
        let life = &mut instances.lives[*instance as usize];
        if life.phantoms >= MAX_PHANTOMS {
            let key = instances.keys[*instance as usize].clone();
            return self.haunt_timer(graph, via.clone(), key, doubt.clone());
        }
        life.phantoms += 1;
        let deadline = (via.armed.stamp.time + timer.delay).max(self.now);
        let ticket = self.scout_timer(graph, via.timer, *instance, &via.armed, carried);
        self.timers.earliest = self.timers.earliest.min(deadline);
        self.timers.phantoms.insert((deadline, ticket), phantom);
    }
}
