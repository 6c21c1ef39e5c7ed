//! A compiled script: cells, each an event or a piece of state, and who wakes whom.
//!
//! A cell comes after all that it reads in a step, so a step visits the woken cells in the order of
//! their numbers. Each cell has a copy in each instance of its scope.

use crate::datum::Datum;
use crate::expr::{Expr, Field, Part};
use crate::scale::{Scale, Ticks};
use crate::source::Span;
use crate::syntax::{Name, Target, Type};
use regex::Regex;

pub type Id = usize;
pub type ScopeId = usize;

/// It has one instance.
pub const GLOBAL: ScopeId = 0;
/// It has an instance for each node. All later scopes have keys.
pub const NODES: ScopeId = 1;

#[derive(Debug)]
pub struct Graph {
    /// The MEDL file.
    pub file: String,
    pub scale: Scale,
    pub scopes: Vec<Scope>,
    pub cells: Vec<Cell>,
    pub inputs: Vec<(Primitive, Id)>,
    pub patterns: Vec<Regex>,
    pub timers: Vec<Timer>,
    pub checks: Vec<Check>,
    pub variables: Vec<Id>,
    /// By cell: if it is a variable to which records only add constants, the largest of those.
    pub counters: Vec<Option<f64>>,
    pub actions: Vec<Action>,
    /// Those that exist from the start.
    pub nodes: Vec<Datum>,
    pub needs: Needs,
}

/// What the script takes for granted, and where.
#[derive(Debug, Default)]
pub struct Needs {
    pub names: Vec<Mention>,
    pub fields: Vec<(Id, Field, Span)>,
    /// Those whose events it picks by their ids.
    pub nodes: Vec<(motetrace_events::Node, Span)>,
    pub targets: Vec<(Target, Name)>,
    /// A delay without a unit.
    pub bare_delay: Option<Span>,
    pub time_value: Option<Span>,
    pub timer: Option<Span>,
    /// Whether any duration has a unit.
    pub has_units: bool,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub name: Name,
    pub is_exit: bool,
    /// Whether the simulator is to probe it.
    pub is_probed: bool,
}

#[derive(Debug, Default)]
pub struct Scope {
    /// Sorted.
    pub indices: Vec<String>,
    /// Which of them is the node.
    pub node: Option<usize>,
    /// True once an instance is made. Keys have none.
    pub exists: Option<Id>,
    pub cells: Vec<Id>,
}

#[derive(Debug)]
pub struct Cell {
    pub op: Op,
    pub scope: ScopeId,
    pub edges: Vec<Edge>,
    /// The script's words for it.
    pub label: String,
    /// The definition that it is part of.
    pub owner: String,
}

#[derive(Debug)]
pub enum Op {
    Never,
    Input,
    /// Takes an event, or the news that a cell has changed, to the instances that it is for.
    Route(Route),
    When(Id, Expr),
    And(Id, Id),
    Or(Id, Id),
    /// `start` or `end`.
    Turn {
        condition: Expr,
        to: bool,
    },
    /// The timer with this number is due.
    Fire(usize),
    Trials(Trials),
    /// Whether that timer runs.
    Running(usize),
    Interval {
        open: Id,
        close: Id,
    },
    /// Remembers an event.
    Latest(Id),
    /// An imported condition.
    Reported(Id),
    Variable(Type, Datum),
    /// Whether this instance counts.
    Member(Expr),
    Exists,
    Block(Id, Vec<Statement>),
    Forget(Id),
    /// The check with this number is violated.
    Alarm(usize),
}

impl Op {
    /// Its first value, if it is state.
    pub fn initial(&self) -> Option<Datum> {
        match self {
            Self::Running(_) | Self::Interval { .. } | Self::Member(_) | Self::Exists => {
                Some(Datum::Bool(false))
            }
            Self::Latest(_) | Self::Reported(_) | Self::Trials(_) => Some(Datum::Undefined),
            Self::Variable(_, initial) => Some(initial.clone()),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Id,
    pub role: Role,
}

/// What a cell is to the one that it wakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Operand,
    Route,
    Opens,
    Closes,
    /// Its condition reads it. If that can only go the same way, or only the other, which.
    Watched(Option<bool>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub source: Id,
    pub tests: Vec<(Has, Wants)>,
    pub is_change: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Has {
    /// An index of the source's instance.
    Index(usize),
    Part(Part),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wants {
    /// An index of the target's instance.
    Index(usize),
    Constant(Datum),
}

/// What the trace gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Primitive {
    Entry(String),
    Exit(String),
    /// Each report of a condition.
    Level(String),
    /// `func`, or `func` with this as field 0.
    Func(Option<String>),
    Boot,
    /// A line that matches the pattern with this number.
    Text(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arming {
    /// Each event starts the wait again.
    Latest,
    /// An event does nothing while it runs.
    First,
}

#[derive(Clone, Debug)]
pub struct Timer {
    pub fire: Id,
    pub running: Id,
    pub arm: Id,
    pub cancel: Option<Id>,
    pub delay: Ticks,
    pub arming: Arming,
}

#[derive(Debug)]
pub struct Trials {
    pub hit: Id,
    pub trial: Id,
    pub above: bool,
    pub chance: f64,
    pub window: usize,
    pub limit: f64,
}

impl Trials {
    pub fn z(&self, hits: usize, trials: usize) -> f64 {
        let (p, n) = (self.chance, trials as f64);
        (hits as f64 / n - p) / (p * (1.0 - p) / n).sqrt()
    }
}

#[derive(Debug)]
pub enum Statement {
    /// Without keys it is this instance's, or the global one.
    Assign {
        variable: Id,
        keys: Option<Vec<Expr>>,
        value: Expr,
    },
    Invoke {
        action: usize,
        node: Expr,
        arguments: Vec<Expr>,
    },
}

#[derive(Debug)]
pub struct Action {
    pub name: String,
    pub parameters: usize,
    pub safe_point: Option<Name>,
    pub deeds: Vec<(Target, Name, Vec<Expr>)>,
}

#[derive(Debug)]
pub struct Check {
    pub name: String,
    pub line: u32,
    pub event: Id,
    /// For `A -> B`, the start of `A`.
    pub premise: Option<Id>,
}

impl Graph {
    /// The events whose fields this one has.
    pub fn carriers(&self, id: Id) -> Vec<Id> {
        match &self.cells[id].op {
            Op::Route(Route { source: one, .. }) | Op::When(one, _) | Op::And(one, _) => vec![*one],
            Op::Latest(one) => vec![*one],
            Op::Or(a, b) => vec![*a, *b],
            Op::Fire(timer) => vec![self.timers[*timer].arm],
            _ => Vec::new(),
        }
    }

    /// Whether an event is present only in the steps of records.
    pub fn comes_of_records(&self, id: Id) -> bool {
        let sources = self.closure([id], |id| match self.cells[id].op {
            Op::And(a, b) => vec![a, b],
            Op::Fire(_) => Vec::new(),
            _ => self.carriers(id),
        });
        let is_other =
            |cell: &Cell| matches!(cell.op, Op::Fire(_) | Op::Turn { .. } | Op::Trials(_));
        !self.cells.iter().zip(sources).any(|(cell, is_source)| is_source && is_other(cell))
    }

    /// The cells that can be reached from `first`, by their numbers.
    pub fn closure(
        &self,
        first: impl IntoIterator<Item = Id>,
        next: impl Fn(Id) -> Vec<Id>,
    ) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.cells.len()], Vec::from_iter(first));
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                open.extend(next(id));
            }
        }
        reached
    }

    /// The cells that this one wakes, in its step or in one that follows at the same time.
    pub fn followers(&self, id: Id) -> Vec<Id> {
        let cell = &self.cells[id];
        let mut followers = Vec::from_iter(cell.edges.iter().map(|edge| edge.to));
        match &cell.op {
            Op::Block(_, statements) => {
                followers.extend(statements.iter().filter_map(|it| match it {
                    Statement::Assign { variable, .. } => Some(*variable),
                    Statement::Invoke { .. } => None,
                }))
            }
            Op::Forget(_) => followers.extend(self.forgotten(cell.scope)),
            Op::Route(route) if self.makes_node(id, route) => {
                followers.extend(self.scopes[NODES].exists)
            }
            _ => {}
        }
        followers
    }

    /// The cells that hold a scope's state.
    pub fn stores(&self, scope: ScopeId) -> impl Iterator<Item = Id> {
        self.scopes[scope].cells.iter().copied().filter(|id| self.cells[*id].op.initial().is_some())
    }

    /// Those that `forget` puts back. A member follows its condition.
    pub fn forgotten(&self, scope: ScopeId) -> impl Iterator<Item = Id> {
        self.stores(scope).filter(|id| !matches!(self.cells[*id].op, Op::Member(_)))
    }

    /// Whether it can give an event to a node that has not been heard.
    pub fn makes_node(&self, id: Id, route: &Route) -> bool {
        let names_it = |test: &(Has, Wants)| {
            matches!(test, (Has::Index(_) | Has::Part(Part::Field(_)), Wants::Index(_)))
        };
        self.cells[id].scope == NODES && !route.is_change && route.tests.iter().any(names_it)
    }
}
