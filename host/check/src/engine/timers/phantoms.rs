//! Runs timers once there is doubt. One that may have been started, or may not have been stopped,
//! runs on as a phantom, and fires as an event that is absent but possible.

use crate::datum::Datum;
use crate::engine::blur::Truth;
use crate::engine::doubt::{Cause, Doubt, join};
use crate::engine::marks::{Via, Writing};
use crate::engine::moment::{Moment, Stamp};
use crate::engine::record::Carried;
use crate::engine::scout::{Errand, Trail};
use crate::engine::state::Held;
use crate::engine::{Engine, Instance, NONE};
use crate::graph::{Arming, Graph};
use std::rc::Rc;

/// With more in one instance, they become ghosts, which can be merged.
const MAX_PHANTOMS: u32 = 16;

/// A timer that the trace as given does not have running, but another trace may.
#[derive(Clone)]
pub struct Phantom {
    via: Via,
    instance: Instance,
    carried: Carried,
    doubt: Doubt,
}

impl Engine {
    pub(super) fn fire_in_doubt(
        &mut self,
        graph: &Graph,
        due: &[(usize, Instance)],
        tickets: &mut Vec<u64>,
    ) {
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

    pub(super) fn run_timer_in_doubt(&mut self, graph: &Graph, number: usize, instance: Instance) {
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

    pub(in crate::engine) fn stop_timer(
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
