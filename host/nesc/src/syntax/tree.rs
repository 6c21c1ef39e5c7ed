//! The source as it is written.

use crate::source::Position;
use std::fmt;
use std::rc::Rc;

/// An identifier.
#[derive(Clone, Debug)]
pub struct Name {
    /// Its letters.
    pub text: Rc<str>,
    /// Its place.
    pub at: Position,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// An expression of C or nesC.
#[derive(Clone, Debug)]
pub struct Expression {
    pub(crate) form: Box<Form>,
    /// Its operator, or its only token.
    pub at: Position,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Number {
        value: u64,
        is_decimal: bool,
        is_unsigned: bool,
        longs: usize,
    },
    Character(u8),
    Text(Vec<u8>),
    Name(Name),
    Unary(&'static str, Expression),
    Binary(&'static str, Expression, Expression),
    /// With the operator of a compound assignment.
    Assign(Option<&'static str>, Expression, Expression),
    /// `x++` or `x--`.
    Postfix(&'static str, Expression),
    Conditional(Expression, Expression, Expression),
    Cast(TypeName, Expression),
    SizeOf(Argument),
    Index(Expression, Expression),
    Member(Expression, Name),
    Call(Expression, Vec<Expression>),
    /// `call` or `signal`.
    Invoke {
        is_call: bool,
        target: Qualified,
        selectors: Vec<Expression>,
        arguments: Vec<Expression>,
    },
    Post(Name),
}

/// `Timer.fired`, or a name alone.
#[derive(Clone, Debug)]
pub(crate) struct Qualified {
    pub first: Name,
    pub second: Option<Name>,
}

impl fmt::Display for Qualified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first.fmt(f)?;
        self.second.iter().try_for_each(|second| write!(f, ".{second}"))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Type(TypeName),
    Value(Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: Name,
    /// Empty unless the attribute means something to us.
    pub arguments: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub(crate) struct Specifiers {
    pub at: Position,
    /// `typedef`, `static`, `task`, `command`, `unsigned`, `int` and their like.
    pub words: Vec<&'static str>,
    pub base: Option<Base>,
    pub attributes: Vec<Attribute>,
}

impl Specifiers {
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Base {
    Named(Name),
    Record { is_union: bool, tag: Option<Name>, members: Option<Vec<Declaration>> },
    Enum { tag: Option<Name>, constants: Option<Vec<(Name, Option<Expression>)>> },
    TypeOf(Box<Argument>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Declarator {
    pub name: Option<Qualified>,
    /// The `[uint8_t id]` of a parameterised command or event.
    pub selectors: Vec<TypeName>,
    /// From the name outwards.
    pub derived: Vec<Derived>,
    pub attributes: Vec<Attribute>,
    pub bits: Option<Expression>,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug)]
pub(crate) enum Derived {
    Pointer,
    Array(Option<Expression>),
    Function { parameters: Vec<TypeName>, is_variadic: bool },
}

/// A type in a cast, or a parameter, which may have a name.
#[derive(Clone, Debug)]
pub(crate) struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Box<Declarator>,
}

#[derive(Clone, Debug)]
pub(crate) enum Initializer {
    Value(Expression),
    List(Position, Vec<(Option<Designator>, Initializer)>),
}

#[derive(Clone, Debug)]
pub(crate) enum Designator {
    Member(Name),
    Index(Expression),
}

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub specifiers: Specifiers,
    pub declarators: Vec<Declarator>,
    /// Of a function's definition.
    pub body: Option<Rc<Vec<Statement>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub action: Box<Action>,
    pub at: Position,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Declare(Declaration),
    Evaluate(Expression),
    Block(Vec<Statement>),
    If(Expression, Statement, Option<Statement>),
    Loop {
        first: Option<Statement>,
        condition: Option<Expression>,
        step: Option<Expression>,
        body: Statement,
    },
    DoWhile(Statement, Expression),
    Switch(Expression, Statement),
    /// With no value it is `default`, and with two a range.
    Case(Vec<Expression>),
    Label(Name),
    Goto(Name),
    Break,
    Continue,
    Return(Option<Expression>),
    Atomic(Statement),
}

/// What a `.nc` file defines.
#[derive(Debug)]
pub(crate) enum Unit {
    Interface { name: Name, parameters: Vec<Name>, functions: Vec<Declaration> },
    Component(Component),
}

impl Unit {
    pub fn name(&self) -> &Name {
        match self {
            Self::Interface { name, .. } | Self::Component(Component { name, .. }) => name,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Component {
    pub name: Name,
    pub is_module: bool,
    /// Only a generic component has any, or an empty list.
    pub parameters: Option<Vec<Parameter>>,
    /// Its specification, and then its implementation.
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub(crate) enum Parameter {
    Type(Name),
    Value(TypeName),
}

#[derive(Debug)]
pub(crate) enum Part {
    Interface {
        provides: bool,
        interface: Name,
        types: Vec<TypeName>,
        alias: Name,
        selectors: Vec<TypeName>,
    },
    /// A command or event outside any interface.
    Function {
        provides: bool,
        declaration: Declaration,
    },
    Declaration(Declaration),
    /// `new` comes with arguments.
    Component {
        name: Name,
        arguments: Option<Vec<Argument>>,
        alias: Name,
    },
    /// From a user to a provider, or with `=`.
    Wire {
        from: Endpoint,
        to: Endpoint,
        equates: bool,
    },
}

#[derive(Debug)]
pub(crate) struct Endpoint {
    pub path: Qualified,
    pub selectors: Option<Vec<Expression>>,
}
