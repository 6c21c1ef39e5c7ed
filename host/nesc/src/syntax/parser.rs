//! Walks over the tokens, and knows which names are types.

use super::tokens::{Kind, Token};
use super::tree::{Declaration, Name};
use crate::source::{Error, Fault, Position, Span};
use std::collections::HashMap;
use std::rc::Rc;

/// Why parsing has ended.
#[derive(Debug)]
pub enum Stop {
    /// A mistake in these tokens.
    Here(Fault),
    /// A mistake in a file that they name.
    Elsewhere(Error),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Here(fault)
    }
}

pub(super) type Parsed<T> = Result<T, Stop>;

/// The rest of the application. A file that is named is read at once, since its types count from there on.
pub(crate) trait Dependencies {
    fn need(&mut self, kind: &str, name: &Name) -> Result<(), Stop>;
    fn is_type(&self, name: &str) -> bool;
    fn declare(&mut self, declaration: Declaration, type_names: Vec<Rc<str>>);
}

/// Parses nesC. Its public part serves languages that have C's expressions in them.
pub struct Parser<'a> {
    tokens: Vec<Token>,
    end: Token,
    next: usize,
    depth: usize,
    /// The deepest level of anything in the present chain.
    reached: usize,
    /// For each open scope, its names, and whether each is a type.
    pub(super) scopes: Vec<HashMap<Rc<str>, bool>>,
    pub(super) dependencies: &'a mut dyn Dependencies,
    /// Leaves `->`, `<->`, `[]` and `<>` to a temporal formula.
    pub(super) in_formula: bool,
}

/// Of the tree. The parser and all later stages recurse so deep.
const MAX_DEPTH: usize = 250;

const RESERVED: &str = "if else while do for switch case default break continue return goto sizeof \
    struct union enum typedef static extern const void int char long short signed unsigned \
    call signal post atomic task command event";

impl<'a> Parser<'a> {
    pub(crate) fn new(tokens: Vec<Token>, dependencies: &'a mut dyn Dependencies) -> Self {
        let at = tokens.last().map(|token| token.at).unwrap_or_default();
        let end = Token { kind: Kind::End, text: "".into(), at };
        let scopes = vec![HashMap::new()];
        Self { tokens, end, next: 0, depth: 0, reached: 0, scopes, dependencies, in_formula: false }
    }

    pub(super) fn token(&self, ahead: usize) -> &Token {
        self.tokens.get(self.next + ahead).unwrap_or(&self.end)
    }

    /// The text of a token that is yet to come; empty at the end.
    pub fn peek(&self, ahead: usize) -> &str {
        &self.token(ahead).text
    }

    /// Where the next token stands.
    pub fn here(&self) -> Position {
        self.token(0).at
    }

    /// Where the last token stood.
    pub fn last(&self) -> Position {
        self.tokens.get(self.next.wrapping_sub(1)).unwrap_or(&self.end).at
    }

    /// How far it has come, for [`Self::go_back`].
    pub fn progress(&self) -> usize {
        self.next
    }

    /// What it has passed since then.
    pub fn since(&self, progress: usize) -> Span {
        let tokens = self.tokens.get(progress..self.next).unwrap_or_default();
        let is_tight = |one: &str, next: &str| {
            ["(", "[", ".", "!"].contains(&one)
                || [")", "]", ".", ","].contains(&next)
                || (one, next) == ("<", ">")
        };
        let is_applied =
            |one: &Token, next: &str| one.kind == Kind::Word && ["(", "["].contains(&next);
        let mut expanded = String::from(tokens.first().map_or("", |it| &it.text));
        for (one, next) in tokens.iter().zip(tokens.iter().skip(1)) {
            expanded.extend([
                if is_tight(&one.text, &next.text) || is_applied(one, &next.text) {
                    ""
                } else {
                    " "
                },
                &next.text,
            ]);
        }
        Span {
            first: tokens.first().unwrap_or(&self.end).at,
            last: self.last(),
            expanded: expanded.into(),
        }
    }

    /// Returns to an earlier token.
    pub fn go_back(&mut self, progress: usize) {
        self.next = progress;
    }

    pub(super) fn take(&mut self) -> Token {
        let token = self.token(0).clone();
        self.next += 1;
        token
    }

    /// Whether these tokens come next. Spaces separate them.
    pub fn sees(&self, tokens: &str) -> bool {
        tokens.split(' ').enumerate().all(|(ahead, text)| self.peek(ahead) == text)
    }

    /// Passes these tokens, if they come next.
    pub fn eat(&mut self, tokens: &str) -> bool {
        let sees = self.sees(tokens);
        self.next += if sees { tokens.split(' ').count() } else { 0 };
        sees
    }

    /// Passes the next token if it is one of these.
    pub(super) fn eat_one_of(&mut self, tokens: &'static str) -> Option<&'static str> {
        let found = tokens.split_whitespace().find(|text| self.peek(0) == *text)?;
        self.next += 1;
        Some(found)
    }

    /// Passes a token that must come next.
    pub fn expect(&mut self, text: &str) -> Result<(), Stop> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`")).into()) }
    }

    /// The mistake that something else comes next.
    pub fn expected(&self, what: &str) -> Fault {
        match self.token(0).kind {
            Kind::End => self.here().fault(format!("expected {what}, but the text ends here")),
            _ => self.here().fault(format!("expected {what}, and not `{}`", self.peek(0))),
        }
    }

    /// Whether a token that is yet to come is an identifier.
    pub fn is_name(&self, ahead: usize) -> bool {
        let token = self.token(ahead);
        token.kind == Kind::Word && !RESERVED.split_whitespace().any(|word| word == &*token.text)
    }

    /// An identifier.
    pub fn name(&mut self) -> Result<Name, Stop> {
        if self.is_name(0) { self.word() } else { Err(self.expected("a name").into()) }
    }

    /// An identifier or a keyword.
    pub fn word(&mut self) -> Result<Name, Stop> {
        if self.token(0).kind != Kind::Word {
            return Err(self.expected("a name").into());
        }
        let Token { text, at, .. } = self.take();
        Ok(Name { text, at })
    }

    /// Items with commas between them, and the token that closes the list.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Stop>,
    ) -> Result<Vec<T>, Stop> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.sees(close) {
                return Err(self.expected(&format!("`,` or `{close}`")).into());
            }
        }
        Ok(items)
    }

    /// Parses what may hold more of its kind, to a depth that later stages can follow.
    pub fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Parses a first part, and operators that each take all before them as an operand.
    pub(super) fn chain<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.reached, self.depth);
        let parsed = parse(self);
        self.reached = self.reached.max(outer);
        parsed
    }

    /// Counts such an operator, which puts all of its chain so far one level deeper.
    pub(super) fn link(&mut self) -> Parsed<()> {
        self.reach(self.reached + 1)
    }

    /// Counts one more level, until the enclosing [`Self::nested`] ends.
    pub(super) fn deepen(&mut self) -> Result<(), Stop> {
        self.depth += 1;
        self.reach(self.depth)
    }

    fn reach(&mut self, level: usize) -> Parsed<()> {
        self.reached = self.reached.max(level);
        if level > MAX_DEPTH {
            let fault = self.here().fault(format!("this is nested more than {MAX_DEPTH} deep"));
            let help = "split it up; each bracket, operator and statement is a level, \
                also in a chain such as `a + b + c` or `else if`";
            return Err(fault.help(help).into());
        }
        Ok(())
    }

    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(HashMap::new());
        let parsed = parse(self);
        self.scopes.pop();
        parsed
    }

    pub(super) fn define(&mut self, name: &Name, is_type: bool) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name.text.clone(), is_type);
        }
    }

    pub(super) fn is_type_name(&self, name: &str) -> bool {
        let local = self.scopes.iter().rev().find_map(|scope| scope.get(name).copied());
        local.unwrap_or_else(|| self.dependencies.is_type(name))
    }

    /// Passes the rest of a parenthesis that has been opened.
    pub(super) fn skip_parenthesis(&mut self) -> Parsed<()> {
        let mut depth = 1;
        while depth > 0 {
            match self.peek(0) {
                "" => return Err(self.expected("`)`").into()),
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            self.next += 1;
        }
        Ok(())
    }
}
