//! Which of a script's inputs an item is.

use crate::engine::{Need, Shape, Tap, View};
use crate::graph::{Graph, Id, Primitive};
use foldhash::{HashMap, HashSet};
use motetrace_events::{Catalogue, Origin, Phase, Point, Value};
use std::rc::Rc;
use std::sync::Arc;

/// The event that the host makes of a command. It is no sign of life of the mote, and so no `func`.
pub const STEER: &str = "steer";
/// Events from text each bring a point of their own.
const MAX_KNOWN: usize = 16_384;
const RECENT: usize = 31;

#[derive(Default)]
pub struct Shapes {
    /// By the address of the point, which the shape keeps alive.
    known: HashMap<usize, Rc<Shape>>,
    /// The latest of those, by a few bits of that address.
    recent: [Option<Rc<Shape>>; RECENT],
    /// One point of each kind that has come.
    pub seen: Vec<Arc<Point>>,
    kinds: HashSet<(String, Option<Phase>, Vec<String>)>,
}

pub fn shape(graph: &Graph, point: &Arc<Point>) -> Shape {
    let whole = View { start: 0, length: point.arguments.len() as u32, is_named: false };
    let is_row = point.origin == Origin::Row;
    let columns = (0..)
        .zip(&point.arguments)
        .filter(|_| is_row)
        .map(|(start, name)| (name, View { start, length: 1, is_named: false }, true));
    let mut taps = Vec::new();
    for (name, view, is_column) in columns.chain([(&point.name, whole, false)]) {
        let is_entry = point.phase != Some(Phase::Exit);
        let is_func =
            is_entry && is_column == is_row && !(name == STEER && point.origin == Origin::Probe);
        for (primitive, input) in &graph.inputs {
            let (fits, need) = match primitive {
                Primitive::Entry(wanted) => (is_entry && wanted == name, Need::True),
                Primitive::Exit(wanted) => (!is_entry && wanted == name, Need::True),
                Primitive::Level(wanted) => (wanted == name, Need::Filled),
                Primitive::Func(wanted) => {
                    (is_func && wanted.as_ref().is_none_or(|wanted| wanted == name), Need::True)
                }
                Primitive::Boot => (is_entry && name == "boot", Need::True),
                Primitive::Text(_) => continue,
            };
            let view = View { is_named: matches!(primitive, Primitive::Func(_)), ..view };
            taps.extend(fits.then_some(Tap {
                input: *input,
                view,
                need: if is_column { need } else { Need::Nothing },
            }));
        }
    }
    Shape { point: point.clone(), taps }
}

impl Shapes {
    #[inline]
    pub fn of(&mut self, graph: &Graph, point: &Arc<Point>) -> &Rc<Shape> {
        let place = Arc::as_ptr(point) as usize % RECENT;
        let recent = self.recent[place].take().filter(|shape| Arc::ptr_eq(&shape.point, point));
        let shape = recent.unwrap_or_else(|| self.look_up(graph, point).clone());
        self.recent[place].insert(shape)
    }

    fn look_up(&mut self, graph: &Graph, point: &Arc<Point>) -> &Rc<Shape> {
        if self.known.len() > MAX_KNOWN {
            self.known.clear();
        }
        self.known.entry(Arc::as_ptr(point) as usize).or_insert_with(|| {
            let shape = shape(graph, point);
            let has_room = self.seen.len() < MAX_KNOWN
                || !shape.taps.is_empty() && self.seen.len() < 2 * MAX_KNOWN;
            if has_room
                && self.kinds.insert((point.name.clone(), point.phase, point.arguments.clone()))
            {
                self.seen.push(point.clone());
            }
            Rc::new(shape)
        })
    }
}

fn made(
    name: &str,
    arguments: Vec<String>,
    location: Option<(String, u32)>,
    taps: Vec<Tap>,
) -> Rc<Shape> {
    let point = Point { name: name.into(), arguments, location, ..Point::default() };
    Rc::new(Shape { point: point.into(), taps })
}

pub fn boot(graph: &Graph, number: u32) -> (Rc<Shape>, Vec<Value>) {
    let inputs = graph.inputs.iter().filter(|(primitive, _)| *primitive == Primitive::Boot);
    let view = View { start: 0, length: 1, is_named: false };
    let taps = inputs.map(|(_, input)| Tap { input: *input, view, need: Need::Nothing });
    (made("boot", vec!["number".into()], None, taps.collect()), vec![Value::Integer(number.into())])
}

/// A line is each pattern that it matches, and whatever `taps` say.
pub fn text(
    graph: &Graph,
    line: &str,
    location: Option<(String, u32)>,
    mut taps: Vec<Tap>,
) -> (Rc<Shape>, Vec<Value>) {
    let (mut arguments, mut values) = (vec!["text".to_owned()], vec![Value::Text(line.into())]);
    let name = if taps.is_empty() { "text" } else { line };
    for (primitive, input) in &graph.inputs {
        let Primitive::Text(pattern) = primitive else { continue };
        let pattern = &graph.patterns[*pattern];
        let Some(groups) = pattern.captures(line) else { continue };
        let start = values.len() as u32;
        for name in pattern.capture_names().flatten() {
            arguments.push(name.into());
            values.push(Value::of_text(groups.name(name).map_or("", |group| group.as_str())));
        }
        let view = View { start, length: values.len() as u32 - start, is_named: false };
        taps.push(Tap { input: *input, view, need: Need::Nothing });
    }
    (made(name, arguments, location, taps), values)
}

/// The inputs that a gap can hold: all but those that only the simulator and the host report.
pub fn losable(graph: &Graph, catalogues: &[Arc<Catalogue>]) -> Vec<Id> {
    let points = catalogues.iter().flat_map(|catalogue| &catalogue.points);
    let is_safe = |name: &String| {
        let mut origins =
            points.clone().filter(|point| point.name == *name).map(|point| point.origin).peekable();
        (origins.peek().is_some() || name == STEER) && origins.all(|origin| origin == Origin::Probe)
    };
    let can_be_lost = |(primitive, _): &&(Primitive, Id)| match primitive {
        Primitive::Entry(name)
        | Primitive::Exit(name)
        | Primitive::Level(name)
        | Primitive::Func(Some(name)) => !is_safe(name),
        Primitive::Func(None) | Primitive::Boot | Primitive::Text(_) => true,
    };
    graph.inputs.iter().filter(can_be_lost).map(|(_, input)| *input).collect()
}
