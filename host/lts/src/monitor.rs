//! A property in the form in which it can watch a system, and block nothing.

use crate::budget::{Budget, TooLarge};
use crate::label::{Label, LabelSet};
use crate::lts::{Edge, Lts, State};
use crate::reduce::subsets::determinise;

/// What the traces of a property's automaton are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    /// All that may happen.
    Positive,
    /// Those that it accepts must not happen.
    Negative,
}

#[derive(Clone, Debug)]
pub struct Monitor {
    /// Deterministic, and without tau or faults.
    pub lts: Lts,
    pub polarity: Polarity,
    watched: LabelSet,
}

/// What a monitor makes of a step.
pub enum Reaction {
    To(State),
    Violated,
    /// No violation can follow.
    Harmless,
}

impl Monitor {
    pub fn new(automaton: &Lts, polarity: Polarity, budget: Budget) -> Result<Self, TooLarge> {
        // A step to the error state is one that the automaton does not have.
        let edges = automaton.transitions().filter(|(_, edge)| !edge.is_fault()).collect();
        let mut lts = Lts::over(automaton.alphabet.clone()).with(automaton.len(), edges);
        lts.marked.clone_from(&automaton.marked);
        let lts = determinise(&lts, true, budget)?;
        Ok(Self { watched: lts.alphabet.iter().copied().collect(), lts, polarity })
    }

    #[inline]
    pub fn watches(&self, label: Label) -> bool {
        self.watched.has(label)
    }

    pub fn is_violated_at_once(&self) -> bool {
        self.polarity == Polarity::Negative && self.lts.is_marked(0)
    }

    #[inline]
    pub fn step(&self, state: State, label: Label) -> Reaction {
        if !self.watches(label) {
            return Reaction::To(state);
        }
        match (self.lts.on(state, label).first(), self.polarity) {
            (None, Polarity::Positive) => Reaction::Violated,
            (None, Polarity::Negative) => Reaction::Harmless,
            (Some(edge), Polarity::Negative) if self.lts.is_marked(edge.to) => Reaction::Violated,
            (Some(edge), _) => Reaction::To(edge.to),
        }
    }

    /// As a component that has each of the `labels` in each state, and goes to `fault` on a violation.
    pub fn completed(
        &self,
        labels: &[Label],
        fault: State,
        budget: Budget,
    ) -> Result<Lts, TooLarge> {
        let sink = self.lts.len() as State;
        budget.allows(self.lts.len(), (8 * labels.len()).saturating_mul(self.lts.len()))?;
        let mut result = Lts::over(labels.iter().copied());
        for state in self.lts.states() {
            let edge = |&label| match self.step(state, label) {
                Reaction::To(to) => Edge { label, to },
                Reaction::Violated => Edge { label, to: fault },
                Reaction::Harmless => Edge { label, to: sink },
            };
            let mut edges = Vec::from_iter(labels.iter().map(edge));
            if state == 0 && self.is_violated_at_once() {
                edges = vec![Edge { label: Label::TAU, to: fault }];
            }
            result.push(&mut edges);
        }
        if self.polarity == Polarity::Negative {
            result.push(&mut labels.iter().map(|&label| Edge { label, to: sink }).collect());
        }
        Ok(result)
    }
}
