//! Evaluates conditions and values in an instance.

use super::blur::{Blurred, Truth};
use super::doubt::{Doubt, join};
use super::marks::MarkKind;
use super::moment::Moment;
use super::record::Carried;
use super::state::Held;
use super::{Engine, Instance, NONE};
use crate::datum::Datum;
use crate::expr::{Expr, Part};
use crate::graph::{GLOBAL, Graph, Id, ScopeId};
use crate::scale::Ticks;
use std::rc::Rc;

/// With more members in doubt, a count may be anything, which spares looking at the rest.
const MAX_DOUBTFUL: f64 = 64.0;

/// Where and when an expression is evaluated.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub graph: &'a Graph,
    pub scope: ScopeId,
    /// `NONE` for one that has not been made, and so is as at first.
    pub instance: Instance,
    /// The key of such a one.
    pub key: &'a [Datum],
    /// Before this step.
    pub is_old: bool,
    /// The variable that is being assigned.
    pub adds_to: Option<Id>,
}

impl<'a> Place<'a> {
    #[inline]
    pub fn of(graph: &'a Graph, id: Id, instance: Instance) -> Self {
        Self {
            graph,
            scope: graph.cells[id].scope,
            instance,
            key: &[],
            is_old: false,
            adds_to: None,
        }
    }

    #[inline]
    pub fn old(self) -> Self {
        Self { is_old: true, ..self }
    }

    /// The instance that has this cell.
    #[inline]
    pub fn instance_of(&self, id: Id) -> Instance {
        if self.graph.cells[id].scope == GLOBAL { 0 } else { self.instance }
    }
}

impl Engine {
    pub(super) fn truth(&self, expr: &Expr, at: &Place<'_>) -> Truth {
        match expr {
            Expr::Stored(id) if at.graph.counters[*id].is_none() => match self.read(*id, at) {
                (Some(held), doubt) => held.value.truth().doubted(doubt),
                _ => self.value(expr, at).truth(),
            },
            Expr::Not(inner) => self.truth(inner, at).negated(),
            Expr::And(two) => self.truth(&two[0], at).and(|| self.truth(&two[1], at)),
            Expr::Or(two) => self.truth(&two[0], at).or(|| self.truth(&two[1], at)),
            Expr::Implies(two) => self.truth(&two[0], at).negated().or(|| self.truth(&two[1], at)),
            Expr::Compare(relation, two) => {
                self.value(&two[0], at).compare(*relation, &self.value(&two[1], at), at.graph.scale)
            }
            Expr::Defined(inner) => self.value(inner, at).is_defined(),
            _ => self.value(expr, at).truth(),
        }
    }

    pub(super) fn value(&self, expr: &Expr, at: &Place<'_>) -> Blurred {
        match expr {
            Expr::Constant(value) => value.clone().into(),
            Expr::Index(index) => self.key(at).get(*index).cloned().unwrap_or_default().into(),
            Expr::Stored(id) => self.stored(*id, at),
            Expr::Assigned(id) => self.assigned(*id, at),
            Expr::Current(id, part, _) => {
                let carried =
                    self.step.carried.get(self.carried(*id, at.instance_of(*id)) as usize);
                self.part(
                    at.graph,
                    carried.unwrap_or(&Carried::default()),
                    part,
                    self.now,
                    self.moment(),
                )
            }
            Expr::Latest(id, part, _) => {
                let (held, doubt) = self.read(*id, at);
                let held = held.filter(|held| held.value.datum.is_defined());
                let part = held
                    .map(|it| self.part(at.graph, &it.witness, part, it.time, it.moment.as_ref()));
                part.unwrap_or_default().doubted(doubt)
            }
            Expr::Count(id) => self.count(*id, at),
            Expr::At(scope, keys, inner) => {
                let (key, doubt) = self.address(keys, at);
                if !key.iter().all(Datum::is_defined) {
                    return Blurred::default().doubted(doubt);
                }
                let instance = self.scopes[*scope].find(&key).unwrap_or(NONE);
                self.value(inner, &Place { scope: *scope, instance, key: &key, ..*at })
                    .doubted(doubt)
            }
            Expr::Before(inner) => self.value(inner, &at.old()),
            Expr::Arithmetic(operator, two) => {
                self.value(&two[0], at).apply(*operator, &self.value(&two[1], at), at.graph.scale)
            }
            Expr::Choose(three) => {
                let Truth { value, doubt } = self.truth(&three[0], at);
                let chosen = value.map(|truth| self.value(&three[if truth { 1 } else { 2 }], at));
                chosen.unwrap_or_default().doubted(doubt)
            }
            Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Implies(_)
            | Expr::Compare(..)
            | Expr::Defined(_) => self.truth(expr, at).into(),
        }
    }

    pub(super) fn key<'a>(&'a self, at: &Place<'a>) -> &'a [Datum] {
        self.scopes[at.scope].keys.get(at.instance as usize).map_or(at.key, |key| key)
    }

    pub(super) fn address(&self, keys: &[Expr], at: &Place<'_>) -> (Vec<Datum>, Option<Doubt>) {
        let mut doubt = None;
        let key = Vec::from_iter(keys.iter().map(|key| {
            let value = self.value(key, at);
            doubt = join(doubt.take(), value.doubt());
            value.datum.into_key()
        }));
        (key, doubt)
    }

    #[inline]
    pub(super) fn read(&self, id: Id, at: &Place<'_>) -> (Option<&Held>, Option<Doubt>) {
        let (instance, cell) = (at.instance_of(id), &self.cells[id]);
        let Some(store) = cell.stores.get(instance as usize) else {
            let initial = at.graph.cells[id].op.initial().and_then(|it| it.truth());
            return (None, self.doubt_about(at.graph, id, None, initial));
        };
        let signal = cell.signals.get(instance, self.step.number);
        let is_old = at.is_old && signal.step == self.step.number;
        let held = if is_old { &signal.old } else { &store.now };
        let doubt = match is_old {
            _ if !self.is_troubled => None,
            true if signal.actor == self.step.actor => signal.doubt.clone(),
            true => {
                join(signal.doubt.clone(), self.doubt_about(at.graph, id, Some(instance), None))
            }
            false => self.doubt_about(at.graph, id, Some(instance), held.value.datum.truth()),
        };
        (Some(held), doubt)
    }

    /// A counter is off by no more than the additions whose order with this step is open. For its own
    /// next addition they do not matter.
    fn counter(&self, id: Id, at: &Place<'_>, most: f64) -> Blurred {
        let instance = at.instance_of(id);
        let (doubt, races) = self.weigh_additions(at.graph, id, instance);
        let is_old = at.is_old && self.signal(id, instance).step == self.step.number;
        let held = self.cells[id]
            .stores
            .get(instance as usize)
            .map(|it| if is_old { &self.signal(id, instance).old } else { &it.now });
        let value = held.map_or_else(
            || at.graph.cells[id].op.initial().unwrap_or_default().into(),
            |it| it.value.clone(),
        );
        match races.filter(|_| at.adds_to != Some(id) && value.blur.is_none()) {
            Some((count, race)) => {
                Blurred::within(value.datum, count as f64 * most, count as f64 * most, race)
            }
            None => value,
        }
        .doubted(doubt)
    }

    fn stored(&self, id: Id, at: &Place<'_>) -> Blurred {
        if let Some(most) = at.graph.counters[id].filter(|_| self.is_troubled) {
            return self.counter(id, at, most);
        }
        let (held, doubt) = self.read(id, at);
        let initial = || at.graph.cells[id].op.initial().unwrap_or_default().into();
        held.map_or_else(initial, |held| held.value.clone()).doubted(doubt)
    }

    pub(super) fn assigned(&self, id: Id, at: &Place<'_>) -> Blurred {
        let place =
            self.cells[id].stores.get(at.instance_of(id) as usize).and_then(|store| store.assigned);
        let Some(later) = place.map(|place| &self.step.later[place as usize]) else {
            return self.stored(id, at);
        };
        let several = self.step.several.as_ref().filter(|_| later.actor != self.step.actor);
        later.held.value.clone().doubted(several.map(|(_, doubt)| doubt.clone()))
    }

    #[inline]
    pub(super) fn part(
        &self,
        graph: &Graph,
        carried: &Carried,
        part: &Part,
        time: Ticks,
        moment: Option<&Rc<Moment>>,
    ) -> Blurred {
        let datum = match (part, &carried.record, moment) {
            (Part::Time, _, None) => return graph.scale.bare(time).into(),
            (Part::Time, _, Some(moment)) => {
                return Blurred::time(graph.scale.bare(time), moment, graph.scale)
                    .doubted(self.step.adrift.clone());
            }
            (Part::Node, ..) => self.node_key(carried.node),
            (Part::Field(field), Some(record), _) => record.field(carried.view, field),
            (Part::Field(_), None, _) => Datum::Undefined,
        };
        Blurred::from(datum).doubted(carried.vague.clone())
    }

    fn count(&self, id: Id, at: &Place<'_>) -> Blurred {
        let cell = &self.cells[id];
        let (now, old, step) = cell.count;
        let count = Datum::Int(if at.is_old && step == self.step.number { old } else { now });
        if !self.is_troubled {
            return count.into();
        }
        let (mut below, mut above, mut found) = (0.0, 0.0, None);
        let is_for_many = cell.marks.list.iter().any(|mark| match mark.kind {
            MarkKind::Ahead(ticket) => self.tickets.contains(&ticket),
            _ => true,
        });
        let has_marks = |instance: &usize| is_for_many || cell.stores[*instance].marks.is_some();
        for instance in (0..cell.stores.len()).filter(has_marks) {
            let place =
                Place { is_old: at.is_old, ..Place::of(at.graph, id, instance as Instance) };
            if let (Some(held), doubt @ Some(_)) = self.read(id, &place) {
                *(if held.value.truth().is_true() { &mut below } else { &mut above }) += 1.0;
                found = join(found, doubt);
            }
            if below + above > MAX_DOUBTFUL {
                return Blurred::from(count).doubted(found);
            }
        }
        // Instances that the trace as given has never made may count too.
        if let doubt @ Some(_) = self.doubt_about(at.graph, id, None, None) {
            (above, found) = (f64::from(u32::MAX), join(found, doubt));
        }
        found.map_or(count.clone().into(), |doubt| Blurred::within(count, below, above, doubt))
    }
}
