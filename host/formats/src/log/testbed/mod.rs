//! The serial logs of FIT IoT-LAB, FlockLab and Cooja: a time, a node, and a line that it printed.

mod rows;

use super::line::{self, Lines, Next};
use super::printed::{Printed, named};
use super::time::{SECOND, Scale, cycles_to_ns};
use super::timeline::Timeline;
use super::{Decoder, Error, Testbed, csv};
use crate::patterns::Pattern;
use motetrace_events::{Gap, Kind, Place, Severity, Value};
use rows::{Row, Style, Time};

/// FlockLab gives all of one node's lines before the next one's.
const HELD_LINES: usize = 1_000_000;

/// The node, the time and its error.
type Stamp = (u16, u64, u64);

pub struct Serial {
    testbed: Testbed,
    /// What the user says that a bare time counts.
    hz: Option<u32>,
    printed: Printed,
    lines: Lines,
    /// That of the latest row.
    stamp: Option<Stamp>,
    /// Whether a header or the like has shown that it is this tool's log.
    has_remark: bool,
    /// Whether a line has ended with LF, so that a lone CR is the mote's own.
    has_line_feeds: bool,
    is_after_return: bool,
    style: Option<Style>,
    /// Where times are bare, a script may log anything else too: how many lines, and the first.
    strays: Option<(u64, u64)>,
}

impl Serial {
    pub fn new(testbed: Testbed, hz: Option<u32>, patterns: Vec<Pattern>) -> Self {
        Self {
            testbed,
            hz,
            printed: Printed::new(patterns),
            lines: Lines::default(),
            stamp: None,
            has_remark: false,
            has_line_feeds: false,
            is_after_return: false,
            style: None,
            strays: None,
        }
    }

    fn line(&mut self, whole: &[u8], into: &mut Timeline) {
        let line = &*line::uncoloured(line::without_mark(whole));
        let (number, layout) = (self.lines.number, self.testbed.layout());
        let has_digit = line.trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
        let row = self.testbed.row(line);
        if let Some(row) = row.filter(|row| self.style.is_none_or(|style| style == row.style)) {
            if self.row(&row, into).is_none() {
                into.reject(None, number, line, "its node or its time is out of range", layout);
            }
        } else if self.testbed.is_remark(line) {
            self.has_remark = true;
        } else if csv::is_filler(line) || line::is_fence(line) {
        } else if let Some((node, time, error)) = self.stamp.filter(|_| self.is_after_return) {
            into.other(node, time, error, self.printed.kind(&line::text(line)));
        } else if self.stamp.is_none() && !self.testbed.is_damaged_row(line) {
            // It is a title.
        } else if matches!(self.style, Some(Style::Counted | Style::Script)) && !has_digit {
            self.strays.get_or_insert((0, number)).0 += 1;
        } else {
            into.reject(None, number, line, "it has no time and node", layout);
        }
    }

    fn row(&mut self, row: &Row, into: &mut Timeline) -> Option<()> {
        let (time, error) = match row.time {
            Time::Known(time, error) => (time, error),
            Time::Ticks(count, usual) => {
                let hz = self.hz.unwrap_or(usual);
                (cycles_to_ns(count, hz)?, SECOND / u64::from(hz))
            }
        };
        let node = into.node(row.node)?;
        self.style = Some(row.style);
        if self.stamp.replace((node, time, error)).is_none() {
            self.begin(row.time, into);
        }
        let text = line::text(&row.text);
        let kind = if row.is_input {
            let arguments = vec![("text", Value::Text(text.as_ref().into()))];
            Kind::Event(self.printed.event(named("serial_input"), arguments))
        } else if self.testbed == Testbed::IotLab && text == "Connection closed" {
            Kind::Gap(Gap { until: None, lost: None, place: Place::Link })
        } else {
            self.printed.kind(&text)
        };
        into.other(node, time, error, kind);
        Some(())
    }

    fn begin(&self, first: Time, into: &mut Timeline) {
        if self.testbed == Testbed::Cooja {
            into.state_inexact();
        }
        if let (Time::Ticks(count, 1000), None) = (first, self.hz) {
            let message = format!(
                "{}:{}: the time `{count}` is read as milliseconds, as the Log Listener saves it",
                into.name, self.lines.number
            );
            let help = "a script's `time` counts microseconds: then pass --clock 1MHz";
            into.tell(Severity::Note.notice(message).help(help));
        }
    }
}

impl Decoder for Serial {
    fn read(&mut self, bytes: &[u8], is_last: bool, into: &mut Timeline) -> Result<usize, Error> {
        into.shape(Scale::SECONDS, 0, HELD_LINES);
        let mut rest = bytes;
        while !into.is_full() {
            match self.lines.next(&mut rest, is_last) {
                Next::Line(line) => self.line(line, into),
                Next::TooLong => {
                    into.reject(None, self.lines.number, &[], line::TOO_LONG, self.testbed.layout())
                }
                Next::Nothing => break,
            }
            let end = bytes[..bytes.len() - rest.len()].last();
            self.has_line_feeds |= end == Some(&b'\n');
            self.is_after_return = self.has_line_feeds && end == Some(&b'\r');
        }
        Ok(bytes.len() - rest.len())
    }

    fn finish(&mut self, into: &mut Timeline) -> Result<(), Error> {
        if self.stamp.is_none() && self.has_remark && into.unreadable == 0 {
            into.tell(Severity::Warning.notice(format!("{} has no line of a mote", into.name)));
        } else if self.stamp.is_none() && into.unreadable == 0 {
            return Err(Error {
                message: format!("{} has no line with a time and a node", into.name),
                help: format!("{}. --from text reads any lines", self.testbed.layout()),
            });
        }
        self.strays.into_iter().for_each(|strays| into.tell_of_strays(strays));
        Ok(())
    }
}
