//! Files with one sequence of events a line, and tables with a column of them.

mod layout;

pub use layout::{Layout, Wish, detect};

use crate::log::line;
use motetrace_events::{Notice, Severity};

/// Some millions of events.
const MAX_ROW: usize = 16 << 20;

/// Why such a file cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}\n  help: {help}")]
pub struct Error {
    place: String,
    cause: String,
    help: &'static str,
}

/// The names in a line or a cell, after any label such as `blk_1:`. In a list such as
/// `['E5', 'radio on']` a name may have spaces.
fn events(text: &str) -> impl Iterator<Item = &str> {
    let labelled = text.split_once(char::is_whitespace).filter(|(first, _)| first.ends_with(':'));
    let text = labelled.map_or(text, |(_, rest)| rest);
    let is_list = text.trim_start_matches([' ', '"']).starts_with('[');
    let has_commas = is_list && (text.contains(',') || text.matches(['\'', '"']).count() == 2);
    let is_between = move |c: char| {
        matches!(c, ',' | ';' | '|' | '\x1A' | '\u{feff}') || (c.is_whitespace() && !has_commas)
    };
    let is_around = move |c: char| {
        matches!(c, '"' | '\'') || c.is_whitespace() || is_list && matches!(c, '[' | ']')
    };
    text.split(is_between)
        .map(move |word| word.trim_matches(is_around))
        .filter(|word| !word.is_empty())
}

/// Nothing if a quote is still open.
fn cells(row: &[u8], delimiter: u8) -> Option<Vec<String>> {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
    let (mut cells, mut buffer) = (Vec::new(), vec![0; row.len() + 2]);
    let row = [row, b"\n"].concat();
    let mut rest = &row[..];
    while !rest.is_empty() {
        let (result, taken, length) = reader.read_field(rest, &mut buffer);
        let csv_core::ReadFieldResult::Field { record_end } = result else { break };
        cells.push(line::text(&buffer[..length]).trim().to_owned());
        if record_end {
            return Some(cells);
        }
        rest = &rest[taken..];
    }
    None
}

/// Takes a sequence, with its line.
pub type Sink<'a> = &'a mut dyn FnMut(u64, &mut dyn Iterator<Item = &str>);

/// Reads one file.
pub struct Reader {
    name: String,
    layout: Layout,
    pending: Vec<u8>,
    lines: u64,
    /// A row whose quotes are still open, and its first line.
    open: Option<(Vec<u8>, u64)>,
    /// How many rows have no sequence, and the first of them.
    empty: (u64, u64),
}

impl Reader {
    /// `name` is for messages.
    pub fn new(name: &str, layout: Layout) -> Self {
        Self { name: name.into(), layout, pending: Vec::new(), lines: 0, open: None, empty: (0, 0) }
    }

    /// Takes more of the file. No bytes at all are its end.
    pub fn push(&mut self, bytes: &[u8], sink: Sink) -> Result<(), Error> {
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend(bytes);
        let mut rest = &pending[..];
        while let Some((length, taken)) = line::first(rest, bytes.is_empty()) {
            self.lines += 1;
            self.line(line::without_mark(&rest[..length]), sink)?;
            rest = &rest[taken..];
        }
        self.pending = rest.to_vec();
        match &self.open {
            Some((row, line)) if bytes.is_empty() || row.len() > MAX_ROW => Err(self.error(
                *line,
                "a quote is never closed",
                "close it, or save the table again",
            )),
            _ if rest.len() > MAX_ROW => Err(self.error(
                self.lines + 1,
                "the line is longer than 16 MiB",
                "give each sequence a line of its own",
            )),
            _ => Ok(()),
        }
    }

    /// What was passed over.
    pub fn warning(&self) -> Option<Notice> {
        let (count @ 1.., line) = self.empty else { return None };
        let rows = crate::listing::counted(count, "row");
        Some(
            Severity::Warning
                .notice(format!("{} has {rows} with no sequence, first on line {line}", self.name)),
        )
    }

    fn error(&self, line: u64, cause: &str, help: &'static str) -> Error {
        Error { place: format!("{}:{line}", self.name), cause: cause.into(), help }
    }

    fn line(&mut self, text: &[u8], sink: Sink) -> Result<(), Error> {
        if text.contains(&0) {
            return Err(self.error(self.lines, "this is not text", "save the file as UTF-8"));
        } else if self.lines <= self.layout.heading
            || (self.open.is_none() && layout::is_filler(text))
        {
            return Ok(());
        }
        let Some(column) = &self.layout.column else {
            let text = line::text(text);
            let mut events = events(&text).peekable();
            if events.peek().is_some() {
                sink(self.lines, &mut events);
            }
            return Ok(());
        };
        let (mut row, line) = self.open.take().unwrap_or((Vec::new(), self.lines));
        row.extend(text);
        let may_end = line == self.lines || text.contains(&b'"');
        let Some(cells) = may_end.then(|| cells(&row, column.delimiter)).flatten() else {
            row.push(b' ');
            self.open = Some((row, line));
            return Ok(());
        };
        // The events of a table with one column may have its delimiter between them.
        let cell = if column.of == 1 { Some(&cells.join(" ")) } else { cells.get(column.place) };
        if column.of > 1 && cells.iter().skip(column.of).any(|cell| !cell.is_empty()) {
            let cause =
                format!("the row has {} cells, and the first has {}", cells.len(), column.of);
            return Err(self.error(line, &cause, "put a sequence in quotes if it has commas"));
        }
        match cell {
            Some(cell) if Some(cell) == column.name.as_ref() => {}
            Some(cell) if events(cell).next().is_some() => sink(line, &mut events(cell)),
            _ => {
                self.empty = (self.empty.0 + 1, if self.empty.0 == 0 { line } else { self.empty.1 })
            }
        }
        Ok(())
    }
}
