//! A script as it was written. What is an event, a condition or a value is decided later.

use crate::datum::{Arithmetic, Datum, Relation};
use crate::source::Span;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Form {
    Literal(Datum),
    Duration(Duration),
    Percent(Box<Tree>),
    Reference(Reference),
    Field(Box<Tree>, Name),
    Not(Box<Tree>),
    Negative(Box<Tree>),
    Arithmetic(Arithmetic, Box<[Tree; 2]>),
    Compare(Relation, Box<[Tree; 2]>),
    Choose(Box<[Tree; 3]>),
    Interval {
        ends: Box<[Tree; 2]>,
        bound: Option<Box<Tree>>,
    },
    Probability {
        event: Box<Tree>,
        above: bool,
        arguments: Vec<Argument>,
    },
    /// Operands whose grouping depends on what they are.
    Chain(Box<Tree>, Vec<(Connective, Tree)>),
    /// What a chain becomes.
    Joined(Connective, Box<[Tree; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    When,
    And,
    Or,
    Implies,
}

/// `name[indices](arguments)`, which is also how a built-in form looks.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Name,
    pub is_quoted: bool,
    pub is_primed: bool,
    pub indices: Vec<Tree>,
    pub arguments: Option<Vec<Argument>>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub label: Option<Name>,
    pub value: Tree,
}

impl Tree {
    pub fn reference(&self) -> Option<&Reference> {
        if let Form::Reference(reference) = &self.form { Some(reference) } else { None }
    }

    /// The name, if it is nothing more.
    pub fn bare(&self) -> Option<&Name> {
        let is_bare =
            |it: &&Reference| it.indices.is_empty() && it.arguments.is_none() && !it.is_primed;
        self.reference().filter(is_bare).map(|reference| &reference.name)
    }

    pub fn children(&self) -> Vec<&Self> {
        match &self.form {
            Form::Literal(_) | Form::Duration(_) => Vec::new(),
            Form::Percent(one) | Form::Field(one, _) | Form::Not(one) | Form::Negative(one) => {
                vec![one]
            }
            Form::Reference(Reference { indices, arguments, .. }) => {
                indices.iter().chain(arguments.iter().flatten().map(|it| &it.value)).collect()
            }
            Form::Arithmetic(_, two) | Form::Compare(_, two) | Form::Joined(_, two) => {
                two.iter().collect()
            }
            Form::Choose(three) => three.iter().collect(),
            Form::Interval { ends, bound } => ends.iter().chain(bound.as_deref()).collect(),
            Form::Probability { event, arguments, .. } => {
                [&**event].into_iter().chain(arguments.iter().map(|it| &it.value)).collect()
            }
            Form::Chain(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|it| &it.1)).collect()
            }
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.form {
            Form::Literal(_) | Form::Duration(_) => Vec::new(),
            Form::Percent(one) | Form::Field(one, _) | Form::Not(one) | Form::Negative(one) => {
                vec![one]
            }
            Form::Reference(Reference { indices, arguments, .. }) => indices
                .iter_mut()
                .chain(arguments.iter_mut().flatten().map(|it| &mut it.value))
                .collect(),
            Form::Arithmetic(_, two) | Form::Compare(_, two) | Form::Joined(_, two) => {
                two.iter_mut().collect()
            }
            Form::Choose(three) => three.iter_mut().collect(),
            Form::Interval { ends, bound } => ends.iter_mut().chain(bound.as_deref_mut()).collect(),
            Form::Probability { event, arguments, .. } => [&mut **event]
                .into_iter()
                .chain(arguments.iter_mut().map(|it| &mut it.value))
                .collect(),
            Form::Chain(first, rest) => {
                [&mut **first].into_iter().chain(rest.iter_mut().map(|it| &mut it.1)).collect()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Float,
    Bool,
    Text,
    Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Event,
    Condition,
    Alarm,
    Property,
    Constant,
    Variable(Type),
    /// A variable of the firmware.
    Watched,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub sort: Sort,
    pub name: Name,
    pub indices: Vec<Name>,
    /// An import has none.
    pub body: Option<Tree>,
    pub is_pedl: bool,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(Reference, Tree),
    Invoke(Reference),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Variable,
    Handler,
    Group,
}

impl Target {
    pub fn word(self) -> &'static str {
        match self {
            Self::Variable => "variable",
            Self::Handler => "handler",
            Self::Group => "group",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Deed {
    pub target: Target,
    pub name: Name,
    pub values: Vec<Tree>,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub safe_point: Option<Name>,
    pub deeds: Vec<Deed>,
}

/// All that the files of a script declare.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub definitions: Vec<Definition>,
    pub blocks: Vec<(Tree, Vec<Statement>)>,
    pub forgets: Vec<Tree>,
    /// Each is one node, or the ends of a range.
    pub nodes: Vec<(Tree, Option<Tree>)>,
    pub targets: Vec<(Target, Name)>,
    pub actions: Vec<Action>,
}

impl Declarations {
    /// Each whole expression, and whether it is PEDL's.
    pub fn trees_mut(&mut self) -> Vec<(&mut Tree, bool)> {
        let mut others = Vec::from_iter(&mut self.forgets);
        for (guard, statements) in &mut self.blocks {
            others.push(guard);
            for statement in statements {
                let (reference, value) = match statement {
                    Statement::Assign(reference, value) => (reference, Some(value)),
                    Statement::Invoke(reference) => (reference, None),
                };
                let arguments = reference.arguments.iter_mut().flatten().map(|it| &mut it.value);
                others.extend(reference.indices.iter_mut().chain(arguments).chain(value));
            }
        }
        others.extend(
            self.nodes.iter_mut().flat_map(|(first, last)| [first].into_iter().chain(last)),
        );
        let deeds = self.actions.iter_mut().flat_map(|action| &mut action.deeds);
        others.extend(deeds.flat_map(|deed| &mut deed.values));
        let bodies =
            self.definitions.iter_mut().filter_map(|it| Some((it.body.as_mut()?, it.is_pedl)));
        bodies.chain(others.into_iter().map(|tree| (tree, false))).collect()
    }
}
