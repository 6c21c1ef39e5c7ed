//! What a check finds.

use crate::{Move, Overflow, Size};
use motetrace_events::{Event, Item, Kind, Node, Notice, Point, Value, Verdict};
use std::time::Duration;

/// The results for one process.
#[derive(Clone, Debug)]
pub struct Report {
    /// In the order in which they were checked.
    pub findings: Vec<Finding>,
    /// The components, in the order in which they were composed.
    pub order: Vec<String>,
    /// The size of the flat product, if that was searched to its end.
    pub flat: Option<Size>,
    /// What the user should know besides.
    pub notices: Vec<Notice>,
}

impl Report {
    /// The worst of its findings'.
    pub fn verdict(&self) -> Verdict {
        self.findings.iter().map(Finding::verdict).max().unwrap_or_default()
    }
}

/// What is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// No state is stuck that has not ended.
    Deadlock,
    /// No component reaches ERROR.
    Error,
    /// A positive property.
    Property,
    /// A negative property.
    Never,
    /// Some actions always stay possible.
    Progress,
    /// A constraint on partial products.
    Interface,
}

impl Subject {
    /// As it is printed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Deadlock => "deadlock",
            Self::Error => "error",
            Self::Property => "property",
            Self::Never => "never",
            Self::Progress => "progress",
            Self::Interface => "interface",
        }
    }
}

/// The result for one property.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What kind it is.
    pub subject: Subject,
    /// The property's, or else the subject's.
    pub name: String,
    /// Of its definition.
    pub line: u32,
    /// A positive property on events has `safe`, `covered` and `completable`. Others have one.
    pub aspects: Vec<Aspect>,
    /// One for each step of the composition. A flat search has none.
    pub rows: Vec<Row>,
}

impl Finding {
    /// The worst of the aspects that count.
    pub fn verdict(&self) -> Verdict {
        let counted = self.aspects.iter().filter(|aspect| aspect.counts);
        counted.map(|aspect| aspect.outcome.verdict()).max().unwrap_or_default()
    }
}

/// One result of a property.
#[derive(Clone, Debug)]
pub struct Aspect {
    /// As it is printed.
    pub name: &'static str,
    /// Whether the verdict depends on it.
    pub counts: bool,
    /// What it comes to.
    pub outcome: Outcome,
}

/// What one question comes to.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// It is proven.
    Holds,
    /// This run shows that it does not.
    Violated(Trace),
    /// It does not, since the property is not safe.
    FollowsViolation,
    /// The property has this trace, and the system only all but its last label.
    Lacks(Vec<String>),
    /// The search did not come to an end.
    Inconclusive(Overflow),
}

impl Outcome {
    /// In one word.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Holds => Verdict::Holds,
            Self::Inconclusive(_) => Verdict::Inconclusive,
            _ => Verdict::Violated,
        }
    }
}

/// One step of a composition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// The components and interfaces that it adds.
    pub added: Vec<String>,
    /// Of all components so far, with nothing hidden or reduced. It is unknown if it is large.
    pub flat: Option<Size>,
    /// Of the previous step's result with what is added.
    pub composed: Size,
    /// After hiding and reduction.
    pub reduced: Size,
}

/// A run from the initial state, in the model's own labels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// All of them, hidden or not.
    pub steps: Vec<Step>,
    /// It is, unless the flat product was too large to search that far.
    pub is_shortest: bool,
}

/// One step of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// What happens.
    pub label: String,
    /// Whether the model hides that.
    pub is_hidden: bool,
    /// Of the components that take part.
    pub moves: Vec<Move>,
    /// The file and line that define the first of them.
    pub location: (String, u32),
}

impl Trace {
    /// As a run of one node, with a step each millisecond. An event's arguments are the components
    /// that move, each with its new state.
    pub fn items(&self, node: &str) -> impl Iterator<Item = Item> {
        let node = Node::Name(node.into());
        (1..).zip(&self.steps).map(move |(number, step)| {
            let mut arguments = Vec::<String>::new();
            for Move { component, .. } in &step.moves {
                let is_taken = arguments.contains(component);
                arguments.push(if is_taken {
                    format!("{component}#{}", arguments.len() + 1)
                } else {
                    component.clone()
                });
            }
            let (name, location) = (step.label.clone(), Some(step.location.clone()));
            let point = Point { name, arguments, location, ..Point::default() }.into();
            let values = step.moves.iter().map(|it| Value::Text((*it.to).into())).collect();
            let kind = Kind::Event(Event { point, values, boot: None, cycles: None });
            let time = Some(Duration::from_millis(number));
            Item::new(node.clone(), time, kind)
        })
    }
}
