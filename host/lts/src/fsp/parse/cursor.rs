//! The parser's place among the tokens.

use crate::fsp::lexer::{self, Kind, Token};
use crate::fsp::syntax::{Name, Span};
use crate::{Error, Source};
use foldhash::HashSet;

/// Of brackets and the like. The parser and all that walks its tree recurse so deep.
const MAX_DEPTH: usize = 100;

pub type Parsed<T> = Result<T, Error>;

pub struct Parser<'a> {
    pub source: &'a Source,
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    /// A set's name can stand where a process's can.
    sets: HashSet<&'a str>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source) -> Parsed<Self> {
        let tokens = lexer::tokens(source)?;
        let declarations = tokens.windows(3).filter(|it| it[0].text == "set" && it[2].text == "=");
        let sets = declarations.map(|it| it[1].text).collect();
        Ok(Self { source, tokens, next: 0, depth: 0, sets })
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.peek().text == text
    }

    pub fn is_set(&self, token: Token) -> bool {
        token.kind == Kind::Upper && self.sets.contains(token.text)
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        self.next += usize::from(is_there);
        is_there
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> Span {
        start..self.tokens[self.next.saturating_sub(1)].span().end.max(start)
    }

    pub fn expected(&self, what: &str, help: &str) -> Error {
        let found = match self.peek() {
            Token { kind: Kind::End, .. } => "the file ends".into(),
            token => format!("found `{}`", token.text),
        };
        self.source.error(self.peek().span(), format!("expected {what}, but {found}"), help)
    }

    pub fn expect(&mut self, text: &str, help: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"), help)) }
    }

    pub fn name(&mut self) -> Name {
        let token = self.take();
        Name { text: token.text.into(), span: token.span(), line: token.line }
    }

    pub fn upper(&mut self, what: &str) -> Parsed<Name> {
        if self.peek().kind != Kind::Upper {
            return Err(self.expected(what, "such a name begins with a capital letter"));
        }
        Ok(self.name())
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        // What stands in the innermost bracket comes through here too, and is no level itself.
        if self.depth > MAX_DEPTH {
            let message = format!("this is nested more than {MAX_DEPTH} deep");
            return Err(self.source.error(
                self.peek().span(),
                message,
                "give an inner part a name of its own; each bracket, operator and `if` around it is a level",
            ));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// One or more.
    pub fn list<T>(
        &mut self,
        separator: &str,
        parse: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut all = vec![parse(self)?];
        while self.eat(separator) {
            all.push(parse(self)?);
        }
        Ok(all)
    }
}
