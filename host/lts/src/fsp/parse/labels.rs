//! Actions, sets and relabellings.

use super::KEYWORDS;
use super::cursor::{Parsed, Parser};
use crate::fsp::lexer::{Kind, Token};
use crate::fsp::syntax::{Expr, ExprKind, Hiding, Labels, Part, Relabel};

impl Parser<'_> {
    pub fn begins_labels(&self, token: Token) -> bool {
        token.kind == Kind::Lower || matches!(token.text, "{" | "[") || self.is_set(token)
    }

    pub fn labels(&mut self) -> Parsed<Labels> {
        let (start, mut parts) = (self.peek().start, vec![self.part()?]);
        loop {
            let next = self.ahead(1);
            // A stray full stop after a declaration does not join it to the next.
            let is_declaration = next.begins_line && KEYWORDS.contains(&next.text);
            let goes_on =
                (self.begins_labels(next) || next.kind == Kind::Number) && !is_declaration;
            if !(self.is_at("[") || goes_on && self.eat(".")) {
                break;
            }
            parts.push(match self.peek().kind {
                Kind::Number => Part::Word(self.take().text.into()),
                _ => self.part()?,
            });
        }
        let except = self.eat("\\").then(|| self.nested(Self::labels)).transpose()?;
        Ok(Labels { span: self.since(start), parts, except: except.map(Box::new) })
    }

    fn part(&mut self) -> Parsed<Part> {
        match self.peek() {
            Token { kind: Kind::Lower, .. } => Ok(Part::Word(self.take().text.into())),
            Token { text: "[", .. } => self.index(),
            token if token.text == "{" || self.is_set(token) => self.set_part(),
            _ => Err(self
                .expected("an action", "an action begins with a small letter, and a set with `{`")),
        }
    }

    /// In braces, or by its name.
    pub fn set(&mut self) -> Parsed<Labels> {
        let (start, part) = (self.peek().start, self.set_part()?);
        Ok(Labels { span: self.since(start), parts: vec![part], except: None })
    }

    fn set_part(&mut self) -> Parsed<Part> {
        if self.peek().kind == Kind::Upper {
            let name = self.name();
            let span = name.span.clone();
            return Ok(Part::Value(Expr { span, kind: ExprKind::Name(name) }));
        }
        self.expect("{", "write a set as {a, b}, or by its name")?;
        let elements = if self.is_at("}") {
            Vec::new()
        } else {
            self.nested(|it| it.list(",", Self::labels))?
        };
        self.expect("}", "commas separate a set's elements")?;
        Ok(Part::Set(elements))
    }

    /// Any number, each in square brackets.
    pub fn indices(&mut self) -> Parsed<Labels> {
        let (start, mut parts) = (self.peek().start, Vec::new());
        while self.is_at("[") {
            parts.push(self.index()?);
        }
        Ok(Labels { span: self.since(start), parts, except: None })
    }

    fn index(&mut self) -> Parsed<Part> {
        self.take();
        let binds = self.peek().kind == Kind::Lower && self.ahead(1).text == ":";
        let variable = binds.then(|| (self.name(), self.take()).0);
        let values = if self.is_at("{") {
            self.set_part()?
        } else {
            let low = self.expression()?;
            if self.eat("..") { Part::Range(low, self.expression()?) } else { Part::Value(low) }
        };
        self.expect("]", "an index is written [2], [0..N] or [i:0..N], each in its own brackets")?;
        Ok(match variable {
            Some(variable) => Part::Binding(variable, values.into()),
            None => values,
        })
    }

    /// Empty if there is none.
    pub fn relabelling(&mut self) -> Parsed<Vec<Relabel>> {
        if self.eat("/") { self.relabels() } else { Ok(Vec::new()) }
    }

    fn relabels(&mut self) -> Parsed<Vec<Relabel>> {
        const HELP: &str = "a relabelling is written /{new/old, other/older}";
        self.expect("{", HELP)?;
        let all = self.list(",", |parser| {
            if parser.is_at("forall") && parser.ahead(1).text == "[" {
                parser.take();
                return Ok(Relabel::ForAll(parser.indices()?, parser.nested(Self::relabels)?));
            }
            let new = parser.labels()?;
            parser.expect("/", HELP)?;
            Ok(Relabel::Pair { new, old: parser.labels()? })
        })?;
        self.expect("}", HELP)?;
        Ok(all)
    }

    pub fn hiding(&mut self) -> Parsed<Option<Hiding>> {
        let keeps = self.is_at("@");
        (self.eat("@") || self.eat("\\"))
            .then(|| Ok(Hiding { keeps, labels: self.set()? }))
            .transpose()
    }
}
