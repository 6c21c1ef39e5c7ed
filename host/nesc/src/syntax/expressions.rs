//! Expressions.

use super::parser::{Parsed, Parser, Stop};
use super::tokens::{Kind, Token, unescaped};
use super::tree::{Argument, Expression, Form, Qualified};
use crate::source::Position;

/// From the loosest to the tightest.
const LEVELS: [&str; 10] =
    ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
/// The first level whose operators a temporal formula does not have.
const BELOW_LOGIC: usize = 2;

pub(super) const ASSEMBLY: &str = "asm __asm __asm__";
pub(crate) const NEEDS_MODEL: &str =
    "put a model in place of the component that has it, and name the model's folder with --models";
pub(super) const NO_FLOATS: &str = "use integers, or put a model in place of the component";

fn at(at: Position, form: Form) -> Expression {
    Expression { form: Box::new(form), at }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        self.chain(|parser| {
            let mut left = parser.assignment()?;
            while parser.eat(",") {
                parser.link()?;
                left = at(parser.last(), Form::Binary(",", left, parser.nested(Self::assignment)?));
            }
            Ok(left)
        })
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expression> {
        let left = self.conditional()?;
        let Some(mark) = self.eat_one_of("= += -= *= /= %= &= |= ^= <<= >>=") else {
            return Ok(left);
        };
        let operator = Some(&mark[..mark.len() - 1]).filter(|operator| !operator.is_empty());
        Ok(at(self.last(), Form::Assign(operator, left, self.nested(Self::assignment)?)))
    }

    /// An expression with no assignment and no comma.
    pub fn conditional(&mut self) -> Result<Expression, Stop> {
        self.chain(|parser| {
            let condition = parser.binary(0)?;
            if !parser.eat("?") {
                return Ok(condition);
            }
            if parser.sees(":") {
                return Err(parser
                    .here()
                    .refusal("`?:` with no middle", "write the value out")
                    .into());
            }
            parser.link()?;
            let (place, then) = (parser.last(), parser.nested(Self::expression)?);
            parser.expect(":")?;
            Ok(at(place, Form::Conditional(condition, then, parser.nested(Self::conditional)?)))
        })
    }

    /// An operand of a temporal formula: an expression with no `&&`, `||` or `->`.
    pub fn comparison(&mut self) -> Result<Expression, Stop> {
        self.in_formula = true;
        let parsed = self.nested(|parser| parser.binary(BELOW_LOGIC));
        self.in_formula = false;
        parsed
    }

    /// Whether the next token would go on with such an operand.
    pub fn continues_comparison(&self) -> bool {
        let mut operators = LEVELS[BELOW_LOGIC..].iter().flat_map(|level| level.split(' '));
        operators.any(|operator| self.sees(operator)) && !self.sees_temporal()
    }

    fn sees_temporal(&self) -> bool {
        ["->", "< ->", "[ ]", "< >"].iter().any(|tokens| self.sees(tokens))
    }

    fn binary(&mut self, least: usize) -> Parsed<Expression> {
        self.chain(|parser| parser.operands(least))
    }

    fn operands(&mut self, least: usize) -> Parsed<Expression> {
        let mut left = self.unary()?;
        while !(self.in_formula && self.sees_temporal()) {
            let mut levels = LEVELS.iter().enumerate().skip(least);
            let found = levels.find_map(|(level, marks)| Some((level, self.eat_one_of(marks)?)));
            let Some((level, operator)) = found else { break };
            let place = self.last();
            self.link()?;
            let right = self.nested(|parser| parser.binary(level + 1))?;
            left = at(place, Form::Binary(operator, left, right));
        }
        Ok(left)
    }

    /// Whether a type in parentheses comes next.
    pub fn sees_cast(&self) -> bool {
        self.sees("(") && self.starts_declaration(1)
    }

    fn unary(&mut self) -> Parsed<Expression> {
        self.eat("__extension__");
        let place = self.here();
        let form = if let Some(operator) = self.eat_one_of("++ --") {
            let one = Form::Number { value: 1, is_decimal: true, is_unsigned: false, longs: 0 };
            Form::Assign(Some(&operator[..1]), self.nested(Self::unary)?, at(place, one))
        } else if let Some(operator) = self.eat_one_of("& * + - ~ !") {
            Form::Unary(operator, self.nested(Self::unary)?)
        } else if self.eat("sizeof") {
            Form::SizeOf(match self.sees_cast() {
                true => self.parenthesised_argument()?,
                false => Argument::Value(self.nested(Self::unary)?),
            })
        } else if self.sees_cast() {
            self.take();
            let target = self.type_name()?;
            self.expect(")")?;
            if self.sees("{") {
                return Err(place.refusal("a compound literal", "declare a variable").into());
            }
            Form::Cast(target, self.nested(Self::unary)?)
        } else {
            return self.chain(Self::postfix);
        };
        Ok(at(place, form))
    }

    pub(super) fn argument(&mut self) -> Parsed<Argument> {
        match self.starts_declaration(0) {
            true => self.type_name().map(Argument::Type),
            false => self.assignment().map(Argument::Value),
        }
    }

    pub(super) fn parenthesised_argument(&mut self) -> Parsed<Argument> {
        self.expect("(")?;
        let argument = self.argument()?;
        self.expect(")").map(|()| argument)
    }

    fn arguments(&mut self, close: &'static str) -> Parsed<Vec<Expression>> {
        self.nested(|parser| parser.list(close, Self::assignment))
    }

    fn postfix(&mut self) -> Parsed<Expression> {
        let mut left = self.primary()?;
        while !(self.in_formula && self.sees_temporal()) {
            let Some(mark) = self.eat_one_of("[ ( . -> ++ --") else { break };
            self.link()?;
            let mut place = self.last();
            let form = match mark {
                "[" => {
                    let index = self.nested(Self::expression)?;
                    self.expect("]")?;
                    Form::Index(left, index)
                }
                "(" => {
                    place = left.at;
                    Form::Call(left, self.arguments(")")?)
                }
                "." | "->" => {
                    let record = if mark == "." { left } else { at(place, Form::Unary("*", left)) };
                    place = self.here();
                    Form::Member(record, self.name()?)
                }
                _ => Form::Postfix(&mark[..1], left),
            };
            left = at(place, form);
        }
        Ok(left)
    }

    pub(super) fn qualified(&mut self) -> Parsed<Qualified> {
        let first = self.name()?;
        Ok(Qualified { first, second: self.eat(".").then(|| self.name()).transpose()? })
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let place = self.here();
        if self.eat_one_of(ASSEMBLY).is_some() {
            return Err(place.refusal("inline assembly", NEEDS_MODEL).into());
        }
        if let Some(keyword) = self.eat_one_of("call signal") {
            let target = self.qualified()?;
            let selectors = if self.eat("[") { self.arguments("]")? } else { vec![] };
            self.expect("(")?;
            let (place, arguments) = (target.first.at, self.arguments(")")?);
            return Ok(at(
                place,
                Form::Invoke { is_call: keyword == "call", target, selectors, arguments },
            ));
        }
        let kind = self.token(0).kind;
        let form = match kind {
            _ if self.eat("post") => {
                let task = self.name()?;
                self.expect("(").and_then(|()| self.expect(")"))?;
                Form::Post(task)
            }
            _ if self.sees("( {") => {
                return Err(place
                    .refusal("a statement in an expression", "write a function")
                    .into());
            }
            _ if self.eat("(") => {
                let inner = self.nested(Self::expression)?;
                return self.expect(")").map(|()| inner);
            }
            Kind::Number => number(&self.take())?,
            Kind::Character => match inside(&self.take())[..] {
                [byte] => Form::Character(byte),
                _ => return Err(place.fault("this is not one character").into()),
            },
            Kind::Text => {
                let mut bytes = Vec::new();
                while self.token(0).kind == Kind::Text {
                    bytes.extend(inside(&self.take()));
                }
                Form::Text(bytes)
            }
            _ if self.is_name(0) => Form::Name(self.name()?),
            _ => return Err(self.expected("an expression").into()),
        };
        Ok(at(place, form))
    }
}

fn inside(quoted: &Token) -> Vec<u8> {
    unescaped(&quoted.text[1..quoted.text.len() - 1])
}

fn number(token: &Token) -> Parsed<Form> {
    let text = token.text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    if text.contains('.') || (radix != 16 && text.contains('e')) {
        return Err(token.at.refusal("floating point", NO_FLOATS).into());
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| {
        token.at.fault(format!("`{}` is not an integer of at most 64 bits", token.text))
    })?;
    let (is_unsigned, longs) = (suffix.contains('u'), suffix.matches('l').count());
    Ok(Form::Number { value, is_decimal: radix == 10, is_unsigned, longs })
}
