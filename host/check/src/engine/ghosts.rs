//! The steps that a gap may hold, and the timers that those may have started.

use super::Engine;
use super::doubt::{Cause, Doubt, Loss};
use super::instances::Key;
use super::marks::Via;
use super::moment::{Moment, Stamp};
use super::scout::{Errand, Trail, any_key};
use crate::graph::{GLOBAL, Graph, Id};
use crate::scale::Ticks;
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// With more, those of one timer are merged even if their times are apart.
const CROWD: usize = 4096;

/// Its earliest time, whether it is a timer's and so comes after the records of that time, and a number.
type Turn = (Ticks, bool, u64);

#[derive(Clone, Default)]
pub struct Ghosts {
    /// They place their marks before any step that may be after them.
    to_mark: BTreeMap<Turn, Ghost>,
    /// At its own time it is known whether a timer was surely stopped first.
    to_judge: BTreeMap<Turn, Ghost>,
    /// The latest of each timer, instance and rank that is yet to mark.
    latest: HashMap<(usize, Key, u8), Turn>,
}

#[derive(Clone)]
struct Ghost {
    moment: Rc<Moment>,
    trails: Vec<Trail>,
    doubt: Doubt,
    timer: Option<(Via, Key)>,
}

impl Ghosts {
    pub fn next_to_judge(&self) -> Option<Ticks> {
        self.to_judge.first_key_value().map(|(turn, _)| turn.0)
    }
}

impl Engine {
    /// Any of these inputs may have come during the loss, any number of times. The stamp says where
    /// that is among its node's records, and `may_make` whether they may be its first.
    pub fn lose(&mut self, graph: &Graph, loss: Loss, stamp: Stamp, inputs: &[Id], may_make: bool) {
        let key = any_key(graph, GLOBAL);
        let inputs = inputs.iter().map(|input| Trail::new(*input, key.clone()).on(loss.node));
        let trails =
            Vec::from_iter(inputs.chain(self.birth(graph, loss.node).filter(|_| may_make)));
        if !trails.is_empty() {
            self.is_troubled = true;
            let moment = Moment::ahead(Stamp { is_exact: false, is_wide: true, ..stamp }, None);
            let ghost = Ghost { moment, trails, doubt: Rc::new(Cause::Loss(loss)), timer: None };
            let turn = (stamp.earliest, false, self.serial());
            self.ghosts.to_mark.insert(turn, ghost);
        }
    }

    /// The timer may have been started at that moment, in the instances that fit the key.
    pub(super) fn haunt_timer(&mut self, graph: &Graph, mut via: Via, key: Key, mut doubt: Doubt) {
        let (timer, sort) = (&graph.timers[via.timer], (via.timer, key.clone(), doubt.rank()));
        let (mut armed, serial) = (
            Stamp { is_exact: false, is_wide: true, clock: None, ..via.armed.stamp },
            self.serial(),
        );
        let Ghosts { to_mark, latest, .. } = &mut self.ghosts;
        if let Some(turn) = latest.get(&sort)
            && let Some(Ghost { timer: Some((other, _)), doubt: first, .. }) = to_mark.get(turn)
            && let other = other.armed.stamp
            && (to_mark.len() > CROWD
                || armed.earliest <= other.latest && other.earliest <= armed.latest)
        {
            (armed, doubt) = (Stamp { thread: 0, ..armed.hull(&other) }, first.clone());
            to_mark.remove(turn);
        }
        via.armed = Moment::ahead(armed, None);
        let (moment, trails) = (
            Moment::ahead(armed.after(timer.delay), None),
            vec![Trail::new(timer.fire, key.clone())],
        );
        let turn = (moment.stamp.earliest, true, serial);
        latest.insert(sort, turn);
        to_mark.insert(turn, Ghost { moment, trails, doubt, timer: Some((via, key)) });
    }

    /// Lets the first ghost mark, if it may be before a step at `time`. Gives whether one did.
    pub(super) fn mark_ghost(&mut self, graph: &Graph, time: Ticks, is_timer: bool) -> bool {
        let is_due = |turn: &Turn| (turn.0, turn.1) <= (time, is_timer);
        let Some(entry) = self.ghosts.to_mark.first_entry().filter(|entry| is_due(entry.key()))
        else {
            return false;
        };
        let (turn, ghost) = entry.remove_entry();
        if let Some((via, key)) = &ghost.timer {
            let sort = (via.timer, key.clone(), ghost.doubt.rank());
            if self.ghosts.latest.get(&sort) == Some(&turn) {
                self.ghosts.latest.remove(&sort);
            }
        }
        self.send(graph, &ghost, true);
        if ghost.timer.is_some() {
            self.ghosts.to_judge.insert(turn, ghost);
        }
        true
    }

    pub(super) fn judge_ghost(&mut self, graph: &Graph) {
        if let Some((_, ghost)) = self.ghosts.to_judge.pop_first() {
            self.send(graph, &ghost, false);
        }
    }

    fn send(&mut self, graph: &Graph, ghost: &Ghost, marks: bool) {
        let is_void = ghost.timer.as_ref().is_some_and(|(via, key)| {
            let instance = self.scopes[graph.cells[graph.timers[via.timer].fire].scope].find(key);
            self.cut(graph, via, instance).is_some_and(|cut| cut.is_before(&ghost.moment))
        });
        if !is_void {
            let via = ghost.timer.as_ref().map(|(via, _)| via.clone());
            let judges = !marks || via.is_none();
            let errand = Errand::Ghost { doubt: ghost.doubt.clone(), via, marks, judges };
            self.scout(graph, &ghost.moment, ghost.trails.clone(), &errand);
        }
    }
}
