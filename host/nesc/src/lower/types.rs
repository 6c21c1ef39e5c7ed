//! The types that specifiers and declarators stand for, and the layout of structs.

use super::scopes::Symbol;
use super::{Extractor, Lowered};
use crate::source::Position;
use crate::syntax::tree::{
    Argument, Attribute, Base, Declaration, Derived, Expression, Form, Name, Specifiers, TypeName,
};
use crate::types::{Integer, Member, Record, Signature, Storage, Type};
use std::rc::Rc;

/// No object of an AVR is larger.
const MAX_SIZE: u32 = 0x7FFF;

pub(super) fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| &*attribute.name.text == name)
}

/// Adds the combining function that a `typedef` names.
pub(super) fn with_combiner<'a>(
    of: Type,
    mut attributes: impl Iterator<Item = &'a Attribute>,
) -> Type {
    let named = attributes.find(|attribute| &*attribute.name.text == "combine");
    match (named.and_then(|it| it.arguments.first()).map(|it| &*it.form), of) {
        (Some(Form::Name(name)), Type::Integer(it, _)) => {
            Type::Integer(it, Some(name.text.clone()))
        }
        (Some(Form::Text(name)), Type::Integer(it, _)) => {
            Type::Integer(it, Some(String::from_utf8_lossy(name).into()))
        }
        (_, of) => of,
    }
}

impl Extractor<'_> {
    pub(super) fn size_of(&self, of: &Type, at: Position) -> Lowered<u32> {
        let size = of.size(&self.program.records);
        let size = size.ok_or_else(|| at.fault("the size of this type is not known"))?;
        if size > MAX_SIZE { Err(too_large(at)) } else { Ok(size) }
    }

    pub(super) fn type_of(&mut self, name: &TypeName) -> Lowered<Type> {
        let base = self.base(&name.specifiers)?;
        self.derive(base, &name.declarator.derived, name.specifiers.at)
    }

    pub(super) fn type_of_argument(&mut self, argument: &Argument) -> Lowered<Type> {
        match argument {
            Argument::Type(name) => self.type_of(name),
            Argument::Value(expression) => self.type_of_expression(expression),
        }
    }

    pub(super) fn parameter_type(&mut self, parameter: &TypeName) -> Lowered<Type> {
        Ok(match self.type_of(parameter)? {
            Type::Array(element, _) => Type::Pointer(element),
            function @ Type::Function(_) => function.pointer(),
            Type::Void => {
                return Err(parameter.specifiers.at.fault("a parameter cannot be `void`"));
            }
            other => other,
        })
    }

    pub(super) fn derive(
        &mut self,
        base: Type,
        derived: &[Derived],
        at: Position,
    ) -> Lowered<Type> {
        derived.iter().rev().try_fold(base, |inner, derived| match derived {
            Derived::Pointer => Ok(inner.pointer()),
            Derived::Array(None) => Ok(Type::Array(Rc::new(inner), None)),
            Derived::Array(Some(length)) => {
                let count = u32::try_from(self.constant(length)?).ok().filter(|&it| it <= MAX_SIZE);
                let count =
                    count.ok_or_else(|| length.at.fault("no array of an AVR has this length"))?;
                let array = Type::Array(Rc::new(inner), Some(count));
                self.size_of(&array, at).map(|_| array)
            }
            Derived::Function { parameters, is_variadic } => {
                let parameters = parameters.iter().map(|it| self.parameter_type(it));
                let parameters = parameters.collect::<Lowered<_>>()?;
                Ok(Type::Function(Rc::new(Signature {
                    result: inner,
                    parameters,
                    is_variadic: *is_variadic,
                })))
            }
        })
    }

    pub(super) fn base(&mut self, specifiers: &Specifiers) -> Lowered<Type> {
        let longs = specifiers.words.iter().filter(|&&word| word == "long").count();
        let bytes = match &specifiers.base {
            None if specifiers.has("void") => return Ok(Type::Void),
            None if specifiers.has("char") => 1,
            None => 2 << longs.min(2),
            Some(Base::Named(name)) => match self.symbol(name)? {
                Symbol::Type(of) => return Ok(of),
                _ => return Err(name.at.fault(format!("`{name}` is not a type here"))),
            },
            Some(Base::TypeOf(argument)) => return self.type_of_argument(argument),
            Some(Base::Enum { tag, constants: None }) => {
                return Ok(tag
                    .as_ref()
                    .and_then(|tag| self.tagged(tag))
                    .unwrap_or(Integer::INT.into()));
            }
            Some(Base::Enum { tag, constants: Some(constants) }) => {
                let of = self.enumeration(constants, has(&specifiers.attributes, "packed"))?;
                self.scopes[self.scope]
                    .tags
                    .extend(tag.iter().map(|it| (it.text.clone(), of.clone())));
                return Ok(of);
            }
            Some(Base::Record { is_union, tag, members }) => {
                return self.record(*is_union, tag.as_ref(), members.as_deref());
            }
        };
        Ok(Integer { bytes, is_signed: !specifiers.has("unsigned") }.into())
    }

    pub(super) fn tagged(&self, tag: &Name) -> Option<Type> {
        self.open_scopes().find_map(|scope| scope.tags.get(&tag.text).cloned())
    }

    fn enumeration(
        &mut self,
        constants: &[(Name, Option<Expression>)],
        is_packed: bool,
    ) -> Lowered<Type> {
        let (mut next, mut values) = (0, Vec::new());
        for (name, given) in constants {
            let value = given.as_ref().map_or(Ok(next), |given| self.constant(given))?;
            self.define(name, Symbol::Constant(value, fitting(&[value], 2, true).into()));
            values.push(value);
            next = value.wrapping_add(1);
        }
        let is_signed = values.iter().any(|&value| value < 0);
        let whole = fitting(&values, if is_packed { 1 } else { 2 }, is_signed);
        // As GCC has it: a constant is an `int` if it can be, and else has its enum's type.
        for ((name, _), value) in constants.iter().zip(values) {
            if Integer::INT.wrap(value) != value {
                self.define(name, Symbol::Constant(value, whole.into()));
            }
        }
        Ok(whole.into())
    }

    fn record(
        &mut self,
        is_union: bool,
        tag: Option<&Name>,
        members: Option<&[Declaration]>,
    ) -> Lowered<Type> {
        let known = tag.and_then(|tag| match members {
            Some(_) => self.scopes[self.scope].tags.get(&tag.text).cloned(),
            None => self.tagged(tag),
        });
        let number = match known {
            // A header without a guard may define it again.
            Some(Type::Record(it))
                if members.is_none() || self.program.records[it].size.is_none() =>
            {
                it
            }
            _ => {
                self.program.records.push(Record::default());
                self.program.records.len() - 1
            }
        };
        if let Some(tag) = tag {
            self.scopes[self.scope].tags.insert(tag.text.clone(), Type::Record(number));
        }
        if let Some(members) = members {
            self.program.records[number] = self.lay_out(is_union, members)?;
        }
        Ok(Type::Record(number))
    }

    fn lay_out(&mut self, is_union: bool, declarations: &[Declaration]) -> Lowered<Record> {
        let (mut members, mut end) = (Vec::new(), 0_u32);
        for Declaration { specifiers, declarators, .. } in declarations {
            let (base, at) = (self.base(specifiers)?, specifiers.at);
            let next_bit = |end: u32| if is_union { 0 } else { end };
            if let (Type::Record(inner), [], Some(Base::Record { tag: None, .. })) =
                (&base, &declarators[..], &specifiers.base)
            {
                let offset = next_bit(end).div_ceil(8);
                let inner = self.program.records[*inner].members.iter().cloned();
                let is_later = is_union && !members.is_empty();
                members.extend(inner.map(|it| Member {
                    offset: offset + it.offset,
                    is_alternative: it.is_alternative || is_later,
                    ..it
                }));
                end = reaching(end, 8 * (offset + self.size_of(&base, at)?), at)?;
            }
            for declarator in declarators {
                let of = self.derive(base.clone(), &declarator.derived, at)?;
                let (start, bits, of) = match (&declarator.bits, of) {
                    (Some(width), of) => self.bit_field(next_bit(end), width, &of)?,
                    (None, of @ Type::Array(_, None)) => (next_bit(end).next_multiple_of(8), 0, of),
                    (None, of) => {
                        (next_bit(end).next_multiple_of(8), 8 * self.size_of(&of, at)?, of)
                    }
                };
                end = reaching(end, start + bits, at)?;
                let name = declarator.name.as_ref().map(|name| name.first.text.clone());
                let is_alternative = is_union && !members.is_empty();
                members.extend(name.map(|name| Member {
                    name,
                    offset: start / 8,
                    of,
                    is_alternative,
                }));
            }
        }
        Ok(Record { members, size: Some(end.div_ceil(8)) })
    }

    /// Its first bit, its width and its type.
    fn bit_field(
        &mut self,
        start: u32,
        width: &Expression,
        of: &Type,
    ) -> Lowered<(u32, u32, Type)> {
        match (of, u8::try_from(self.constant(width)?)) {
            (Type::Integer(..), Ok(0)) => Ok((start.next_multiple_of(8), 0, of.clone())),
            (Type::Integer(storage, _), Ok(bits)) if bits <= 8 * storage.integer.bytes.min(7) => {
                let storage = Storage { bits: Some(((start % 8) as u8, bits)), ..*storage };
                Ok((start, bits.into(), Type::Integer(storage, None)))
            }
            _ => {
                Err(width.at.fault("a bit-field is an integer, no wider than its type or 56 bits"))
            }
        }
    }
}

/// The end of a struct in bits, once it has a member that ends at `last`.
fn reaching(end: u32, last: u32, at: Position) -> Lowered<u32> {
    if last > 8 * MAX_SIZE { Err(too_large(at)) } else { Ok(end.max(last)) }
}

fn too_large(at: Position) -> crate::source::Fault {
    at.fault(format!("this takes more than the {MAX_SIZE} bytes that an AVR can address as one"))
}

/// The smallest type that holds these values.
fn fitting(values: &[i64], least_bytes: u8, is_signed: bool) -> Integer {
    let sizes = [1, 2, 4].into_iter().filter(|&bytes| bytes >= least_bytes);
    let mut types = sizes.map(|bytes| Integer { bytes, is_signed });
    let fits = |it: &Integer| values.iter().all(|&value| it.wrap(value) == value);
    types.find(fits).unwrap_or(Integer { bytes: 8, is_signed })
}
