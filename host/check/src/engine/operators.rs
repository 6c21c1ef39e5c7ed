//! What each kind of cell does when it is woken.

use super::blur::{Blurred, Truth};
use super::doubt::{Doubt, join};
use super::evaluate::Place;
use super::marks::Writing;
use super::record::Carried;
use super::state::{Held, Later};
use super::{Engine, Finding, Instance, NONE};
use crate::datum::Datum;
use crate::expr::{Expr, Field};
use crate::graph::{Graph, Id, NODES, Op, Statement, Trials};
use crate::syntax::Target;
use motetrace_events::{Phase, Request, Severity, Step};
use std::collections::VecDeque;

/// The trials of one probabilistic test.
#[derive(Clone, Default)]
pub struct Tally {
    pub window: VecDeque<bool>,
    pub hits: usize,
    is_open: bool,
    /// And how many trials have been settled since.
    doubt: Option<(Doubt, usize)>,
}

impl Engine {
    #[inline]
    pub(super) fn operate(&mut self, graph: &Graph, id: Id, instance: Instance) {
        let at = Place::of(graph, id, instance);
        match &graph.cells[id].op {
            Op::When(event, test) => {
                let truth = self.truth(test, &at);
                self.cells[id].was_defined |= truth.value.is_some();
                let presence = self.presence(*event, instance).and(|| truth.held());
                self.emit(graph, id, instance, presence, self.carried(*event, instance));
            }
            Op::And(a, b) => self.both(graph, id, instance, [*a, *b]),
            Op::Or(a, b) => {
                let [a, b] =
                    [*a, *b].map(|it| (self.presence(it, instance), self.carried(it, instance)));
                let (presence, carried) = self.either(a, b);
                self.emit(graph, id, instance, presence, carried);
            }
            Op::Turn { condition, to } => {
                let now = self.truth(condition, &at);
                let cell = &mut self.cells[id];
                cell.was_true |= now.is_true();
                cell.was_defined |= now.value.is_some();
                let is = |truth: Truth, value: bool| {
                    if value { truth.held() } else { truth.held().negated() }
                };
                let presence = is(now, *to).and(|| is(self.truth(condition, &at.old()), !*to));
                let asleep = presence.is_possible().then(|| self.may_sleep(&at)).flatten();
                self.emit(graph, id, instance, presence.doubted(asleep), NONE);
            }
            Op::Trials(trials) => self.try_out(graph, id, instance, trials),
            Op::Running(timer) => self.run_timer(graph, *timer, instance),
            Op::Interval { open, close } => self.interval(graph, id, instance, *open, *close),
            Op::Latest(event) => {
                let presence = self.presence(*event, instance);
                let new = presence
                    .is_true()
                    .then(|| self.held(Datum::Bool(true).into(), self.carried(*event, instance)));
                self.write(graph, id, instance, new, Writing::any(presence.doubt));
            }
            Op::Reported(event) => self.report_level(graph, id, instance, *event),
            Op::Member(condition) => {
                let Truth { value, doubt } =
                    self.truth(condition, &at).held().doubted(self.may_sleep(&at));
                self.set_member(
                    graph,
                    id,
                    instance,
                    value == Some(true),
                    join(doubt, self.shared_doubt()),
                );
            }
            Op::Block(guard, statements) => self.block(&at, *guard, statements),
            Op::Forget(event) => {
                let held =
                    Held { value: self.presence(*event, instance).into(), ..Held::default() };
                self.step.later.push(Later { cell: id, instance, actor: self.step.actor, held });
            }
            Op::Alarm(check) => self.alarm(graph, *check, instance),
            Op::Never | Op::Input | Op::Route(_) | Op::Fire(_) | Op::Variable(..) | Op::Exists => {}
        }
    }

    /// Why the change that has woken a condition may not reach it.
    #[inline]
    fn may_sleep(&self, at: &Place<'_>) -> Option<Doubt> {
        self.step.maybe_at_rest.get(&(at.scope, at.instance)).cloned()
    }

    fn both(&mut self, graph: &Graph, id: Id, instance: Instance, [a, b]: [Id; 2]) {
        let mut presence = self.presence(a, instance).and(|| self.presence(b, instance));
        let mut carried = self.carried(a, instance);
        if let Some(doubt) = &self.step.may_coincide
            && !presence.is_possible()
            && [a, b].iter().all(|operand| self.timers.can_wake[*operand])
        {
            presence.doubt = Some(doubt.clone());
            carried = self.carry(Carried { vague: presence.doubt.clone(), ..Carried::default() });
        }
        self.emit(graph, id, instance, presence, carried);
    }

    fn interval(&mut self, graph: &Graph, id: Id, instance: Instance, open: Id, close: Id) {
        let closes = self.presence(close, instance);
        let opens = self.presence(open, instance).and(|| closes.clone().negated());
        let event = if closes.is_true() { close } else { open };
        if !self.is_troubled {
            return self.set(graph, id, instance, opens.is_true(), self.carried(event, instance));
        }
        let new = (opens.is_true() || closes.is_true())
            .then(|| self.held(Datum::Bool(opens.is_true()).into(), self.carried(event, instance)));
        let value = (opens.is_possible() != closes.is_possible()).then(|| opens.is_possible());
        self.write(
            graph,
            id,
            instance,
            new,
            Writing { doubt: join(opens.doubt, closes.doubt), value, ..Writing::default() },
        );
    }

    fn report_level(&mut self, graph: &Graph, id: Id, instance: Instance, event: Id) {
        let (presence, carried) = (self.presence(event, instance), self.carried(event, instance));
        let Some(Carried { record: Some(record), view, .. }) =
            self.step.carried.get(carried as usize)
        else {
            return;
        };
        let level = match record.shape.point.phase {
            Some(phase) => Some(phase == Phase::Enter),
            None => record.field(*view, &Field::At(0)).truth(),
        };
        if self.is_troubled || self.store(id, instance).now.value.datum != level.into() {
            let new = presence.is_true().then(|| self.held(Datum::from(level).into(), carried));
            self.write(
                graph,
                id,
                instance,
                new,
                Writing { doubt: presence.doubt, value: level, ..Writing::default() },
            );
        }
    }

    fn set_member(
        &mut self,
        graph: &Graph,
        id: Id,
        instance: Instance,
        is_member: bool,
        doubt: Option<Doubt>,
    ) {
        let was_member = self.store(id, instance).now.value.truth().is_true();
        let (now, old, step) = &mut self.cells[id].count;
        if *step != self.step.number {
            (*old, *step) = (*now, self.step.number);
        }
        *now += i64::from(is_member) - i64::from(was_member);
        let value = doubt.is_none().then_some(is_member);
        let new = self.held(Datum::Bool(is_member).into(), NONE);
        self.write(graph, id, instance, Some(new), Writing { doubt, value, ..Writing::default() });
    }

    fn try_out(&mut self, graph: &Graph, id: Id, instance: Instance, test: &Trials) {
        let (hit, trial) = (self.presence(test.hit, instance), self.presence(test.trial, instance));
        let doubt = join(
            join(hit.doubt.clone(), trial.doubt.clone()),
            self.doubt_about(graph, id, Some(instance), None),
        );
        if self.is_troubled {
            // The tally keeps the doubt from here on, but not that of whether a key is at rest.
            let surely_runs =
                hit.is_surely(true) || trial.is_surely(true) || graph.cells[id].scope <= NODES;
            self.mark_write(
                graph,
                id,
                instance,
                Writing::any(doubt.clone().filter(|_| !surely_runs)),
                true,
                true,
            );
            if !surely_runs && !hit.is_true() && !trial.is_true() {
                return self.emit(graph, id, instance, Truth::sure(false).doubted(doubt), NONE);
            }
        }
        let store = self.store_mut(id, instance);
        store.now.value = Datum::Bool(true).into();
        let tally = store.tally.get_or_insert_default();
        let is_settled = tally.is_open && (hit.is_true() || trial.is_true());
        if is_settled {
            tally.window.push_back(hit.is_true());
            tally.hits += usize::from(hit.is_true());
            if tally.window.len() > test.window {
                tally.hits -= usize::from(tally.window.pop_front() == Some(true));
            }
        }
        tally.is_open = trial.is_true() || tally.is_open && !is_settled;
        // A doubt lasts until its trial, which may be the one that is open, has left the window.
        tally.doubt = match (doubt, tally.doubt.take()) {
            (doubt @ Some(_), old) => join(doubt, old.map(|(old, _)| old)).map(|doubt| (doubt, 0)),
            (None, old) => old
                .map(|(old, age)| (old, age + usize::from(is_settled)))
                .filter(|(_, age)| *age <= test.window),
        };
        let (is_full, z) = (tally.window.len() == test.window, test.z(tally.hits, test.window));
        let is_beyond = if test.above { z > test.limit } else { z < -test.limit };
        let presence = Truth {
            value: Some(is_settled && is_full && is_beyond),
            doubt: tally.doubt.clone().map(|it| it.0),
        };
        self.cells[id].was_true |= is_full;
        self.note_business(graph, id, instance);
        self.emit(graph, id, instance, presence, NONE);
    }

    fn block(&mut self, at: &Place<'_>, guard: Id, statements: &[Statement]) {
        let (presence, carried) =
            (self.presence(guard, at.instance), self.carried(guard, at.instance));
        for statement in statements {
            match statement {
                Statement::Assign { variable, keys, value } => {
                    let value = self.value(value, &Place { adds_to: Some(*variable), ..*at });
                    self.assign(at, *variable, keys.as_deref(), value, (&presence, carried));
                }
                Statement::Invoke { action, node, arguments } if presence.is_true() => {
                    self.invoke(at, *action, node, arguments)
                }
                Statement::Invoke { .. } => {}
            }
        }
    }

    fn assign(
        &mut self,
        at: &Place<'_>,
        id: Id,
        keys: Option<&[Expr]>,
        mut value: Blurred,
        (guard, carried): (&Truth, u32),
    ) {
        let (graph, mut instance, mut doubt) = (at.graph, at.instance_of(id), guard.doubt.clone());
        let Op::Variable(kind, _) = graph.cells[id].op else { return };
        if let Some(keys) = keys {
            let (key, astray) = self.address(keys, at);
            astray.iter().for_each(|astray| self.smear(graph, id, &[], astray.clone()));
            if !key.iter().all(Datum::is_defined) {
                return;
            }
            (instance, doubt) =
                (self.instance(graph, graph.cells[id].scope, &key), join(doubt, astray));
        }
        let datum = kind.hold(value.datum.clone());
        value = value.converted(datum);
        if doubt.is_some() {
            let kept = self.assigned(id, &Place::of(graph, id, instance));
            doubt = join(join(doubt, kept.doubt()), value.doubt());
            value = if guard.is_true() { value } else { kept }.doubted(doubt);
        }
        let mut later =
            Later { cell: id, instance, actor: self.step.actor, held: self.held(value, carried) };
        match self
            .store(id, instance)
            .assigned
            .and_then(|place| self.step.later.get_mut(place as usize))
        {
            Some(earlier) => {
                later.actor = if earlier.actor == later.actor { later.actor } else { NONE };
                *earlier = later;
            }
            None => {
                self.store_mut(id, instance).assigned = Some(self.step.later.len() as u32);
                self.step.later.push(later);
            }
        }
    }

    fn invoke(&mut self, at: &Place<'_>, action: usize, node: &Expr, arguments: &[Expr]) {
        let action = &at.graph.actions[action];
        let arguments =
            Vec::from_iter(arguments.iter().map(|argument| self.value(argument, at).datum));
        let parameter = |leaf: &Expr| {
            if let Expr::Index(index) = leaf { arguments.get(*index).cloned() } else { None }
        };
        let steps = action.deeds.iter().map(|(target, name, values)| {
            let mut values = values.iter().map(|value| value.guess(&parameter));
            let name = name.text.clone();
            Some(match target {
                Target::Variable => Step::Set { variable: name, value: values.next()??.value()? },
                Target::Handler => Step::Call {
                    handler: name,
                    arguments: values.map(|it| it?.value()).collect::<Option<_>>()?,
                },
                Target::Group => Step::Switch { group: name, on: values.next()??.truth()? },
            })
        });
        let (name, safe_point) =
            (action.name.clone(), action.safe_point.as_ref().map(|it| it.text.clone()));
        let finding = match (self.value(node, at).datum.node(), steps.collect::<Option<Vec<_>>>()) {
            (Some(node), Some(steps)) => {
                Finding::Request(self.now, Request { node, action: name, steps, safe_point })
            }
            (node, _) => {
                let (what, help) = match node {
                    Some(_) => ("a value", "test it with `defined` in the block's event"),
                    None => ("its node", "name one, as in `invoke action[3]()`"),
                };
                Finding::Notice(
                    Severity::Warning
                        .notice(format!("`{name}` is not invoked, since {what} is undefined"))
                        .help(help),
                )
            }
        };
        self.findings.push(finding);
    }

    /// Gives whether the trace as given changes anything by it.
    pub(super) fn do_later(
        &mut self,
        graph: &Graph,
        Later { cell: id, instance, actor, mut held }: Later,
    ) -> bool {
        self.step.actor = actor;
        let presence = held.value.truth().doubted(self.shared_doubt());
        match &graph.cells[id].op {
            Op::Variable(..) => {
                self.store_mut(id, instance).assigned = None;
                held.value = held.value.doubted(self.shared_doubt());
                let commutes = graph.counters[id].is_some();
                self.write(
                    graph,
                    id,
                    instance,
                    Some(held),
                    Writing { commutes, ..Writing::default() },
                )
            }
            Op::Forget(_) => {
                graph.forgotten(graph.cells[id].scope).fold(false, |changed, store| {
                    changed | self.forget(graph, store, instance, &presence)
                })
            }
            _ => {
                let new = presence.is_true().then(|| self.held(Datum::Bool(true).into(), NONE));
                self.write(graph, id, instance, new, Writing::of(true, presence.doubt))
            }
        }
    }

    fn forget(&mut self, graph: &Graph, id: Id, instance: Instance, presence: &Truth) -> bool {
        let op = &graph.cells[id].op;
        let initial = op.initial().unwrap_or_default();
        let new = presence.is_true().then(|| self.held(initial.into(), NONE));
        match (op, new) {
            (Op::Running(timer), _) => self.stop_timer(graph, *timer, instance, presence),
            (Op::Trials(_), new) => {
                self.mark_write(
                    graph,
                    id,
                    instance,
                    Writing::any(presence.doubt.clone()),
                    true,
                    true,
                );
                let store = self.store_mut(id, instance);
                new.into_iter().for_each(|new| (store.now, store.tally) = (new, None));
                self.note_business(graph, id, instance);
                false
            }
            (_, new) => self.write(graph, id, instance, new, Writing::any(presence.doubt.clone())),
        }
    }
}
