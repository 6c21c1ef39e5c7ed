//! Tables: long, with a row for each event, or wide, with a column for each.

mod cell;
mod exported;
mod header;
mod record;
mod rows;

pub use cell::{Fault, Notation};
pub use exported::FIRST;
pub use header::{Header, Layout, Timed};

use super::jsonl::Jsonl;
use super::line::{self, DELIMITERS, Lines, Next};
use super::timeline::Timeline;
use super::{Decoder, Error};
use exported::Exported;
use motetrace_events::Severity;
use record::{Quoted, Record, Splitter};
use rows::Rows;

/// The header is looked for in so many lines.
const MAX_TITLE: u64 = 1000;

pub fn is_header(line: &[u8]) -> bool {
    Header::of(line).is_some()
}

/// Whether a line is a comment, or a blank row as a spreadsheet saves it.
pub fn is_filler(line: &[u8]) -> bool {
    // A row may begin with an empty cell's `#`, or with a spreadsheet's `#DIV/0!`.
    let is_comment = line::without_mark(line).strip_prefix(b"#").is_some_and(|rest| {
        matches!(rest, [b' ' | b'#', ..]) || !rest.iter().any(|byte| DELIMITERS.contains(byte))
    });
    is_comment || line::is_blank(line)
}

pub struct Csv {
    hz: u32,
    lines: Lines,
    table: Option<Table>,
    /// It reads the rows of an export that has an outline.
    own: Jsonl,
}

struct Table {
    header: Header,
    header_number: u64,
    splitter: Splitter,
    /// From the first row on.
    rows: Option<Rows>,
    /// In place of `rows`.
    exported: Option<Exported>,
}

/// As where two files were joined.
fn is_repeated(header: &Header, row: Record) -> bool {
    row.cells()
        .map(|cell| line::text(line::without_mark(cell)))
        .eq(header.names.iter().map(String::as_str))
}

impl Csv {
    pub fn new(hz: u32, own: Jsonl) -> Self {
        Self { hz, lines: Lines::default(), table: None, own }
    }

    /// Takes the rows that need no care, which are nearly all.
    fn read_plain(&mut self, bytes: &mut &[u8], into: &mut Timeline) {
        let Some(Table { splitter, rows: Some(rows), .. }) = &mut self.table else { return };
        while !self.lines.is_skipping
            && !into.is_full()
            && bytes.first() != Some(&b'#')
            && let Some((row, length)) = splitter.plain(bytes)
            && rows.read(row, self.lines.number + 1, into).is_ok()
        {
            self.lines.number += 1;
            *bytes = &bytes[length..];
        }
    }

    /// Takes any one line or row, and says whether there was one.
    fn read_any(
        &mut self,
        bytes: &mut &[u8],
        is_last: bool,
        into: &mut Timeline,
    ) -> Result<bool, Error> {
        if self.lines.is_skipping {
            self.lines.skip(bytes, is_last);
            return Ok(!self.lines.is_skipping);
        }
        let all = *bytes;
        let line = match self.lines.next(bytes, is_last) {
            Next::Line(line) => Some(line),
            Next::TooLong => None,
            Next::Nothing => return Ok(false),
        };
        let number = self.lines.number;
        let Some(Table { header, header_number, splitter, rows, exported }) = &mut self.table
        else {
            self.table = line.and_then(Header::of).map(|header| {
                let splitter = Splitter::new(header.delimiter);
                Table { header, header_number: number, splitter, rows: None, exported: None }
            });
            return if self.table.is_none() && number > MAX_TITLE {
                Err(no_header(into))
            } else {
                Ok(true)
            };
        };
        if line.is_some_and(|line| is_filler(line) || line::is_fence(line)) {
            return Ok(true);
        }
        let (row, length) = match line.map(|_| splitter.quoted(all, is_last)) {
            Some(Quoted::Row(row, _)) if is_repeated(header, row) => return Ok(true),
            Some(Quoted::Row(row, length)) => (Some(row), length),
            Some(Quoted::Unclosed) | None => (None, 0),
            Some(Quoted::Incomplete) => {
                (*bytes, self.lines.number) = (all, number - 1);
                return Ok(false);
            }
        };
        if rows.is_none() && exported.is_none() {
            *exported = row.and_then(|row| Exported::new(header, row));
            if exported.is_none() {
                *rows = Some(Rows::new(header, *header_number, row, self.hz, into)?);
            }
        }
        let fault = |cause: &str, help| Err(Fault::new(cause, help));
        let outcome = match (line, row) {
            (None, _) => fault(line::TOO_LONG, "shorten it, or end each row with a line break"),
            (_, None) => {
                fault("a quote is not closed", "close it, and write a quote within quotes twice")
            }
            (Some(line), Some(row))
                if line.len() == all.len() && row.len() < header.names.len() =>
            {
                fault(
                    "the file ends in the middle of it",
                    "if the row is whole, end it with a line break",
                )
            }
            (Some(line), Some(row)) => match exported.as_mut().map(|it| it.translate(row, into)) {
                Some(Ok(object)) => Ok(self.own.translated(&object, line, number, into)?),
                Some(Err(fault)) => Err(fault),
                None => rows.as_mut().map_or(Ok(()), |rows| rows.read(row, number, into)),
            },
        };
        match outcome {
            // Only the first line is given up, since a stray quote may have run on into sound rows.
            Err(fault) => {
                let owner = rows.as_ref().and_then(|rows| rows.owner(row, into));
                into.reject(owner, number, line.unwrap_or_default(), &fault.cause, fault.help);
            }
            Ok(()) => {
                let mut further = &all[all.len() - bytes.len()..length];
                while let Next::Line(_) = self.lines.next(&mut further, true) {}
                *bytes = &all[length..];
            }
        }
        Ok(true)
    }
}

fn no_header(timeline: &Timeline) -> Error {
    Error {
        message: format!("{} has no header with a column of times", timeline.name),
        help: "begin it with a line such as `time,node,event` or `time_ms,p,q`, and save it as UTF-8; \
               --from text reads it as lines of text"
            .into(),
    }
}

impl Decoder for Csv {
    fn read(&mut self, bytes: &[u8], is_last: bool, into: &mut Timeline) -> Result<usize, Error> {
        let mut rest = bytes;
        loop {
            self.read_plain(&mut rest, into);
            if into.is_full() || !self.read_any(&mut rest, is_last, into)? {
                return Ok(bytes.len() - rest.len());
            }
        }
    }

    fn finish(&mut self, into: &mut Timeline) -> Result<(), Error> {
        match &self.table {
            None => Err(no_header(into)),
            Some(Table { exported: Some(_), .. }) => self.own.finish(into),
            Some(Table { header, header_number, rows: None, .. }) => {
                Rows::new(header, *header_number, None, self.hz, into)?;
                let message = format!("{} has a header but no rows", into.name);
                into.tell(Severity::Warning.notice(message));
                Ok(())
            }
            Some(_) => Ok(()),
        }
    }
}
