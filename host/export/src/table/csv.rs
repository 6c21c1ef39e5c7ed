//! The long table that our reader takes, with nothing that a spreadsheet or a terminal would run.

use super::columns::Column;
use crate::cell::Cell;
use crate::{Error, Sink};
use motetrace_formats::Printable;
use std::io;

pub fn write(
    output: Sink,
    columns: &[Column],
    rows: impl Iterator<Item = Result<Vec<(usize, Cell)>, Error>>,
) -> Result<(), Error> {
    let names = columns.iter().map(|column| Cell::text(&column.name)).enumerate().collect();
    let commas = vec![b','; columns.len().saturating_sub(1)];
    for row in std::iter::once(Ok(names)).chain(rows) {
        let mut written = 0;
        for (place, cell) in row? {
            output.write_all(&commas[written..place])?;
            write_cell(output, &cell)?;
            written = place;
        }
        output.write_all(&commas[written..])?;
        output.write_all(b"\n")?;
    }
    Ok(())
}

fn write_cell(output: Sink, cell: &Cell) -> io::Result<()> {
    match cell {
        Cell::Text(text) => write_text(output, text),
        // To a spreadsheet, `-inf` is a formula.
        Cell::Float(number) if !number.is_finite() => write_text(output, &cell.to_string()),
        _ => write!(output, "{cell}"),
    }
}

fn write_text(output: Sink, text: &str) -> io::Result<()> {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_./".contains(&byte)) {
        return output.write_all(text.as_bytes());
    }
    let text = inert(text);
    // To DuckDB, a bare `#` would begin a comment.
    match text.contains([',', ';', '\t', '|', '"', '#']) {
        true => write!(output, "\"{}\"", text.replace('"', "\"\"")),
        false => output.write_all(text.as_bytes()),
    }
}

/// Puts an apostrophe before what would be a formula. A spreadsheet that splits at semicolons or
/// tabs does not see our quotes, so for it a cell begins after each of those too.
fn inert(text: &str) -> String {
    let mut safe = String::new();
    for part in Printable(text).to_string().split_inclusive([';', '\t']) {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            safe.push('\'');
        }
        safe.push_str(part);
    }
    safe
}
