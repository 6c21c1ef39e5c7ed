//! What Avrora prints: a banner, a line of node, time and text for each event, and reports.

mod monitors;

use super::line::{self, Lines, Next, uncoloured};
use super::printed::Printed;
use super::time::{Scale, clock_ns, ns_to_cycles, whole};
use super::timeline::Timeline;
use super::{Decoder, Error};
use crate::patterns::Pattern;
use motetrace_events::{Kind, Severity};

/// Each node is a thread, and may print far ahead of the others.
const HELD_LINES: usize = 1_000_000;
const LAYOUT: &str =
    "a line has the node, the time and the event, as in `4  2931253  SurgeM$SendData`";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Banner,
    Events,
    Reports,
}

pub struct Avrora {
    hz: u32,
    printed: Printed,
    lines: Lines,
    section: Section,
    /// Without one, the events were picked out of the log, and nothing marks their end.
    has_heading: bool,
    /// Among the events, as from a monitor's own `println`: how many, and the first one's number.
    strays: Option<(u64, u64)>,
}

/// The start of a line of events.
struct Stamp<'a> {
    node: &'a [u8],
    time: &'a [u8],
    text: &'a [u8],
}

fn first_word(line: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) =
        line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    (word, rest.trim_ascii_start())
}

impl<'a> Stamp<'a> {
    fn of(line: &'a [u8]) -> Option<Self> {
        let (node, rest) = first_word(line.trim_ascii());
        let (time, text) = first_word(rest);
        let is_time = whole(time).or_else(|| clock_ns(time)).is_some();
        (is_time && whole(node).is_some()).then_some(Self { node, time, text })
    }
}

fn is_heading(line: &[u8]) -> bool {
    let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    line.starts_with(b"Avrora [")
        || line.starts_with(b"=={ Simulation events }")
        || words.eq([&b"Node"[..], b"Time", b"Event"])
}

/// Whether only Avrora would print this line: a heading, or an event in its very columns.
pub fn is_typical(line: &[u8]) -> bool {
    let line = uncoloured(line::without_mark(line));
    let is_aligned = line.len() > 20
        && [3, 17].iter().all(|&at| line[at].is_ascii_digit() && line[at + 1..].starts_with(b"  "));
    is_heading(&line) || is_aligned && Stamp::of(&line).is_some()
}

/// nesC joins the parts of a name with `$`, and GCC marks a copy of a function with `.`.
fn is_function(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_')
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte))
        && !text.ends_with(b".")
}

impl Avrora {
    pub fn new(hz: u32, patterns: Vec<Pattern>) -> Self {
        let (lines, section) = (Lines::default(), Section::Banner);
        Self {
            hz,
            printed: Printed::new(patterns),
            lines,
            section,
            has_heading: false,
            strays: None,
        }
    }

    fn line(&mut self, line: &[u8], has_end: bool, into: &mut Timeline) -> Result<(), Error> {
        let line = uncoloured(line::without_mark(line));
        let (line, number) = (line.trim_ascii(), self.lines.number);
        // A monitor may print a rule too.
        let has_ended = self.section == Section::Reports && into.end.is_some();
        if let Some(stamp) = Stamp::of(line).filter(|_| !has_ended) {
            self.section = Section::Events;
            let node = into.node(stamp.node);
            if !has_end && self.has_heading {
                into.reject(node, number, line, "it has no end", "let Avrora finish its run");
            } else if node.and_then(|node| self.event(node, &stamp, into)).is_none() {
                into.reject(node, number, line, "its node or its time is out of range", LAYOUT);
            }
        } else if let Some(rest) = line.strip_prefix(b"Simulated time:") {
            let (time, unit) = first_word(rest.trim_ascii());
            let cycles = || Scale::Cycles(self.hz).plain_ns(time).filter(|_| unit == b"cycles");
            (into.end, self.section) = (cycles().or_else(|| clock_ns(time)), Section::Reports);
        } else if is_heading(line) {
            if self.section != Section::Banner {
                return Err(into.error(
                    number,
                    "a second run begins here",
                    "give each run a file of its own",
                ));
            }
            self.has_heading = true;
        } else if self.section == Section::Events {
            match line {
                [] => {}
                _ if line.len() > 8 && line.iter().all(|&byte| byte == b'=') => {
                    self.section = Section::Reports
                }
                [b'0'..=b'9', ..] => {
                    into.reject(None, number, line, "it has no node and time", LAYOUT)
                }
                _ => self.strays.get_or_insert((0, number)).0 += 1,
            }
        }
        Ok(())
    }

    /// The user's patterns come first, then the monitors, then the rules for any text.
    fn event(&mut self, node: u16, stamp: &Stamp, into: &mut Timeline) -> Option<()> {
        let (time, error) = match Scale::Cycles(self.hz).plain_ns(stamp.time) {
            Some(time) => (time, 0),
            None => {
                let decimals = stamp.time.iter().rev().position(|&byte| byte == b'.').unwrap_or(0);
                (clock_ns(stamp.time)?, 10u64.pow(9 - decimals.min(9) as u32))
            }
        };
        if error > 0 {
            into.state_inexact();
        }
        let text = line::text(stamp.text);
        let matched = self.printed.matched(&text).or_else(|| {
            let (point, arguments) = monitors::read(&text)?;
            Some(Kind::Event(self.printed.event(point, arguments)))
        });
        let is_plain = matched.is_none() && is_function(stamp.text);
        if let Some(point) = is_plain.then(|| into.point(stamp.text, &[])).flatten() {
            into.event(node, time, error, point, 0);
        } else {
            let mut kind = matched.unwrap_or_else(|| self.printed.kind(&text));
            if let Kind::Event(event) = &mut kind {
                event.cycles = Some(ns_to_cycles(time, self.hz));
            }
            into.other(node, time, error, kind);
        }
        Some(())
    }
}

impl Decoder for Avrora {
    fn read(&mut self, bytes: &[u8], is_last: bool, into: &mut Timeline) -> Result<usize, Error> {
        into.shape(Scale::Cycles(self.hz), 0, HELD_LINES);
        let has_end = !is_last || matches!(bytes, [.., b'\n' | b'\r']);
        let mut rest = bytes;
        while !into.is_full() {
            match self.lines.next(&mut rest, is_last) {
                Next::Line(line) => self.line(line, has_end || !rest.is_empty(), into)?,
                Next::TooLong if self.section != Section::Events => {}
                Next::TooLong => into.reject(None, self.lines.number, &[], line::TOO_LONG, LAYOUT),
                Next::Nothing => break,
            }
        }
        Ok(bytes.len() - rest.len())
    }

    fn finish(&mut self, into: &mut Timeline) -> Result<(), Error> {
        let name = into.name.clone();
        if self.section == Section::Banner && !self.has_heading {
            let message = format!("{name} has no line of Avrora's");
            return Err(Error {
                message,
                help: format!("{LAYOUT}. Without --from, the format is detected"),
            });
        }
        self.strays.into_iter().for_each(|strays| into.tell_of_strays(strays));
        if self.has_heading && into.end.is_none() {
            if self.section != Section::Reports {
                into.lose(None);
            }
            let message = format!(
                "{name} is cut off after line {}: it has no `Simulated time`",
                self.lines.number
            );
            let help = "the last events of any node may be missing. Let Avrora end by itself, as with -seconds";
            into.tell(Severity::Warning.notice(message).help(help));
        }
        Ok(())
    }
}
