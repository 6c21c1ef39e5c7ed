//! Finds a table's header, and what each of its columns is for.

use super::record::{Quoted, Splitter};
use crate::log::line::{self, DELIMITERS};
use crate::log::time::Scale;

const TIMES: [&str; 5] = ["time", "timestamp", "datetime", "date", "t"];
const NODES: [&str; 5] = ["node", "node_id", "nodeid", "mote", "mote_id"];
const UNITS: &str = "write time_s, time_ms, time_us, time_ns or cycles";

pub struct Header {
    pub delimiter: u8,
    /// As they are written.
    pub names: Vec<String>,
    /// In lower case, with `_` between words.
    keys: Vec<String>,
}

/// A column of times.
#[derive(Clone, Copy)]
pub struct Timed {
    pub column: usize,
    pub scale: Scale,
}

/// The columns of a gap's row.
#[derive(Clone, Copy)]
pub struct GapColumns {
    pub kind: usize,
    pub until: Option<Timed>,
    pub lost: Option<usize>,
    pub place: Option<usize>,
}

pub struct Layout {
    pub time: Timed,
    pub node: Option<usize>,
    /// A wide table has none.
    pub event: Option<usize>,
    pub error: Option<Timed>,
    pub gaps: Option<GapColumns>,
    pub arguments: Vec<usize>,
    pub argument_names: Vec<String>,
    /// How many cells a row has, and how many it must have.
    pub width: usize,
    pub needed: usize,
}

fn key(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| c.is_whitespace() || "_-/()[]".contains(c));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}

fn scale(unit: &str, hz: u32) -> Option<Scale> {
    Some(match unit.strip_prefix("in_").unwrap_or(unit) {
        "s" | "sec" | "secs" | "seconds" | "utc" => Scale::SECONDS,
        "ms" | "msec" | "millis" | "milliseconds" => Scale::Decimal(6),
        "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Scale::Decimal(3),
        "ns" | "nsec" | "nanos" | "nanoseconds" => Scale::Decimal(0),
        "cycles" => Scale::Cycles(hz),
        _ => return None,
    })
}

impl Header {
    /// The header that this line is, if it names a time among other columns.
    pub fn of(line: &[u8]) -> Option<Self> {
        let line = line::without_mark(line);
        let line = line.strip_prefix(b"#").map_or(line, <[u8]>::trim_ascii_start);
        let split = |delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let Quoted::Row(record, _) = splitter.quoted(line, true) else { return None };
            let name = |cell| line::text(cell).trim().trim_matches('"').to_owned();
            let names = Vec::from_iter(record.cells().map(name));
            let header = Self { delimiter, ..Self::named(names) };
            let is_number = |name: &String| name.parse::<f64>().is_ok_and(f64::is_finite);
            let named = header.names.iter().filter(|name| !name.is_empty());
            // A row such as `Date,2026-12-25` is part of a title.
            let has_other =
                named.filter(|name| !name.starts_with(|c: char| c.is_ascii_digit())).count() > 1;
            let has_time = header.has_time() || header.odd_time().is_some();
            (has_time && has_other && !header.names.iter().any(is_number)).then_some(header)
        };
        let present = DELIMITERS.into_iter().filter(|delimiter| line.contains(delimiter));
        present.filter_map(split).max_by_key(|header| header.names.len())
    }

    /// One with these columns.
    pub fn named(names: Vec<String>) -> Self {
        Self { delimiter: b',', keys: names.iter().map(|name| key(name)).collect(), names }
    }

    /// Whether a column has times in a known unit.
    pub fn has_time(&self) -> bool {
        self.time(1).is_some()
    }

    /// The column with the first of these keys that any has.
    pub fn find(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|wanted| self.keys.iter().position(|key| key == wanted))
    }

    /// The column that has this name, with a unit or else in the `usual` one.
    pub fn timed(&self, name: &str, usual: Scale, hz: u32) -> Option<Timed> {
        self.keys.iter().enumerate().find_map(|(column, key)| {
            let scale = match key.strip_prefix(name)? {
                "" => usual,
                unit => scale(unit.strip_prefix('_')?, hz)?,
            };
            Some(Timed { column, scale })
        })
    }

    fn time(&self, hz: u32) -> Option<Timed> {
        let named =
            |names: &[&str]| names.iter().find_map(|name| self.timed(name, Scale::SECONDS, hz));
        let cycles = || Some(Timed { column: self.find(&["cycles"])?, scale: Scale::Cycles(hz) });
        named(&TIMES[..2]).or_else(cycles).or_else(|| named(&TIMES[2..]))
    }

    /// Such as `time (min)`.
    fn odd_time(&self) -> Option<&str> {
        let is_odd = |(name, key): &(&String, &String)| {
            key.starts_with("time_") && (name.ends_with([')', ']']) || !name.contains(' '))
        };
        self.names.iter().zip(&self.keys).find(is_odd).map(|(name, _)| name.as_str())
    }

    /// The column that may tell gaps from events.
    pub fn kind(&self) -> Option<usize> {
        self.find(&["kind"])
    }

    pub fn is_bare(&self, column: usize) -> bool {
        !self.keys[column].contains('_')
    }

    /// Unless it `has_kinds`, a column `kind` is an argument. An error has a cause and a fix.
    pub fn layout(&self, hz: u32, has_kinds: bool) -> Result<Layout, (String, &'static str)> {
        let Some(time) = self.time(hz) else {
            return Err((
                format!("the unit of `{}` is not known", self.odd_time().unwrap_or("time")),
                UNITS,
            ));
        };
        let (node, event) = (self.find(&NODES), self.find(&["event", "name"]));
        let error = event.and_then(|_| self.timed("error", time.scale, hz));
        let gaps = self.kind().filter(|_| has_kinds && event.is_some()).map(|kind| GapColumns {
            kind,
            until: self.timed("until", time.scale, hz),
            lost: self.find(&["lost"]),
            place: self.find(&["where"]),
        });
        let column = |timed: Option<Timed>| timed.map(|timed| timed.column);
        let mut taken = vec![Some(time.column), node, event, column(error)];
        taken.extend(gaps.iter().flat_map(|g| [Some(g.kind), column(g.until), g.lost, g.place]));
        let is_argument = |&at: &usize| !taken.contains(&Some(at)) && !self.names[at].is_empty();
        let arguments = Vec::from_iter((0..self.names.len()).filter(is_argument));
        let mut seen = std::collections::HashSet::new();
        if let Some(name) = self.names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            return Err((
                format!("two columns are called `{name}`"),
                "rename or remove one of them",
            ));
        }
        // An event with fewer arguments than others need not have their empty cells.
        let last = event.or(arguments.last().copied()).max(node).max(Some(time.column));
        Ok(Layout {
            argument_names: arguments.iter().map(|&at| self.names[at].clone()).collect(),
            width: self.names.len(),
            needed: last.map_or(0, |last| last + 1),
            time,
            node,
            event,
            error,
            gaps,
            arguments,
        })
    }
}
