//! Reads one cell, as a time or as a value.

use crate::dates;
use crate::log::cells::{Cell, Cells};
use crate::log::line;
use crate::log::time::{Scale, clock_ns, whole};
use motetrace_events::Value;

/// Why a row cannot be read.
pub struct Fault {
    pub cause: String,
    pub help: &'static str,
}

impl Fault {
    /// In a box, so that a result that may hold one stays small.
    #[cold]
    pub fn new(cause: impl Into<String>, help: &'static str) -> Box<Self> {
        Box::new(Self { cause: cause.into(), help })
    }
}

const TRUE: u32 = u32::from_le_bytes(*b"true");
const FALS: u32 = u32::from_le_bytes(*b"fals");
const PLAIN_NUMBERS: &str = "save numbers as in -1234.5, with nothing between thousands";

/// How a table writes its numbers, as far as it has shown.
pub struct Notation {
    has_decimal_commas: bool,
    has_decimal_points: bool,
    /// What the user is yet to be told of a cell that may be misread. Only the first is told.
    pub doubt: Option<Box<Fault>>,
    has_doubted: bool,
}

/// Whether this mark may stand between thousands, as in `1,234`.
fn is_grouped(text: &[u8], mark: u8) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    matches!(digits, [b'1'..=b'9', .., at, _, _, _] if *at == mark && digits.len() < 8)
}

/// As in `1,200`, `1 200.5`, `(3.5)` or `3.5-`.
fn is_dressed_number(text: &[u8]) -> bool {
    let text = line::text(text);
    let is_dress = |c| ",'() \u{a0}\u{202f}".contains(c);
    let bare = text.strip_suffix('-').unwrap_or(&text).replace(is_dress, "");
    bare.len() < text.len() && bare.parse::<f64>().is_ok_and(f64::is_finite)
}

impl Notation {
    pub fn new(delimiter: u8) -> Self {
        let has_decimal_commas = delimiter == b';';
        Self {
            has_decimal_commas,
            has_decimal_points: !has_decimal_commas,
            doubt: None,
            has_doubted: false,
        }
    }

    fn is_ambiguous(&self, text: &[u8]) -> bool {
        !self.has_decimal_commas && is_grouped(text, b',')
    }

    fn raise_doubt(&mut self, text: &[u8], reading: &str) {
        if !std::mem::replace(&mut self.has_doubted, true) {
            let cause =
                format!("`{}` and any cells like it are read {reading}", line::excerpt(text));
            self.doubt = Some(Fault::new(cause, PLAIN_NUMBERS));
        }
    }

    /// Learns from a number that was read.
    fn follow(&mut self, text: &[u8]) {
        self.has_decimal_commas = self.has_decimal_commas || text.contains(&b',');
        if !self.has_decimal_points && text.contains(&b'.') {
            match is_grouped(text, b'.') {
                true => self.raise_doubt(text, "with a decimal point, and not as thousands"),
                false => self.has_decimal_points = true,
            }
        }
    }

    #[inline]
    pub fn time(&mut self, text: &[u8], scale: Scale) -> Result<u64, Box<Fault>> {
        match scale.plain_ns(text) {
            Some(ns) if self.has_decimal_points || !text.contains(&b'.') => Ok(ns),
            _ => self.unusual_time(text.trim_ascii(), scale),
        }
    }

    fn unusual_time(&mut self, text: &[u8], scale: Scale) -> Result<u64, Box<Fault>> {
        let fault = |what: &str, help| {
            Fault::new(format!("the time `{}` {what}", line::excerpt(text)), help)
        };
        if self.is_ambiguous(text) {
            return Err(fault("may have a decimal comma or one between thousands", PLAIN_NUMBERS));
        }
        let date = || date_ns(&line::text(text));
        if let Some(ns) = scale.ns(text) {
            self.follow(text);
            Ok(ns)
        } else if let (Scale::Decimal(_), Some(ns)) = (scale, clock_ns(text).or_else(date)) {
            Ok(ns)
        } else if text.starts_with(b"-") {
            Err(fault("is negative", "count from the first row, or from before it"))
        } else if Scale::Decimal(0).ns(text).is_some() {
            Err(fault("is too large", "name its unit in the header, as in time_ms or time_ns"))
        } else {
            let help = "write a number such as 12.5, or a date with its year first, as in 2026-12-25 14:05:00.25";
            Err(fault("is not understood", help))
        }
    }

    #[inline]
    pub fn value(&mut self, text: &[u8], cells: &mut Cells) -> Cell {
        // As one word, in which bit 5 of the first letter makes it lower case.
        match text.first_chunk().map(|head| u32::from_le_bytes(*head) | 0x20) {
            Some(TRUE) if text.len() == 4 => Cell::Bool(1),
            Some(FALS) if matches!(text, [_, _, _, _, b'e']) => Cell::Bool(0),
            _ if text.is_empty() => Cell::EMPTY,
            _ => match whole(text).and_then(|number| number.try_into().ok()) {
                Some(number) => Cell::Integer(number),
                None => self.unusual_value(text.trim_ascii(), cells),
            },
        }
    }

    #[inline(never)]
    fn unusual_value(&mut self, text: &[u8], cells: &mut Cells) -> Cell {
        if matches!(text, b"" | b"#") {
            return Cell::EMPTY;
        } else if let Some(number) = self.number(text) {
            return number;
        }
        cells.word(text, || {
            if !self.has_doubted && is_dressed_number(text) {
                self.raise_doubt(text, "as text, and not as numbers");
            }
            word(text)
        })
    }

    fn number(&mut self, bytes: &[u8]) -> Option<Cell> {
        if let Some(rest @ [b'0'..=b'9', ..]) = bytes.strip_prefix("\u{2212}".as_bytes()) {
            return self.number(&[b"-", rest].concat());
        }
        let starts_so = matches!(bytes, [b'0'..=b'9' | b'-' | b'+' | b'.', ..]);
        let text = str::from_utf8(starts_so.then_some(bytes)?).ok()?;
        if let Some(integer) = integer(text) {
            return integer.try_into().ok().map(Cell::Integer);
        }
        let float = text.parse::<f64>().ok().or_else(|| {
            let has_comma = text.contains(',') && !self.is_ambiguous(bytes);
            has_comma.then(|| text.replace(',', ".").parse().ok()).flatten()
        });
        let float = float.filter(|float| float.is_finite())?;
        self.follow(bytes);
        Some(Cell::Float(float.to_bits()))
    }
}

/// Also as in `25.12.2026 14:05`: with points, the day always comes first.
fn date_ns(text: &str) -> Option<u64> {
    let (date, time) = text.split_once(' ').unwrap_or((text, "00:00"));
    match Vec::from_iter(date.split('.'))[..] {
        [day, month, year] if year.len() == 4 => {
            dates::utc_ns(&format!("{year}-{month}-{day} {time}"))
        }
        _ => dates::utc_ns(text),
    }
}

fn integer(text: &str) -> Option<i128> {
    match text.strip_prefix("0x") {
        Some(hex) => i128::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}

fn word(bytes: &[u8]) -> Value {
    let text = line::text(bytes);
    let is_among = |words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match (is_among(["true", "yes"]), is_among(["false", "no"])) {
        (false, false) => {
            integer(&text).map_or_else(|| Value::Text(text.as_ref().into()), Value::Integer)
        }
        (truth, _) => Value::Bool(truth),
    }
}
