//! Splits a file into words, numbers and signs.

use crate::datum::Datum;
use crate::source::{Result, Span};
use std::time::Duration;

/// The longer ones come first.
const SIGNS: [&str; 30] = [
    "->", "&&", "||", "==", "!=", "<=", ">=", "..", "(", ")", "[", "]", "{", "}", ",", ";", "=",
    "<", ">", "+", "-", "*", "/", "%", "!", "?", ":", ".", "&", "|",
];
const UNITS: [(&str, f64); 8] = [
    ("ns", 1.0),
    ("us", 1e3),
    ("µs", 1e3),
    ("ms", 1e6),
    ("s", 1e9),
    ("min", 60e9),
    ("h", 3600e9),
    ("d", 86400e9),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    /// In backticks.
    Quoted(String),
    Literal(Datum),
    Duration(Duration),
    Sign(&'static str),
    End,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The last is always the end.
pub fn split(text: &str, file: usize) -> Result<Vec<(Token, Span)>> {
    let mut tokens: Vec<(Token, Span)> = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let span = |length| Span { file, start, end: start + length };
        let follows_a_name = tokens.last().is_some_and(|(token, span)| {
            span.end == start
                && matches!(token, Token::Word(_) | Token::Quoted(_) | Token::Sign("]"))
        });
        let (token, length) = if first.is_whitespace() {
            (None, first.len_utf8())
        } else if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unended = || span(2).mistake("this comment never ends", "close it with `*/`");
            (None, comment.find("*/").ok_or_else(unended)? + 4)
        } else if first == '\'' && follows_a_name {
            (Some(Token::Sign("'")), 1)
        } else if matches!(first, '\'' | '"' | '`') {
            let help = format!("close it with {first} on the same line");
            let (text, length) = quoted(rest, first)
                .ok_or_else(|| span(1).mistake("this string never ends", help))?;
            let token =
                if first == '`' { Token::Quoted(text) } else { Token::Literal(Datum::text(&text)) };
            (Some(token), length)
        } else if first.is_ascii_digit() {
            let length = number_length(rest);
            (Some(number(&rest[..length], span(length))?), length)
        } else if is_word(first) {
            let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            (Some(Token::Word(rest[..length].into())), length)
        } else if let Some(sign) = SIGNS.into_iter().find(|sign| rest.starts_with(sign)) {
            (Some(Token::Sign(sign)), sign.len())
        } else {
            return Err(
                span(first.len_utf8()).mistake("this character has no meaning here", stray(first))
            );
        };
        tokens.extend(token.map(|token| (token, span(length))));
        start += length;
    }
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, Span { file, start: end, end }));
    Ok(tokens)
}

fn stray(character: char) -> &'static str {
    match character {
        '#' => "a comment starts with `//`",
        '‘' | '’' | '“' | '”' => "write strings in straight quotes, as in 'IDLE'",
        '\u{fffd}' | '\0' => "check that this file is a script, and save it as UTF-8",
        _ => "remove it, or put the name that it is part of in backticks",
    }
}

/// A backslash stays, for the sake of patterns, unless it stands before the quote.
fn quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut content, mut characters) = (String::new(), text.char_indices().skip(1));
    loop {
        match characters.next()? {
            (_, '\n') => return None,
            (end, c) if c == quote => return Some((content, end + 1)),
            (_, '\\') => match characters.next()?.1 {
                '\n' => return None,
                c if c == quote => content.push(c),
                c => content.extend(['\\', c]),
            },
            (_, c) => content.push(c),
        }
    }
}

fn number_length(text: &str) -> usize {
    let goes_on = |&(at, c): &(usize, char)| {
        let before_a_digit = || text[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let in_exponent = || text[..at].ends_with(['e', 'E']) && !text.starts_with("0x");
        is_word(c) || (c == '.' || matches!(c, '-' | '+') && in_exponent()) && before_a_digit()
    };
    text.char_indices().find(|place| !goes_on(place)).map_or(text.len(), |(at, _)| at)
}

fn number(text: &str, span: Span) -> Result<Token> {
    let text = text.replace('_', "");
    let too_large = || span.mistake("this number is too large", "integers and times have 64 bits");
    let (digits, radix) = text.strip_prefix("0x").map_or((&*text, 10), |hex| (hex, 16));
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let integer = i64::from_str_radix(digits, radix).map_err(|_| too_large())?;
        return Ok(Token::Literal(Datum::Int(integer)));
    } else if let Ok(float) = text.parse::<f64>() {
        return float
            .is_finite()
            .then_some(Token::Literal(Datum::Float(float)))
            .ok_or_else(too_large);
    }
    let in_unit =
        |(unit, size): (&str, f64)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * size);
    let help = "a duration ends in ns, us, ms, s, min, h or d, as in 1.5ms";
    let nanos = UNITS.into_iter().find_map(in_unit);
    let nanos =
        nanos.ok_or_else(|| span.mistake("this is neither a number nor a duration", help))?;
    (nanos < 1e18)
        .then(|| Token::Duration(Duration::from_nanos(nanos.round() as u64)))
        .ok_or_else(too_large)
}
