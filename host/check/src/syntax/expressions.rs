//! One grammar for events, conditions and values.

use super::parser::Parser;
use super::tokens::Token;
use super::{Argument, Connective, Form, Reference, Tree};
use crate::datum::{Arithmetic, Datum, Relation};
use crate::source::{Result, Span};

const CONNECTIVES: [(&str, Connective); 4] = [
    ("when", Connective::When),
    ("&&", Connective::And),
    ("||", Connective::Or),
    ("->", Connective::Implies),
];
const RELATIONS: [(&str, Relation); 6] = [
    ("==", Relation::Equal),
    ("!=", Relation::Unequal),
    ("<", Relation::Less),
    ("<=", Relation::AtMost),
    (">", Relation::Greater),
    (">=", Relation::AtLeast),
];
/// The loosest first.
const LEVELS: [&[(&str, Arithmetic)]; 4] = [
    &[("|", Arithmetic::BitOr)],
    &[("&", Arithmetic::BitAnd)],
    &[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)],
    &[("*", Arithmetic::Multiply), ("/", Arithmetic::Divide), ("%", Arithmetic::Remainder)],
];

/// A text that is one expression.
pub fn parse_value(text: &str, file: usize) -> Result<Tree> {
    let mut parser = Parser::new(text, file)?;
    let tree = parser.expression()?;
    match parser.peek(0) {
        Token::End => Ok(tree),
        _ => Err(parser.unexpected("nothing more", "give one value, as in 50ms or 'IDLE'")),
    }
}

impl Parser {
    fn tree(&self, start: Span, form: Form) -> Tree {
        Tree { form, span: start.to(self.last_span()) }
    }

    fn operator<T: Copy>(&mut self, signs: &[(&str, T)]) -> Option<T> {
        signs.iter().find(|(sign, _)| self.takes(sign)).map(|(_, operator)| *operator)
    }

    fn nested(&mut self, part: impl FnOnce(&mut Self) -> Result<Tree>) -> Result<Tree> {
        let depth = self.depth;
        self.descend()?;
        let tree = part(self);
        self.depth = depth;
        tree
    }

    pub fn expression(&mut self) -> Result<Tree> {
        self.nested(|parser| {
            let start = parser.span();
            let condition = parser.chain()?;
            if !parser.takes("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.expect(":", "a choice is written `C ? x : y`")?;
            let form = Form::Choose([condition, then, parser.expression()?].into());
            Ok(parser.tree(start, form))
        })
    }

    fn chain(&mut self) -> Result<Tree> {
        let (start, first, mut rest) = (self.span(), self.negation()?, Vec::new());
        while !(self.sees(0, "->") && self.sees(1, "{"))
            && let Some(connective) = self.operator(&CONNECTIVES)
        {
            // Runs of the other two become balanced trees.
            if matches!(connective, Connective::When | Connective::Implies) && rest.len() > 8 {
                self.descend()?;
            }
            rest.push((connective, self.negation()?));
        }
        Ok(if rest.is_empty() { first } else { self.tree(start, Form::Chain(first.into(), rest)) })
    }

    fn negation(&mut self) -> Result<Tree> {
        let start = self.span();
        if self.takes("!") {
            let form = Form::Not(self.nested(Self::negation)?.into());
            return Ok(self.tree(start, form));
        }
        let left = self.probability()?;
        let Some(relation) = self.operator(&RELATIONS) else { return Ok(left) };
        let form = Form::Compare(relation, [left, self.arithmetic(0)?].into());
        if self.operator(&RELATIONS).is_some() {
            let help = "write `a < b && b < c`";
            return Err(self.last_span().mistake("comparisons cannot be chained", help));
        }
        Ok(self.tree(start, form))
    }

    fn probability(&mut self) -> Result<Tree> {
        let (start, depth) = (self.span(), self.depth);
        let mut tree = self.arithmetic(0)?;
        while self.takes("pr") || self.takes("prob") {
            let help = "write `E pr(> 0.1, E0)` or `E pr(< 0.1, E0)`";
            self.descend()?;
            self.expect("(", help)?;
            let above = self.operator(&[(">", true), ("<", false)]);
            let above = above.ok_or_else(|| self.unexpected("`>` or `<`", help))?;
            let arguments = self.list(")", Self::argument)?;
            tree = self.tree(start, Form::Probability { event: tree.into(), above, arguments });
        }
        self.depth = depth;
        Ok(tree)
    }

    fn arithmetic(&mut self, level: usize) -> Result<Tree> {
        let Some(signs) = LEVELS.get(level) else { return self.signed() };
        let (start, depth) = (self.span(), self.depth);
        let mut tree = self.arithmetic(level + 1)?;
        while let Some(operator) = self.operator(signs) {
            self.descend()?;
            let form = Form::Arithmetic(operator, [tree, self.arithmetic(level + 1)?].into());
            tree = self.tree(start, form);
        }
        self.depth = depth;
        Ok(tree)
    }

    fn signed(&mut self) -> Result<Tree> {
        let start = self.span();
        if self.takes("-") {
            let form = Form::Negative(self.nested(Self::signed)?.into());
            return Ok(self.tree(start, form));
        }
        let tree = self.primary()?;
        let form = if self.takes(".") {
            Form::Field(tree.into(), self.name("name a field, or write `value(e, 0)`")?)
        } else if self.sees(0, "%") && [")", ",", ";"].iter().any(|sign| self.sees(1, sign)) {
            self.skip();
            Form::Percent(tree.into())
        } else {
            return Ok(tree);
        };
        Ok(self.tree(start, form))
    }

    fn primary(&mut self) -> Result<Tree> {
        let start = self.span();
        let form = if self.takes("(") {
            let inner = self.expression()?;
            self.expect(")", "close the parenthesis")?;
            inner.form
        } else if self.takes("[") {
            self.interval()?
        } else if let Some(truth) = self.operator(&[("true", true), ("false", false)]) {
            Form::Literal(Datum::Bool(truth))
        } else if self.sees_name(0) {
            Form::Reference(self.reference()?)
        } else {
            let form = match self.peek(0) {
                Token::Literal(value) => Form::Literal(value.clone()),
                Token::Duration(duration) => Form::Duration(*duration),
                _ => {
                    let help = "something is missing before it";
                    return Err(self.unexpected("an event, a condition or a value", help));
                }
            };
            self.skip();
            form
        };
        Ok(self.tree(start, form))
    }

    fn interval(&mut self) -> Result<Form> {
        let help = "an interval is written `[E1, E2)`";
        let open = self.expression()?;
        self.expect(",", help)?;
        let close = self.expression()?;
        // The paper's grammar closes it with a bracket, and means the same.
        if !self.takes("]") {
            self.expect(")", help)?;
        }
        let bound =
            self.takes("<").then(|| self.nested(|parser| parser.arithmetic(2))).transpose()?;
        Ok(Form::Interval { ends: [open, close].into(), bound: bound.map(Box::new) })
    }

    pub fn reference(&mut self) -> Result<Reference> {
        let is_quoted = matches!(self.peek(0), Token::Quoted(_));
        let name = self.name("a statement is `v = x;` or `invoke action(x);`")?;
        let mut is_primed = self.takes("'");
        let indices = if self.takes("[") { self.list("]", Self::expression)? } else { Vec::new() };
        is_primed |= self.takes("'");
        let arguments = match self.takes("(") {
            true if self.takes(")") => Some(Vec::new()),
            true => Some(self.list(")", Self::argument)?),
            false => None,
        };
        Ok(Reference { name, is_quoted, is_primed, indices, arguments })
    }

    fn argument(&mut self) -> Result<Argument> {
        let label = (self.sees_name(0) && self.sees(1, "=")).then(|| self.name("")).transpose()?;
        if label.is_some() {
            self.skip();
        }
        Ok(Argument { label, value: self.expression()? })
    }
}
