//! Formulas of linear temporal logic.

use motetrace_nesc::Span;
use motetrace_nesc::syntax::tree::{Expression, Name};
use motetrace_nesc::syntax::{Parser, Stop};

#[derive(Clone)]
pub struct Formula<A> {
    pub form: Form<A>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Form<A> {
    Atom(A),
    Not(Box<Formula<A>>),
    Always(Box<Formula<A>>),
    Eventually(Box<Formula<A>>),
    Binary(Connective, Box<[Formula<A>; 2]>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connective {
    Equivalent,
    Implies,
    Or,
    And,
    Until,
    WeakUntil,
}

/// From the loosest to the tightest, with their tokens.
const LEVELS: [&[(&str, Connective)]; 4] = [
    &[("< ->", Connective::Equivalent), ("->", Connective::Implies)],
    &[("||", Connective::Or)],
    &[("&&", Connective::And)],
    &[("U", Connective::Until), ("W", Connective::WeakUntil)],
];

pub enum Atom {
    State(Expression),
    /// `A.Leds.greenOn()`. With the same as an expression, in case it names a function of C.
    Call(Vec<Name>, Expression),
    Packet {
        node: Option<Name>,
        is_sent: bool,
        message: Name,
        alias: Option<Name>,
        condition: Option<Expression>,
    },
    Knows(Expression),
    /// With all of `knowsData`.
    KnowsField(Name),
    Captured(Name),
    Crashed(Name),
}

impl Atom {
    pub fn is_event(&self) -> bool {
        matches!(self, Self::Call(..) | Self::Packet { .. })
    }
}

impl<A> Formula<A> {
    pub fn parts(&self) -> &[Self] {
        match &self.form {
            Form::Atom(_) => &[],
            Form::Not(inner) | Form::Always(inner) | Form::Eventually(inner) => {
                std::slice::from_ref(inner)
            }
            Form::Binary(_, both) => &both[..],
        }
    }

    pub fn is_temporal(&self) -> bool {
        use Connective::{Until, WeakUntil};
        matches!(
            self.form,
            Form::Always(_) | Form::Eventually(_) | Form::Binary(Until | WeakUntil, _)
        ) || self.parts().iter().any(Self::is_temporal)
    }

    /// Whether, to be `wanted`, it can need something to happen. Only an endless run violates that.
    pub fn waits(&self, wanted: bool) -> bool {
        let any = |wanted: bool| self.parts().iter().any(|part| part.waits(wanted));
        match &self.form {
            Form::Not(_) => any(!wanted),
            Form::Always(_) | Form::Binary(Connective::WeakUntil, _) => !wanted || any(wanted),
            Form::Eventually(_) | Form::Binary(Connective::Until, _) => wanted || any(wanted),
            Form::Binary(Connective::Implies, both) => {
                both[0].waits(!wanted) || both[1].waits(wanted)
            }
            Form::Binary(Connective::Equivalent, _) => self.is_temporal(),
            Form::Atom(_) | Form::Binary(..) => any(wanted),
        }
    }

    pub fn try_map<B, E>(
        &self,
        map: &mut impl FnMut(&A, &Span) -> Result<B, E>,
    ) -> Result<Formula<B>, E> {
        let form = match &self.form {
            Form::Atom(atom) => Form::Atom(map(atom, &self.span)?),
            Form::Not(inner) => Form::Not(Box::new(inner.try_map(map)?)),
            Form::Always(inner) => Form::Always(Box::new(inner.try_map(map)?)),
            Form::Eventually(inner) => Form::Eventually(Box::new(inner.try_map(map)?)),
            Form::Binary(by, both) => {
                Form::Binary(*by, Box::new([both[0].try_map(map)?, both[1].try_map(map)?]))
            }
        };
        Ok(Formula { form, span: self.span.clone() })
    }

    pub fn within(self, operator: fn(Box<Self>) -> Form<A>) -> Self {
        Self { span: self.span.clone(), form: operator(Box::new(self)) }
    }

    pub fn joined(self, by: Connective, other: Self, span: Span) -> Self {
        Self { span, form: Form::Binary(by, Box::new([self, other])) }
    }
}

pub fn parse(parser: &mut Parser) -> Result<Formula<Atom>, Stop> {
    level(parser, 0)
}

fn level(parser: &mut Parser, index: usize) -> Result<Formula<Atom>, Stop> {
    let Some(connectives) = LEVELS.get(index) else { return parser.nested(unary) };
    let (start, left) = (parser.progress(), level(parser, index + 1)?);
    match connectives.iter().find(|(tokens, _)| parser.eat(tokens)) {
        Some(&(_, by)) => {
            Ok(left.joined(by, parser.nested(|parser| level(parser, index))?, parser.since(start)))
        }
        None => Ok(left),
    }
}

fn unary(parser: &mut Parser) -> Result<Formula<Atom>, Stop> {
    let start = parser.progress();
    let operand = |parser: &mut Parser| parser.nested(unary).map(Box::new);
    let form = if parser.eat("!") {
        Form::Not(operand(parser)?)
    } else if parser.eat("[ ]") {
        Form::Always(operand(parser)?)
    } else if parser.eat("< >") {
        Form::Eventually(operand(parser)?)
    } else if parser.sees("(") && !parser.sees_cast() {
        parenthesised(parser)?
    } else {
        Form::Atom(atom(parser)?)
    };
    Ok(Formula { form, span: parser.since(start) })
}

/// A parenthesis may also begin an expression, as in `(a + b) / 2 < c`.
fn parenthesised(parser: &mut Parser) -> Result<Form<Atom>, Stop> {
    let start = parser.progress();
    parser.expect("(")?;
    let inner = parse(parser).and_then(|inner| parser.expect(")").map(|()| inner.form));
    let goes_on = parser.continues_comparison()
        || parser.sees(".")
        || (parser.sees("[") && !parser.sees("[ ]"));
    if inner.is_ok() && !goes_on {
        return inner;
    }
    parser.go_back(start);
    match parser.comparison() {
        Ok(expression) => Ok(Form::Atom(Atom::State(expression))),
        Err(stop) => inner.and(Err(stop)),
    }
}

fn atom(parser: &mut Parser) -> Result<Atom, Stop> {
    fn argument<'a, T>(
        parser: &mut Parser<'a>,
        item: fn(&mut Parser<'a>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let item = item(parser)?;
        parser.expect(")").map(|()| item)
    }
    let is_packet = |ahead: usize| {
        ["snd", "rcv"].contains(&parser.peek(ahead)) && parser.peek(ahead + 1) == "("
    };
    if is_packet(0) || (parser.peek(1) == "." && is_packet(2)) {
        packet(parser)
    } else if parser.eat("Intruder . knows (") {
        argument(parser, Parser::conditional).map(Atom::Knows)
    } else if parser.eat("Intruder .") {
        parser.word().map(Atom::KnowsField)
    } else if parser.eat("captured (") {
        argument(parser, Parser::name).map(Atom::Captured)
    } else if parser.eat("crashed (") {
        argument(parser, Parser::name).map(Atom::Crashed)
    } else {
        let (start, mut path) = (parser.progress(), Vec::new());
        while parser.is_name(0) {
            path.push(parser.name()?);
            if !parser.eat(".") {
                break;
            }
        }
        let is_call = !path.is_empty() && parser.eat("( )") && !parser.continues_comparison();
        parser.go_back(start);
        let expression = parser.comparison()?;
        Ok(if is_call { Atom::Call(path, expression) } else { Atom::State(expression) })
    }
}

fn packet(parser: &mut Parser) -> Result<Atom, Stop> {
    let node = (parser.peek(1) == ".").then(|| parser.name()).transpose()?;
    parser.eat(".");
    let is_sent = &*parser.word()?.text == "snd";
    parser.expect("(")?;
    let message = parser.name()?;
    let alias = (parser.is_name(0) && !parser.sees("where")).then(|| parser.name()).transpose()?;
    let condition = parser.eat("where").then(|| parser.conditional()).transpose()?;
    parser.expect(")").map(|()| Atom::Packet { node, is_sent, message, alias, condition })
}
