//! A record, as the engine sees it.

use super::doubt::Doubt;
use super::{Engine, Instance, NONE, Stamp};
use crate::datum::Datum;
use crate::expr::Field;
use crate::graph::Id;
use motetrace_events::{Event, Item, Kind, Node, Origin, Point, Value};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

const MAX_SPARE: usize = 256;
const BATCH: usize = 32;

#[derive(Clone, Debug)]
pub struct Record {
    pub node: Instance,
    pub stamp: Stamp,
    pub shape: Rc<Shape>,
    pub values: Vec<Value>,
    /// Whether its node has had none before it.
    pub is_first: bool,
    /// As the item had them.
    pub time: Option<Duration>,
    pub error: Option<Duration>,
    pub boot: Option<u32>,
    pub cycles: Option<u64>,
}

/// What the records of one point have in common.
#[derive(Debug, Default)]
pub struct Shape {
    pub point: Arc<Point>,
    pub taps: Vec<Tap>,
}

/// One of the script's inputs that a record is.
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    pub input: Id,
    pub view: View,
    pub need: Need,
}

/// What a column must hold for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Filled,
    True,
}

/// Which of a record's values are an event's fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct View {
    pub start: u32,
    pub length: u32,
    /// Whether the event's name comes before them, as for `func`.
    pub is_named: bool,
}

impl Tap {
    /// Whether a record with these values is that input.
    #[inline]
    pub fn fits(&self, values: &[Value]) -> bool {
        match (self.need, values.get(self.view.start as usize)) {
            (Need::Nothing, _) => true,
            (Need::True, Some(Value::Bool(value))) => *value,
            (Need::True, Some(Value::Integer(value))) => *value != 0,
            (Need::True, Some(Value::F64(value))) => *value != 0.0,
            (_, Some(Value::Text(text))) => !text.is_empty(),
            (_, value) => value.is_some(),
        }
    }
}

impl Record {
    #[inline]
    pub fn field(&self, view: View, field: &Field) -> Datum {
        let (point, start) = (&self.shape.point, view.start as usize);
        let place = match field {
            Field::At(0) if view.is_named => {
                let column = point.arguments.get(start).filter(|_| point.origin == Origin::Row);
                return Datum::text(column.unwrap_or(&point.name));
            }
            Field::At(place) => Some(place - usize::from(view.is_named)),
            Field::Named(name) => {
                point.arguments.iter().skip(start).position(|other| **other == **name)
            }
        };
        let place = place.filter(|place| *place < view.length as usize);
        place.and_then(|place| self.values.get(start + place)).map_or(Datum::Undefined, Datum::from)
    }
}

/// Which occurrence of an event it is.
#[derive(Clone, Debug)]
pub struct Carried {
    pub record: Option<Rc<Record>>,
    pub view: View,
    pub node: Instance,
    /// Why it may be another.
    pub vague: Option<Doubt>,
}

impl Default for Carried {
    fn default() -> Self {
        Self { record: None, view: View::default(), node: NONE, vague: None }
    }
}

impl Engine {
    /// One of this shape to fill in.
    #[inline]
    pub fn blank(&mut self, shape: &Rc<Shape>) -> Rc<Record> {
        let mut record = self.spare.pop().unwrap_or_else(|| self.new_record(shape));
        Rc::make_mut(&mut record).shape.clone_from(shape);
        record
    }

    /// With many nodes the records that were given back have left the cache. In one loop the
    /// processor fetches them all at once.
    fn new_record(&mut self, shape: &Rc<Shape>) -> Rc<Record> {
        if self.returned.len() >= BATCH {
            for record in &self.returned {
                std::hint::black_box((
                    record.values.len(),
                    record.stamp.time,
                    record.time,
                    record.node,
                    record.cycles,
                ));
            }
            self.spare.extend(self.returned.drain(..).filter(|it| Rc::strong_count(it) == 1));
        }
        self.spare.pop().unwrap_or_else(|| {
            let (node, stamp, values, is_first, time, error, boot, cycles) = Default::default();
            Rc::new(Record {
                node,
                stamp,
                shape: shape.clone(),
                values,
                is_first,
                time,
                error,
                boot,
                cycles,
            })
        })
    }

    /// One that a cell has kept.
    #[inline]
    pub(super) fn give_back(&mut self, record: Option<Rc<Record>>) {
        if let Some(record) = record.filter(|_| self.returned.len() < MAX_SPARE) {
            self.returned.push(record);
        }
    }

    /// One whose step is over.
    #[inline]
    pub(super) fn release(&mut self, record: Rc<Record>) {
        if Rc::strong_count(&record) == 1 && self.spare.len() < MAX_SPARE {
            self.spare.push(record);
        }
    }

    pub fn node_key(&self, node: Instance) -> Datum {
        self.node_keys.get(node as usize).cloned().unwrap_or_default()
    }

    pub fn node_name(&self, node: Instance) -> Node {
        self.node_key(node).node().unwrap_or(Node::Name("?".into()))
    }

    pub(super) fn item(&self, record: &Record) -> Item {
        let Record { time, error, boot, cycles, .. } = *record;
        let event = Event {
            point: record.shape.point.clone(),
            values: record.values.clone(),
            boot,
            cycles,
        };
        Item {
            node: self.node_name(record.node),
            time,
            error,
            late: false,
            recovered: 0,
            kind: Kind::Event(event),
        }
    }

    /// Gives it a number for the rest of the step.
    #[inline]
    pub(super) fn carry(&mut self, carried: Carried) -> u32 {
        self.step.carried.push(carried);
        (self.step.carried.len() - 1) as u32
    }

    /// For a cell to keep. An event without fields still comes of the step's record.
    #[inline]
    pub(super) fn keep(&self, carried: u32) -> Carried {
        match self.step.carried.get(carried as usize) {
            Some(carried) => carried.clone(),
            None => Carried { record: self.step.record.clone(), ..Carried::default() },
        }
    }
}
