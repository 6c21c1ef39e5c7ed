use super::cursor::{Parsed, Parser};
use crate::fsp::lexer::Kind;
use crate::fsp::syntax::{Expr, ExprKind};

/// As in Java, from the loosest to the tightest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.binding_from(0)
    }

    /// For the end of a declaration, where `||` begins a composite.
    pub fn expression_without_or(&mut self) -> Parsed<Expr> {
        self.binding_from(1)
    }

    fn binding_from(&mut self, loosest: usize) -> Parsed<Expr> {
        let start = self.peek().start;
        let (first, mut rest) = (self.nested(Self::operand)?, Vec::new());
        loop {
            let mut levels = OPERATORS.iter().enumerate().skip(loosest);
            let found = levels
                .find_map(|(level, all)| Some((level, *all.iter().find(|it| self.is_at(it))?)));
            let Some((level, operator)) = found else { break };
            self.take();
            rest.push((operator, self.nested(|it| it.binding_from(level + 1))?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expr { span: self.since(start), kind: ExprKind::Chain(first.into(), rest) })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let kind = match (token.kind, token.text) {
            (Kind::Upper | Kind::Lower, _) => ExprKind::Name(self.name()),
            (Kind::Number, _) => ExprKind::Number(self.take().text.parse().map_err(|_| {
                let help = "write a whole number in decimal, below 2^63";
                self.source.error(token.span(), "this is no number", help)
            })?),
            (_, "'") if self.ahead(1).kind == Kind::Lower => {
                self.take();
                ExprKind::Label(self.take().text.into())
            }
            (_, "+" | "-" | "!") => {
                let sign = self.take().text.chars().next().unwrap_or('+');
                ExprKind::Unary(sign, self.nested(Self::operand)?.into())
            }
            (_, "#") => {
                self.take();
                ExprKind::Count(self.set()?)
            }
            (_, "@") => {
                const HELP: &str = "a set's first element is `@(Set, 0)`";
                self.take();
                self.expect("(", HELP)?;
                let set = self.set()?;
                self.expect(",", HELP)?;
                let index = self.expression()?;
                self.expect(")", HELP)?;
                ExprKind::Element(set, index.into())
            }
            (_, "(") => {
                self.take();
                let inner = self.expression()?;
                self.expect(")", "close the bracket; equality is written `==`")?;
                return Ok(inner);
            }
            _ => {
                return Err(
                    self.expected("a value", "write a number, a constant, a variable or 'label")
                );
            }
        };
        Ok(Expr { span: self.since(token.start), kind })
    }
}
