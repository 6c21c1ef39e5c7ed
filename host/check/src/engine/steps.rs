//! Puts records and timers in their order, and runs a step for each.

use super::blur::Truth;
use super::doubt::{Cause, join};
use super::marks::Writing;
use super::moment::{Moment, Stamp};
use super::record::{Carried, Record};
use super::scout::Errand;
use super::{Engine, Instance, NONE};
use crate::datum::Datum;
use crate::graph::{GLOBAL, Graph, Id, NODES, Op, ScopeId};
use crate::scale::Ticks;
use motetrace_events::Severity;
use std::rc::Rc;

const MAX_FOLLOW_UPS: usize = 100;
/// After so many in which only doubts have changed, a scout takes them the rest of the way.
const MAX_IDLE_FOLLOW_UPS: usize = 4;

impl Engine {
    /// Step 0, in which the global instance and these nodes are made.
    pub fn start(&mut self, graph: &Graph, nodes: &[Instance]) {
        self.begin(self.now);
        if self.is_troubled {
            while self.mark_ghost(graph, self.now, false) {}
            self.enlist(vec![(Stamp::exact(self.now, 0), None)]);
        }
        self.make_exist(graph, GLOBAL, 0);
        nodes.iter().for_each(|node| self.make_exist(graph, NODES, *node));
        self.complete(graph);
    }

    /// Runs a record at once, with the timers before it. Nothing may be queued, and all must be exact.
    #[inline]
    pub fn run_exact(&mut self, graph: &Graph, record: Rc<Record>) {
        self.advance_exact(graph, record.stamp.time - 1);
        if !self.has_stopped {
            self.record_step(graph, &record);
        }
        self.release(record);
    }

    /// Runs the timers up to this time, on the same terms.
    #[inline]
    pub fn advance_exact(&mut self, graph: &Graph, limit: Ticks) {
        while let Some(deadline) = self.timers.next(limit).filter(|_| !self.has_stopped) {
            self.timer_step(graph, deadline);
        }
    }

    /// Keeps a record until it is its turn.
    pub fn enqueue(&mut self, record: Rc<Record>) {
        let keys = &self.scopes[NODES].keys;
        let turn = |record: &Record| (record.stamp.time, &keys[record.node as usize]);
        let is_last = self.queue.back().is_none_or(|(last, _)| turn(last) <= turn(&record));
        let place = if is_last {
            self.queue.len()
        } else {
            self.queue.partition_point(|(other, _)| turn(other) <= turn(&record))
        };
        self.scouted = self.scouted.min(place);
        self.queue.insert(place, (record, 0));
    }

    /// Whether a record with this stamp has missed its turn.
    pub fn is_too_late(&self, stamp: &Stamp) -> bool {
        stamp.time < self.now || !stamp.is_exact && stamp.earliest <= self.floor
    }

    /// Runs all steps up to this time.
    pub fn advance(&mut self, graph: &Graph, limit: Ticks) {
        while !self.has_stopped {
            let record = self
                .queue
                .front()
                .map(|(record, _)| record.stamp.time.max(self.now))
                .filter(|time| *time <= limit);
            let before = record.map_or(limit, |time| time - 1);
            let timer = self.timers.next(before);
            let ghost = self.ghosts.next_to_judge().filter(|time| *time <= timer.unwrap_or(before));
            let is_record = timer.is_none() && ghost.is_none() && record.is_some();
            let time = ghost.or(timer).or(record).unwrap_or(limit);
            if self.is_troubled && self.look_ahead(graph, time, is_record) {
                continue;
            }
            if ghost.is_some() {
                self.judge_ghost(graph);
            } else if let Some(deadline) = timer {
                self.timer_step(graph, deadline);
            } else if is_record && let Some((record, ticket)) = self.queue.pop_front() {
                self.scouted = self.scouted.saturating_sub(1);
                self.record_step(graph, &record);
                self.release(record);
                self.tickets.remove(&ticket);
            } else {
                break;
            }
        }
    }

    /// Marks what may be before a step at `time`. Gives whether a ghost did, which may change what is next.
    fn look_ahead(&mut self, graph: &Graph, time: Ticks, is_record: bool) -> bool {
        let lookahead = self.lookahead();
        if self.mark_ghost(graph, time.saturating_add(lookahead / 2), !is_record) {
            return true;
        }
        let until = time.saturating_add(lookahead);
        while let Some((record, ticket)) =
            self.queue.get(self.scouted).filter(|it| lookahead > 0 && it.0.stamp.time <= until)
        {
            if *ticket == 0 {
                self.queue[self.scouted].1 = self.scout_record(graph, &record.clone());
            }
            self.scouted += 1;
        }
        if lookahead > 0 {
            self.scout_timers(graph, until);
        }
        false
    }

    #[inline]
    fn begin(&mut self, time: Ticks) {
        self.now = self.now.max(time);
        self.step.number += 1;
        self.step.actor = 0;
    }

    /// Makes the step's actors, and gives each of these its own. All that are exact are one.
    pub(super) fn enlist(&mut self, all: Vec<(Stamp, Option<Rc<Record>>)>) -> Vec<u32> {
        let (mut known, step) = (foldhash::HashMap::default(), self.step.number);
        let actors = Vec::from_iter(all.into_iter().enumerate().map(|(place, (stamp, record))| {
            let origin = (!stamp.is_exact).then_some((
                stamp.serial,
                stamp.delay,
                stamp.is_wide.then_some(place),
            ));
            *known.entry(origin).or_insert_with(|| {
                self.step.actors.push(Rc::new(Moment { stamp, step, record }));
                self.step.actors.len() as u32 - 1
            })
        }));
        if let [first, second, ..] = &self.step.actors[..] {
            let hull =
                self.step.actors.iter().fold(first.stamp, |hull, other| hull.hull(&other.stamp));
            let moment =
                Moment { stamp: Stamp { thread: 0, ..hull }, step, record: first.record.clone() };
            self.step.several =
                Some((Rc::new(moment), Rc::new(Cause::Order([first.clone(), second.clone()]))));
        }
        actors
    }

    fn make_exist(&mut self, graph: &Graph, scope: ScopeId, instance: Instance) {
        if let Some(id) = graph.scopes[scope].exists {
            let new = self.held(Datum::Bool(true).into(), NONE);
            self.write(graph, id, instance, Some(new), Writing::of(true, None));
        }
    }

    #[inline]
    fn record_step(&mut self, graph: &Graph, record: &Rc<Record>) {
        let is_late = self.is_too_late(&record.stamp);
        self.begin(record.stamp.time);
        if is_late {
            self.drift(graph, record);
        } else if self.is_troubled {
            self.step.actors.push(Rc::new(Moment {
                stamp: record.stamp,
                step: self.step.number,
                record: Some(record.clone()),
            }));
        }
        self.step.record = Some(record.clone());
        if record.is_first || self.is_troubled && !self.exists(graph, record.node).is_true() {
            self.make_exist(graph, NODES, record.node);
        }
        for tap in record.shape.taps.iter().filter(|tap| tap.fits(&record.values)) {
            let carried = self.carry(Carried {
                record: Some(record.clone()),
                view: tap.view,
                node: record.node,
                vague: None,
            });
            self.emit(graph, tap.input, 0, Truth::sure(true), carried);
        }
        self.complete(graph);
    }

    /// A record that has missed its turn runs now, and is a ghost from its own time until now.
    fn drift(&mut self, graph: &Graph, record: &Rc<Record>) {
        self.is_troubled = true;
        let (serial, latest) = (self.serial(), self.now.max(record.stamp.latest));
        let stamp = Stamp { is_exact: false, ..Stamp::exact(self.now, serial) };
        let moment =
            Rc::new(Moment { stamp, step: self.step.number, record: Some(record.clone()) });
        let doubt = Rc::new(Cause::Late(moment.clone()));
        let ghost = Moment::ahead(
            Stamp { earliest: record.stamp.earliest, latest, is_wide: true, ..stamp },
            None,
        );
        let errand = Errand::Ghost { doubt: doubt.clone(), via: None, marks: true, judges: true };
        self.scout(graph, &ghost, self.trails(graph, record), &errand);
        let next = |id: Id| {
            let fire = if let Op::Running(timer) = graph.cells[id].op {
                Some(graph.timers[timer].fire)
            } else {
                None
            };
            graph.followers(id).into_iter().chain(fire).collect()
        };
        let touched =
            graph.closure(record.shape.taps.iter().map(|tap| tap.input), |id| graph.followers(id));
        let reached = graph.closure(
            (0..graph.cells.len())
                .filter(|id| touched[*id] && graph.cells[*id].op.initial().is_some()),
            next,
        );
        for (number, check) in graph.checks.iter().enumerate() {
            if reached[check.event] {
                self.recant(graph, number, record.stamp.earliest, &doubt);
            }
        }
        self.step.actors.push(moment);
        self.step.adrift = Some(doubt);
    }

    fn timer_step(&mut self, graph: &Graph, deadline: Ticks) {
        let mut tickets = Vec::new();
        self.begin(deadline);
        self.fire_timers(graph, &mut tickets);
        self.complete(graph);
        for ticket in tickets {
            self.tickets.remove(&ticket);
        }
    }

    /// Visits the cells that have been woken, and runs the steps that follow.
    #[inline]
    fn complete(&mut self, graph: &Graph) {
        self.visit(graph);
        if !self.step.later.is_empty() {
            self.follow_up(graph);
        }
        self.step.carried.clear();
        self.step.record = None;
        if self.step.number > 1 {
            self.floor = self
                .floor
                .max(self.now - if self.is_troubled { self.lookahead() / 2 + 1 } else { 0 });
        }
        if self.is_troubled {
            self.step.actors.clear();
            self.step.maybe_at_rest.clear();
            (self.step.several, self.step.adrift, self.step.may_coincide) = (None, None, None);
        }
        self.free_finished(graph);
    }

    #[inline]
    fn visit(&mut self, graph: &Graph) {
        for word in 0..self.step.woken.len() {
            while let bits @ 1.. = self.step.woken[word] {
                self.step.woken[word] = bits & (bits - 1);
                let id = word * 64 + bits.trailing_zeros() as usize;
                if self.cells[id].woken.len() > 1 {
                    self.scopes[graph.cells[id].scope].sort(&mut self.cells[id].woken);
                    self.cells[id].woken.reverse();
                }
                while let Some(instance) = self.cells[id].woken.pop() {
                    self.step.actor = self.signal(id, instance).waker;
                    self.operate(graph, id, instance);
                }
            }
        }
    }

    fn follow_up(&mut self, graph: &Graph) {
        let (mut count, mut idle) = (0, 0);
        while !self.step.later.is_empty() {
            self.step.number += 1;
            let mut all = std::mem::take(&mut self.step.later);
            // Forgetting comes last, or what the same step assigned would be left.
            if all.len() > 1 {
                all.sort_by_key(|later| later.cell);
            }
            let (first, mut changed) = (all[0].cell, None);
            let doubts = (idle >= MAX_IDLE_FOLLOW_UPS).then(|| all.clone());
            for later in all.drain(..) {
                let id = later.cell;
                changed = changed.or(self.do_later(graph, later).then_some(id));
            }
            if self.step.later.is_empty() {
                self.step.later = all;
            }
            (count, idle) = if changed.is_some() { (count + 1, 0) } else { (count, idle + 1) };
            if count > MAX_FOLLOW_UPS {
                let (name, time) =
                    (&graph.cells[changed.unwrap_or(first)].label, graph.scale.moment(self.now));
                let message =
                    format!("`{name}` still changes after {MAX_FOLLOW_UPS} steps at {time}");
                self.fail(
                    Severity::Error
                        .notice(message)
                        .help("a block keeps making the event that runs it"),
                );
            }
            if let Some(all) = doubts.filter(|_| changed.is_none()) {
                let doubt = all.iter().fold(self.shared_doubt(), |doubt, later| {
                    join(doubt, later.held.value.doubt())
                });
                for (later, doubt) in all.iter().filter_map(|later| Some((later, doubt.clone()?))) {
                    self.step.actor = later.actor;
                    let key = self.scopes[graph.cells[later.cell].scope].keys
                        [later.instance as usize]
                        .clone();
                    self.smear(graph, later.cell, &key, doubt);
                }
                return self.abandon_step();
            } else if self.has_stopped {
                return self.abandon_step();
            }
            self.visit(graph);
        }
    }

    fn abandon_step(&mut self) {
        self.step.woken.fill(0);
        self.step.later.clear();
        self.cells.iter_mut().for_each(|cell| cell.woken.clear());
    }
}
