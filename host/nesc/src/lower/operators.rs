//! Operators and assignments, with C's promotions and conversions spelt out.

use super::expressions::{Operand, Typed};
use super::{Extractor, Lowered};
use crate::program::{Place, Value};
use crate::source::Position;
use crate::syntax::tree::{Expression, Form};
use crate::types::{Integer, Type};

fn truth(value: Value) -> Value {
    Value::binary("!=", value, Value::Constant(0), Integer::WIDE)
}

fn convert(value: Value, from: Integer, to: Integer) -> Value {
    let keeps_all = from == to || (from.bytes < to.bytes && (to.is_signed || !from.is_signed));
    if keeps_all { value } else { value.convert(to) }
}

impl Extractor<'_> {
    /// As for an assignment, an argument or a cast.
    pub(super) fn converted(&mut self, expression: &Expression, to: &Type) -> Lowered<Value> {
        let (value, from) = self.value(expression)?;
        match (from.storage(), to.storage()) {
            (Some(from), Some(to)) => Ok(convert(value, from.integer, to.integer)),
            _ if *to == Type::Void || from == *to => Ok(value),
            _ => Err(expression.at.fault("this has the wrong type")),
        }
    }

    pub(super) fn assign(&mut self, target: Operand, value: &Expression) -> Lowered<Typed> {
        let (of, at) = (target.of().clone(), value.at);
        let value = self.converted(value, &of)?;
        let assignment = match of {
            Type::Record(_) => {
                Value::Copy(Box::new([self.address(target, at)?, value]), self.size_of(&of, at)?)
            }
            _ => Value::Store(self.place(target, at)?, Box::new(value)),
        };
        Ok((assignment, of))
    }

    /// `x += y`, or with no `y`, `x++`.
    pub(super) fn update(
        &mut self,
        operator: &'static str,
        target: &Expression,
        by: Option<&Expression>,
    ) -> Lowered<Typed> {
        let (at, mut steps) = (target.at, Vec::new());
        let mut target = self.operand(target)?;
        let storage =
            target.of().storage().ok_or_else(|| at.fault("expected an integer or a pointer"))?;
        self.place(target.clone(), at)?;
        if let Operand::Memory(address, _) = &mut target {
            *address = self.kept(address.clone(), Integer::ADDRESS.into(), &mut steps);
        }
        let (mut old, of) = self.read(target.clone(), at)?;
        let right = match by {
            Some(by) => self.scalar(by)?,
            None => {
                old = self.kept(old, of.clone(), &mut steps);
                (Value::Constant(1), Integer::INT.into())
            }
        };
        let (new, _) = self.arithmetic(operator, (old.clone(), of.clone()), right, at)?;
        steps.push(Value::Store(self.place(target, at)?, Box::new(new.convert(storage.integer))));
        steps.extend(by.is_none().then_some(old));
        Ok((Value::Sequence(steps), of))
    }

    /// Evaluates once, and gives what reads the result.
    pub(super) fn kept(&mut self, value: Value, of: Type, steps: &mut Vec<Value>) -> Value {
        let local = self.new_local("".into(), of);
        steps.push(Value::Store(Place::Local(local), Box::new(value)));
        Value::Load(Place::Local(local))
    }

    pub(super) fn unary(&mut self, operator: &str, inner: &Expression) -> Lowered<Typed> {
        if operator == "&" {
            let operand = match &*inner.form {
                Form::Index(array, index) => self.element(array, index, 1)?,
                _ => self.operand(inner)?,
            };
            let of = operand.of().clone().pointer();
            return Ok((self.address(operand, inner.at)?, of));
        }
        if operator == "!" {
            return Ok((
                Value::binary("==", self.scalar(inner)?.0, Value::Constant(0), Integer::WIDE),
                Integer::INT.into(),
            ));
        }
        let (value, of) = self.integer(inner)?;
        let of = of.promoted();
        let value = match operator {
            "-" => Value::binary("-", Value::Constant(0), value, of),
            "~" => Value::binary("^", Value::Constant(of.wrap(-1)), value, of),
            _ => value,
        };
        Ok((value, of.into()))
    }

    pub(super) fn binary(
        &mut self,
        operator: &'static str,
        left: &Expression,
        right: &Expression,
        at: Position,
    ) -> Lowered<Typed> {
        if operator == "," {
            let ((first, _), (second, of)) = (self.value(left)?, self.value(right)?);
            return Ok((Value::Sequence(vec![first, second]), of));
        }
        let (left, right) = (self.scalar(left)?, self.scalar(right)?);
        let value = match operator {
            "&&" => Value::choose(left.0, truth(right.0), Value::Constant(0)),
            "||" => Value::choose(left.0, Value::Constant(1), truth(right.0)),
            _ => return self.arithmetic(operator, left, right, at),
        };
        Ok((value, Integer::INT.into()))
    }

    fn arithmetic(
        &mut self,
        operator: &'static str,
        left: Typed,
        right: Typed,
        at: Position,
    ) -> Lowered<Typed> {
        let compares = ["<", ">", "<=", ">=", "==", "!="].contains(&operator);
        let ((left, left_type), (right, right_type)) = (left, right);
        match (operator, &left_type, &right_type) {
            ("<<" | ">>", Type::Integer(of, _), Type::Integer(..)) => {
                let of = of.integer.promoted();
                Ok((Value::binary(operator, left, right, of), of.into()))
            }
            (_, Type::Integer(one, _), Type::Integer(other, _)) => {
                let of = one.integer.common(other.integer);
                let (left, right) =
                    (convert(left, one.integer, of), convert(right, other.integer, of));
                if let (Value::Constant(a), Value::Constant(b), "+" | "-" | "*") =
                    (&left, &right, operator)
                    && let Value::Constant(exact) = Value::binary(
                        operator,
                        Value::Constant(*a),
                        Value::Constant(*b),
                        Integer::WIDE,
                    )
                    && of.is_signed
                    && of.wrap(exact) != exact
                {
                    self.program.overflows.push(at);
                }
                Ok((
                    Value::binary(operator, left, right, of),
                    if compares { Integer::INT } else { of }.into(),
                ))
            }
            _ if compares => {
                let of = Integer::ADDRESS;
                Ok((
                    Value::binary(operator, left.convert(of), right.convert(of), of),
                    Integer::INT.into(),
                ))
            }
            ("+", Type::Pointer(of), Type::Integer(..)) => {
                Ok((self.step(left, of, right, at)?, left_type))
            }
            ("+", Type::Integer(..), Type::Pointer(of)) => {
                Ok((self.step(right, of, left, at)?, right_type))
            }
            ("-", Type::Pointer(of), Type::Integer(..)) => {
                let back = Value::binary("-", Value::Constant(0), right, Integer::WIDE);
                Ok((self.step(left, of, back, at)?, left_type))
            }
            ("-", Type::Pointer(of), Type::Pointer(_)) => {
                let (bytes, size) =
                    (Value::binary("-", left, right, Integer::WIDE), self.stride(of, at)?);
                Ok((
                    Value::binary("/", bytes, size, Integer::WIDE).convert(Integer::INT),
                    Integer::INT.into(),
                ))
            }
            _ => Err(at.fault(format!("`{operator}` does not take these pointers"))),
        }
    }

    fn stride(&self, of: &Type, at: Position) -> Lowered<Value> {
        Ok(Value::Constant(if *of == Type::Void { 1 } else { self.size_of(of, at)?.into() }))
    }

    /// Moves a pointer to `of` by so many elements.
    pub(super) fn step(
        &self,
        address: Value,
        of: &Type,
        count: Value,
        at: Position,
    ) -> Lowered<Value> {
        Ok(address.offset(match self.stride(of, at)? {
            Value::Constant(1) => count,
            size => Value::binary("*", count, size, Integer::WIDE),
        }))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &Expression,
        then: &Expression,
        otherwise: &Expression,
    ) -> Lowered<Typed> {
        let (condition, at) = (self.scalar(condition)?.0, then.at);
        let ((mut then, one), (mut otherwise, other)) = (self.value(then)?, self.value(otherwise)?);
        let of = match (one, other) {
            (Type::Integer(one, _), Type::Integer(other, _)) => {
                let of = one.integer.common(other.integer);
                (then, otherwise) =
                    (convert(then, one.integer, of), convert(otherwise, other.integer, of));
                of.into()
            }
            (Type::Void, _) | (_, Type::Void) => Type::Void,
            (Type::Pointer(to), other @ Type::Pointer(_)) if *to == Type::Void => other,
            (pointer @ Type::Pointer(_), other) | (other, pointer @ Type::Pointer(_))
                if other.storage().is_some() =>
            {
                (then, otherwise) =
                    (then.convert(Integer::ADDRESS), otherwise.convert(Integer::ADDRESS));
                pointer
            }
            (one, other) if one == other => one,
            _ => return Err(at.fault("the two branches have different types")),
        };
        Ok((Value::choose(condition, then, otherwise), of))
    }
}
