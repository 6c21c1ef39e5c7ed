//! Text as people save it, and errors that point into it. Internal to motetrace: this API may
//! change in any release.
#![forbid(unsafe_code)]

mod limit;

pub use limit::Limit;

use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fmt;
use std::io::Read;
use std::ops::Range;

/// An error shows so many characters of a line before, at and after its place.
const MAX_SHOWN: usize = 160;

/// Whether a file that starts with these bytes is UTF-16 text with a byte order mark.
pub fn is_utf16(start: &[u8]) -> bool {
    matches!(start, [0xFF, 0xFE, 1..=255, 0, ..] | [0xFE, 0xFF, 0, 1..=255, ..])
}

/// Turns text with a byte order mark into UTF-8 without one. Other bytes pass unchanged.
pub fn to_utf8(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// The text of a whole file, with `\n` at the end of each line. A byte that is not UTF-8, as in a
/// comment from a Windows code page, becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    let mut utf8 = Vec::new();
    // Reading from a slice cannot fail.
    let _ = to_utf8(bytes).read_to_end(&mut utf8);
    String::from_utf8_lossy(&utf8).replace("\r\n", "\n").replace('\r', "\n")
}

/// A mistake in a text file. It prints with the line and a caret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    message: String,
    file: String,
    number: usize,
    column: usize,
    before: String,
    marked: String,
    after: String,
}

/// What the eye cannot tell of a marked place, or what came with text that was pasted.
fn hidden_cause(line: &str, marked: &str) -> Option<String> {
    let cause = |c: char| {
        let what = match c {
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {
                "is invisible, so delete it"
            }
            '\u{ff01}'..='\u{ff5e}' => "is a full-width character, so type the plain one",
            _ if c.is_whitespace() && !c.is_ascii() => {
                "only looks like a space, so type a plain one"
            }
            _ => return None,
        };
        Some(format!("U+{:04X} here {what}", u32::from(c)))
    };
    let fence = || "this line is a fence from Markdown, so delete it".into();
    marked.chars().find_map(cause).or_else(|| line.starts_with("```").then(fence))
}

impl Diagnostic {
    /// A mistake at the bytes `span` of `text`, which is what `file` holds.
    pub fn new(message: impl Into<String>, file: &str, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        let end = text.floor_char_boundary(span.end).clamp(start, line_end);
        let shown = |part: &str| match part.char_indices().nth(MAX_SHOWN) {
            Some((at, _)) => part[..at].replace(char::is_control, " ") + "...",
            None => part.replace(char::is_control, " "),
        };
        let before = &text[line_start..start];
        let hidden = before.char_indices().nth_back(MAX_SHOWN - 1).map_or(0, |(at, _)| at);
        let dots = if hidden > 0 { "..." } else { "" };
        let suspect = &text[start..text.ceil_char_boundary(end.max(start + 1).min(text.len()))];
        let cause = hidden_cause(&text[line_start..], suspect).map(|cause| format!("; {cause}"));
        Self {
            message: message.into() + &cause.unwrap_or_default(),
            file: file.into(),
            number: text[..start].matches('\n').count() + 1,
            column: before.chars().count() + 1,
            before: dots.to_owned() + &shown(&before[hidden..]),
            marked: shown(&text[start..end]),
            after: shown(&text[end..line_end]),
        }
    }

    /// For a text that was only this line of its file.
    #[must_use]
    pub fn on_line(self, number: usize) -> Self {
        Self { number, ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, file, number, column, before, marked, after } = self;
        let margin = " ".repeat(number.to_string().len());
        let (indent, carets) =
            (" ".repeat(before.chars().count()), "^".repeat(marked.chars().count().max(1)));
        writeln!(f, "{message}\n{margin}--> {file}:{number}:{column}")?;
        write!(f, "{number} | {before}{marked}{after}\n{margin} | {indent}{carets}")
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_save_a_file_gives_the_same_text() {
        let utf16: Vec<u8> =
            "\u{feff}a = 1\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(is_utf16(&utf16));
        for bytes in [&b"a = 1\nb"[..], b"\xEF\xBB\xBFa = 1\r\nb", b"a = 1\rb", &utf16] {
            assert_eq!(decode(bytes), "a = 1\nb");
        }
    }

    #[test]
    fn a_long_line_is_shown_only_around_the_mistake() {
        let text = "é".repeat(1000) + "!" + &"b".repeat(1000);
        let (before, after, indent) = ("é".repeat(160), "b".repeat(160), " ".repeat(163));
        assert_eq!(
            Diagnostic::new("no good", "f", &text, 2000..2001).to_string(),
            format!("no good\n --> f:1:1001\n1 | ...{before}!{after}...\n  | {indent}^")
        );
    }

    #[test]
    fn the_caret_stands_under_the_mistake() {
        let text = "# é\nnamé = bad\n";
        let start = text.find("bad").unwrap();
        assert_eq!(
            Diagnostic::new("no good", "n.toml", text, start..99).to_string(),
            "no good\n --> n.toml:2:8\n2 | namé = bad\n  |        ^^^"
        );
    }
}
