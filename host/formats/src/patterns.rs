//! Finds events in lines of text.

use crate::lines::Line;
use motetrace_events::{Event, Kind, Node, Notice, Point, Severity, Text, Value};
use regex::Regex;
use std::str::FromStr;
use std::sync::Arc;

const TRACEPOINT: &str = "Tracepoint reached ID ";
/// Less of it may be a user's own `Trace`, or `Trace ID 4`.
const LEAST_START: usize = 6;
const LEAST_JOINED: usize = 10;

/// `NAME=REGEX`: a line that matches is the event `NAME`, with the named groups as arguments.
#[derive(Clone, Debug)]
pub struct Pattern {
    point: Arc<Point>,
    regex: Regex,
}

/// Why text is no pattern.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("write NAME=REGEX, as in 'temp=T: (?<celsius>\\d+)'")]
    NoName,
    #[error("{0}")]
    Regex(#[from] regex::Error),
}

impl Pattern {
    /// That of its events.
    pub fn point(&self) -> Arc<Point> {
        self.point.clone()
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.split_once('=').filter(|(name, _)| is_identifier(name));
        let (name, regex) = parts.ok_or(Error::NoName)?;
        let regex = Regex::new(regex)?;
        let arguments = regex.capture_names().flatten().map(String::from).collect();
        let point = Arc::new(Point { name: name.into(), arguments, ..Point::default() });
        Ok(Self { point, regex })
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.point.name, self.regex)
    }
}

/// What a line is: the first pattern's event, `tp23` for `Tracepoint reached ID 23`, the event of
/// that name for one identifier, or else text.
///
/// A line without its end is always text, since a cut can turn `ID 23` into `ID 2`.
pub fn classify(line: Line, patterns: &[Pattern]) -> Kind {
    let event = |point, values| Kind::Event(Event { point, values, boot: None, cycles: None });
    let named = |name| event(Arc::new(Point { name, ..Point::default() }), Vec::new());
    let plain = |text| Kind::Text(Text { text, ..Text::default() });
    let uncoloured = anstream::adapter::strip_str(&line.text).to_string();
    let text = uncoloured.trim();
    if !line.ended {
        return plain(line.text);
    }
    for Pattern { point, regex } in patterns {
        if let Some(groups) = regex.captures(text) {
            let group = |name: &String| {
                Value::of_text(groups.name(name).map_or("", |group| group.as_str()))
            };
            return event(point.clone(), point.arguments.iter().map(group).collect());
        }
    }
    match text.strip_prefix(TRACEPOINT).and_then(|id| id.parse::<u32>().ok()) {
        Some(id) => named(format!("tp{id}")),
        // The end of any sentence is an identifier.
        None if line.began && is_identifier(text) && !is_torn(text) => named(text.into()),
        None => plain(line.text),
    }
}

/// Whether a line is what TinyOS's printf makes of trace points when its buffer overflows: the
/// start of one, the end of one, or the start of one and the end of another.
pub fn is_torn(line: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let line = line.trim();
    let words = line.trim_end_matches(is_digit);
    let is_start =
        |text: &str| TRACEPOINT.starts_with(text) || text.trim_end_matches(is_digit) == TRACEPOINT;
    let is_joined = || {
        let mut parts = (0..words.len()).filter_map(|at| words.split_at_checked(at));
        parts.any(|(start, end)| is_start(start) && TRACEPOINT.ends_with(end))
    };
    match words.len() < line.len() {
        true => {
            words != TRACEPOINT
                && (LEAST_JOINED..3 * TRACEPOINT.len()).contains(&words.len())
                && is_joined()
        }
        // A mote may print the first words by themselves.
        false => {
            let is_within_word = |rest: &str| !rest.starts_with(' ');
            line.len() >= LEAST_START && TRACEPOINT.strip_prefix(line).is_some_and(is_within_word)
        }
    }
}

/// For the first such line of a node.
pub fn torn_warning(node: &Node) -> Notice {
    let message =
        format!("printf's text from node {node} is garbled, so its buffer has overflowed");
    let help =
        "whole lines may be missing elsewhere too, with no gap; print less, or use trace points";
    Severity::Warning.notice(message).help(help)
}

pub(crate) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lines::Splitter;

    /// `|` stands for lost bytes.
    fn read(text: &str, patterns: &[Pattern]) -> Vec<String> {
        let mut splitter = Splitter::default();
        let lines = text.bytes().filter_map(|byte| match byte {
            b'|' => splitter.interrupt(),
            _ => splitter.push(byte),
        });
        let show = |line| match classify(line, patterns) {
            Kind::Event(event) => format!("{} {:?}", event.point.name, event.values),
            Kind::Text(line) => format!("Text({:?})", line.text),
            other => panic!("{other:?}"),
        };
        lines.map(show).collect()
    }

    #[test]
    fn lines_become_events_by_pattern_number_or_name() {
        let pattern = r"temp=T: (?<celsius>\S+) (?<raw>\S+) (?<unit>\w+)".parse().unwrap();
        assert_eq!(
            read(
                "\x1b[1mTracepoint reached ID 23\x1b[0m\r\n\nbooted \nT: -1.5 0x1f C\nhello there\r",
                &[pattern]
            ),
            [
                "tp23 []",
                "booted []",
                r#"temp [F64(-1.5), Integer(31), Text("C")]"#,
                r#"Text("hello there")"#
            ]
        );
    }

    #[test]
    fn only_pieces_of_trace_points_are_torn() {
        for line in [
            "TracepoiTracepoint reached ID 17",
            "Tracep",
            "t reached ID 4",
            "Tracepoed ID 4",
            "Tracepoint reached ID 1Tracepoint reached ID 9",
        ] {
            assert!(is_torn(line), "{line}");
        }
        for line in [
            "Tracepoint reached ID 17",
            "Trace",
            "Tracepoint reached",
            "Trace ID 4",
            "ID 4",
            "[1] Tracepoint reached ID 3",
            "é 1",
            "12",
            "",
        ] {
            assert!(!is_torn(line), "{line}");
        }
    }

    #[test]
    fn the_parts_of_a_broken_line_are_not_taken_for_events() {
        assert_eq!(
            read("Tracepoint reached ID 2|ed\nok\n|Tracepoint reached ID 5\n", &[]),
            [r#"Text("Tracepoint reached ID 2")"#, r#"Text("ed")"#, "ok []", "tp5 []"]
        );
    }
}
