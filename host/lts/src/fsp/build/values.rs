//! Variables, constants and arithmetic.

use super::{Builder, Built};
use crate::error::choices;
use crate::fsp::syntax::{Expr, ExprKind, Name};
use std::fmt;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(i64),
    Label(Rc<str>),
}

impl Value {
    /// An element of a set is a number if it looks like one.
    pub fn of(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Label(text.into()), Self::Number)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Label(label) => label.fmt(f),
        }
    }
}

/// What a name stands for.
#[derive(Clone)]
pub enum Meaning {
    Value(Value),
    Range(i64, i64),
    Set(Rc<[String]>),
}

/// Parameters and variables, the innermost first.
#[derive(Clone, Default)]
pub struct Scope<'a>(Option<Rc<(&'a str, Value, Scope<'a>)>>);

impl<'a> Scope<'a> {
    pub fn with(&self, name: &'a str, value: Value) -> Self {
        Self(Some(Rc::new((name, value, self.clone()))))
    }

    pub fn bindings(&self) -> impl Iterator<Item = (&'a str, &Value)> {
        std::iter::successors(self.0.as_ref(), |it| it.2.0.as_ref()).map(|it| (it.0, &it.1))
    }
}

fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "<<" => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "&" => Some(left & right),
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        "<" => Some((left < right).into()),
        "<=" => Some((left <= right).into()),
        ">" => Some((left > right).into()),
        _ => Some((left >= right).into()),
    }
}

impl<'a> Builder<'a> {
    pub fn meaning(&self, name: &Name, scope: &Scope<'a>) -> Built<Meaning> {
        let bound =
            scope.bindings().find(|it| it.0 == name.text).map(|it| Meaning::Value(it.1.clone()));
        bound.or_else(|| self.constants.get(&*name.text).cloned()).ok_or_else(|| {
            let known = scope.bindings().map(|it| it.0).chain(self.constants.keys().copied());
            let help = choices(&name.text, "names known here", known);
            self.error(&name.span, format!("`{}` is not defined", name.text), help)
        })
    }

    pub fn number(&self, expr: &'a Expr, scope: &Scope<'a>) -> Built<i64> {
        self.as_number(self.value(expr, scope)?, expr)
    }

    fn as_number(&self, value: Value, expr: &Expr) -> Built<i64> {
        match value {
            Value::Number(number) => Ok(number),
            Value::Label(label) => {
                let message = format!("this needs a number, but has the label `{label}`");
                Err(self.error(&expr.span, message, "labels can only be compared, with == and !="))
            }
        }
    }

    pub fn value(&self, expr: &'a Expr, scope: &Scope<'a>) -> Built<Value> {
        self.spend(1, &expr.span)?;
        let overflow = || {
            let help = "numbers have 64 bits, and nothing can be divided by 0";
            self.error(&expr.span, "this has no value", help)
        };
        Ok(Value::Number(match &expr.kind {
            ExprKind::Number(number) => *number,
            ExprKind::Label(label) => return Ok(Value::Label((**label).into())),
            ExprKind::Name(name) => match self.meaning(name, scope)? {
                Meaning::Value(value) => return Ok(value),
                _ => {
                    let help =
                        format!("bind a variable to it in an action, as in a[i:{}]", name.text);
                    return Err(self.error(
                        &name.span,
                        format!("{} is not one value", name.text),
                        help,
                    ));
                }
            },
            ExprKind::Unary(sign, operand) => match (sign, self.number(operand, scope)?) {
                ('!', number) => (number == 0).into(),
                ('-', number) => number.checked_neg().ok_or_else(overflow)?,
                (_, number) => number,
            },
            ExprKind::Count(set) => self.set(set, scope)?.len() as i64,
            ExprKind::Element(set, index) => {
                let (set, number) = (self.set(set, scope)?, self.number(index, scope)?);
                let element = usize::try_from(number).ok().and_then(|it| set.get(it));
                let help = || format!("it has {}, which count from 0", set.len());
                let missing =
                    || self.error(&index.span, format!("the set has no element {number}"), help());
                return element.map(|it| Value::of(it)).ok_or_else(missing);
            }
            ExprKind::Chain(first, rest) => {
                let mut left = self.value(first, scope)?;
                for (operator, right) in rest {
                    left = Value::Number(match *operator {
                        "==" | "!=" => {
                            ((left == self.value(right, scope)?) == (*operator == "==")).into()
                        }
                        "&&" => (self.as_number(left, first)? != 0
                            && self.number(right, scope)? != 0)
                            .into(),
                        "||" => (self.as_number(left, first)? != 0
                            || self.number(right, scope)? != 0)
                            .into(),
                        _ => apply(
                            operator,
                            self.as_number(left, first)?,
                            self.number(right, scope)?,
                        )
                        .ok_or_else(overflow)?,
                    });
                }
                return Ok(left);
            }
        }))
    }
}
