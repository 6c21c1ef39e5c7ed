//! How each testbed puts a time and a node before a mote's line.

use crate::dates;
use crate::log::Testbed;
use crate::log::line::{self, DELIMITERS};
use crate::log::time::{SECOND, Scale, UNIX_FROM, clock_ns, whole};
use std::borrow::Cow;

const FLOCKLAB_HEADER: [&str; 5] = ["timestamp", "observerid", "nodeid", "direction", "output"];
const MILLISECOND: u64 = 1_000_000;

/// When a line was printed.
#[derive(Clone, Copy)]
pub enum Time {
    /// In nanoseconds, and how far the truth may be from that.
    Known(u64, u64),
    /// A count, and the hertz that such a line usually counts.
    Ticks(u64, u32),
}

/// How a log writes its lines. It keeps to one way, or the start of `01:07` would be a script's line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// With a time that has its unit.
    Timed,
    /// With a bare time, and `ID:`.
    Counted,
    /// With a bare time and a bare node.
    Script,
}

/// A line of the log, taken apart.
pub struct Row<'a> {
    pub style: Style,
    pub time: Time,
    pub node: &'a [u8],
    pub text: Cow<'a, [u8]>,
    /// Whether it went to the mote, and did not come from it.
    pub is_input: bool,
}

fn cut(line: &[u8], delimiter: u8) -> Option<(&[u8], &[u8])> {
    memchr::memchr(delimiter, line).map(|at| (&line[..at], &line[at + 1..]))
}

fn unquoted(cell: &[u8]) -> Option<&[u8]> {
    cell.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

fn bare(cell: &[u8]) -> &[u8] {
    unquoted(cell.trim_ascii()).unwrap_or(cell).trim_ascii()
}

/// A smaller number is what is left of a time whose start is lost.
fn unix(cell: &[u8]) -> Option<Time> {
    let ns = Scale::SECONDS.ns(bare(cell)).or_else(|| dates::utc_ns(&line::text(bare(cell))))?;
    (ns >= UNIX_FROM).then_some(Time::Known(ns, 0))
}

/// The rest of a row. Only a spreadsheet puts it in quotes, and only with a reason.
fn last_cell<'a>(line: &[u8], rest: &'a [u8], delimiter: u8) -> Cow<'a, [u8]> {
    let has_reason = |inner: &&[u8]| {
        line.starts_with(b"\"") || inner.contains(&delimiter) || inner.contains(&b'"')
    };
    let inner = unquoted(rest).filter(has_reason).map(line::text);
    let inner = inner.filter(|inner| !inner.replace("\"\"", "").contains('"'));
    inner.map_or(rest.into(), |inner| inner.replace("\"\"", "\"").into_bytes().into())
}

/// `1729870761.257733;m3-238;GO!`
fn iotlab(line: &[u8]) -> Option<Row<'_>> {
    DELIMITERS.into_iter().find_map(|delimiter| {
        let (time, rest) = cut(line, delimiter)?;
        let (node, rest) = cut(rest, delimiter)?;
        let is_of_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        let node = Some(bare(node)).filter(|it| !it.is_empty() && it.iter().all(is_of_name))?;
        let text = last_cell(line, rest, delimiter);
        Some(Row { style: Style::Timed, time: unix(time)?, node, text, is_input: false })
    })
}

/// `1729870761.257733,13,4,r,GO!`, with the observer before the node.
fn flocklab(line: &[u8]) -> Option<Row<'_>> {
    DELIMITERS.into_iter().find_map(|delimiter| {
        let (time, rest) = cut(line, delimiter)?;
        let (_, rest) = cut(rest, delimiter)?;
        let (node, rest) = cut(rest, delimiter)?;
        let (direction, rest) = cut(rest, delimiter).unwrap_or((rest, b""));
        let is_input = match bare(direction) {
            b"r" | b"R" => false,
            b"w" | b"W" => true,
            _ => return None,
        };
        Scale::SECONDS.ns(bare(node))?;
        let text = last_cell(line, rest, delimiter);
        Some(Row { style: Style::Timed, time: unix(time)?, node: bare(node), text, is_input })
    })
}

fn is_flocklabs_header(line: &[u8]) -> bool {
    let names = line.split(|byte| DELIMITERS.contains(byte)).map(|name| {
        let letters = name.iter().filter(|byte| byte.is_ascii_alphabetic());
        String::from_iter(letters.map(|byte| char::from(byte.to_ascii_lowercase())))
    });
    names.filter(|name| !name.is_empty()).eq(FLOCKLAB_HEADER)
}

/// The Log Listener's `01:07.388<tab>ID:1<tab>GO!`, with hours or in milliseconds if need be.
fn listener(line: &[u8]) -> Option<Row<'_>> {
    let at = line.windows(3).position(|word| word.eq_ignore_ascii_case(b"ID:"))?;
    let before = &line[..at];
    let (&delimiter, time) = before.strip_suffix(b"\"").unwrap_or(before).split_last()?;
    let (node, rest) = cut(&line[at + 3..], delimiter).unwrap_or((&line[at + 3..], b""));
    let node = node.strip_suffix(b"\"").unwrap_or(node);
    let is_separated = DELIMITERS.contains(&delimiter) || b" :".contains(&delimiter);
    let time = Some(bare(time)).filter(|_| is_separated && whole(node).is_some())?;
    let minutes = || {
        let (minutes, seconds) = cut(time, b':')?;
        let seconds = Scale::SECONDS.ns(seconds).filter(|&ns| ns < 60 * SECOND)?;
        whole(minutes)?.checked_mul(60 * SECOND)?.checked_add(seconds)
    };
    let time = match whole(time) {
        Some(count) if DELIMITERS.contains(&delimiter) => Time::Ticks(count, 1000),
        Some(count) => Time::Ticks(count, 1_000_000),
        None if delimiter == b':' => return None,
        None => Time::Known(clock_ns(time).or_else(minutes)?, MILLISECOND),
    };
    let style = if let Time::Known(..) = time { Style::Timed } else { Style::Counted };
    Some(Row { style, time, node, text: last_cell(line, rest, delimiter), is_input: false })
}

/// What a script logs of `time`, `id` and `msg`, with spaces, tabs or colons between them.
fn script(line: &[u8]) -> Option<Row<'_>> {
    let (time, rest) =
        leading_number(line.trim_ascii_start()).filter(|it| !matches!(it.0, [b'0', _]))?;
    let rest = rest.trim_ascii_start();
    let (node, text) = leading_number(rest.strip_prefix(b"node-").unwrap_or(rest))?;
    let time = Time::Ticks(whole(time)?, 1_000_000);
    Some(Row {
        style: Style::Script,
        time,
        node,
        text: text.trim_ascii_start().into(),
        is_input: false,
    })
}

/// Its digits, and what follows the one separator after them.
fn leading_number(text: &[u8]) -> Option<(&[u8], &[u8])> {
    match text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count()) {
        ([], _) => None,
        (digits, rest @ [] | [b'\t' | b' ' | b':', rest @ ..]) => Some((digits, rest)),
        _ => None,
    }
}

/// Such as `m3-7`. A table with no header may have Unix times too, but hardly such nodes.
fn is_host(node: &[u8]) -> bool {
    matches!(node, [b'a'..=b'z', .., b'0'..=b'9']) && !node.contains(&b' ')
}

impl Testbed {
    /// Whose log this line shows it to be.
    pub(in crate::log) fn of(line: &[u8]) -> Option<Self> {
        let line = &*line::uncoloured(line::without_mark(line));
        // A mote may itself print `12 ID:4`.
        let is_listeners = |row: Row| !matches!(row.time, Time::Ticks(_, 1_000_000));
        if is_flocklabs_header(line) || flocklab(line).is_some() {
            Some(Self::FlockLab)
        } else if iotlab(line).is_some_and(|row| is_host(row.node))
            || line.ends_with(b";Aggregator started")
        {
            Some(Self::IotLab)
        } else {
            let seed = line.strip_prefix(b"Random seed: ").filter(|seed| whole(seed).is_some());
            let is_title = seed.is_some() || line.starts_with(b"Starting COOJA logger");
            (is_title || listener(line).is_some_and(is_listeners)).then_some(Self::Cooja)
        }
    }

    pub(in crate::log) fn row(self, line: &[u8]) -> Option<Row<'_>> {
        match self {
            Self::IotLab => iotlab(line),
            Self::FlockLab => flocklab(line),
            Self::Cooja => listener(line).or_else(|| script(line)),
        }
    }

    /// Whether the tool says this for itself.
    pub(super) fn is_remark(self, line: &[u8]) -> bool {
        match self {
            Self::IotLab => cut(line, b';').is_some_and(|(_, remark)| {
                let remarks = ["Aggregator started", "Stopping", "Loop finished", "Got '"];
                remarks.iter().any(|start| remark.starts_with(start.as_bytes()))
            }),
            Self::FlockLab => is_flocklabs_header(line),
            Self::Cooja => line.starts_with(b"-- Log Listener ["),
        }
    }

    /// Whether a line that is no row has the marks of one, which a title would not.
    pub(super) fn is_damaged_row(self, line: &[u8]) -> bool {
        let cells = line.split(|byte| DELIMITERS.contains(byte)).map(bare);
        cells.skip(1).any(|cell| match self {
            Self::IotLab => cell.contains(&b'-') && is_host(cell),
            Self::FlockLab => matches!(cell, b"r" | b"w"),
            Self::Cooja => cell.strip_prefix(b"ID:").and_then(whole).is_some(),
        })
    }

    /// Its name and its lines, for a message.
    pub(super) fn layout(self) -> &'static str {
        match self {
            Self::IotLab => "IoT-LAB's lines are as in `1729870761.257733;m3-238;text`",
            Self::FlockLab => "FlockLab's lines are as in `1729870761.257733,13,4,r,text`",
            Self::Cooja => "Cooja's lines have `01:07.388`, `ID:4` and the text, with tabs between",
        }
    }
}
