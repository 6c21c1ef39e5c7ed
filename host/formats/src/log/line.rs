//! Finds the lines of a log, and makes text of their bytes.

use std::borrow::Cow;

/// A longer line cannot be read.
pub const MAX_LINE: usize = 64 * 1024;
pub const TOO_LONG: &str = "it is longer than 64 KiB";
/// Between the cells of a table. A tool writes one of these, and a spreadsheet any.
pub const DELIMITERS: [u8; 4] = *b",;\t|";
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The first line's length without and with its end, which is LF, CR or both.
pub fn first(bytes: &[u8], is_last: bool) -> Option<(usize, usize)> {
    match memchr::memchr2(b'\n', b'\r', bytes) {
        Some(at) => Some((at, after(bytes, at, is_last)?)),
        None => (is_last && !bytes.is_empty()).then_some((bytes.len(), bytes.len())),
    }
}

/// Where the next line starts, after one whose end begins `at`.
#[inline]
pub fn after(bytes: &[u8], at: usize, is_last: bool) -> Option<usize> {
    match bytes[at..] {
        [b'\r', b'\n', ..] => Some(at + 2),
        [b'\r'] if !is_last => None,
        _ => Some(at + 1),
    }
}

/// What a log goes on with.
pub enum Next<'a> {
    Line(&'a [u8]),
    TooLong,
    /// More bytes are needed.
    Nothing,
}

/// Counts lines, and passes over those that are too long without keeping them.
#[derive(Default)]
pub struct Lines {
    /// That of the line last given.
    pub number: u64,
    pub is_skipping: bool,
}

impl Lines {
    /// Takes the next line off `bytes`.
    pub fn next<'a>(&mut self, bytes: &mut &'a [u8], is_last: bool) -> Next<'a> {
        if self.is_skipping {
            self.skip(bytes, is_last);
        }
        let all = *bytes;
        match first(all, is_last) {
            Some((length, taken)) => {
                (*bytes, self.number) = (&all[taken..], self.number + 1);
                if length > MAX_LINE { Next::TooLong } else { Next::Line(&all[..length]) }
            }
            None if all.len() > MAX_LINE + 1 => {
                self.number += 1;
                self.skip(bytes, is_last);
                Next::TooLong
            }
            None => Next::Nothing,
        }
    }

    /// Takes what there is of a line that is too long.
    pub fn skip(&mut self, bytes: &mut &[u8], is_last: bool) {
        let line = first(bytes, is_last);
        self.is_skipping = line.is_none();
        // The last byte may be half of the line's end.
        *bytes = &bytes[line.map_or(bytes.len().saturating_sub(1), |(_, taken)| taken)..];
    }
}

pub fn without_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)
}

/// Whether it is a row with nothing in it, as a spreadsheet saves one.
pub fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| DELIMITERS.contains(byte) || b" \"\x1A".contains(byte))
}

/// Such a line stands around a log that was copied from Markdown.
pub fn is_fence(line: &[u8]) -> bool {
    line.starts_with(b"```")
}

/// Without a terminal's colours. Tabs stay.
pub fn uncoloured(line: &[u8]) -> Cow<'_, [u8]> {
    match memchr::memmem::find(line, b"\x1B[") {
        Some(_) => anstream::adapter::strip_str(&text(line)).to_string().into_bytes().into(),
        None => line.into(),
    }
}

/// What is not UTF-8 is most likely from a spreadsheet on Windows.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let windows = |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0;
    str::from_utf8(bytes).map_or_else(windows, Cow::Borrowed)
}

/// Enough of it for a message.
pub fn excerpt(bytes: &[u8]) -> String {
    const SHOWN: usize = 80;
    let text = text(bytes);
    let more = if text.chars().nth(SHOWN).is_some() { "..." } else { "" };
    format!("{}{more}", crate::Printable(&String::from_iter(text.chars().take(SHOWN))))
}
