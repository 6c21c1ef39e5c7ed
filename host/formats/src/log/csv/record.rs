//! Cuts a row into cells: eight bytes at a time, and with `csv-core` if it has quotes.

use crate::log::line::{self, MAX_LINE};
use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use std::ops::Range;

/// The cells of one row.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    bytes: &'a [u8],
    cells: &'a [Range<usize>],
}

impl<'a> Record<'a> {
    #[inline]
    pub fn len(self) -> usize {
        self.cells.len()
    }

    /// Empty if the row has no such cell.
    #[inline]
    pub fn cell(self, column: usize) -> &'a [u8] {
        self.cells.get(column).map_or(&[], |cell| &self.bytes[cell.clone()])
    }

    pub fn cells(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(move |column| self.cell(column).trim_ascii())
    }
}

/// The high bit of each byte of `word` that is `byte`.
#[inline]
fn matches(word: u64, byte: u8) -> u64 {
    const LOW: u64 = u64::from_le_bytes([0x7F; 8]);
    let differences = word ^ u64::from_le_bytes([byte; 8]);
    !(((differences & LOW) + LOW) | differences | LOW)
}

#[inline]
fn has_below(word: u64, limit: u8) -> bool {
    word.wrapping_sub(u64::from_le_bytes([limit; 8])) & !word & u64::from_le_bytes([0x80; 8]) != 0
}

pub struct Splitter {
    delimiter: u8,
    cells: Vec<Range<usize>>,
    reader: Option<Box<Reader>>,
    unquoted: Vec<u8>,
}

/// How a row with quotes turns out.
pub enum Quoted<'a> {
    /// Its cells, and its length with its end.
    Row(Record<'a>, usize),
    Unclosed,
    Incomplete,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, cells: Vec::new(), reader: None, unquoted: Vec::new() }
    }

    /// The first row and its length with its end, if it has no quote and more bytes follow it.
    #[inline]
    pub fn plain<'a>(&'a mut self, bytes: &'a [u8]) -> Option<(Record<'a>, usize)> {
        self.cells.clear();
        let mut start = 0;
        for (index, word) in bytes[..bytes.len().min(MAX_LINE)].as_chunks().0.iter().enumerate() {
            let word = u64::from_le_bytes(*word);
            let stops = match has_below(word, b'"' + 1) {
                true => matches(word, b'\n') | matches(word, b'\r') | matches(word, b'"'),
                false => 0,
            };
            let mut delimiters = matches(word, self.delimiter) & !stops & stops.wrapping_sub(1);
            let place = |bits: u64| index * 8 + bits.trailing_zeros() as usize / 8;
            while delimiters != 0 {
                self.cells.push(start..place(delimiters));
                start = place(delimiters) + 1;
                delimiters &= delimiters - 1;
            }
            if stops != 0 {
                let end = Some(place(stops)).filter(|&end| bytes[end] != b'"')?;
                self.cells.push(start..end);
                return Some((
                    Record { bytes, cells: &self.cells },
                    line::after(bytes, end, false)?,
                ));
            }
        }
        None
    }

    /// Any first row, which must not be an empty line. Line ends within quotes are part of it.
    pub fn quoted(&mut self, bytes: &[u8], is_last: bool) -> Quoted<'_> {
        let build = || Box::new(ReaderBuilder::new().delimiter(self.delimiter).build());
        let reader = self.reader.get_or_insert_with(build);
        reader.reset();
        self.cells.clear();
        let allowed = &bytes[..bytes.len().min(MAX_LINE + 1)];
        self.unquoted.resize(self.unquoted.len().max(allowed.len() + 2), 0);
        let (mut read, mut start, mut written) = (0, 0, 0);
        loop {
            let is_past_end = read == allowed.len();
            let input = match is_past_end {
                false => &allowed[read..],
                true if allowed.len() > MAX_LINE => return Quoted::Unclosed,
                true if is_last => b"\n",
                true => return Quoted::Incomplete,
            };
            let (result, taken, given) = reader.read_field(input, &mut self.unquoted[written..]);
            (read, written) = (read + taken, written + given);
            let ReadFieldResult::Field { record_end } = result else {
                if is_past_end {
                    return Quoted::Unclosed;
                }
                continue;
            };
            self.cells.push(start..written);
            start = written;
            if record_end {
                let length = if is_past_end {
                    Some(bytes.len())
                } else {
                    line::after(bytes, read - 1, is_last)
                };
                let record = Record { bytes: &self.unquoted, cells: &self.cells };
                return length.map_or(Quoted::Incomplete, |length| Quoted::Row(record, length));
            }
        }
    }
}
