//! The annotation as it is written. `docs/annotations.md` describes it.

mod comments;
mod formula;
mod parse;

pub use comments::{bare, comments, without_comments};
pub use formula::{Atom, Connective, Form, Formula};

use motetrace_nesc::syntax::tree::{Expression, Name};
use motetrace_nesc::{Position, Span};

#[derive(Default)]
pub struct Annotation {
    /// Whether it has anything at all.
    pub is_given: bool,
    pub messages: Vec<Message>,
    pub nodes: Vec<Node>,
    /// Sender, recipient and message.
    pub protocol: Vec<[Name; 3]>,
    pub is_ordered: bool,
    pub keys: Vec<Key>,
    pub ideals: Vec<Ideal>,
    /// The nodes that are the intruder's from the start.
    pub captured: Vec<Name>,
    pub has_no_intruder: bool,
    /// Of two with one name, the later counts.
    pub settings: Vec<Setting>,
    pub sensor: Option<Values>,
    /// `random fresh` has no values.
    pub random: Option<Values>,
    pub assumptions: Vec<Expression>,
    pub checks_overflow: bool,
    pub objectives: Vec<Objective>,
}

/// Each is a value, or the first and last of a range.
pub type Values = Vec<(Expression, Option<Expression>)>;

pub struct Message {
    pub name: Name,
    pub record: Name,
    pub am_type: Option<Expression>,
    pub fields: Vec<Field>,
    pub lengths: Option<Values>,
}

pub struct Field {
    /// Fields of one sort take each other's values.
    pub sort: String,
    pub name: Name,
    pub path: Expression,
    pub content: Content,
}

pub enum Content {
    Plain(Option<Values>),
    /// `= expression`.
    Equals(Expression),
    /// `by expression`, which writes it.
    Filled(Expression),
    Sealed {
        last: Option<Expression>,
        record: Option<Name>,
        fields: Vec<Field>,
    },
}

pub struct Node {
    pub module: Name,
    pub name: Name,
    pub id: Option<Expression>,
    pub neighbours: Vec<Name>,
}

pub enum Key {
    Own(Expression),
    Public(Expression),
    /// The public one first.
    Pair(Expression, Expression),
}

/// A function whose cryptography is taken to be perfect.
pub struct Ideal {
    /// `encrypt`, `decrypt` or `mac`.
    pub operation: Name,
    pub function: String,
    pub at: Position,
    /// What each parameter is, and its size.
    pub roles: Vec<(Name, Option<Expression>)>,
}

pub struct Setting {
    pub name: Name,
    /// None for `all`.
    pub amount: Option<Expression>,
    pub nodes: Vec<Name>,
}

pub struct Objective {
    pub name: Option<Name>,
    pub span: Span,
    pub demand: Demand,
}

pub enum Demand {
    /// In every run.
    Holds(Formula<Atom>),
    /// In some state of some run.
    Reachable(Formula<Atom>),
    Secret(Expression),
}
