//! Reads other people's JSON lines, whose keys mean what a table's columns do.

use super::object::{Json, Object};
use crate::log::csv::{Fault, Header, Layout, Notation, Timed};
use crate::log::printed::{Printed, named};
use crate::log::time::{Scale, ns_to_cycles};
use crate::log::timeline::Timeline;
use motetrace_events::{Gap, Kind, Origin, Place, Point, Value};
use std::time::Duration;

/// In a row with no event, one of these is a line that a mote printed.
const TEXTS: [&str; 3] = ["text", "message", "msg"];
const KEYS: &str = "give each line a time, as in {\"time_ms\":12.5,\"node\":4,\"event\":\"send\"}";

pub struct Plain {
    hz: u32,
    notation: Notation,
    /// That of the latest row, which the next one is likely to share.
    known: Option<(Header, bool, Layout)>,
    /// What the first row's time counts.
    pub scale: Option<Scale>,
}

/// The header that a table of such rows would have.
pub fn header(row: &Object) -> Header {
    Header::named(row.0.iter().map(|(key, _)| key.to_string()).collect())
}

/// `args` gives its members, and any other object its members after its own name.
fn arguments(row: &Object, columns: &[usize]) -> Vec<(String, Value)> {
    let mut all = Vec::new();
    for (key, value) in columns.iter().map(|&column| &row.0[column]) {
        let prefix = if key == "args" { String::new() } else { format!("{key}_") };
        match value.object() {
            Some(Object(members)) => {
                all.extend(members.iter().map(|(key, it)| (format!("{prefix}{key}"), it.value())))
            }
            None => all.push((key.to_string(), value.value())),
        }
    }
    all
}

impl Plain {
    pub fn new(hz: u32) -> Self {
        Self { hz, notation: Notation::new(b','), known: None, scale: None }
    }

    fn layout(&self, row: &Object, has_kinds: bool) -> Result<(Header, bool, Layout), Box<Fault>> {
        let header = header(row);
        if !header.has_time() {
            return Err(Fault::new("it has no time", KEYS));
        }
        let mut layout =
            header.layout(self.hz, has_kinds).map_err(|(cause, help)| Fault::new(cause, help))?;
        // A bare `error` is far more often a program's own.
        if let Some(error) = layout.error.take_if(|error| header.is_bare(error.column)) {
            layout.arguments.push(error.column);
            layout.arguments.sort_unstable();
        }
        Ok((header, has_kinds, layout))
    }

    /// Adds a row. Its node is put in `owner` as soon as that is known.
    pub fn read(
        &mut self,
        row: &Object,
        owner: &mut Option<u16>,
        printed: &mut Printed,
        into: &mut Timeline,
    ) -> Result<(), Box<Fault>> {
        let kind = row.string("kind");
        let has_kinds = matches!(kind.as_deref(), Some("event" | "gap"));
        let known = self.known.take().filter(|(header, had_kinds, _)| {
            *had_kinds == has_kinds && header.names.iter().eq(row.0.iter().map(|(key, _)| key))
        });
        let known = known.map_or_else(|| self.layout(row, has_kinds), Ok)?;
        let (header, _, layout) = &*self.known.insert(known);
        let cell = |column: usize| Some(row.0[column].1).filter(|value| value.0 != "null");
        let node = layout.node.map_or(Some(Json("0")), cell);
        *owner = node.and_then(|node| super::node(node, into));
        let node = owner.ok_or_else(super::no_node)?;
        let mut time = |timed: Option<Timed>| {
            let given = timed.and_then(|timed| Some((cell(timed.column)?.text(), timed.scale)));
            given.map(|(text, scale)| self.notation.time(text.as_bytes(), scale)).transpose()
        };
        let at = time(Some(layout.time))?.ok_or_else(|| Fault::new("its time is null", KEYS))?;
        let error = time(layout.error)?.unwrap_or(0);
        let is_text = |column: &usize| TEXTS.contains(&&*row.0[*column].0.to_lowercase());
        let text = layout.arguments.iter().copied().find(is_text).and_then(cell);
        let mut kind = match (layout.event.and_then(cell), text.and_then(Json::string)) {
            _ if kind.as_deref() == Some("gap") => {
                let until = time(header.timed("until", layout.time.scale, self.hz))?;
                let is_on_mote = row.string("where").is_some_and(|place| place == "mote");
                Kind::Gap(Gap {
                    until: until.map(|until| Duration::from_nanos(until.max(at))),
                    lost: row.whole("lost").map_err(|cause| Fault::new(cause, "write a count"))?,
                    place: if is_on_mote { Place::Mote } else { Place::Link },
                })
            }
            (Some(name), _) if !name.text().trim().is_empty() => {
                let point = named(name.text().trim());
                Kind::Event(printed.event(point, arguments(row, &layout.arguments)))
            }
            (_, Some(text)) => printed.kind(text.trim_end_matches(['\r', '\n'])),
            _ if layout.event.is_some() => return Err(Fault::new("its event has no name", KEYS)),
            _ => {
                let point = Point { origin: Origin::Row, ..named("row") };
                Kind::Event(printed.event(point, arguments(row, &layout.arguments)))
            }
        };
        if let (Kind::Event(event), Scale::Cycles(hz)) = (&mut kind, layout.time.scale) {
            event.cycles = Some(ns_to_cycles(at, hz));
        }
        self.scale.get_or_insert(layout.time.scale);
        if error > 0 || matches!(kind, Kind::Gap(_)) {
            into.state_inexact();
        }
        into.other(node, at, error, kind);
        Ok(())
    }
}
