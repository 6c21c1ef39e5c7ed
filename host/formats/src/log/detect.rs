//! Tells a log from a mote's own bytes.

use super::line::{self, MAX_LINE};
use super::{Format, Testbed, avrora, csv, jsonl};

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
    let (mut rest, mut titles) = (start, 0);
    while let Some((length, taken)) = line::first(rest, is_all) {
        let line = &rest[..length];
        // A mote's raw bytes may stand behind a testbed's time and node.
        if let Some(testbed) = Testbed::of(line).filter(|_| titles <= TITLE_LINES) {
            return Detection::Log(Format::Testbed(testbed));
        } else if is_binary(line) || titles > TITLE_LINES {
            return Detection::Other;
        } else if jsonl::is_row(line) {
            return Detection::Log(Format::Jsonl);
        } else if avrora::is_typical(line) {
            return Detection::Log(Format::Avrora);
        } else if !line::without_mark(line).starts_with(b"{") && csv::is_header(line) {
            return Detection::Log(Format::Csv);
        }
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
