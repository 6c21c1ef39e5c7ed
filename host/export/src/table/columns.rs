//! Learns a table's columns from its cells, and gives each a name and a type.

use super::spool::Row;
use crate::Error;
use crate::cell::Cell;
use motetrace_formats::Printable;
use std::collections::{HashMap, HashSet};

/// More names than this are data, and not arguments.
pub const MAX_ARGUMENTS: usize = 4096;

/// Every table begins with these. Our reader takes the first column that has such a name, so an
/// argument called `time` or `error` stays one.
const FIRST: [&str; 8] = motetrace_formats::log::EXPORTED_COLUMNS;
/// Those of them that hold text. The others hold integers.
const TEXTS: [&str; 3] = ["kind", "event", "where"];

/// A float holds every integer up to this.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Integer,
    Unsigned,
    Float,
    Bytes,
    Text,
}

pub struct Column {
    pub name: String,
    pub holds: Type,
}

/// What a column has had so far.
#[derive(Default)]
struct Seen {
    /// A bit for each [`Type`].
    types: u8,
    has_negative: bool,
    has_huge: bool,
}

impl Seen {
    fn add(&mut self, cell: &Cell) {
        let holds = match *cell {
            Cell::Bool(_) => Type::Bool,
            Cell::Integer(number) => {
                self.has_negative |= number < 0;
                self.has_huge |= number.unsigned_abs() > EXACT;
                Type::Integer
            }
            Cell::Unsigned(_) => Type::Unsigned,
            Cell::Float(_) => Type::Float,
            Cell::Text(_) => Type::Text,
            Cell::Bytes(_) => Type::Bytes,
        };
        self.types |= 1 << holds as u8;
    }

    /// The narrowest type that changes no value, if there were any.
    fn narrowest(&self) -> Option<Type> {
        let only = |types: &[Type]| {
            self.types & !types.iter().fold(0, |bits, &holds| bits | 1 << holds as u8) == 0
        };
        let fits = [
            (Type::Bool, only(&[Type::Bool])),
            (Type::Bytes, only(&[Type::Bytes])),
            (Type::Integer, only(&[Type::Integer])),
            (Type::Unsigned, only(&[Type::Integer, Type::Unsigned]) && !self.has_negative),
            (Type::Float, only(&[Type::Integer, Type::Float]) && !self.has_huge),
        ];
        (self.types != 0).then(|| fits.iter().find(|it| it.1).map_or(Type::Text, |it| it.0))
    }
}

/// A column is known by its number, in the order of first use.
pub struct Columns {
    seen: Vec<Seen>,
    ours: Vec<(&'static str, usize)>,
    arguments: HashMap<String, usize>,
}

/// The columns in their last order.
pub struct Header {
    pub columns: Vec<Column>,
    /// By number, unless it is left out.
    places: Vec<Option<usize>>,
}

impl Columns {
    pub fn new() -> Self {
        let ours = FIRST.iter().zip(0..).map(|(&name, number)| (name, number)).collect();
        Self { seen: FIRST.map(|_| Seen::default()).into(), ours, arguments: HashMap::new() }
    }

    fn note(&mut self, number: usize, cell: &Cell) -> usize {
        self.seen.resize_with(self.seen.len().max(number + 1), Seen::default);
        self.seen[number].add(cell);
        number
    }

    /// The column for one of our own fields.
    pub fn ours(&mut self, name: &'static str, cell: &Cell) -> usize {
        let known = self.ours.iter().find(|column| column.0 == name).map(|column| column.1);
        let number = known.unwrap_or(self.seen.len());
        self.ours.extend(known.is_none().then_some((name, number)));
        self.note(number, cell)
    }

    /// The column for an argument.
    pub fn argument(&mut self, name: &str, cell: &Cell) -> Result<usize, Error> {
        let number = match self.arguments.get(name) {
            Some(&number) => number,
            None if self.arguments.len() == MAX_ARGUMENTS => {
                return Err(Error::TooWide(name.into()));
            }
            None => *self.arguments.entry(name.into()).or_insert(self.seen.len()),
        };
        Ok(self.note(number, cell))
    }

    /// The first columns, the arguments, and then the rest of ours. Of two with one name, the
    /// earlier keeps it.
    pub fn header(mut self, has_runs: bool, has_outline: bool) -> Header {
        self.ours
            .retain(|&(name, _)| (has_runs || name != "run") && (has_outline || name != "about"));
        // It shows our reader where the arguments end.
        self.ours[FIRST.len()..].sort_by_key(|&(name, _)| name != "about");
        let mut arguments = Vec::from_iter(self.arguments);
        arguments.sort_by_key(|column| column.1);
        let (first, rest) = self.ours.split_at(FIRST.len());
        let ours = |&(name, number): &(&'static str, usize)| (name, "motetrace_", number);
        let arguments = arguments.iter().map(|(name, number)| (name.as_str(), "arg_", *number));
        let mut all: Vec<(&str, &str, usize)> = first.iter().map(ours).collect();
        all.extend(arguments);
        for column in rest {
            all.push(ours(column));
        }
        let mut taken = HashSet::new();
        let mut header = Header { columns: Vec::new(), places: vec![None; self.seen.len()] };
        for (name, prefix, number) in all {
            let usual = match FIRST.get(number) {
                Some(name) if !TEXTS.contains(name) => Type::Integer,
                _ => Type::Text,
            };
            let holds = self.seen[number].narrowest().unwrap_or(usual);
            header.places[number] = Some(header.columns.len());
            header.columns.push(Column { name: unique(name, prefix, &mut taken), holds });
        }
        header
    }
}

/// A name that is no number and no formula, and that differs from the others even for SQL, which
/// ignores letter case.
fn unique(name: &str, prefix: &str, taken: &mut HashSet<String>) -> String {
    let mut name = Printable(name).to_string();
    while !name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        || !taken.insert(name.to_lowercase())
    {
        name.insert_str(0, prefix);
    }
    name
}

impl Header {
    /// A row's cells from left to right, each with its place.
    pub fn arrange(&self, row: Row) -> Vec<(usize, Cell)> {
        let place = |(number, cell)| Some((self.places.get(number).copied().flatten()?, cell));
        let mut cells: Vec<(usize, Cell)> = row.cells().filter_map(place).collect();
        cells.sort_by_key(|cell| cell.0);
        cells.dedup_by_key(|cell| cell.0);
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_gets_the_narrowest_type_that_changes_no_value() {
        use Cell::{Bool, Float, Integer, Unsigned};
        for (cells, expected) in [
            ([Integer(-1), Integer(i64::MAX)], Type::Integer),
            ([Integer(1), Unsigned(u64::MAX)], Type::Unsigned),
            ([Integer(-1), Unsigned(u64::MAX)], Type::Text),
            ([Integer(1), Float(0.5)], Type::Float),
            ([Integer(i64::MAX), Float(0.5)], Type::Text),
            ([Integer(1), Bool(true)], Type::Text),
        ] {
            let mut seen = Seen::default();
            cells.iter().for_each(|cell| seen.add(cell));
            assert_eq!(seen.narrowest(), Some(expected), "{cells:?}");
        }
    }
}
