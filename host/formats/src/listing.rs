//! A line for each item, for people.

use crate::Hex;
use crate::pen::{BOLD, DIM, PLAIN, Pen, RED, Style, YELLOW};
use motetrace_events::{Event, Item, Kind, Node, Phase, Point, Summary, Value};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

/// Source lines start so far after an event's name, unless the arguments are longer.
const EVENT_WIDTH: usize = 40;
/// A span that is never left is forgotten after so many more have been entered.
const MAX_OPEN_SPANS: usize = 64;

/// Writes items, and remembers the open spans so that an exit can show its duration.
#[derive(Debug)]
pub struct Listing {
    open: BTreeMap<Node, Vec<(Arc<Point>, Duration)>>,
    pub(crate) pen: Pen,
}

impl Listing {
    /// With colour codes, or without.
    pub fn new(colours: bool) -> Self {
        Self { open: BTreeMap::new(), pen: Pen::new(colours) }
    }

    /// Writes one item.
    pub fn item(&mut self, output: &mut impl Write, item: &Item) -> io::Result<()> {
        let took = self.follow_span(item);
        self.write_item(output, item, took)
    }

    pub(crate) fn write_item(
        &mut self,
        output: &mut impl Write,
        item: &Item,
        took: Option<Duration>,
    ) -> io::Result<()> {
        let pen = &mut self.pen;
        pen.styled(DIM, |pen| pen.seconds(item.time)).text("  ").node(&item.node).text("  ");
        if item.late {
            let mark = if item.recovered > 0 { "(late, not lost)" } else { "(late)" };
            pen.styled(YELLOW, |pen| pen.text(mark)).text(" ");
        }
        let start = pen.column();
        let location = match &item.kind {
            Kind::Event(event) => {
                write_event(pen, event, took);
                event.point.location.as_ref()
            }
            Kind::Text(text) => {
                pen.styled(style(text.level, PLAIN), |pen| pen.foreign(&text.text));
                text.location.as_ref()
            }
            Kind::Packet(packet) => {
                pen.styled(BOLD, |pen| pen.text("packet")).text(" ");
                for &(key, value) in &packet.header {
                    pen.text(" ").text(key).text("=").number(value);
                }
                pen.text(" data=").show(Hex(&packet.bytes[packet.header_bytes..]));
                None
            }
            Kind::Gap(gap) => {
                pen.styled(YELLOW, |pen| pen.text(&gap.to_string()));
                None
            }
            Kind::Boot(boot) => {
                pen.styled(BOLD, |pen| pen.text(&boot.to_string()));
                None
            }
        };
        if let Some((file, line)) = location {
            pen.spaces((start + EVENT_WIDTH).saturating_sub(pen.column()) + 2);
            pen.styled(DIM, |pen| pen.foreign(file).text(":").number(*line));
        }
        pen.end_line(output)
    }

    /// How long the span took that this item ends.
    fn follow_span(&mut self, item: &Item) -> Option<Duration> {
        let point = match &item.kind {
            Kind::Event(event) if item.recovered == 0 => &event.point,
            Kind::Gap(_) | Kind::Boot(_) => {
                // An exit after this might belong to an entry that is missing.
                self.open.remove(&item.node);
                return None;
            }
            _ => return None,
        };
        let (phase, time) = (point.phase?, item.time?);
        let open = self.open.entry(item.node.clone()).or_default();
        if phase == Phase::Exit {
            let (_, entered) =
                open.remove(open.iter().rposition(|(open, _)| open.name == point.name)?);
            return time.checked_sub(entered);
        }
        if open.len() == MAX_OPEN_SPANS {
            open.remove(0);
        }
        open.push((point.clone(), time));
        None
    }

    /// Writes the closing lines: one for each node.
    pub fn summary(&mut self, output: &mut impl Write, summary: &Summary) -> io::Result<()> {
        let pen = &mut self.pen;
        pen.end_line(output)?;
        for (node, totals) in &summary.nodes {
            let mut parts = vec![counted(totals.events, "event")];
            let others = [(totals.texts, "text line"), (totals.packets, "packet")];
            parts.extend(others.iter().filter(|(n, _)| *n > 0).map(|(n, what)| counted(*n, what)));
            parts.extend(
                (totals.unreadable > 0).then(|| format!("{} unreadable", totals.unreadable)),
            );
            match (totals.dropped, totals.lost.saturating_sub(totals.unreadable)) {
                (0, 0) => parts.extend((totals.unreadable == 0).then(|| "0 lost".into())),
                (mote, link) => parts.push(format!(
                    "{} lost ({mote} on the mote, {link} on the link)",
                    mote.saturating_add(link)
                )),
            }
            if totals.unknown_gaps > 0 {
                parts.push(format!("{} of unknown size", counted(totals.unknown_gaps, "gap")));
            }
            if totals.late > 0 {
                parts.push(format!("{} late", totals.late));
            }
            parts.push(counted(totals.boots, "boot"));
            pen.node(node).text(": ").text(&parts.join(", ")).end_line(output)?;
        }
        if summary.nodes.is_empty() {
            pen.text("no node was heard").end_line(output)?;
        }
        let frames = [(summary.damaged_frames, "damaged"), (summary.undecoded_frames, "undecoded")];
        for (count, state) in frames.into_iter().filter(|(count, _)| *count > 0) {
            pen.styled(YELLOW, |pen| pen.text(&counted(count, &format!("{state} frame"))))
                .end_line(output)?;
        }
        Ok(())
    }
}

fn write_event(pen: &mut Pen, event: &Event, took: Option<Duration>) {
    let point = &event.point;
    let arrow = match point.phase {
        Some(Phase::Enter) => "> ",
        Some(Phase::Exit) => "< ",
        None => "",
    };
    pen.styled(style(point.level, BOLD), |pen| pen.text(arrow).foreign(&point.name));
    if !event.values.is_empty() || took.is_some() {
        pen.text(" ");
    }
    for (key, value) in event.arguments() {
        write_value(pen.text(" ").foreign(key).text("="), value);
    }
    if let Some(took) = took {
        pen.show(format_args!(" ({:.3} ms)", took.as_secs_f64() * 1e3));
    }
}

pub(crate) fn write_value<'a>(pen: &'a mut Pen, value: &Value) -> &'a mut Pen {
    match value {
        Value::Integer(value) => pen.number(*value),
        Value::Text(text) => pen.foreign(text),
        other => pen.show(other),
    }
}

fn style(level: Option<&str>, usual: Style) -> Style {
    match level {
        Some("error") => RED,
        Some("warn") => YELLOW,
        Some("trace" | "debug") => PLAIN,
        _ => usual,
    }
}

/// A count and its noun, as in `2 events`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
