//! Random scripts and traces.

use fastrand::Rng;
use std::fmt::{self, Display};

pub const NODES: i64 = 3;
pub const KEYS: i64 = 2;
pub const NAMES: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Global,
    Node,
    Key,
}

/// Which occurrences of a name are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Any,
    Own,
    Node(i64),
    /// Those whose field is this instance's key.
    Key,
    /// Those whose field is this instance's node.
    Named,
}

#[derive(Clone, Debug)]
pub enum E {
    Trace(&'static str, Pick),
    Defined(usize, Scope, Pick),
    Start(Box<C>),
    End(Box<C>),
    Delay(Box<E>, i64),
    When(Box<E>, Box<C>),
    And(Box<[E; 2]>),
    Or(Box<[E; 2]>),
    /// Both of the last two trials were hits.
    Often(Box<[E; 2]>),
    Deadline(Box<[E; 2]>, i64),
    Period(Box<E>, i64),
    Forbid(Box<[E; 3]>),
    Silent(Box<E>, i64),
}

#[derive(Clone, Debug)]
pub enum C {
    True,
    Interval(Box<[E; 2]>, Option<i64>),
    Compare(&'static str, Box<[X; 2]>),
    Defined(Box<X>),
    Not(Box<C>),
    Join(&'static str, Box<[C; 2]>),
}

#[derive(Clone, Debug)]
pub enum X {
    Number(i64),
    /// One variable for each scope: of this instance, or of the node that the value names.
    Variable(Scope, Option<Box<X>>),
    Time(Box<E>),
    Field(Box<E>),
    Count(Box<C>),
    Apply(char, Box<[X; 2]>),
    Choose(Box<C>, Box<[X; 2]>),
}

#[derive(Debug)]
pub struct Script {
    /// Each is an alarm.
    pub events: Vec<(Scope, E)>,
    /// The guard, in its scope, sets the variable.
    pub blocks: Vec<(Scope, E, X, X)>,
    pub declares_nodes: bool,
    pub forget: Option<E>,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub time: i64,
    pub node: i64,
    pub name: &'static str,
    pub field: i64,
}

pub fn trace(rng: &mut Rng) -> Vec<Record> {
    let (mut time, pace) = (0, rng.i64(2..12));
    let mut trace = Vec::from_iter((0..rng.usize(0..24)).map(|_| {
        time += rng.i64(0..pace);
        Record {
            time,
            node: rng.i64(0..NODES),
            name: NAMES[rng.usize(..3)],
            field: rng.i64(0..KEYS),
        }
    }));
    trace.sort_by_key(|record| (record.time, record.node));
    trace
}

struct Maker<'a> {
    rng: &'a mut Rng,
    scopes: Vec<Scope>,
    /// How many definitions may be referred to here.
    known: usize,
    is_wild: bool,
}

impl Script {
    /// A wild one also has what depends on which instances are alive, and that the naive
    /// interpreter does not model.
    pub fn random(rng: &mut Rng, is_wild: bool) -> Self {
        let scope =
            |rng: &mut Rng| [Scope::Global, Scope::Node, Scope::Node, Scope::Key][rng.usize(..4)];
        let scopes = Vec::from_iter((0..rng.usize(1..4)).map(|_| scope(rng)));
        let mut maker = Maker { rng, scopes: scopes.clone(), known: 0, is_wild };
        let mut events = Vec::new();
        for scope in scopes {
            let depth = maker.rng.u8(1..4);
            events.push((scope, maker.event(scope, depth)));
            maker.known += 1;
        }
        let blocks = Vec::from_iter((0..maker.rng.usize(..3)).map(|_| {
            let scope = scope(maker.rng);
            let guard = maker.name(scope, true);
            let variable = maker.variable(scope, true);
            let addition = X::Apply('+', [variable.clone(), X::Number(maker.rng.i64(1..3))].into());
            (
                scope,
                guard,
                variable,
                if maker.rng.u8(..3) == 0 { addition } else { maker.value(scope, 2) },
            )
        }));
        let forget = (is_wild && maker.rng.bool()).then(|| maker.name(Scope::Key, true));
        Self { events, blocks, declares_nodes: rng.bool(), forget }
    }
}

impl Maker<'_> {
    /// With `own`, one whose indices say that it is of this scope.
    fn name(&mut self, scope: Scope, own: bool) -> E {
        if self.is_wild && !own && self.rng.u8(..4) == 0 {
            let pick = if scope == Scope::Node { Pick::Named } else { Pick::Any };
            return E::Trace(NAMES[self.rng.usize(..3)], pick);
        }
        let mut pick = |of: Scope| match (scope, of) {
            (Scope::Key, _) => Pick::Key,
            (Scope::Node, Scope::Node) if own || self.rng.u8(..4) > 0 => Pick::Own,
            (_, Scope::Node) if self.rng.u8(..3) == 0 => Pick::Node(self.rng.i64(0..NODES)),
            _ => Pick::Any,
        };
        let fits = |of: Scope| of == scope || !own && scope != Scope::Key;
        let defined = Vec::from_iter(
            (0..self.known)
                .filter(|it| fits(self.scopes[*it]))
                .map(|it| (it, pick(self.scopes[it]))),
        );
        let of_trace = pick(Scope::Node);
        match self.rng.choice(defined).filter(|_| self.rng.u8(..3) == 0) {
            Some((number, pick)) => E::Defined(number, self.scopes[number], pick),
            None => E::Trace(NAMES[self.rng.usize(..3)], of_trace),
        }
    }

    fn events<const N: usize>(&mut self, scope: Scope, depth: u8) -> Box<[E; N]> {
        Box::new(std::array::from_fn(|_| self.event(scope, depth)))
    }

    fn event(&mut self, scope: Scope, depth: u8) -> E {
        let (depth, delay) = match depth.checked_sub(1) {
            Some(depth) => (self.rng.u8(..=depth).max(self.rng.u8(..=depth)), self.rng.i64(0..16)),
            None => return self.name(scope, false),
        };
        match self.rng.u8(..15) {
            0 | 1 => E::Start(self.condition(scope, depth).into()),
            2 | 3 => E::End(self.condition(scope, depth).into()),
            4 | 5 => {
                // Through a delay, a definition may refer to any.
                let known = if delay > 0 { self.scopes.len() } else { self.known };
                let known = std::mem::replace(&mut self.known, known);
                let event = self.event(scope, depth);
                self.known = known;
                E::Delay(event.into(), delay)
            }
            6 | 7 => E::When(self.event(scope, depth).into(), self.condition(scope, depth).into()),
            8 => E::And(self.events(scope, depth)),
            9 => E::Or(self.events(scope, depth)),
            10 => E::Often(self.events(scope, depth)),
            11 => E::Deadline(self.events(scope, depth), delay),
            12 => E::Period(self.event(scope, depth).into(), delay + 3),
            13 if scope != Scope::Key => E::Silent(self.event(scope, depth).into(), delay),
            _ => E::Forbid(self.events(scope, depth)),
        }
    }

    fn condition(&mut self, scope: Scope, depth: u8) -> C {
        let (below, bound) = (depth.saturating_sub(1), self.rng.i64(0..16));
        match self.rng.u8(..if depth == 0 { 6 } else { 11 }) {
            0 | 1 => C::Interval(self.events(scope, below), None),
            2 => C::Interval(self.events(scope, below), Some(bound)),
            3..=5 => {
                C::Compare(["==", "!=", "<", ">="][self.rng.usize(..4)], self.values(scope, depth))
            }
            6 => C::Defined(self.value(scope, below).into()),
            7 => C::Not(self.condition(scope, below).into()),
            8 if self.rng.bool() => C::True,
            _ => C::Join(
                ["&&", "||", "->"][self.rng.usize(..3)],
                Box::new([(); 2].map(|()| self.condition(scope, below))),
            ),
        }
    }

    fn values(&mut self, scope: Scope, depth: u8) -> Box<[X; 2]> {
        Box::new([(); 2].map(|()| self.value(scope, depth)))
    }

    fn variable(&mut self, scope: Scope, is_target: bool) -> X {
        match self.rng.u8(..4) {
            _ if scope == Scope::Key && !is_target && !self.is_wild => X::Variable(scope, None),
            0 => X::Variable(Scope::Global, None),
            1 if self.rng.bool() => {
                X::Variable(Scope::Node, Some(X::Variable(Scope::Global, None).into()))
            }
            1 => X::Variable(Scope::Node, Some(X::Number(self.rng.i64(0..NODES)).into())),
            _ => X::Variable(scope, None),
        }
    }

    fn value(&mut self, scope: Scope, depth: u8) -> X {
        let below = depth.saturating_sub(1);
        let known = std::mem::take(&mut self.known);
        let [first, second] = [(); 2].map(|()| self.name(scope, false));
        self.known = known;
        let carrier = match self.rng.u8(..6) {
            0 => E::Or([first, second].into()),
            1 => E::Delay(first.into(), self.rng.i64(0..9)),
            _ => first,
        };
        match self.rng.u8(..if depth == 0 { 7 } else { 11 }) {
            0 | 1 => X::Number([0, 1, 1, 2, 9][self.rng.usize(..5)]),
            2..=4 => self.variable(scope, false),
            5 => X::Time(carrier.into()),
            6 => X::Field(carrier.into()),
            7 if self.is_wild && self.rng.bool() => X::Count(
                C::Interval(Box::new([(); 2].map(|()| self.name(Scope::Key, true))), None).into(),
            ),
            7 if scope != Scope::Key => {
                let own =
                    C::Interval(Box::new([(); 2].map(|()| self.name(Scope::Node, true))), None);
                X::Count(
                    C::Join(
                        ["&&", "||"][self.rng.usize(..2)],
                        [own, self.condition(Scope::Node, 0)].into(),
                    )
                    .into(),
                )
            }
            8 => X::Choose(self.condition(scope, below).into(), self.values(scope, below)),
            _ => {
                X::Apply(['+', '-', '-', '*', '/'][self.rng.usize(..5)], self.values(scope, below))
            }
        }
    }
}

impl Scope {
    fn index(self) -> &'static str {
        ["", "[i]", "[k]"][self as usize]
    }
}

impl Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "var int v0 = 0; var int v1[i] = 0; var int v2[k] = 0;")?;
        if self.declares_nodes {
            writeln!(f, "nodes 0..{};", NODES - 1)?;
        }
        self.forget.iter().try_for_each(|event| writeln!(f, "forget {event};"))?;
        for (number, (scope, event)) in self.events.iter().enumerate() {
            writeln!(f, "alarm e{number}{} = {event};", scope.index())?;
        }
        self.blocks.iter().try_for_each(|(_, guard, variable, value)| {
            writeln!(f, "{guard} -> {{ {variable} = {value}; }}")
        })
    }
}

impl Display for E {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            E::Trace(name, Pick::Key) => write!(f, "{name}(x = k)"),
            E::Trace(name, Pick::Named) => write!(f, "{name}(x = i)"),
            E::Trace(name, pick) => write!(f, "{name}{pick}"),
            E::Defined(number, _, pick) => write!(f, "e{number}{pick}"),
            E::Start(c) => write!(f, "start({c})"),
            E::End(c) => write!(f, "end({c})"),
            E::Delay(e, delay) => write!(f, "({e} + {delay})"),
            E::When(e, c) => write!(f, "({e} when {c})"),
            E::And(e) => write!(f, "({} && {})", e[0], e[1]),
            E::Or(e) => write!(f, "({} || {})", e[0], e[1]),
            E::Often(e) => write!(f, "({} pr(> 0.5, {}, window = 2, z = 1))", e[0], e[1]),
            E::Deadline(e, delay) => write!(f, "deadline({}, {}, {delay})", e[0], e[1]),
            E::Period(e, period) => write!(f, "period({e}, {period}, 2)"),
            E::Forbid(e) => write!(f, "forbid({}, {}, {})", e[0], e[1], e[2]),
            E::Silent(e, delay) => write!(f, "silent({e}, {delay})"),
        }
    }
}

impl Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Pick::Any => Ok(()),
            Pick::Own | Pick::Named => write!(f, "[i]"),
            Pick::Node(node) => write!(f, "[{node}]"),
            Pick::Key => write!(f, "[k]"),
        }
    }
}

impl Display for C {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            C::True => write!(f, "true"),
            C::Interval(e, None) => write!(f, "[{}, {})", e[0], e[1]),
            C::Interval(e, Some(bound)) => write!(f, "[{}, {})<{bound}", e[0], e[1]),
            C::Compare(sign, x) => write!(f, "({} {sign} {})", x[0], x[1]),
            C::Defined(x) => write!(f, "defined({x})"),
            C::Not(c) => write!(f, "(!{c})"),
            C::Join(sign, c) => write!(f, "({} {sign} {})", c[0], c[1]),
        }
    }
}

impl Display for X {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            X::Number(number) => write!(f, "{number}"),
            X::Variable(scope, None) => write!(f, "v{}{}", *scope as usize, scope.index()),
            X::Variable(scope, Some(index)) => write!(f, "v{}[{index}]", *scope as usize),
            X::Time(e) => write!(f, "time({e})"),
            X::Field(e) => write!(f, "value({e},0)"),
            X::Count(c) => write!(f, "count({c})"),
            X::Apply(sign, x) => write!(f, "({} {sign} {})", x[0], x[1]),
            X::Choose(c, x) => write!(f, "({c} ? {} : {})", x[0], x[1]),
        }
    }
}
