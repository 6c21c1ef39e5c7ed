//! One JSON object a line: our own output, or rows like those of a table.

mod object;
mod outline;
mod own;
mod plain;
mod words;

use super::csv::{self, Fault};
use super::line::{self, Lines, Next};
use super::printed::Printed;
use super::time::Scale;
use super::timeline::Timeline;
use super::{DEFAULT_CLOCK_HZ, Decoder, Error, Settings};
use crate::dates;
use motetrace_events::{Severity, Summary, Unit};
use object::{Json, Object};
use plain::Plain;
use std::collections::HashSet;
use std::time::{Duration, SystemTime};

/// By so many rows, one node's may be ahead of another's.
const HELD_ROWS: usize = 200_000;
/// Our kinds that have a name and are no items.
const FINDINGS: [&str; 3] = ["alarm", "confirmed", "withdrawn"];
const LAYOUT: &str =
    "write each object whole, on a line of its own, as `jq -c '.[]'` does for an array";
const FIELDS: &str = "keep the fields as `--format jsonl` writes them";
const NO_NODE: &str = "its node is missing, or one too many";
const NODES: &str = "give each line one of at most 65,535 nodes, as a number or a name";

pub struct Jsonl {
    hz: Option<u32>,
    lines: Lines,
    printed: Printed,
    layouts: own::Layouts,
    plain: Plain,
    has_objects: bool,
    /// How many of our own items have come, and how many of those are events.
    items: u64,
    events: u64,
    /// The nodes that have had a boot or a gap, which accounts for their past.
    begun: HashSet<u16>,
    has_summary: bool,
    has_warned: bool,
}

/// Whether this line is a row of ours, or another with a time.
pub fn is_row(line: &[u8]) -> bool {
    let line = line::text(line::without_mark(line));
    let Some(row) = Object::of(&line) else { return false };
    // A mote may print a temperature as `t`.
    let is_reading = row.has("t") && !["event", "name", "node"].iter().any(|key| row.has(key));
    row.string("kind").is_some_and(|kind| kind == "summary")
        || plain::header(&row).has_time() && !is_reading
}

/// Whether these bytes begin an array of objects, so that the user learns how to make lines of it.
pub fn is_array(start: &[u8]) -> bool {
    let signs = line::without_mark(start).iter().filter(|byte| !byte.is_ascii_whitespace());
    signs.take(3).eq(b"[{\"")
}

fn node(value: Json, into: &mut Timeline) -> Option<u16> {
    let is_scalar = !value.0.starts_with(['{', '[']);
    is_scalar.then(|| into.node(value.text().as_bytes())).flatten()
}

fn no_node() -> Box<Fault> {
    Fault::new(NO_NODE, NODES)
}

fn of_fields(cause: String) -> Box<Fault> {
    Fault::new(cause, FIELDS)
}

/// Whether a line of ours is no item, by its start. A summary of many nodes is very long.
fn begins_no_item(bytes: &[u8]) -> bool {
    let kind = bytes.strip_prefix(b"{\"kind\":\"");
    kind.is_some_and(|kind| !own::KINDS.iter().any(|known| kind.starts_with(known.as_bytes())))
}

impl Jsonl {
    pub fn new(hz: Option<u32>, settings: &Settings) -> Self {
        let (all, keeps_packets) = (settings.layouts.clone(), settings.keeps_packets);
        Self {
            hz,
            lines: Lines::default(),
            printed: Printed::new(settings.patterns.clone()),
            layouts: own::Layouts { all, keeps_packets, too_long: Vec::new() },
            plain: Plain::new(hz.unwrap_or(DEFAULT_CLOCK_HZ)),
            has_objects: false,
            items: 0,
            events: 0,
            begun: HashSet::new(),
            has_summary: false,
            has_warned: false,
        }
    }

    /// Others use `kind` too. The first row with a time settles whose a file is.
    fn is_own(&self, row: &Object) -> bool {
        let looks_so =
            || !row.has("event") && (row.has("time_ns") || !plain::header(row).has_time());
        self.items > 0 || self.plain.scale.is_none() && looks_so()
    }

    fn line(&mut self, line: &[u8], into: &mut Timeline) -> Result<(), Error> {
        let (line, number) = (line::without_mark(line).trim_ascii(), self.lines.number);
        let text = line::text(line);
        let Some(row) = Object::of(&text) else {
            let is_title =
                !self.has_objects && !matches!(line, [b'{', ..] | [b'[', b'{', ..] | [.., b'}']);
            if !is_title && !csv::is_filler(line) && !line::is_fence(line) && line != b"]" {
                into.reject(None, number, line, "it is no JSON object", LAYOUT);
            }
            return Ok(());
        };
        self.row(&row, line, number, into)
    }

    /// Reads the object that stands for a line of an exported table.
    pub fn translated(
        &mut self,
        object: &str,
        line: &[u8],
        number: u64,
        into: &mut Timeline,
    ) -> Result<(), Error> {
        Object::of(object).map_or(Ok(()), |row| self.row(&row, line, number, into))
    }

    fn row(
        &mut self,
        row: &Object,
        line: &[u8],
        number: u64,
        into: &mut Timeline,
    ) -> Result<(), Error> {
        self.has_objects = true;
        let (kind, mut owner) = (row.string("kind").filter(|_| self.is_own(row)), None);
        let outcome = match kind.map(|kind| kind.trim().to_ascii_lowercase()).as_deref() {
            Some(kind) if own::KINDS.contains(&kind) => {
                if self.has_summary {
                    let help = "give each run a file of its own, and pass them all";
                    return Err(into.error(number, "a second run begins here", help));
                }
                owner = node(row.get("node").unwrap_or(Json("0")), into);
                self.item(row, kind, owner, into)
            }
            Some("summary") => {
                self.summary(row, number, into);
                Ok(())
            }
            Some("run") if self.items == 0 && row.has("time_ns") => {
                self.begin(into);
                outline::run(row, into).map_err(of_fields)
            }
            Some("run") => {
                self.has_summary = self.items > 0;
                Ok(())
            }
            Some("clock") if into.outline.is_some() && self.hz.is_none() => {
                outline::further_clock(row, into).map_err(of_fields)
            }
            Some("end") if into.outline.is_some() => outline::end(row, into).map_err(of_fields),
            Some("only") if into.outline.is_some() => outline::only(row, into).ok_or_else(no_node),
            Some(kind @ ("member" | "heard")) if into.outline.is_some() => {
                let node = row.get("node").and_then(|it| node(it, into));
                match node.zip(into.outline.as_mut()) {
                    Some((node, it)) => outline::about_node(row, kind, node, it).map_err(of_fields),
                    None => Err(no_node()),
                }
            }
            Some(kind) => {
                if !FINDINGS.contains(&kind)
                    && row.has("name")
                    && !std::mem::replace(&mut self.has_warned, true)
                {
                    let message =
                        format!("{}:{number}: rows of the kind `{kind}` are left out", into.name);
                    let help = "if they are events, call their key `name` `event`, in all rows";
                    into.tell(Severity::Warning.notice(message).help(help));
                }
                Ok(())
            }
            None => {
                let outcome = self.plain.read(row, &mut owner, &mut self.printed, into);
                if let Some(scale) = self.plain.scale.filter(|_| self.items == 0) {
                    into.shape(scale, 0, HELD_ROWS);
                }
                outcome
            }
        };
        if let Err(fault) = outcome {
            into.reject(owner, number, line, &fault.cause, fault.help);
        }
        Ok(())
    }

    /// Says that the rows are our own.
    fn begin(&self, into: &mut Timeline) {
        into.shape(Scale::Decimal(0), 0, HELD_ROWS);
        // A script's bare numbers count cycles, and only an outline or a summary names their clock.
        into.unit = self.hz.map(|hz| Unit::Cycle { hz });
        into.order.keeps_ties = true;
        into.state_inexact();
    }

    fn item(
        &mut self,
        row: &Object,
        kind: &str,
        node: Option<u16>,
        into: &mut Timeline,
    ) -> Result<(), Box<Fault>> {
        if self.items == 0 && into.outline.is_none() {
            self.begin(into);
        }
        self.items += 1;
        self.events += u64::from(kind == "event");
        let node = node.ok_or_else(no_node)?;
        if matches!(kind, "boot" | "gap") {
            self.begun.insert(node);
        } else if row.get("boot").is_some() && !self.begun.contains(&node) {
            into.is_midway = true;
        }
        own::read(row, kind, node, &mut self.printed, &mut self.layouts, into).map_err(of_fields)
    }

    /// Takes what the items cannot tell.
    fn summary(&mut self, row: &Object, number: u64, into: &mut Timeline) {
        self.has_summary = self.items > 0;
        let count = |key| row.get(key).and_then(Json::whole::<u64>).unwrap_or(0);
        into.end = row.get("end_ns").and_then(Json::whole).or(into.end);
        into.unit = into.unit.or(outline::clock(row).ok().flatten());
        let start = row.string("start_utc").and_then(|start| dates::utc_ns(&start));
        into.stated = Summary {
            start: start.map(|ns| SystemTime::UNIX_EPOCH + Duration::from_nanos(ns)),
            damaged_frames: count("damaged_frames"),
            undecoded_frames: count("undecoded_frames"),
            duplicate_frames: count("duplicate_frames"),
            ..Summary::default()
        };
        let (place, events) = (format!("{}:{}", into.name, number), count("events"));
        if events > self.events + into.unreadable {
            let message =
                format!("{place}: the run had {events} events, but the file has {}", self.events);
            let help = "a check cannot tell which are left out. Write it again with `replay`, without --name";
            into.tell(Severity::Warning.notice(message).help(help));
        }
        if let frames @ 1.. = into.stated.undecoded_frames {
            let message = format!("{place}: {frames} frames of the run were not decoded");
            let help = "their events are not here. Write it again with `replay --elf`";
            into.tell(Severity::Warning.notice(message).help(help));
        }
    }
}

impl Decoder for Jsonl {
    fn read(&mut self, bytes: &[u8], is_last: bool, into: &mut Timeline) -> Result<usize, Error> {
        let mut rest = bytes;
        while !into.is_full() {
            let start = rest;
            match self.lines.next(&mut rest, is_last) {
                Next::Line(line) => self.line(line, into)?,
                Next::TooLong if self.items > 0 && begins_no_item(start) => {}
                Next::TooLong => into.reject(None, self.lines.number, &[], line::TOO_LONG, LAYOUT),
                Next::Nothing => break,
            }
        }
        Ok(bytes.len() - rest.len())
    }

    fn finish(&mut self, into: &mut Timeline) -> Result<(), Error> {
        if into.outline.is_some() && !self.has_summary && self.items > 0 {
            outline::cut_off(into);
        }
        if !self.has_objects && into.unreadable == 0 {
            return Err(Error {
                message: format!("{} has no line that is a JSON object", into.name),
                help: format!("{LAYOUT}. Without --from, the format is detected"),
            });
        } else if into.earliest.is_none() && into.unreadable == 0 {
            let message = format!("{} has no event, text, packet, gap or boot", into.name);
            let help = "rows of any other `kind` are ignored, unless they have the key `event`";
            into.tell(Severity::Warning.notice(message).help(help));
        }
        Ok(())
    }
}
