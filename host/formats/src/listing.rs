//! A line for each item, for people. It always has colour codes; the writer strips them if need be.

use crate::{Hex, Printable};
use anstyle::{AnsiColor, Style};
use motetrace_events::{Boot, Event, Gap, Item, Kind, Node, Phase, Place, Summary, Value};
use std::collections::HashMap;
use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::time::Duration;

const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const NODE_COLOURS: [AnsiColor; 4] =
    [AnsiColor::Cyan, AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Blue];
/// Source lines start so far after an event's name, unless the arguments are longer.
const EVENT_WIDTH: usize = 40;
/// A span that is never left is forgotten after so many more have been entered.
const MAX_OPEN_SPANS: usize = 64;

/// Writes items, and remembers the open spans so that an exit can show its duration.
#[derive(Debug, Default)]
pub struct Listing {
    open: HashMap<Node, Vec<(String, Duration)>>,
}

impl Listing {
    /// Writes one item.
    pub fn item(&mut self, output: &mut impl Write, item: &Item) -> io::Result<()> {
        let time = item.time.map_or("-".into(), seconds);
        write!(output, "{DIM}{time:>11}{DIM:#}  {}  ", NodeName(&item.node))?;
        if item.late {
            let mark = if item.recovered > 0 { "late, not lost" } else { "late" };
            write!(output, "{YELLOW}({mark}){YELLOW:#} ")?;
        }
        if matches!(item.kind, Kind::Gap(_) | Kind::Boot(_)) {
            // An exit after this might belong to an entry that is missing.
            self.open.remove(&item.node);
        }
        match &item.kind {
            Kind::Event(event) => {
                let took = (item.recovered == 0).then(|| self.follow_span(item, event)).flatten();
                write_event(output, event, took)
            }
            Kind::Text(text) => {
                let (style, shown) =
                    (style(text.level, Style::new()), Printable(&text.text).to_string());
                write!(output, "{style}{shown}{style:#}")?;
                end_line(output, shown.len(), text.location.as_ref())
            }
            Kind::Packet(packet) => {
                write!(output, "{BOLD}packet{BOLD:#} ")?;
                packet
                    .header
                    .iter()
                    .try_for_each(|(key, value)| write!(output, " {key}={value}"))?;
                writeln!(output, " data={}", Hex(&packet.bytes[packet.header_bytes..]))
            }
            Kind::Gap(gap) => writeln!(output, "{YELLOW}{}{YELLOW:#}", describe_gap(gap)),
            Kind::Boot(boot) => writeln!(output, "{BOLD}{}{BOLD:#}", describe_boot(boot)),
        }
    }

    fn follow_span(&mut self, item: &Item, event: &Event) -> Option<Duration> {
        let (phase, time, name) = (event.point.phase?, item.time?, &event.point.name);
        let open = self.open.entry(item.node.clone()).or_default();
        if phase == Phase::Exit {
            let (_, entered) = open.remove(open.iter().rposition(|(open, _)| open == name)?);
            return time.checked_sub(entered);
        }
        if open.len() == MAX_OPEN_SPANS {
            open.remove(0);
        }
        open.push((name.clone(), time));
        None
    }
}

fn write_event(output: &mut impl Write, event: &Event, took: Option<Duration>) -> io::Result<()> {
    let point = &event.point;
    let arrow = match point.phase {
        Some(Phase::Enter) => "> ",
        Some(Phase::Exit) => "< ",
        None => "",
    };
    let name = format!("{arrow}{}", Printable(&point.name));
    let mut details = String::new();
    for (key, value) in event.arguments() {
        let _ = write!(details, " {}={}", Printable(key), Shown(value));
    }
    if let Some(took) = took {
        let _ = write!(details, " ({:.3} ms)", took.as_secs_f64() * 1e3);
    }
    let (style, space) = (style(point.level, BOLD), if details.is_empty() { "" } else { " " });
    write!(output, "{style}{name}{style:#}{space}{details}")?;
    end_line(output, name.len() + space.len() + details.len(), point.location.as_ref())
}

fn style(level: Option<&str>, usual: Style) -> Style {
    match level {
        Some("error") => RED,
        Some("warn") => YELLOW,
        Some("trace" | "debug") => Style::new(),
        _ => usual,
    }
}

fn end_line(
    output: &mut impl Write,
    width: usize,
    location: Option<&(String, u32)>,
) -> io::Result<()> {
    if let Some((file, line)) = location {
        let padding = EVENT_WIDTH.saturating_sub(width);
        write!(output, "{:padding$}  {DIM}{}:{line}{DIM:#}", "", Printable(file))?;
    }
    writeln!(output)
}

fn describe_gap(gap: &Gap) -> String {
    let amount = gap.lost.map_or("an unknown number of records".into(), |n| counted(n, "record"));
    let cause = match gap.place {
        Place::Mote => "ring full on the mote",
        Place::Link => "on the link",
        Place::BeforeFirstFrame => "sent before the first frame that arrived",
    };
    format!("lost {amount} ({cause})")
}

fn describe_boot(boot: &Boot) -> String {
    let inferred = if boot.inferred { " (number inferred)" } else { "" };
    let firmware = boot.firmware.map(|identity| format!(", firmware {identity:08x}"));
    let causes = if boot.causes.is_empty() {
        "".into()
    } else {
        format!(" after {}", boot.causes.join(" and "))
    };
    format!("boot {}{inferred}{causes}{}", boot.number, firmware.unwrap_or_default())
}

/// Writes the closing lines: one for each node.
pub fn summary(output: &mut impl Write, summary: &Summary) -> io::Result<()> {
    writeln!(output)?;
    for (node, totals) in &summary.nodes {
        let mut parts = vec![counted(totals.events, "event")];
        let others = [(totals.texts, "text line"), (totals.packets, "packet")];
        parts.extend(others.iter().filter(|(n, _)| *n > 0).map(|(n, what)| counted(*n, what)));
        parts.push(match (totals.dropped, totals.lost) {
            (0, 0) => "0 lost".into(),
            (mote, link) => {
                format!(
                    "{} lost ({mote} on the mote, {link} on the link)",
                    mote.saturating_add(link)
                )
            }
        });
        if totals.unknown_gaps > 0 {
            parts.push(format!("{} of unknown size", counted(totals.unknown_gaps, "gap")));
        }
        if totals.late > 0 {
            parts.push(format!("{} late", totals.late));
        }
        parts.push(counted(totals.boots, "boot"));
        writeln!(output, "{}: {}", NodeName(node), parts.join(", "))?;
    }
    if summary.nodes.is_empty() {
        writeln!(output, "no node was heard")?;
    }
    let frames = [(summary.damaged_frames, "damaged"), (summary.undecoded_frames, "undecoded")];
    for (count, state) in frames.into_iter().filter(|(count, _)| *count > 0) {
        writeln!(output, "{YELLOW}{}{YELLOW:#}", counted(count, &format!("{state} frame")))?;
    }
    Ok(())
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn seconds(time: Duration) -> String {
    format!("{}.{:06}", time.as_secs(), time.subsec_micros())
}

struct NodeName<'a>(&'a Node);

impl fmt::Display for NodeName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = match self.0 {
            Node::Id(id) => usize::from(*id),
            Node::Name(name) => name.bytes().map(usize::from).sum(),
        };
        let style = NODE_COLOURS[number % NODE_COLOURS.len()].on_default();
        write!(f, "{style}node {}{style:#}", Printable(&self.0.to_string()))
    }
}

struct Shown<'a>(&'a Value);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::Integer(value) => value.fmt(f),
            Value::F32(value) => write!(f, "{value:?}"),
            Value::F64(value) => write!(f, "{value:?}"),
            Value::Bool(value) => value.fmt(f),
            Value::Bytes(bytes) => write!(f, "0x{}", Hex(bytes)),
            Value::Text(text) => Printable(text).fmt(f),
        }
    }
}
