//! A part of a system, with the names by which its user knows it.

use crate::budget::{Budget, TooLarge};
use crate::label::LabelSet;
use crate::lts::{ERROR, Lts, State};
use crate::product::Product;
use std::sync::Arc;

/// Where an instance of a process comes from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// What labelling has put before its actions.
    pub prefix: String,
    pub process: String,
    /// In brackets, if it was given any.
    pub arguments: String,
    /// Of its definition.
    pub line: u32,
}

impl Origin {
    pub fn name(&self) -> String {
        let colon = if self.prefix.is_empty() { "" } else { ":" };
        format!("{}{colon}{}{}", self.prefix, self.process, self.arguments)
    }

    pub fn under(&self, prefix: &str) -> Self {
        let dot = if prefix.is_empty() || self.prefix.is_empty() { "" } else { "." };
        Self { prefix: format!("{prefix}{dot}{}", self.prefix), ..self.clone() }
    }
}

#[derive(Debug)]
pub enum States {
    /// By these numbers, or if there are none by their own.
    Numbered(Vec<u64>),
    /// With the names that stand for another state, or for one that cannot be reached.
    Named { names: Vec<String>, others: Vec<(String, Option<State>)> },
    /// The component had to be composed in advance. Its product has given away its edges.
    Tuples { parts: Vec<Component>, product: Product },
}

#[derive(Clone, Debug)]
pub struct Component {
    pub origin: Origin,
    pub lts: Arc<Lts>,
    pub states: Arc<States>,
}

/// What one component does in a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// Its name.
    pub component: String,
    /// Its state before.
    pub from: String,
    /// Its state after.
    pub to: String,
}

/// A process within a component.
pub struct Leaf<'a> {
    pub origin: Origin,
    pub component: &'a Component,
    /// Its state in each of the outer component's.
    pub states: Vec<State>,
}

impl Component {
    /// Composes parts into one.
    pub fn of(
        origin: Origin,
        parts: Vec<Self>,
        urgent: Option<&LabelSet>,
        budget: Budget,
    ) -> Result<Self, TooLarge> {
        let all = Vec::from_iter(parts.iter().map(|part| &*part.lts));
        let mut product = Product::explore(&all, urgent, budget).complete()?;
        let lts = std::mem::replace(&mut product.lts, Lts::over([])).into();
        Ok(Self { origin, lts, states: States::Tuples { parts, product }.into() })
    }

    pub fn name(&self) -> String {
        self.origin.name()
    }

    /// With other steps between the same states.
    pub fn with(&self, lts: Lts) -> Self {
        Self { origin: self.origin.clone(), lts: lts.into(), states: self.states.clone() }
    }

    /// With other states.
    pub fn numbered(&self, lts: Lts) -> Self {
        Self { states: States::Numbered(Vec::new()).into(), ..self.with(lts) }
    }

    pub fn state_name(&self, state: State) -> String {
        match &*self.states {
            _ if state >= ERROR => "ERROR".into(),
            States::Numbered(numbers) => {
                numbers.get(state as usize).unwrap_or(&state.into()).to_string()
            }
            States::Named { names, .. } => names[state as usize].clone(),
            States::Tuples { parts, product } => {
                let name =
                    |(index, part): (usize, &Self)| part.state_name(product.local(state, index));
                match &Vec::from_iter(parts.iter().enumerate().map(name))[..] {
                    [only] => only.clone(),
                    names => format!("({})", names.join(", ")),
                }
            }
        }
    }

    /// Of one that was composed in advance, the parts that change their state.
    pub fn moves(&self, prefix: &str, from: State, to: State) -> Vec<Move> {
        let origin = self.origin.under(prefix);
        match &*self.states {
            States::Tuples { parts, product } if from != to && to < ERROR => {
                let steps =
                    (0..parts.len()).map(|it| (it, product.local(from, it), product.local(to, it)));
                let changed = steps.filter(|(_, from, to)| from != to);
                changed
                    .flat_map(|(it, from, to)| parts[it].moves(&origin.prefix, from, to))
                    .collect()
            }
            _ => {
                let [from, to] = [from, to].map(|state| self.state_name(state));
                vec![Move { component: origin.name(), from, to }]
            }
        }
    }

    /// The instances of a process in it.
    pub fn leaves(&self, process: &str) -> Vec<Leaf<'_>> {
        let States::Tuples { parts, product } = &*self.states else {
            let leaf = || Leaf {
                origin: self.origin.clone(),
                component: self,
                states: self.lts.states().collect(),
            };
            return Vec::from_iter((self.origin.process == process).then(leaf));
        };
        let mut leaves = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            for Leaf { origin, component, states } in part.leaves(process) {
                let states = self.lts.states().map(|it| states[product.local(it, index) as usize]);
                let origin = origin.under(&self.origin.prefix);
                leaves.push(Leaf { origin, component, states: states.collect() });
            }
        }
        leaves
    }

    /// Each name that one of its states has, or would have if it could be reached.
    pub fn named_states(&self) -> Vec<(String, Option<State>)> {
        let own = self.lts.states().map(|state| (self.state_name(state), Some(state)));
        match &*self.states {
            States::Named { others, .. } => own.chain(others.iter().cloned()).collect(),
            _ => own.collect(),
        }
    }
}
