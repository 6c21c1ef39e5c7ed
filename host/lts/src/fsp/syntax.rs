//! What an FSP file says. Long chains are lists, so that only brackets make a tree deep.

use crate::Source;
use crate::claim::Role;
use crate::monitor::Polarity;
use motetrace_events::Notice;

pub type Span = std::ops::Range<usize>;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct File {
    /// Each may use those before it.
    pub constants: Vec<(Name, Constant)>,
    pub processes: Vec<Definition>,
    pub state_properties: Vec<StateProperty>,
    pub progress: Vec<Progress>,
    /// About what is passed over.
    pub unchecked: Vec<Notice>,
}

#[derive(Debug)]
pub enum Constant {
    Value(Expr),
    Range(Expr, Expr),
    Set(Labels),
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Number(i64),
    /// As in `'red`.
    Label(String),
    Name(Name),
    Unary(char, Box<Expr>),
    /// From left to right.
    Chain(Box<Expr>, Vec<(&'static str, Expr)>),
    /// `#Set`
    Count(Labels),
    /// `@(Set, index)`
    Element(Labels, Box<Expr>),
}

/// Any number of labels: each way to take one value of each part.
#[derive(Debug)]
pub struct Labels {
    pub span: Span,
    pub parts: Vec<Part>,
    /// After `\`.
    pub except: Option<Box<Labels>>,
}

#[derive(Debug)]
pub enum Part {
    Word(String),
    /// A value, or the name of a range or a set.
    Value(Expr),
    Range(Expr, Expr),
    Set(Vec<Labels>),
    /// As in `[i:0..3]`.
    Binding(Name, Box<Part>),
}

#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<(Name, Expr)>,
    pub role: Option<Role>,
    pub is_minimal: bool,
    pub is_deterministic: bool,
    pub body: Body,
    pub hiding: Option<Hiding>,
}

#[derive(Debug)]
pub enum Body {
    Primitive { locals: Vec<Local>, extension: Option<Labels>, relabelling: Vec<Relabel> },
    Composite { parts: Composite, priority: Option<Priority> },
    Imported(Source),
}

#[derive(Debug)]
pub struct Hiding {
    /// Whether it is `@`, which hides all others.
    pub keeps: bool,
    pub labels: Labels,
}

#[derive(Debug)]
pub struct Priority {
    pub is_high: bool,
    pub labels: Labels,
}

#[derive(Debug)]
pub enum Relabel {
    Pair { new: Labels, old: Labels },
    ForAll(Labels, Vec<Relabel>),
}

#[derive(Debug)]
pub struct Local {
    pub name: Name,
    pub indices: Labels,
    pub accepts: bool,
    pub behaviour: Behaviour,
}

#[derive(Debug)]
pub enum Behaviour {
    /// Processes that run to their end one after another, and then a state.
    Goto {
        first: Vec<Call>,
        state: Name,
        indices: Vec<Expr>,
    },
    /// Where no condition is true it is the last, or else STOP.
    If(Vec<(Expr, Behaviour)>, Option<Box<Behaviour>>),
    Choice(Vec<Branch>),
}

#[derive(Debug)]
pub struct Branch {
    pub guard: Option<Expr>,
    pub actions: Vec<Labels>,
    pub then: Behaviour,
}

#[derive(Debug)]
pub struct Call {
    pub name: Name,
    pub arguments: Vec<Expr>,
}

#[derive(Debug)]
pub enum Composite {
    Call(Call),
    Parallel(Vec<Composite>),
    ForAll(Labels, Box<Composite>),
    If(Expr, Box<Composite>, Option<Box<Composite>>),
    Labelled(Labels, Box<Composite>),
    Shared(Labels, Box<Composite>),
    Relabelled(Box<Composite>, Vec<Relabel>),
}

#[derive(Debug)]
pub struct StateProperty {
    pub name: Name,
    pub polarity: Polarity,
    pub events: Option<Labels>,
    pub condition: Condition,
}

#[derive(Debug)]
pub enum Condition {
    At { prefix: Option<Labels>, process: Call, state: Name, indices: Labels },
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Debug)]
pub struct Progress {
    pub name: Name,
    pub indices: Labels,
    pub given: Option<Labels>,
    pub labels: Labels,
}
