//! What a model says should be true of a system.

use crate::budget::{Budget, TooLarge};
use crate::component::Component;
use crate::label::Label;
use crate::lts::{ERROR, State};
use crate::monitor::{Monitor, Polarity};

/// A process that watches the others.
#[derive(Clone, Debug)]
pub struct Observer {
    pub automaton: Component,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Property,
    Never,
    /// A positive property that also keeps a partial product small.
    Interface,
}

impl Observer {
    pub fn has_unaccepting_states(&self) -> bool {
        let lts = &self.automaton.lts;
        lts.marked.is_some() && !lts.states().all(|state| lts.is_marked(state))
    }

    pub fn monitor(&self, budget: Budget) -> Result<Monitor, TooLarge> {
        let polarity =
            if self.role == Role::Never { Polarity::Negative } else { Polarity::Positive };
        Monitor::new(&self.automaton.lts, polarity, budget)
    }

    /// As LTSA composes a property: a violation is a step to the error state.
    pub fn as_component(&self, budget: Budget) -> Result<Component, TooLarge> {
        let monitor = self.monitor(budget)?;
        let completed = monitor.completed(&monitor.lts.alphabet, ERROR, budget)?;
        let keeps_states = self.role != Role::Never && monitor.lts == *self.automaton.lts;
        Ok(if keeps_states {
            self.automaton.with(completed)
        } else {
            // Each step into an accepting state of a `never` has become one to the error state.
            self.automaton.numbered(completed.reachable(0).0)
        })
    }
}

/// About the states of components.
#[derive(Clone, Debug)]
pub enum Condition {
    /// The component of this index is in one of the states that are true here.
    In(usize, Vec<bool>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl Condition {
    pub fn negated(self) -> Self {
        match self {
            Self::In(component, states) => {
                Self::In(component, states.iter().map(|it| !it).collect())
            }
            Self::All(all) => Self::Any(all.into_iter().map(Self::negated).collect()),
            Self::Any(any) => Self::All(any.into_iter().map(Self::negated).collect()),
        }
    }

    pub fn holds(&self, state_of: &dyn Fn(usize) -> State) -> bool {
        match self {
            Self::In(component, states) => states[state_of(*component) as usize],
            Self::All(all) => all.iter().all(|it| it.holds(state_of)),
            Self::Any(any) => any.iter().any(|it| it.holds(state_of)),
        }
    }
}

/// A state-based property, in its negative form.
#[derive(Clone, Debug)]
pub struct Forbidden {
    pub name: String,
    pub line: u32,
    /// How it was written.
    pub polarity: Polarity,
    pub condition: Condition,
    /// What must not happen while the condition holds. Without these, it must never hold.
    pub events: Option<Vec<Label>>,
}

/// However the system has run, it can still do one of the `labels`.
#[derive(Clone, Debug)]
pub struct Progress {
    pub name: String,
    pub line: u32,
    pub labels: Vec<Label>,
    /// With these, that is asked only of a run that does one of them again and again.
    pub given: Option<Vec<Label>>,
}
