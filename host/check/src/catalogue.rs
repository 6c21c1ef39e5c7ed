//! Holds the names in a script against those that the firmware has, or that a trace has shown.

use crate::expr::Field;
use crate::graph::{Graph, Id, Mention, Primitive};
use crate::shapes::{self, STEER};
use crate::source::{Mistake, Result, Span, did_you_mean, offer};
use crate::syntax::{Name, Target};
use motetrace_events::{Beginning, Catalogue, Controls, Node, Origin, Phase, Point};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The names of the events that a point gives.
fn names(point: &Point) -> impl Iterator<Item = &str> {
    let columns = point.arguments.iter().filter(|_| point.origin == Origin::Row);
    [&point.name].into_iter().chain(columns).map(String::as_str)
}

fn gives(point: &Point, mention: &Mention) -> bool {
    names(point).any(|name| name == mention.name.text)
        && mention.is_exit == (point.phase == Some(Phase::Exit))
}

/// The first mention of each name that no point gives, and the names that they do.
fn missing<'a>(graph: &'a Graph, points: &'a [Arc<Point>]) -> (Vec<&'a Mention>, Vec<&'a str>) {
    let mut told = BTreeSet::from([STEER]);
    let is_missing = |mention: &&'a Mention| {
        !points.iter().any(|point| gives(point, mention)) && told.insert(&mention.name.text)
    };
    let known = BTreeSet::from_iter(points.iter().flat_map(|point| names(point)));
    (graph.needs.names.iter().filter(is_missing).collect(), known.into_iter().collect())
}

fn nearest(graph: &Graph, name: &str, known: &[&str]) -> Option<String> {
    let defined = graph.cells.iter().map(|cell| &*cell.owner);
    did_you_mean(name, known.iter().copied().chain(defined).chain(["func", "boot", "never"]))
}

/// Before a run whose firmware is known.
pub fn check_names(graph: &Graph, catalogues: &[Arc<Catalogue>]) -> Vec<Mistake> {
    let points = Vec::from_iter(catalogues.iter().flat_map(|it| it.points.iter().cloned()));
    let tables = Vec::from_iter(catalogues.iter().filter(|it| it.is_complete).map(|it| &*it.name));
    let (mut missing, known) = missing(graph, &points);
    // A table cannot list what the firmware prints.
    let is_printed =
        |name: &str| name.strip_prefix("tp").is_some_and(|id| id.parse::<u32>().is_ok());
    missing.retain(|mention| !tables.is_empty() && !is_printed(&mention.name.text));
    let mistakes = missing.into_iter().map(|Mention { name, is_probed, .. }| {
        let (text, all) = (&name.text, offer(&name.text, &known, "names"));
        if known.contains(&&**text) {
            return name.span.mistake(
                format!("`{text}` is no span, and so has no exit"),
                "use `trace`, or make it a span",
            );
        }
        let help = nearest(graph, text, &known).unwrap_or_else(|| match is_probed {
            true => format!(
                "only `sim --check` places probes. Elsewhere the firmware must trace it; {all}"
            ),
            false if points.iter().any(|point| point.origin == Origin::Row) => all,
            false => format!("{all}. PEDL can name a function, a variable or printed text"),
        });
        name.span.mistake(format!("there is no `{text}` in {}", tables.join(" or ")), help)
    });
    mistakes.chain(check_fields(graph, &points)).collect()
}

/// After a run, with all points that a table has named or the trace has shown.
pub fn check_seen(graph: &Graph, seen: &[Arc<Point>]) -> Vec<Mistake> {
    let (missing, known) = missing(graph, seen);
    let mistakes = missing.into_iter().map(|Mention { name, .. }| {
        let help = nearest(graph, &name.text, &known)
            .unwrap_or_else(|| offer(&name.text, &known, "events of the trace"));
        name.span.mistake(format!("`{}` never occurred", name.text), help)
    });
    mistakes.chain(check_fields(graph, seen)).collect()
}

/// The script must not ask for the events of a node that the run's file or `--node` leaves out.
pub fn check_nodes(graph: &Graph, run: Option<&Beginning>, kept: &[Node]) -> Option<Mistake> {
    let left_out = |kept: &[Node]| {
        graph.needs.nodes.iter().find(|(node, _)| !kept.is_empty() && !kept.contains(node))
    };
    if let Some((node, span)) = run.and_then(|run| left_out(&run.only)) {
        let help = format!("check the whole run, or write the file again with {node} in --node");
        return Some(span.mistake(format!("the file was written without node {node}"), help));
    }
    let (node, span) = left_out(kept)?;
    Some(span.mistake(format!("--node leaves out node {node}"), "add it to --node"))
}

/// The inputs whose fields a cell has.
fn inputs(graph: &Graph, id: Id) -> impl Iterator<Item = &(Primitive, Id)> {
    let reached = graph.closure([id], |id| graph.carriers(id));
    graph.inputs.iter().filter(move |(_, input)| reached[*input])
}

/// An event that comes of no record has no fields, whatever the trace is.
pub fn check_fieldless(graph: &Graph) -> Result<()> {
    match graph.needs.fields.iter().find(|(id, ..)| inputs(graph, *id).next().is_none()) {
        Some((.., span)) => Err(span
            .mistake("this event has no fields", "ask the event of the trace that it comes from")),
        None => check_fields(graph, &[]).into_iter().next().map_or(Ok(()), Err),
    }
}

fn check_fields(graph: &Graph, points: &[Arc<Point>]) -> Vec<Mistake> {
    let shapes = Vec::from_iter(points.iter().map(|point| shapes::shape(graph, point)));
    let mistakes = graph.needs.fields.iter().filter_map(|(id, field, span)| {
        let (mut most, mut known) = (0, BTreeSet::new());
        for (primitive, input) in inputs(graph, *id) {
            let mut lists = match primitive {
                Primitive::Boot => vec![vec!["number"]],
                Primitive::Text(pattern) => {
                    vec![graph.patterns[*pattern].capture_names().flatten().collect()]
                }
                Primitive::Entry(name) if name == STEER => vec![vec!["action", "status"]],
                _ => Vec::new(),
            };
            for shape in &shapes {
                lists.extend(shape.taps.iter().filter(|tap| tap.input == *input).map(|tap| {
                    let own = shape
                        .point
                        .arguments
                        .iter()
                        .skip(tap.view.start as usize)
                        .take(tap.view.length as usize);
                    tap.view
                        .is_named
                        .then_some("")
                        .into_iter()
                        .chain(own.map(String::as_str))
                        .collect()
                }));
            }
            // Of an event that is not known, no field can be ruled out.
            most = lists.iter().map(Vec::len).max()?.max(most);
            known.extend(lists.into_iter().flatten().filter(|name| !name.is_empty()));
        }
        missing_field(field, *span, most, &Vec::from_iter(known))
    });
    mistakes.collect()
}

fn missing_field(field: &Field, span: Span, most: usize, known: &[&str]) -> Option<Mistake> {
    let name = match field {
        Field::At(place) if *place >= most => place.to_string(),
        Field::Named(name) if !known.contains(&&**name) => format!("`{name}`"),
        _ => return None,
    };
    Some(span.mistake(
        format!("this event has no field {name}"),
        offer(name.trim_matches('`'), known, "fields"),
    ))
}

/// Whether each firmware that can be steered, taken together, has what SADL names.
pub fn check_controls(
    graph: &Graph,
    catalogues: &[Arc<Catalogue>],
    will_steer: bool,
) -> Vec<Mistake> {
    let all = Vec::from_iter(catalogues.iter().filter_map(|it| it.controls.as_ref()));
    if all.is_empty() {
        let table = catalogues.iter().find(|it| it.is_complete && will_steer);
        let mistake = table.zip(graph.needs.targets.first()).map(|(table, (_, name))| {
            name.span.mistake(
                format!("{} cannot be steered", table.name),
                "build it with MOTETRACE_STEERING=on, or leave out --steer",
            )
        });
        return mistake.into_iter().collect();
    }
    let check = |name: &Name, what: &str, list: &dyn Fn(&Controls) -> Vec<&String>| {
        let known = Vec::from_iter(all.iter().flat_map(|it| list(it)).map(String::as_str));
        let help = offer(&name.text, &known, &format!("{what}s"));
        (!known.contains(&&*name.text)).then(|| {
            name.span
                .mistake(format!("the firmware has registered no {what} `{}`", name.text), help)
        })
    };
    let targets = graph.needs.targets.iter().filter_map(|(target, name)| {
        check(name, target.word(), &|controls| match target {
            Target::Variable => controls.variables.iter().collect(),
            Target::Handler => controls.handlers.iter().map(|(name, _)| name).collect(),
            Target::Group => controls.groups.iter().collect(),
        })
    });
    let safe_points = graph.actions.iter().filter_map(|it| {
        check(it.safe_point.as_ref()?, "safe point", &|it| it.safe_points.iter().collect())
    });
    let calls = graph
        .actions
        .iter()
        .flat_map(|it| &it.deeds)
        .filter(|(target, ..)| *target == Target::Handler);
    let counts = calls.filter_map(|(_, name, values)| {
        let mut handlers = all
            .iter()
            .flat_map(|it| &it.handlers)
            .filter(|(other, _)| *other == name.text)
            .peekable();
        let message = format!("`{}` takes {} arguments", name.text, handlers.peek()?.1);
        handlers
            .all(|(_, count)| *count != values.len())
            .then(|| name.span.mistake(message, "give as many as the firmware has registered"))
    });
    targets.chain(safe_points).chain(counts).collect()
}
