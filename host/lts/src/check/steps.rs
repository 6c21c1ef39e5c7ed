//! Composes one component at a time, and hides and reduces after each.

use crate::budget::{Budget, TooLarge};
use crate::component::Component;
use crate::label::{Label, LabelSet};
use crate::lts::{Lts, Size};
use crate::product::Product;
use crate::{Overflow, reduce};
use foldhash::HashMap;
use std::sync::Arc;

/// What a reduction must leave as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    /// That is enough for safety.
    Traces,
    /// Deadlock and progress need this.
    Branching,
}

/// An interface, completed so that a step that it rules out is one to `BREACH`.
#[derive(Clone)]
pub struct Constraint {
    pub name: String,
    /// Its place among the checker's interfaces.
    pub index: usize,
    pub lts: Arc<Lts>,
}

/// One step.
pub struct Level {
    /// Those that it adds, each with its place in the system.
    pub components: Vec<(usize, Component)>,
    pub constraints: Vec<Constraint>,
    pub composed: Size,
    pub reduced: Lts,
}

impl Level {
    /// What its product is made of.
    pub fn parts<'a>(&'a self, previous: Option<&'a Self>) -> Vec<&'a Lts> {
        let own = self
            .components
            .iter()
            .map(|it| &*it.1.lts)
            .chain(self.constraints.iter().map(|it| &*it.lts));
        previous.map(|it| &it.reduced).into_iter().chain(own).collect()
    }

    pub fn added(&self) -> Vec<String> {
        let constraints = self.constraints.iter().map(|it| it.name.clone());
        self.components.iter().map(|it| it.1.name()).chain(constraints).collect()
    }
}

pub struct Composition {
    /// Those that were completed.
    pub levels: Vec<Level>,
    pub keeping: Keeping,
    /// The step after them, if there should have been one.
    pub overflow: Option<Overflow>,
}

impl Composition {
    /// An interface joins at the first step that has all its labels. A label is hidden once nothing
    /// that is still to come has it, unless it is `kept`.
    pub fn new(
        components: &[Component],
        order: &[usize],
        constraints: &[Constraint],
        (kept, keeping): (&LabelSet, Keeping),
        budget: Budget,
    ) -> Self {
        let mut levels = Vec::<Level>::new();
        let mut uses = HashMap::<Label, (usize, usize)>::default();
        for (place, &index) in order.iter().enumerate() {
            if place != 1 {
                let (components, constraints, composed) = Default::default();
                levels.push(Level { components, constraints, composed, reduced: Lts::over([]) });
            }
            let step = levels.len() - 1;
            levels[step].components.push((index, components[index].clone()));
            components[index]
                .lts
                .alphabet
                .iter()
                .for_each(|it| uses.entry(*it).or_insert((step, step)).1 = step);
        }
        for constraint in constraints {
            let labels = &constraint.lts.alphabet;
            let step = labels.iter().map(|label| uses[label].0).max().unwrap_or_default();
            labels
                .iter()
                .for_each(|label| _ = uses.entry(*label).and_modify(|it| it.1 = it.1.max(step)));
            levels[step].constraints.push(constraint.clone());
        }
        let mut held = 0;
        for step in 0..levels.len() {
            let is_hidden = |label| !kept.has(label) && uses[&label].1 <= step;
            let parts = levels[step].parts(step.checked_sub(1).map(|it| &levels[it]));
            let outcome = Product::explore(&parts, None, budget).complete().and_then(|product| {
                let (size, hidden) = (product.lts.size(), product.lts.hiding(is_hidden));
                drop(product);
                let reduced = match keeping {
                    Keeping::Traces => reduce::keeping_traces(&hidden, budget)?,
                    Keeping::Branching => reduce::branching(&hidden, true, budget)?.rooted().lts,
                };
                // Each result stays, for the way back from a trace to the components.
                held += reduced.bytes();
                budget.allows(reduced.len(), held)?;
                Ok::<_, TooLarge>((size, reduced))
            });
            match outcome {
                Ok(result) => (levels[step].composed, levels[step].reduced) = result,
                Err(cause) => {
                    let name = format!(
                        "step C{}, which adds {},",
                        step + 1,
                        levels[step].added().join(" and ")
                    );
                    levels.truncate(step);
                    return Self { levels, keeping, overflow: Some(cause.during(name)) };
                }
            }
        }
        Self { levels, keeping, overflow: None }
    }

    pub fn result(&self) -> Result<&Lts, Overflow> {
        match (&self.overflow, self.levels.last()) {
            (None, Some(last)) => Ok(&last.reduced),
            (overflow, _) => {
                Err(overflow.clone().unwrap_or_else(|| TooLarge(0).during("the composition")))
            }
        }
    }
}
