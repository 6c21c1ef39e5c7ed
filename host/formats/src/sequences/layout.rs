//! Tells a file of sequences from a trace, and finds its column.

use super::{Error, cells, events};
use crate::log::line::{self, DELIMITERS};
use crate::log::{self, Detection, Format};

/// In lower case, without what is no letter.
const COLUMNS: [&str; 7] =
    ["sequence", "sequences", "eventsequence", "events", "eventids", "features", "trace"];
/// A table with one of these has a row for each event.
const EVENT_COLUMNS: [&str; 2] = ["event", "name"];
/// A header is looked for in so many lines.
const TITLE_LINES: usize = 10;
/// A table is recognised by so many.
const SAMPLE_LINES: usize = 200;

/// What the user has said of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Wish {
    /// Nothing.
    #[default]
    Detect,
    /// Each line is a sequence.
    Lines,
    /// They are in the column with this name, or this number from 1.
    Column(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub delimiter: u8,
    pub place: usize,
    pub of: usize,
    pub name: Option<String>,
}

/// Where a file has its sequences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// How many lines come before them.
    pub(super) heading: u64,
    pub(super) column: Option<Column>,
    /// What the user should know of how that was decided.
    pub remark: Option<String>,
}

pub fn is_filler(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"#") || line::is_blank(line)
}

fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

fn words(line: &[u8]) -> Vec<String> {
    events(&line::text(line)).map(Into::into).collect()
}

/// By the delimiter that gives the most cells.
fn split(line: &[u8]) -> (u8, Vec<String>) {
    let all = DELIMITERS.into_iter().rev().filter_map(|it| Some((it, cells(line, it)?)));
    all.max_by_key(|(_, cells)| cells.len()).unwrap_or((b',', Vec::new()))
}

type Cells = Vec<String>;
/// With its number.
type Line<'a> = (u64, &'a [u8]);

/// The first header that has a column with one of these names, and that column.
fn header(lines: &[Line], keys: &[&str]) -> Option<(Layout, Vec<String>)> {
    lines.iter().take(TITLE_LINES).find_map(|&(heading, line)| {
        let (delimiter, names) = split(line);
        let place =
            keys.iter().find_map(|wanted| names.iter().position(|name| key(name) == *wanted))?;
        let column = Column { delimiter, place, of: names.len(), name: Some(names[place].clone()) };
        Some((Layout { heading, column: Some(column), remark: None }, names))
    })
}

/// Rows that all have as many cells, of which one holds a list.
fn table<'a>(lines: &'a [Line<'a>]) -> Option<(u8, Vec<Cells>, &'a [Line<'a>])> {
    let delimiter = split(lines.last()?.1).0;
    let rows =
        Vec::from_iter(lines.iter().map(|(_, line)| cells(line, delimiter).unwrap_or_default()));
    let width = rows.last()?.len();
    let title = rows.iter().take(TITLE_LINES).position(|row| row.len() == width)?;
    let has_list = |row: &&Vec<String>| row.iter().any(|cell| events(cell).nth(1).is_some());
    let is_table = width > 1
        && rows[title..].iter().all(|row| row.len() == width)
        && 2 * rows.iter().filter(has_list).count() >= rows.len();
    is_table.then(|| (delimiter, rows[title..].to_vec(), &lines[title..]))
}

fn by_number(lines: &[Line], number: usize) -> Option<Layout> {
    let (delimiter, rows, lines) = table(lines)?;
    let place = number.checked_sub(1).filter(|&place| place < rows[0].len())?;
    // A name is not among the events below it.
    let is_event = |word| rows[1..].iter().any(|row| events(&row[place]).any(|it| it == word));
    let is_name =
        rows.len() > 1 && !events(&rows[0][place]).any(|word| is_number(word) || is_event(word));
    let column = Column {
        delimiter,
        place,
        of: rows[0].len(),
        name: is_name.then(|| rows[0][place].clone()),
    };
    Some(Layout { heading: lines[0].0 - u64::from(!is_name), column: Some(column), remark: None })
}

/// Looks at the start of a file, which may be all of it. A trace has no layout.
pub fn detect(
    name: &str,
    start: &[u8],
    is_all: bool,
    wish: &Wish,
) -> Result<Option<Layout>, Error> {
    if start.iter().any(|byte| matches!(byte, 0..=8)) {
        return Ok((*wish == Wish::Lines && !start.is_empty()).then(Layout::default));
    }
    let (mut rest, mut lines, mut number) = (line::without_mark(start), Vec::new(), 0);
    while let Some((length, taken)) =
        line::first(rest, is_all || lines.is_empty()).filter(|_| lines.len() < SAMPLE_LINES)
    {
        number += 1;
        lines.extend((!is_filler(&rest[..length])).then_some((number, &rest[..length])));
        rest = &rest[taken..];
    }
    let first_row = || {
        let first = table(&lines).map_or(lines.first().copied(), |(.., lines)| Some(lines[0]));
        line::excerpt(first.unwrap_or_default().1)
    };
    let unclear = |cause| {
        let help = "pass --column with a column's name or number, or --lines if each line is one \
             sequence; for a log of text, pass --pattern NAME=REGEX";
        Error {
            place: name.into(),
            cause: format!("{cause}; its first row is `{}`", first_row()),
            help,
        }
    };
    if let Wish::Column(wanted) = wish {
        let found = match wanted.trim().parse() {
            Ok(number) => by_number(&lines, number),
            Err(_) => header(&lines, &[&key(wanted)]).map(|(layout, _)| layout),
        };
        return found.map(Some).ok_or_else(|| unclear(format!("there is no column `{wanted}`")));
    } else if *wish == Wish::Lines {
        return Ok(Some(Layout::default()));
    }

    // Of all logs, only a table may hold sequences.
    let is_log = match log::detect(start, true) {
        Detection::Log(Format::Csv) => true,
        Detection::Log(_) => return Ok(None),
        Detection::Other | Detection::Undecided => false,
    };
    // A lone word further down is more likely a short sequence.
    let is_header =
        |(layout, names): &(Layout, Cells)| names.len() > 1 || layout.heading == lines[0].0;
    if let Some((layout, names)) = header(&lines, &COLUMNS).filter(is_header) {
        let is_long = is_log && names.iter().any(|name| EVENT_COLUMNS.contains(&&*key(name)));
        let column = layout.column.as_ref().map(|column| (column.delimiter, column.place));
        let mut below = lines.iter().filter(|(number, _)| *number > layout.heading);
        let has_list = |(_, line): &Line| {
            column.and_then(|(delimiter, place)| match cells(line, delimiter)? {
                _ if names.len() == 1 => Some(words(line).len() > 1),
                cells => Some(events(cells.get(place)?).nth(1).is_some()),
            }) == Some(true)
        };
        // The first row may be longer than what is looked at.
        let has_no_row = lines.last().is_some_and(|(number, _)| *number == layout.heading);
        if !is_long && (below.any(has_list) || (has_no_row && lines.len() == 1)) {
            return Ok(Some(layout));
        }
    }
    let is_printed = |(_, line): &Line| {
        line.starts_with(b"{") || line::text(line).contains("Tracepoint reached ID")
    };
    if is_log || lines.iter().any(is_printed) {
        return Ok(None);
    } else if table(&lines).is_some() {
        return Err(unclear("it is not clear which column has the sequences".into()));
    }
    let all = Vec::from_iter(lines.iter().map(|(_, line)| words(line)));
    let are_numbers = |lines: &[Vec<String>]| {
        !lines.is_empty() && lines.iter().flatten().all(|word| is_number(word))
    };
    Ok(match &all[..] {
        all if are_numbers(all) => Some(Layout::default()),
        [title, rest @ ..]
            if are_numbers(rest) && !title.first().is_some_and(|word| is_number(word)) =>
        {
            let remark = format!("line {} of {name} is taken for a title", lines[0].0);
            Some(Layout { heading: lines[0].0, column: None, remark: Some(remark) })
        }
        all if 2 * all.iter().filter(|words| words.len() > 1).count() > all.len() => {
            let remark = format!(
                "each line of {name} is taken for a sequence; for a mote's text, pass --pattern"
            );
            Some(Layout { remark: Some(remark), ..Layout::default() })
        }
        _ => None,
    })
}
