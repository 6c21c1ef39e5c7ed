//! Names for the fields of a packet, which make an event of it.

use super::{Message, Version};
use crate::patterns::is_identifier;
use motetrace_events::{Event, Point, Value};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

const FORM: &str = "write NAME=TYPE:FIELD:u16,FIELD:u8, as in 'reading=6:node:u16,level:u8'";
/// A field with this name is passed over.
const UNNAMED: &str = "_";

#[derive(Clone, Copy, Debug)]
enum Encoding {
    /// Whether it is signed, and whether it is big-endian if the layout says.
    Integer(bool, Option<bool>),
    Bytes,
}

#[derive(Clone, Debug)]
struct Field {
    is_named: bool,
    size: usize,
    encoding: Encoding,
}

/// `NAME=TYPE:FIELD:u16,...`: an Active Message of that type is the event `NAME`.
#[derive(Clone, Debug)]
pub struct Layout {
    text: String,
    kind: u8,
    fields: Vec<Field>,
    point: Arc<Point>,
}

/// `u16`, `i32le`, or a number of bytes.
fn encoding(text: &str) -> Option<(usize, Encoding)> {
    if let Ok(size @ 1..) = text.parse::<u8>() {
        return Some((size.into(), Encoding::Bytes));
    }
    let ordered = |(suffix, is_big)| Some((text.strip_suffix(suffix)?, Some(is_big)));
    let (text, is_big) =
        [("be", true), ("le", false)].into_iter().find_map(ordered).unwrap_or((text, None));
    let bits = text
        .strip_prefix(['u', 'i'])?
        .parse::<usize>()
        .ok()
        .filter(|it| [8, 16, 32, 64].contains(it))?;
    Some((bits / 8, Encoding::Integer(text.starts_with('i'), is_big)))
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, rest) =
            text.split_once('=').filter(|it| is_identifier(it.0.trim())).ok_or(FORM)?;
        let (kind, list) = rest.split_once(':').unwrap_or((rest, ""));
        let kind = match Value::of_text(kind.trim()) {
            Value::Integer(number @ 0..=255) => number as u8,
            _ => {
                return Err(format!(
                    "`{kind}` is no type of Active Message, from 0 to 255; {FORM}"
                ));
            }
        };
        let (mut arguments, mut fields) = (Vec::<String>::new(), Vec::new());
        for field in list.split(',').map(str::trim).filter(|field| !field.is_empty()) {
            let parts = field.split_once(':').map(|(name, rest)| (name.trim(), rest.trim()));
            let parts =
                parts.filter(|it| is_identifier(it.0)).and_then(|it| Some((it.0, encoding(it.1)?)));
            let (name, (size, encoding)) = parts.ok_or(format!(
                "`{field}` is no field; write NAME:u8, u16, u32 or u64, or i8 to i64, perhaps with \
                 le or be after it, or NAME:4 for so many bytes"
            ))?;
            if arguments.iter().any(|known| known == name) {
                return Err(format!("two fields are called `{name}`"));
            }
            arguments.extend((name != UNNAMED).then(|| name.into()));
            fields.push(Field { is_named: name != UNNAMED, size, encoding });
        }
        let point = Point { name: name.trim().into(), arguments, ..Point::default() }.into();
        Ok(Self { text: text.into(), kind, fields, point })
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Layout {
    /// That of its events.
    pub fn point(&self) -> Arc<Point> {
        self.point.clone()
    }

    /// Whether it is meant for this message, however long that is.
    pub fn is_for(&self, message: &Message) -> bool {
        self.kind == message.kind
    }

    /// Nothing if the message is too short. What follows the last field is passed over.
    pub fn read(&self, message: &Message) -> Option<Event> {
        let (mut rest, mut values) = (message.data, Vec::new());
        for &Field { is_named, size, encoding } in &self.fields {
            let bytes = rest.split_off(..size)?;
            values.extend(is_named.then(|| match encoding {
                Encoding::Bytes => Value::Bytes(bytes.to_vec()),
                Encoding::Integer(is_signed, is_big) => {
                    // 2.x has network types, and 1.x sends the AVR's own.
                    let is_big = is_big.unwrap_or(message.version == Version::Two);
                    let byte =
                        |place| i128::from(bytes[if is_big { place } else { size - 1 - place }]);
                    let number = (0..size).fold(0, |number, place| number << 8 | byte(place));
                    let is_negative = is_signed && byte(0) >= 0x80;
                    Value::Integer(number - (i128::from(is_negative) << (8 * size)))
                }
            }));
        }
        Some(Event { point: self.point(), values, boot: None, cycles: None })
    }
}
