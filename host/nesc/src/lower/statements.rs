//! Statements. Each that does something first notes its line.

use super::{Extractor, Lowered};
use crate::program::{Place, Statement, Value};
use crate::source::Position;
use crate::syntax::tree::{self, Action, Expression};
use crate::types::{Integer, Type};

/// A `switch` that is being translated.
pub(super) struct Switch {
    of: Integer,
    cases: Vec<Option<(i64, i64)>>,
}

fn noted(at: Position, value: Value) -> Value {
    Value::Sequence(vec![Value::Line(at), value])
}

impl Extractor<'_> {
    pub(super) fn block(&mut self, statements: &[tree::Statement]) -> Lowered<Vec<Statement>> {
        self.in_block(|this| {
            let lowered = statements.iter().map(|statement| this.statement(statement));
            Ok(lowered.collect::<Lowered<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    fn statement(&mut self, statement: &tree::Statement) -> Lowered<Vec<Statement>> {
        let at = statement.at;
        Ok(vec![match &*statement.action {
            Action::Declare(declaration) => return self.declare(declaration),
            Action::Block(statements) => return self.block(statements),
            Action::Evaluate(expression) => match self.value(expression)?.0 {
                // What is left of `dbg`.
                Value::Constant(_) => return Ok(Vec::new()),
                value => Statement::Evaluate(noted(at, value)),
            },
            Action::If(condition, then, otherwise) => Statement::If(
                noted(at, self.scalar(condition)?.0),
                self.statement(then)?,
                otherwise.as_ref().map_or(Ok(Vec::new()), |it| self.statement(it))?,
            ),
            Action::Loop { first, condition, step, body } => {
                return self.in_block(|this| {
                    let mut statements =
                        first.as_ref().map_or(Ok(Vec::new()), |it| this.statement(it))?;
                    let condition = condition.as_ref().map(|it| this.scalar(it)).transpose()?;
                    let step = step.as_ref().map(|it| this.value(it)).transpose()?;
                    statements.push(Statement::Loop {
                        condition: noted(at, condition.map_or(Value::Constant(1), |it| it.0)),
                        step: noted(at, step.map_or(Value::Constant(0), |it| it.0)),
                        body: this.round(body)?,
                    });
                    Ok(statements)
                });
            }
            Action::DoWhile(body, condition) => return self.do_while(body, condition),
            Action::Switch(value, body) => {
                let (value, of) = self.integer(value)?;
                self.frame.switches.push(Switch { of: of.promoted(), cases: Vec::new() });
                let body = self.statement(body)?;
                self.frame.switches.pop();
                Statement::Switch(noted(at, value), body)
            }
            Action::Case(values) => self.case(values, at)?,
            Action::Label(name) if self.frame.labels.contains(&name.text) => {
                return Err(at.fault(format!("the label `{name}` stands twice")));
            }
            Action::Label(name) => {
                self.frame.labels.push(name.text.clone());
                Statement::Label(name.text.clone())
            }
            Action::Goto(name) => {
                self.frame.jumps.push(name.clone());
                Statement::Goto(name.text.clone())
            }
            Action::Break if self.frame.loops + self.frame.switches.len() > 0 => Statement::Break,
            Action::Continue if self.frame.loops > 0 => Statement::Continue,
            Action::Break | Action::Continue => return Err(at.fault("this is not in a loop")),
            Action::Return(value) => Statement::Return(noted(at, self.result(value.as_ref())?)),
            Action::Atomic(body) => Statement::Atomic(self.statement(body)?),
        }])
    }

    fn round(&mut self, body: &tree::Statement) -> Lowered<Vec<Statement>> {
        self.frame.loops += 1;
        let body = self.statement(body);
        self.frame.loops -= 1;
        body
    }

    fn do_while(
        &mut self,
        body: &tree::Statement,
        condition: &Expression,
    ) -> Lowered<Vec<Statement>> {
        let goes_on = Place::Local(self.new_local("".into(), Integer::WIDE.into()));
        let body = self.round(body)?;
        let test = noted(condition.at, self.scalar(condition)?.0);
        let (first, step) = (Value::Constant(1), test);
        let [first, step] =
            [first, step].map(|value| Value::Store(goes_on.clone(), Box::new(value)));
        Ok(vec![
            Statement::Evaluate(first),
            Statement::Loop { condition: Value::Load(goes_on), step, body },
        ])
    }

    fn case(&mut self, values: &[Expression], at: Position) -> Lowered<Statement> {
        let values =
            values.iter().map(|value| self.constant(value)).collect::<Lowered<Vec<_>>>()?;
        let switch =
            self.frame.switches.last_mut().ok_or_else(|| at.fault("this is not in a `switch`"))?;
        let range = values
            .first()
            .zip(values.last())
            .map(|(a, b)| (switch.of.wrap(*a), switch.of.wrap(*b)));
        let overlaps = |other: &Option<(i64, i64)>| match (range, *other) {
            (Some(one), Some(other)) => one.0 <= other.1 && other.0 <= one.1,
            (one, other) => one == other,
        };
        if switch.cases.iter().any(overlaps) {
            return Err(at.fault("this case stands twice"));
        }
        switch.cases.push(range);
        Ok(Statement::Case(range))
    }

    pub(super) fn result(&mut self, value: Option<&Expression>) -> Lowered<Value> {
        let of = self.frame.result.clone().unwrap_or(Type::Void);
        let Some(value) = value else {
            return Ok(if of == Type::Void { Value::Constant(0) } else { Value::Missing });
        };
        let converted = self.converted(value, &of)?;
        Ok(match of {
            Type::Record(_) => Value::Copy(
                Box::new([Value::Load(Place::Local(0)), converted]),
                self.size_of(&of, value.at)?,
            ),
            _ => converted,
        })
    }
}
