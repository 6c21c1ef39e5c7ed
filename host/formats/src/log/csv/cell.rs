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

/// How a table writes its numbers, as far as it has shown.
pub struct Notation {
    has_decimal_commas: bool,
}

impl Notation {
    pub fn new(delimiter: u8) -> Self {
        Self { has_decimal_commas: delimiter == b';' }
    }

    /// Whether a number may be either a thousand times more or less, as `1,234` may.
    fn is_ambiguous(&self, text: &[u8]) -> bool {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        let is_grouped = matches!(digits, [b'1'..=b'9', .., b',', _, _, _] if digits.len() < 8);
        is_grouped && !self.has_decimal_commas
    }

    #[inline]
    pub fn time(&mut self, text: &[u8], scale: Scale) -> Result<u64, Box<Fault>> {
        scale.plain_ns(text).map_or_else(|| self.unusual_time(text.trim_ascii(), scale), Ok)
    }

    fn unusual_time(&mut self, text: &[u8], scale: Scale) -> Result<u64, Box<Fault>> {
        let fault = |what: &str, help| {
            Box::new(Fault { cause: format!("the time `{}` {what}", line::excerpt(text)), help })
        };
        if self.is_ambiguous(text) {
            let help = "save the numbers with a decimal point, and with nothing between thousands";
            return Err(fault("may have a decimal comma or one between thousands", help));
        }
        let is_date = text.len() >= 10 && text.iter().any(|byte| b"-/:".contains(byte));
        let date = || is_date.then(|| dates::utc_ns(&line::text(text))).flatten();
        if let Some(ns) = scale.ns(text) {
            self.has_decimal_commas |= text.contains(&b',');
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
        match text.first_chunk() {
            Some(b"True" | b"true") if text.len() == 4 => Cell::Bool(true),
            Some(b"Fals" | b"fals") if text[4..] == *b"e" => Cell::Bool(false),
            _ if text.is_empty() => Cell::EMPTY,
            _ => match whole(text).and_then(|number| number.try_into().ok()) {
                Some(number) => Cell::Integer(number),
                None => self.unusual_value(text.trim_ascii(), cells),
            },
        }
    }

    fn unusual_value(&mut self, text: &[u8], cells: &mut Cells) -> Cell {
        match text {
            b"" | b"#" => Cell::EMPTY,
            _ => self.number(text).unwrap_or_else(|| cells.word(text, || word(text))),
        }
    }

    fn number(&mut self, bytes: &[u8]) -> Option<Cell> {
        let starts_so = matches!(bytes, [b'0'..=b'9' | b'-' | b'+' | b'.', ..]);
        let text = str::from_utf8(starts_so.then_some(bytes)?).ok()?;
        if let Some(integer) = integer(text) {
            return integer.try_into().ok().map(Cell::Integer);
        }
        let float: f64 = match text.contains(',') && !self.is_ambiguous(bytes) {
            true => {
                text.replace(',', ".").parse().ok().inspect(|_| self.has_decimal_commas = true)?
            }
            false => text.parse().ok()?,
        };
        float.is_finite().then_some(Cell::Float(float))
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
