use super::syntax::Span;
use crate::{Error, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The name of a process, a state, a constant, a range or a set.
    Upper,
    /// An action, a variable or a keyword.
    Lower,
    Number,
    /// With its quotes.
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    pub line: u32,
    pub begins_line: bool,
}

impl Token<'_> {
    pub fn span(&self) -> Span {
        self.start..self.start + self.text.len()
    }
}

const PAIRS: [&str; 11] = ["->", "||", "&&", "::", "..", "<<", ">>", "<=", ">=", "==", "!="];
const SINGLES: &str = "()[]{},.:;=|&^+-*/%<>!\\@#'";

/// The last is always [`Kind::End`].
pub fn tokens(source: &Source) -> Result<Vec<Token<'_>>, Error> {
    let (text, mut tokens) = (&source.text, Vec::<Token>::new());
    let (mut start, mut line) = (0, 1);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let word =
            || rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        let error =
            |length, message: &str, help| source.error(start..start + length, message, help);
        let (kind, length) = match first {
            // DOS editors end a file with Ctrl-Z.
            _ if first.is_whitespace() || matches!(first, '\x1a' | '\u{feff}') => {
                (None, first.len_utf8())
            }
            '/' if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(length) => (None, length + 4),
                None => return Err(error(2, "this comment has no end", "close it with `*/`")),
            },
            'A'..='Z' => (Some(Kind::Upper), word()),
            'a'..='z' | '_' => (Some(Kind::Lower), word()),
            '0'..='9' => (Some(Kind::Number), word()),
            '"' => match rest[1..].find(['"', '\n']).filter(|end| rest[1 + end..].starts_with('"'))
            {
                Some(length) => (Some(Kind::Quoted), length + 2),
                None => return Err(error(1, "this text has no end", "close it with `\"`")),
            },
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (Some(Kind::Symbol), 2),
            _ if SINGLES.contains(first) => (Some(Kind::Symbol), 1),
            _ => {
                let help = match first {
                    '→' | '–' | '—' | '−' => "write an arrow as `->`, and a minus as `-`",
                    '‘' | '’' | '“' | '”' => "write plain quotes",
                    _ => {
                        "names have only ASCII letters, digits and `_`, and a comment begins with `//`"
                    }
                };
                return Err(error(first.len_utf8(), &format!("{first:?} is no part of FSP"), help));
            }
        };
        let begins_line = tokens.last().is_none_or(|last| last.line != line);
        tokens.extend(kind.map(|kind| Token {
            kind,
            text: &rest[..length],
            start,
            line,
            begins_line,
        }));
        line += rest[..length].matches('\n').count() as u32;
        start += length;
    }
    let start = tokens.last().map_or(0, |last| last.span().end);
    tokens.push(Token { kind: Kind::End, text: "", start, line, begins_line: true });
    Ok(tokens)
}
