//! Cuts preprocessed lines into tokens, and finds each again in the line that the user wrote.

use crate::source::{Fault, Position};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Character,
    Text,
    Mark,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub at: Position,
}

/// Longer ones first.
const MARKS: &str = "... <<= >>= .. -> ++ -- << >> <= >= == != && || += -= *= /= %= &= ^= |=";

#[derive(Default)]
pub struct Scanner {
    /// The end of the last token that was found in the user's line.
    found: Position,
}

impl Scanner {
    pub fn scan(
        &mut self,
        line: &str,
        at: Position,
        written: &str,
        tokens: &mut Vec<Token>,
    ) -> Result<(), Fault> {
        if (self.found.file, self.found.line) != (at.file, at.line) {
            self.found = Position { column: 0, length: 0, ..at };
        }
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            let (kind, length) = next(rest);
            let (text, after) = rest.split_at(length);
            let at = self.place(text, kind, written);
            if kind == Kind::End {
                return Err(match text.starts_with(['"', '\'']) {
                    true => at.fault("this quote is not closed"),
                    // The preprocessor spells such a character out.
                    false => at
                        .fault(format!(
                            "{} cannot stand in nesC",
                            if rest.starts_with("\\U") {
                                "this character".into()
                            } else {
                                format!("{text:?}")
                            }
                        ))
                        .help("outside comments and strings, write plain ASCII"),
                });
            }
            tokens.push(Token { kind, text: text.into(), at });
            rest = after.trim_start();
        }
        Ok(())
    }

    fn place(&mut self, text: &str, kind: Kind, written: &str) -> Position {
        let from = usize::from(self.found.column);
        let rest = written.get(from..).unwrap_or_default();
        let blank = rest.len() - rest.trim_start().len();
        let is_whole = |&(start, _): &(usize, &str)| {
            !rest[..start].ends_with(is_in_word)
                && !rest[start + text.len()..].starts_with(is_in_word)
        };
        // A macro's name stands where its tokens would, so the next that follows it ends the macro.
        let name = rest[blank..].find(|c| !is_in_word(c)).map_or(rest.len(), |end| blank + end);
        let after_name = rest.len() - rest[name..].trim_start().len();
        let start = match kind {
            Kind::Word => rest.match_indices(text).find(is_whole).map(|(start, _)| start),
            _ => [blank, after_name].into_iter().find(|&start| rest[start..].starts_with(text)),
        };
        let short = |number: usize| number.try_into().unwrap_or(u16::MAX);
        let (column, length) = start.map_or((blank, name - blank), |start| (start, text.len()));
        if start.is_some() {
            self.found.column = short(from + column + length);
        }
        Position { column: short(from + column), length: short(length), ..self.found }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

/// The first token's kind and length. `End` stands for a mistake.
fn next(text: &str) -> (Kind, usize) {
    let first = text.chars().next().unwrap_or_default();
    match first {
        '0'..='9' => {
            let length = text.find(|c| !is_in_word(c) && c != '.').unwrap_or(text.len());
            (Kind::Number, text[..length].find("..").unwrap_or(length))
        }
        '"' | '\'' => {
            let mut is_escaped = false;
            let end = text.bytes().skip(1).position(|byte| {
                let closes = !is_escaped && char::from(byte) == first;
                is_escaped = !is_escaped && byte == b'\\';
                closes
            });
            let kind = if first == '"' { Kind::Text } else { Kind::Character };
            end.map_or((Kind::End, 1), |end| (kind, end + 2))
        }
        _ if is_in_word(first) => (Kind::Word, text.find(|c| !is_in_word(c)).unwrap_or(text.len())),
        _ if first.is_ascii_punctuation() && !"\\`#".contains(first) => {
            (Kind::Mark, MARKS.split(' ').find(|mark| text.starts_with(mark)).map_or(1, str::len))
        }
        _ => (Kind::End, first.len_utf8()),
    }
}

/// The bytes that the inside of a string stands for.
pub fn unescaped(text: &str) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let [first, after @ ..] = rest {
        let (byte, used) = match (first, after) {
            (b'\\', [b'x', digits @ ..]) => digits_of(digits, 16, 2, 1),
            (b'\\', [b'0'..=b'7', ..]) => digits_of(after, 8, 3, 0),
            (b'\\', [b'e', ..]) => (0x1B, 1),
            (b'\\', [letter, ..]) => {
                let named = b"abtnvfr".iter().position(|it| it == letter);
                (named.map_or(*letter, |index| 7 + index as u8), 1)
            }
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &after[used..];
    }
    bytes
}

fn digits_of(text: &[u8], radix: u32, most: usize, skipped: usize) -> (u8, usize) {
    let digits = text.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    let (value, count) =
        digits.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
    (value as u8, skipped + count)
}
