//! A cursor over tokens.

use super::Name;
use super::tokens::{self, Token};
use crate::source::{Mistake, Result, Span};

/// No script that people write comes near it, and no pass over a tree overflows the stack below it.
const MAX_DEPTH: usize = 64;

pub struct Parser {
    tokens: Vec<(Token, Span)>,
    at: usize,
    pub depth: usize,
}

impl Parser {
    pub fn new(text: &str, file: usize) -> Result<Self> {
        Ok(Self { tokens: tokens::split(text, file)?, at: 0, depth: 0 })
    }

    fn entry(&self, ahead: usize) -> &(Token, Span) {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self, ahead: usize) -> &Token {
        &self.entry(ahead).0
    }

    pub fn span(&self) -> Span {
        self.entry(0).1
    }

    pub fn last_span(&self) -> Span {
        self.tokens[self.at.saturating_sub(1).min(self.tokens.len() - 1)].1
    }

    pub fn skip(&mut self) {
        self.at += 1;
    }

    /// Whether this sign or word lies so far ahead.
    pub fn sees(&self, ahead: usize, text: &str) -> bool {
        match self.peek(ahead) {
            Token::Sign(sign) => *sign == text,
            Token::Word(word) => word == text,
            _ => false,
        }
    }

    pub fn sees_name(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Token::Word(_) | Token::Quoted(_)) && !self.sees(ahead, "when")
    }

    pub fn takes(&mut self, text: &str) -> bool {
        let is_there = self.sees(0, text);
        self.at += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, sign: &str, help: &str) -> Result<()> {
        if self.takes(sign) {
            return Ok(());
        }
        let mut mistake = self.unexpected(&format!("`{sign}`"), help);
        if sign == ";" && mistake.help == help {
            // The next token is usually on the next line, where nothing is wrong.
            mistake.span = Span { start: self.last_span().end, ..self.last_span() };
        }
        Err(mistake)
    }

    pub fn unexpected(&self, wanted: &str, help: &str) -> Mistake {
        let found = match self.peek(0) {
            Token::Word(text) | Token::Quoted(text) => format!("`{text}`"),
            Token::Sign(sign) => format!("`{sign}`"),
            Token::Literal(value) => format!("the value {value}"),
            Token::Duration(_) => "a duration".into(),
            Token::End => "the end of the file".into(),
        };
        let follows_a_number =
            self.at > 0 && matches!(self.tokens.get(self.at - 1), Some((Token::Literal(_), _)));
        let help = match &*found {
            "`=`" if wanted != "a name" => "to compare, write `==`",
            "`and`" | "`or`" => "the connectives are `&&`, `||`, `!` and `->`",
            "`s`" | "`ms`" | "`us`" | "`min`" if follows_a_number => {
                "write no space before a unit, as in 5s"
            }
            _ => help,
        };
        self.span().mistake(format!("expected {wanted}, but found {found}"), help)
    }

    pub fn name(&mut self, help: &str) -> Result<Name> {
        match self.peek(0).clone() {
            Token::Word(text) | Token::Quoted(text) if self.sees_name(0) => {
                self.skip();
                Ok(Name { text, span: self.last_span() })
            }
            _ => Err(self.unexpected("a name", help)),
        }
    }

    /// Items with commas between them, and then `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.takes(",") {
            items.push(item(self)?);
        }
        self.expect(close, &format!("end the list with `{close}`, or go on with `,`"))?;
        Ok(items)
    }

    /// The caller puts the depth back.
    pub fn descend(&mut self) -> Result<()> {
        // The whole expression has descended too, but is nested in nothing.
        if self.depth > MAX_DEPTH {
            let message = format!("this is nested more than {MAX_DEPTH} deep");
            return Err(self.span().mistake(message, "give a part of it a name of its own"));
        }
        self.depth += 1;
        Ok(())
    }
}
