//! Statements.

use super::parser::{Parsed, Parser};
use super::tree::{Action, Expression, Statement};

impl Parser<'_> {
    /// Up to a closing brace.
    pub(super) fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.sees("") {
                return Err(self.expected("`}`").into());
            }
            statements.push(self.label_or_statement()?);
        }
        Ok(statements)
    }

    /// A label counts as a statement of its own, so that a long `switch` does not nest.
    fn label_or_statement(&mut self) -> Parsed<Statement> {
        let at = self.here();
        let action = self.nested(|parser| parser.label()?.map_or_else(|| parser.action(), Ok))?;
        Ok(Statement { action: Box::new(action), at })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let first = self.label_or_statement()?;
        if !matches!(*first.action, Action::Case(_) | Action::Label(_)) {
            return Ok(first);
        }
        let (at, labelled) = (first.at, self.nested(Self::statement)?);
        Ok(Statement { action: Box::new(Action::Block(vec![first, labelled])), at })
    }

    fn label(&mut self) -> Parsed<Option<Action>> {
        let label = if self.eat("case") {
            let first = self.conditional()?;
            let last = self.eat("...").then(|| self.conditional()).transpose()?;
            Action::Case([first].into_iter().chain(last).collect())
        } else if self.eat("default") {
            Action::Case(Vec::new())
        } else if self.is_name(0) && self.peek(1) == ":" {
            Action::Label(self.name()?)
        } else {
            return Ok(None);
        };
        self.expect(":").map(|()| Some(label))
    }

    fn action(&mut self) -> Parsed<Action> {
        let keyword =
            self.eat_one_of("; { if while do for switch atomic goto break continue return");
        let action = match keyword {
            Some(";") => return Ok(Action::Block(Vec::new())),
            Some("{") => return self.scoped(Self::statements).map(Action::Block),
            Some("if") => {
                let (condition, then) = (self.condition()?, self.statement()?);
                let otherwise = self.eat("else").then(|| self.statement()).transpose()?;
                return Ok(Action::If(condition, then, otherwise));
            }
            Some("while") => {
                let condition = Some(self.condition()?);
                return Ok(Action::Loop {
                    first: None,
                    condition,
                    step: None,
                    body: self.statement()?,
                });
            }
            Some("for") => return self.scoped(Self::for_loop),
            Some("switch") => return Ok(Action::Switch(self.condition()?, self.statement()?)),
            Some("atomic") => return self.statement().map(Action::Atomic),
            Some("do") => {
                let body = self.statement()?;
                self.expect("while")?;
                Action::DoWhile(body, self.condition()?)
            }
            Some("goto") => Action::Goto(self.name()?),
            Some("break") => Action::Break,
            Some("continue") => Action::Continue,
            Some(_) => return self.optional(";").map(Action::Return),
            // Two names in a row can only be a declaration, whose type is not known.
            None if self.starts_declaration(0) || self.sees_unknown_type() => {
                return self.declaration().map(Action::Declare);
            }
            None => Action::Evaluate(self.expression()?),
        };
        match self.eat(";") {
            true => Ok(action),
            false => Err(self.last().fault("expected `;` after this").into()),
        }
    }

    fn sees_unknown_type(&self) -> bool {
        self.is_name(0) && self.is_name(1) && !self.peek(0).contains("asm")
    }

    fn for_loop(&mut self) -> Parsed<Action> {
        self.expect("(")?;
        let first = Some(self.statement()?);
        let (condition, step) = (self.optional(";")?, self.optional(")")?);
        Ok(Action::Loop { first, condition, step, body: self.statement()? })
    }

    fn optional(&mut self, close: &str) -> Parsed<Option<Expression>> {
        let expression = (!self.sees(close)).then(|| self.expression()).transpose()?;
        self.expect(close).map(|()| expression)
    }

    fn condition(&mut self) -> Parsed<Expression> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")").map(|()| condition)
    }
}
