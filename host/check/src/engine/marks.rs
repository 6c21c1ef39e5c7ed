//! Who wrote a piece of state or may write it, and so whether a step can trust what it reads.

use super::doubt::{Cause, Doubt, join};
use super::instances::{Key, fits};
use super::moment::Moment;
use super::{Engine, Instance};
use crate::graph::{Graph, Id, Op};
use crate::scale::Ticks;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Marks {
    pub list: Vec<Mark>,
    /// The latest step that surely wrote it, whatever it held.
    pub settled: Option<Rc<Moment>>,
    /// At this length, old marks are merged.
    crowded: usize,
}

#[derive(Clone)]
pub struct Mark {
    pub kind: MarkKind,
    pub moment: Rc<Moment>,
    /// What it writes, if that is always the same truth.
    pub value: Option<bool>,
    /// The instances that it is for, if it is for many.
    pub pattern: Option<Key>,
}

#[derive(Clone)]
pub enum MarkKind {
    /// Of a step that is to come, as long as it has this ticket.
    Ahead(u64),
    /// Of a step that has written it.
    Past { changed: bool, is_expiry: bool },
    /// Of a step that may have written it. It stands until the cell is settled.
    Doubtful(Doubt, Option<Via>),
}

/// A ghost that is a timer's, which cannot be due once that timer has been set anew or stopped.
#[derive(Clone)]
pub struct Via {
    pub timer: usize,
    pub armed: Rc<Moment>,
}

/// How a step writes.
#[derive(Clone, Default)]
pub struct Writing {
    /// Why it may not, or may write something else.
    pub doubt: Option<Doubt>,
    pub value: Option<bool>,
    /// Whether it is a timer that runs out, which settles nothing.
    pub is_expiry: bool,
    /// Whether its order with others that write the same makes no difference.
    pub commutes: bool,
}

impl Writing {
    pub fn of(value: bool, doubt: Option<Doubt>) -> Self {
        Self { doubt, value: Some(value), ..Self::default() }
    }

    pub fn any(doubt: Option<Doubt>) -> Self {
        Self { doubt, ..Self::default() }
    }
}

fn race(first: &Rc<Moment>, second: &Rc<Moment>) -> Doubt {
    Rc::new(Cause::Order([first.clone(), second.clone()]))
}

impl Engine {
    /// Whether the step at hand could find another value there than it does. If the value is a truth,
    /// giving it lets those writers pass that would write the same.
    #[inline]
    pub(super) fn doubt_about(
        &self,
        graph: &Graph,
        id: Id,
        instance: Option<Instance>,
        value: Option<bool>,
    ) -> Option<Doubt> {
        if self.is_troubled { self.weigh_marks(graph, id, instance, value) } else { None }
    }

    fn weigh_marks(
        &self,
        graph: &Graph,
        id: Id,
        instance: Option<Instance>,
        value: Option<bool>,
    ) -> Option<Doubt> {
        if self.step.adrift.is_some() {
            return self.step.adrift.clone();
        }
        let reader = self.moment()?;
        let own = instance.and_then(|instance| self.store(id, instance).marks.as_deref());
        let has_written =
            own.and_then(|own| own.settled.as_ref()).is_some_and(|it| Rc::ptr_eq(it, reader));
        let key =
            instance.map(|instance| &self.scopes[graph.cells[id].scope].keys[instance as usize]);
        let is_for_it = |mark: &&Mark| {
            mark.pattern.as_ref().zip(key).is_none_or(|(pattern, key)| fits(pattern, key))
        };
        let marks = self.cells[id]
            .marks
            .list
            .iter()
            .filter(is_for_it)
            .chain(own.iter().flat_map(|own| &own.list));
        let mut found = None;
        for mark in marks.rev() {
            let (is_own, agrees) =
                (mark.moment.is_same(reader), mark.value.is_some() && mark.value == value);
            // Its own write is the last, unless another timer's shares the step and overrules it.
            let has_written =
                has_written && (reader.stamp.delay.is_none() || mark.moment.stamp.delay.is_none());
            let doubt = match &mark.kind {
                MarkKind::Doubtful(doubt, _) => {
                    let is_past = has_written && !is_own
                        || self.is_over(graph, id, instance, mark, reader.stamp.earliest);
                    (!agrees && !is_past && !reader.is_before(&mark.moment)).then(|| doubt.clone())
                }
                _ if is_own || has_written => None,
                MarkKind::Ahead(ticket) => {
                    let may_pass =
                        !agrees && !reader.is_before(&mark.moment) && self.tickets.contains(ticket);
                    may_pass.then(|| race(reader, &mark.moment))
                }
                MarkKind::Past { changed, .. } => ((*changed || !agrees)
                    && !mark.moment.is_before(reader))
                .then(|| race(&mark.moment, reader)),
            };
            found = join(found, doubt);
            if found.as_ref().is_some_and(|doubt| doubt.can_hide()) {
                break;
            }
        }
        found
    }

    /// For a counter: the doubt about its additions themselves, and how many may be on the other side
    /// of the step at hand, with one of them.
    pub(super) fn weigh_additions(
        &self,
        graph: &Graph,
        id: Id,
        instance: Instance,
    ) -> (Option<Doubt>, Option<(usize, Doubt)>) {
        let (Some(reader), Some(own)) =
            (self.moment(), self.cells[id].stores.get(instance as usize))
        else {
            return (self.doubt_about(graph, id, None, None), None);
        };
        let (mut doubt, mut races) = (self.step.adrift.clone(), None);
        let key = &self.scopes[graph.cells[id].scope].keys[instance as usize];
        let many = self.cells[id]
            .marks
            .list
            .iter()
            .filter(|mark| mark.pattern.as_ref().is_none_or(|it| fits(it, key)));
        for mark in many.chain(own.marks.iter().flat_map(|own| &own.list)) {
            let two = match &mark.kind {
                MarkKind::Doubtful(cause, _) => {
                    doubt = join(doubt, (!reader.is_before(&mark.moment)).then(|| cause.clone()));
                    continue;
                }
                _ if mark.moment.is_same(reader) => continue,
                MarkKind::Ahead(ticket) if self.tickets.contains(ticket) => [reader, &mark.moment],
                MarkKind::Ahead(_) => continue,
                MarkKind::Past { .. } => [&mark.moment, reader],
            };
            if !two[0].is_before(two[1]) {
                races.get_or_insert_with(|| (0, race(two[0], two[1]))).0 += 1;
            }
        }
        (doubt, races)
    }

    fn settled(&self, id: Id, instance: Option<Instance>) -> Option<&Rc<Moment>> {
        self.store(id, instance?).marks.as_ref()?.settled.as_ref()
    }

    /// The step that has surely ended the wait which began at `armed`.
    pub(super) fn cut(
        &self,
        graph: &Graph,
        via: &Via,
        instance: Option<Instance>,
    ) -> Option<&Rc<Moment>> {
        self.settled(graph.timers[via.timer].running, instance)
            .filter(|cut| via.armed.is_before(cut))
    }

    /// Whether a doubtful mark makes no difference to any step from this time on.
    fn is_over(
        &self,
        graph: &Graph,
        id: Id,
        instance: Option<Instance>,
        mark: &Mark,
        time: Ticks,
    ) -> bool {
        let settled = self.settled(id, instance);
        let has_run_out = matches!(graph.cells[id].op, Op::Running(timer)
            if mark.moment.stamp.latest.saturating_add(graph.timers[timer].delay) < time);
        let is_cut = |via: &Via| {
            self.cut(graph, via, instance).is_some_and(|cut| {
                let is_with = |it: &Rc<Moment>| Rc::ptr_eq(cut, it) && cut.stamp.delay.is_none();
                cut.is_before(&mark.moment)
                    || settled.is_some_and(|it| is_with(it) || cut.is_before(it))
            })
        };
        has_run_out
            || settled.is_some_and(|settled| mark.moment.is_before(settled))
            || matches!(&mark.kind, MarkKind::Doubtful(_, Some(via)) if is_cut(via))
    }

    /// `differs` is about the trace as given, and `changed` about any.
    pub(super) fn mark_write(
        &mut self,
        graph: &Graph,
        id: Id,
        instance: Instance,
        writing: Writing,
        differs: bool,
        changed: bool,
    ) {
        let Some(writer) = self.moment().cloned() else { return };
        let Writing { doubt, value, is_expiry, commutes } = writing;
        let doubt = join(doubt, self.step.adrift.clone()).filter(|_| !is_expiry);
        // Two writes of `true` start a timer at different times.
        let is_timer = matches!(graph.cells[id].op, Op::Running(_));
        let is_sharp = self.lookahead() == 0 && writer.stamp.is_exact;
        let marks = self.store_mut(id, instance).marks.get_or_insert_default();
        for mark in &mut marks.list {
            let is_rival = matches!(mark.kind, MarkKind::Past { is_expiry: false, .. })
                && (mark.value != value
                    || !commutes && (value.is_none() || is_timer && value == Some(true)));
            if is_rival && !mark.moment.is_same(&writer) && !mark.moment.is_before(&writer) {
                (mark.kind, mark.value) =
                    (MarkKind::Doubtful(race(&mark.moment, &writer), None), None);
            }
        }
        let (kind, value) = match doubt {
            Some(doubt) => (MarkKind::Doubtful(doubt, None), value.filter(|_| !differs)),
            None => (MarkKind::Past { changed, is_expiry }, value),
        };
        let is_sure = matches!(kind, MarkKind::Past { .. });
        if is_sure && !is_expiry {
            marks.settled = Some(writer.clone());
        }
        if !(is_sure && is_sharp) {
            marks.list.push(Mark { kind, moment: writer, value, pattern: None });
        }
        self.prune(graph, id, Some(instance));
    }

    /// For one instance, or for those that fit the mark's pattern.
    pub(super) fn place(&mut self, graph: &Graph, id: Id, instance: Option<Instance>, mark: Mark) {
        let marks = self.marks_mut(id, instance);
        marks.list.push(mark);
        if marks.list.len() > marks.crowded {
            self.prune(graph, id, instance);
        }
    }

    fn marks_mut(&mut self, id: Id, instance: Option<Instance>) -> &mut Marks {
        match instance {
            Some(instance) => self.store_mut(id, instance).marks.get_or_insert_default(),
            None => &mut self.cells[id].marks,
        }
    }

    /// Drops the marks that no step to come can care about. Gives whether any is left.
    pub(super) fn prune(&mut self, graph: &Graph, id: Id, instance: Option<Instance>) -> bool {
        let (mut list, floor) =
            (std::mem::take(&mut self.marks_mut(id, instance).list), self.floor);
        list.retain(|mark| match &mark.kind {
            MarkKind::Ahead(ticket) => self.tickets.contains(ticket),
            MarkKind::Past { .. } => mark.moment.stamp.latest >= floor,
            MarkKind::Doubtful(..) => !self.is_over(graph, id, instance, mark, floor),
        });
        let marks = self.marks_mut(id, instance);
        if list.len() > marks.crowded {
            list = merge_old(list, floor);
        }
        marks.crowded = if list.len() > marks.crowded {
            2 * list.len() + 4
        } else {
            marks.crowded.min(2 * list.len() + 4)
        };
        marks.list = list;
        !marks.list.is_empty()
    }
}

/// Of the doubtful marks that lie wholly in the past, only the latest of each sort matters.
fn merge_old(list: Vec<Mark>, floor: Ticks) -> Vec<Mark> {
    let mut places = foldhash::HashMap::default();
    let mut kept: Vec<Mark> = Vec::new();
    for mut mark in list {
        if let MarkKind::Doubtful(doubt, via) = &mut mark.kind
            && mark.moment.stamp.latest < floor
        {
            let sort = (mark.pattern.clone(), doubt.rank(), via.as_ref().map(|via| via.timer));
            let place = *places.entry(sort).or_insert(kept.len());
            if let Some(earlier) = kept.get_mut(place) {
                let hull = |a: &Moment, b: &Moment| Moment::ahead(a.stamp.hull(&b.stamp), None);
                if let (Some(via), MarkKind::Doubtful(_, Some(other))) = (via, &earlier.kind) {
                    via.armed = hull(&via.armed, &other.armed);
                }
                let value = mark.value.filter(|_| mark.value == earlier.value);
                *earlier = Mark { moment: hull(&mark.moment, &earlier.moment), value, ..mark };
                continue;
            }
        }
        kept.push(mark);
    }
    kept
}
