//! Names, constants, members and elements, and the reading of them.

use super::initializers::text_stores;
use super::scopes::Symbol;
use super::{Extractor, Lowered};
use crate::program::{Place, Statement, Value};
use crate::source::Position;
use crate::syntax::NEEDS_MODEL;
use crate::syntax::tree::{Expression, Form, Name};
use crate::types::{Integer, Member, Type};
use std::rc::Rc;

pub(super) type Typed = (Value, Type);

/// An expression that has not been read yet.
#[derive(Clone)]
pub(super) enum Operand {
    Value(Value, Type),
    Local(usize, Type),
    /// At this address.
    Memory(Value, Type),
}

impl Operand {
    pub fn of(&self) -> &Type {
        let (Self::Value(_, of) | Self::Local(_, of) | Self::Memory(_, of)) = self;
        of
    }
}

const CHAR: Integer = Integer { bytes: 1, is_signed: true };

impl Extractor<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Lowered<Typed> {
        if let Some(on_node) = self.value_on_node(expression)? {
            return Ok(on_node);
        }
        let operand = self.operand(expression)?;
        self.read(operand, expression.at)
    }

    /// An integer or a pointer.
    pub(super) fn scalar(&mut self, expression: &Expression) -> Lowered<Typed> {
        match self.value(expression)? {
            (_, Type::Void | Type::Record(_)) => {
                Err(expression.at.fault("expected an integer or a pointer"))
            }
            typed => Ok(typed),
        }
    }

    pub(super) fn integer(&mut self, expression: &Expression) -> Lowered<(Value, Integer)> {
        match self.value(expression)? {
            (value, Type::Integer(storage, _)) => Ok((value, storage.integer)),
            _ => Err(expression.at.fault("expected an integer")),
        }
    }

    pub(super) fn constant(&mut self, expression: &Expression) -> Lowered<i64> {
        match self.scalar(expression)?.0 {
            Value::Constant(value) => Ok(value),
            _ => Err(expression.at.fault("expected a constant")),
        }
    }

    pub(super) fn text(&self, expression: &Expression) -> Lowered<Vec<u8>> {
        match &*expression.form {
            Form::Text(text) => return Ok(text.clone()),
            Form::Name(name) => {
                if let Symbol::Text(text) = self.symbol(name)? {
                    return Ok(text);
                }
            }
            _ => {}
        }
        Err(expression.at.fault("expected a string"))
    }

    pub(super) fn type_of_expression(&mut self, expression: &Expression) -> Lowered<Type> {
        if let Ok(text) = self.text(expression) {
            return Ok(text_type(&text));
        }
        let (locals, unique) = (self.frame.locals.clone(), self.unique[0].clone());
        let operand = self.operand(expression);
        (self.frame.locals, self.unique[0]) = (locals, unique);
        Ok(operand?.of().clone())
    }

    pub(super) fn read(&mut self, operand: Operand, at: Position) -> Lowered<Typed> {
        let of = match operand.of() {
            Type::Array(element, _) => Type::Pointer(element.clone()),
            function @ Type::Function(_) => function.clone().pointer(),
            // A narrow bit-field is promoted, whatever its type.
            Type::Integer(storage, _) if storage.bits.is_some_and(|(_, width)| width < 16) => {
                Integer::INT.into()
            }
            Type::Integer(storage, _) if storage.bits.is_some_and(|(_, width)| width == 16) => {
                Integer { bytes: 2, ..storage.integer }.into()
            }
            Type::Integer(storage, _) => storage.integer.into(),
            other => other.clone(),
        };
        let value = match operand {
            Operand::Value(value, _) => value,
            scalar if scalar.of().storage().is_some() => Value::Load(self.place(scalar, at)?),
            other => self.address(other, at)?,
        };
        Ok((value, of))
    }

    pub(super) fn place(&mut self, operand: Operand, at: Position) -> Lowered<Place> {
        match (operand.of().storage(), operand) {
            (Some(_), Operand::Local(local, _)) => Ok(Place::Local(local)),
            (Some(_), Operand::Memory(Value::Constant(address @ 0x20..), _)) => {
                Err(at.refusal(&format!("the hardware register at {address:#x}"), NEEDS_MODEL))
            }
            (Some(storage), Operand::Memory(address, _)) => {
                Ok(Place::Memory(Box::new(address), storage))
            }
            _ => Err(at.fault("this cannot be assigned to")),
        }
    }

    pub(super) fn address(&mut self, operand: Operand, at: Position) -> Lowered<Value> {
        match operand {
            Operand::Local(local, _) => {
                self.frame.locals[local].is_in_memory = true;
                Ok(Value::Local(local))
            }
            Operand::Memory(_, Type::Integer(storage, _)) if storage.bits.is_some() => {
                Err(at.fault("a bit-field has no address"))
            }
            Operand::Memory(address, _)
            | Operand::Value(address, Type::Function(_) | Type::Record(_)) => Ok(address),
            Operand::Value(..) => Err(at.fault("this has no address")),
        }
    }

    pub(super) fn operand(&mut self, expression: &Expression) -> Lowered<Operand> {
        let at = expression.at;
        let (value, of) = match &*expression.form {
            &Form::Number { value, is_decimal, is_unsigned, longs } => (
                Value::Constant(value as i64),
                number_type(value, is_decimal, is_unsigned, longs).into(),
            ),
            Form::Character(byte) => {
                (Value::Constant(CHAR.wrap((*byte).into())), Integer::INT.into())
            }
            Form::Text(text) => return Ok(self.text_object(text, at)),
            Form::Name(name) => return self.symbol(name).and_then(|it| self.named(it, name)),
            Form::Index(array, index) => return self.element(array, index, 0),
            Form::Member(record, name) => return self.member_of(record, name),
            Form::Unary("*", pointer) => {
                self.require_node(at)?;
                return match self.value(pointer)? {
                    (address, Type::Pointer(of)) => Ok(Operand::Memory(address, (*of).clone())),
                    _ => Err(at.fault("this is not a pointer")),
                };
            }
            Form::Unary(operator, inner) => self.unary(operator, inner)?,
            Form::Binary(operator, left, right) => self.binary(operator, left, right, at)?,
            Form::Assign(None, target, value) => {
                self.operand(target).and_then(|it| self.assign(it, value))?
            }
            Form::Assign(Some(operator), target, value) => {
                self.update(operator, target, Some(value))?
            }
            Form::Postfix(operator, target) => self.update(operator, target, None)?,
            Form::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise)?
            }
            Form::Cast(name, inner) => {
                let of = self.type_of(name)?;
                (self.converted(inner, &of)?, of)
            }
            Form::SizeOf(argument) => {
                let of = self.type_of_argument(argument)?;
                (Value::Constant(self.size_of(&of, at)?.into()), Integer::ADDRESS.into())
            }
            Form::Call(function, arguments) => self.call(function, arguments)?,
            Form::Invoke { is_call, target, selectors, arguments } => {
                self.invoke(*is_call, target, selectors, arguments)?
            }
            Form::Post(task) => self.post(task)?,
        };
        Ok(Operand::Value(value, of))
    }

    pub(super) fn named(&mut self, symbol: Symbol, name: &Name) -> Lowered<Operand> {
        Ok(match symbol {
            Symbol::Constant(value, of) => Operand::Value(Value::Constant(value), of),
            Symbol::Text(text) => self.text_object(&text, name.at),
            Symbol::Local(local) => Operand::Local(local, self.frame.locals[local].of.clone()),
            Symbol::Field(address, of) => Operand::Memory(address, of),
            Symbol::Object(object) => {
                self.require_node(name.at)?;
                Operand::Memory(Value::Object(object), self.program.objects[object].of.clone())
            }
            Symbol::Function(function) => {
                self.require_node(name.at)?;
                let signature = self.reach(function, name.at);
                Operand::Value(Value::Function(function), Type::Function(signature))
            }
            Symbol::Type(_) => return Err(name.at.fault(format!("`{name}` is a type"))),
        })
    }

    fn text_object(&mut self, text: &[u8], at: Position) -> Operand {
        let object = self.new_object(&Name { text: "a string".into(), at }, text_type(text));
        let stores = text_stores(&Value::Object(object), text);
        self.first_values.extend(stores.into_iter().map(Statement::Evaluate));
        Operand::Memory(Value::Object(object), text_type(text))
    }

    /// `beyond` is 1 where only the address is wanted, which may be that of the array's end.
    pub(super) fn element(
        &mut self,
        array: &Expression,
        index: &Expression,
        beyond: u32,
    ) -> Lowered<Operand> {
        let at = array.at;
        let array = self.operand(array)?;
        let (mut index, _) = self.integer(index)?;
        // An array of no length stands for whatever follows.
        if let &Type::Array(_, Some(length @ 1..)) = array.of()
            && !matches!(index, Value::Constant(it) if (0..(length + beyond).into()).contains(&it))
        {
            index = Value::Index(Box::new(index), length + beyond);
        }
        match self.read(array, at)? {
            (address, Type::Pointer(of)) => {
                Ok(Operand::Memory(self.step(address, &of, index, at)?, (*of).clone()))
            }
            _ => Err(at.fault("this is neither an array nor a pointer")),
        }
    }

    fn member_of(&mut self, record: &Expression, name: &Name) -> Lowered<Operand> {
        if let Some(symbol) = self.qualified_symbol(record, name)? {
            return self.named(symbol, name);
        }
        let record = self.operand(record)?;
        let (_, Member { offset, of, .. }) = self.member(record.of(), name)?;
        Ok(Operand::Memory(
            self.address(record, name.at)?.offset(Value::Constant(offset.into())),
            of,
        ))
    }

    pub(super) fn member(&self, of: &Type, name: &Name) -> Lowered<(usize, Member)> {
        let Type::Record(number) = of else {
            let help = if let Type::Pointer(_) = of { "; write `->`" } else { "" };
            return Err(name
                .at
                .fault(format!("what stands before `{name}` is not a struct{help}")));
        };
        let members = &self.program.records[*number].members;
        let found = members.iter().cloned().enumerate().find(|(_, it)| it.name == name.text);
        found.ok_or_else(|| {
            let names = Vec::from_iter(members.iter().map(|member| &*member.name)).join(", ");
            name.at
                .fault(format!("the struct has no member `{name}`"))
                .help(format!("it has: {names}"))
        })
    }
}

fn text_type(text: &[u8]) -> Type {
    Type::Array(Rc::new(CHAR.into()), Some(text.len() as u32 + 1))
}

fn number_type(value: u64, is_decimal: bool, is_unsigned: bool, longs: usize) -> Integer {
    let sizes = [2, 4, 8].into_iter().skip(longs.min(2));
    let types = sizes.flat_map(|bytes| [true, false].map(|is_signed| Integer { bytes, is_signed }));
    let mut allowed =
        types.filter(|it| if it.is_signed { !is_unsigned } else { is_unsigned || !is_decimal });
    let fits = |it: &Integer| u128::from(value) >> (8 * it.bytes - u8::from(it.is_signed)) == 0;
    allowed.find(fits).unwrap_or(Integer { bytes: 8, is_signed: false })
}
