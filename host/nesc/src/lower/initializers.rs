//! Turns an initialiser into stores. What it does not name stays zero.

use super::expressions::Operand;
use super::{Extractor, Lowered};
use crate::program::{Place, Value};
use crate::syntax::tree::{Designator, Form, Initializer};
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
        let length = match initializer {
            Initializer::Value(value) => match self.type_of_expression(value)? {
                Type::Array(_, length) => length,
                _ => None,
            },
            Initializer::List(_, items) => {
                // Only the count is kept of this pass.
                let unique = self.unique[0].clone();
                let counted =
                    self.fill(&Value::Constant(0), &of, &mut &items[..], true, &mut Vec::new());
                self.unique[0] = unique;
                Some(counted?)
            }
        };
        Ok(Type::Array(element.clone(), length))
    }

    pub(super) fn initialize(
        &mut self,
        target: Operand,
        initializer: &Initializer,
    ) -> Lowered<Vec<Value>> {
        let (of, mut stores) = (target.of().clone(), Vec::new());
        match (initializer, &of) {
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
                _ => {}
            }
            let Some((offset, part)) = self.part(of, index, designator.is_some()) else { break };
            let address = address.clone().offset(Value::Constant(offset.into()));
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

    fn part(&self, of: &Type, index: u32, is_named: bool) -> Option<(u32, Type)> {
        match of {
            Type::Array(element, length) if length.is_none_or(|length| index < length) => Some((
                index.checked_mul(element.size(&self.program.records)?)?,
                (**element).clone(),
            )),
            Type::Record(number) => {
                let record = &self.program.records[*number];
                let member = record.members.get(index as usize)?;
                (is_named || index == 0 || !record.is_union)
                    .then(|| (member.offset, member.of.clone()))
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
        let place = Place::Memory(address, Integer { bytes: 1, is_signed: false }.into());
        Value::Store(place, Box::new(Value::Constant(byte.into())))
    };
    (0..).zip(text).map(store).collect()
}
