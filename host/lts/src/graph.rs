//! All states of a system, with names.

use crate::Overflow;
use crate::budget::{Budget, Memory, TooLarge};
use crate::component::Component;
use crate::label::Labels;
use crate::lts::{ERROR, Lts, Size, State};
use crate::reduce::{self, Equivalence};

/// One transition system, in which each hidden label has become tau.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) whole: Component,
    pub(crate) labels: Labels,
    pub(crate) memory: Memory,
}

impl Graph {
    /// That of its process.
    pub fn name(&self) -> String {
        self.whole.name()
    }

    /// How large it is.
    pub fn size(&self) -> Size {
        self.lts().size()
    }

    /// Its visible labels, sorted.
    pub fn alphabet(&self) -> Vec<&str> {
        let mut names =
            Vec::from_iter(self.lts().alphabet.iter().map(|it| &**self.labels.name(*it)));
        names.sort_unstable();
        names
    }

    /// How many states have no step, and have not ended either.
    pub fn deadlocks(&self) -> usize {
        let lts = self.lts();
        lts.states().filter(|it| lts.edges(*it).is_empty() && !lts.is_marked(*it)).count()
    }

    /// Whether a step leads to the error state.
    pub fn reaches_error(&self) -> bool {
        self.lts().reaches(ERROR)
    }

    /// The smallest that is equivalent to it. For traces, that is the smallest deterministic one.
    pub fn reduce(&self, by: Equivalence) -> Result<Self, Overflow> {
        self.reduced(reduce::reduce(self.lts(), by, self.budget()))
    }

    /// As LTSA's Minimise does, which also keeps the deadlocks, and can go below weak bisimulation.
    pub fn minimise(&self) -> Result<Self, Overflow> {
        self.reduced(reduce::minimise(self.lts(), self.budget()))
    }

    fn reduced(&self, outcome: Result<Lts, TooLarge>) -> Result<Self, Overflow> {
        let reduced =
            outcome.map_err(|it| it.during(format!("the reduction of {}", self.name())))?;
        Ok(Self { whole: self.whole.numbered(reduced), labels: self.labels.clone(), ..*self })
    }

    pub(crate) fn lts(&self) -> &Lts {
        &self.whole.lts
    }

    pub(crate) fn budget(&self) -> Budget {
        self.memory.share(3)
    }

    /// Also of the last state of [`Lts::plain`].
    pub(crate) fn state_name(&self, state: State) -> String {
        self.whole.state_name(if state as usize == self.lts().len() { ERROR } else { state })
    }
}
