//! Tells a log from a mote's own bytes.

use super::line::{self, MAX_LINE};
use super::{Format, Testbed, avrora, csv, jsonl};
use crate::lines::Line;
use crate::patterns;
use motetrace_events::Kind;

/// A title may stand above a header, but a mote's text should not wait long in a pipe.
const TITLE_LINES: usize = 10;

/// What the start of an input shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detection {
    /// It is a log.
    Log(Format),
    /// It is something else.
    Other,
    /// More of it is needed.
    Undecided,
}

/// Looks at the first bytes of an input, which may be all that it has.
pub fn detect(start: &[u8], is_all: bool) -> Detection {
    let is_binary = |bytes: &[u8]| bytes.iter().any(|byte| matches!(byte, 0..=8 | 0x0E..=0x1A));
    if jsonl::is_array(start) {
        return Detection::Log(Format::Jsonl);
    }
    // Below what would be a mote's event, one line of a testbed or of JSON may be its own too, so it takes two.
    let (mut rest, mut titles, mut hinted, mut has_event) = (start, 0, None, false);
    while let Some((length, taken)) = line::first(rest, is_all) {
        let line = &rest[..length];
        let is_second =
            |it: &Testbed| hinted == Some(Format::Testbed(*it)) && it.row(line).is_some();
        let testbed = Testbed::of(line).or(Some(Testbed::Cooja).filter(is_second));
        let hint = testbed.map(Format::Testbed).or(jsonl::is_row(line).then_some(Format::Jsonl));
        // A mote's raw bytes may stand behind a testbed's time and node.
        if let Some(format) = hint.filter(|_| titles <= TITLE_LINES + 1) {
            if !has_event || hinted.replace(format) == hint {
                return Detection::Log(format);
            }
        } else if is_binary(line) || titles > TITLE_LINES {
            return Detection::Other;
        } else if avrora::is_typical(line) {
            return Detection::Log(Format::Avrora);
        } else if !line::without_mark(line).starts_with(b"{") && csv::is_header(line) {
            return Detection::Log(Format::Csv);
        }
        let printed =
            Line { text: line::text(line::without_mark(line)).into(), began: true, ended: true };
        has_event |= matches!(patterns::classify(printed, &[]), Kind::Event(_));
        titles += usize::from(!csv::is_filler(line) && !line.starts_with(b"Loading "));
        rest = &rest[taken..];
    }
    if let Some(testbed) = is_binary(rest).then(|| Testbed::of(rest)).flatten() {
        return Detection::Log(Format::Testbed(testbed));
    }
    match is_all || is_binary(rest) || titles > TITLE_LINES || start.len() > 2 * MAX_LINE {
        true => Detection::Other,
        false => Detection::Undecided,
    }
}
