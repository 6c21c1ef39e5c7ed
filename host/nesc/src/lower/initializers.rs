//! Turns an initialiser into stores. What it does not name stays zero.

use super::expressions::Operand;
use super::{Extractor, Lowered};
use crate::program::{Place, Value};
use crate::syntax::tree::{Designator, Expression, Form, Initializer};
use crate::types::{Integer, Type};

type Items<'a> = &'a [(Option<Designator>, Initializer)];

impl Extractor<'_> {
    /// Gives an array the length that its initialiser has.
    pub(super) fn completed(
        &mut self,
        of: Type,
        initializer: Option<&Initializer>,
    ) -> Lowered<Type> {
        let (Type::Array(element, None), Some(initializer)) = (&of, initializer) else {
            return Ok(of);
        };
        let length = match self.unbraced(initializer, &of) {
            Initializer::Value(value) => match self.type_of_expression(value)? {
                Type::Array(_, length) => length,
                _ => None,
            },
            Initializer::List(_, items) => {
                // Only the count is kept of this pass. A constant address could be a register's.
                let unique = self.unique[0].clone();
                let counted =
                    self.fill(&Value::Missing, &of, &mut &items[..], true, &mut Vec::new());
                self.unique[0] = unique;
                Some(counted?)
            }
        };
        Ok(Type::Array(element.clone(), length))
    }

    /// The string for an array of bytes may stand in braces.
    fn unbraced<'i>(&self, initializer: &'i Initializer, of: &Type) -> &'i Initializer {
        if let (Initializer::List(_, items), Type::Array(element, _)) = (initializer, of)
            && let [(None, only @ Initializer::Value(value))] = &items[..]
            && matches!((&*value.form, &**element), (Form::Text(_), Type::Integer(..)))
        {
            return only;
        }
        initializer
    }

    pub(super) fn initialize(
        &mut self,
        target: Operand,
        initializer: &Initializer,
    ) -> Lowered<Vec<Value>> {
        let (of, mut stores) = (target.of().clone(), Vec::new());
        match (self.unbraced(initializer, &of), &of) {
            (Initializer::List(at, items), Type::Array(..) | Type::Record(_)) => {
                let (address, mut items) = (self.address(target, *at)?, &items[..]);
                self.fill(&address, &of, &mut items, true, &mut stores)?;
                if !items.is_empty() {
                    return Err(at.fault("this initialiser has too many values"));
                }
            }
            (Initializer::List(at, items), _) => match &items[..] {
                [(None, only)] => return self.initialize(target, only),
                _ => return Err(at.fault("an integer or a pointer takes one value")),
            },
            (Initializer::Value(value), Type::Array(element, length)) => {
                let is_bytes = element.size(&self.program.records) == Some(1);
                let text =
                    self.text(value).ok().filter(|it| is_bytes && *length >= Some(it.len() as u32));
                let text = text.ok_or_else(|| value.at.fault("this does not fit the array"))?;
                stores = text_stores(&self.address(target, value.at)?, &text);
            }
            (Initializer::Value(value), _) => stores.push(self.assign(target, value)?.0),
        }
        Ok(stores)
    }

    /// Takes items until the array or struct is full, and says how far it came. Without braces of its
    /// own, it leaves a designator to the one that has them.
    fn fill(
        &mut self,
        address: &Value,
        of: &Type,
        items: &mut Items<'_>,
        has_braces: bool,
        stores: &mut Vec<Value>,
    ) -> Lowered<u32> {
        let (mut index, mut furthest) = (0, 0);
        while let [(designator, initializer), rest @ ..] = *items {
            match designator {
                Some(_) if !has_braces && index > 0 => break,
                Some(designator) if has_braces => index = self.designated(of, designator)?,
                _ => index += self.alternatives(of, index),
            }
            let Some((offset, part)) = self.part(of, index) else { break };
            let address = address.clone().offset(Value::Constant(offset.into()));
            let (Initializer::List(at, _) | Initializer::Value(Expression { at, .. })) =
                initializer;
            let Some(size) = part.size(&self.program.records) else {
                return Err(
                    at.refusal("an initialiser for an array of no length", "give it a length")
                );
            };
            if index < furthest && part.storage().is_none() {
                // It takes the place of all that an earlier one has set.
                stores.extend(text_stores(&address, &vec![0; size as usize]));
            }
            let is_whole = match (initializer, &part) {
                (Initializer::Value(value), Type::Array(..)) => {
                    matches!(*value.form, Form::Text(_))
                }
                (Initializer::Value(value), Type::Record(_)) => {
                    self.type_of_expression(value)? == part
                }
                _ => true,
            };
            if is_whole {
                stores.extend(self.initialize(Operand::Memory(address, part), initializer)?);
                *items = rest;
            } else if self.fill(&address, &part, items, false, stores)? == 0 {
                break;
            }
            index += 1;
            furthest = furthest.max(index);
        }
        Ok(furthest)
    }

    /// How many members from this one on share their place with an earlier one.
    fn alternatives(&self, of: &Type, index: u32) -> u32 {
        let Type::Record(number) = of else { return 0 };
        let members = self.program.records[*number].members.iter().skip(index as usize);
        members.take_while(|it| it.is_alternative).count() as u32
    }

    fn part(&self, of: &Type, index: u32) -> Option<(u32, Type)> {
        match of {
            Type::Array(element, length) if length.is_none_or(|length| index < length) => Some((
                index.checked_mul(element.size(&self.program.records)?)?,
                (**element).clone(),
            )),
            Type::Record(number) => {
                let member = self.program.records[*number].members.get(index as usize)?;
                Some((member.offset, member.of.clone()))
            }
            _ => None,
        }
    }

    fn designated(&mut self, of: &Type, designator: &Designator) -> Lowered<u32> {
        match (designator, of) {
            (Designator::Member(name), _) => Ok(self.member(of, name)?.0 as u32),
            (Designator::Index(index), Type::Array(..)) => u16::try_from(self.constant(index)?)
                .map(u32::from)
                .map_err(|_| index.at.fault("no array of an AVR has this index")),
            (Designator::Index(index), _) => Err(index.at.fault("only an array has an index")),
        }
    }
}

pub(super) fn text_stores(address: &Value, text: &[u8]) -> Vec<Value> {
    let store = |(offset, &byte): (i64, &u8)| {
        let address = Box::new(address.clone().offset(Value::Constant(offset)));
        let place = Place::Memory(address, Integer::BYTE.into());
        Value::Store(place, Box::new(Value::Constant(byte.into())))
    };
    (0..).zip(text).map(store).collect()
}
