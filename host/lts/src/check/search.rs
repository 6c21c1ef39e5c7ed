//! Answers one question, on a composition or on the flat product, and finds a run for a violation.

use super::expand::Action;
use super::goal::Goal;
use super::report::{Outcome, Row, Step, Trace};
use super::steps::{Composition, Constraint, Keeping};
use super::{Method, Settings};
use crate::budget::{Budget, TooLarge};
use crate::component::Component;
use crate::label::{Label, LabelSet};
use crate::lts::{BREACH, Edge, Lts, Size};
use crate::product::Product;
use crate::{Overflow, System};

/// A step beyond so many states makes it worth a look whether the whole system is smaller.
const TRIAL_STATES: usize = 10_000;
/// So far the flat product is searched for a shortest trace, when a violation is known.
pub const SHORTEST_STATES: usize = 1 << 20;
/// A composition's product, its hidden copy and the reduction's tables are alive at once.
const STEP_SHARES: u64 = 7;

/// Where a question is answered.
pub enum View {
    Steps(Composition),
    Flat,
}

/// Finds a violation in the flat product, or in as much of it as there is.
pub type Finder<'a> = &'a dyn Fn(&Product) -> Result<Option<Vec<Edge>>, TooLarge>;

pub struct Search<'a> {
    pub system: &'a System,
    settings: &'a Settings,
    pub order: Vec<usize>,
    /// Those that are not known to be wrong.
    pub constraints: Vec<Constraint>,
    /// Whether a whole composition has shown that none of them is.
    pub are_constraints_proven: bool,
    /// The others, each with a run that breaks it.
    pub breaches: Vec<(usize, Vec<Action>)>,
    /// Why the flat product is searched, though steps were to come first.
    pub detour: Option<Overflow>,
    /// With the most states that it was allowed.
    flat: Option<(Product, usize)>,
    flat_sizes: Vec<Option<Size>>,
}

impl<'a> Search<'a> {
    pub fn new(
        system: &'a System,
        settings: &'a Settings,
        order: Vec<usize>,
        constraints: Vec<Constraint>,
    ) -> Self {
        let (breaches, detour, flat, flat_sizes) = Default::default();
        Self {
            system,
            settings,
            order,
            constraints,
            are_constraints_proven: false,
            breaches,
            detour,
            flat,
            flat_sizes,
        }
    }

    pub fn budget(&self) -> Budget {
        self.system.memory.share(3)
    }

    fn parts(&self) -> Vec<&'a Lts> {
        self.system.components.iter().map(|it| &*it.lts).collect()
    }

    /// With at least so many states, if there are as many and they fit.
    pub fn flat(&mut self, states: usize) -> &Product {
        self.flat.take_if(|(product, allowed)| *allowed < states && product.lts.len() > *allowed);
        let (parts, budget) = (self.parts(), self.budget().at_most(states));
        &self.flat.get_or_insert_with(|| (Product::explore(&parts, None, budget), states)).0
    }

    pub fn flat_size(&self) -> Option<Size> {
        self.flat.as_ref().filter(|it| it.0.is_complete()).map(|it| it.0.lts.size())
    }

    pub fn view(&mut self, components: &[Component], kept: &[Label], keeping: Keeping) -> View {
        if self.settings.method == Method::Flat || self.detour.is_some() {
            return View::Flat;
        }
        let (kept, budget) =
            (kept.iter().copied().collect(), self.system.memory.share(STEP_SHARES));
        if self.settings.method == Method::Steps {
            return View::Steps(self.compose(components, (&kept, keeping), budget));
        }
        // Either way can be far the larger, so they take turns, with more states each time.
        let mut states = TRIAL_STATES;
        loop {
            let composition = self.compose(components, (&kept, keeping), budget.at_most(states));
            let Some(overflow) = &composition.overflow else { return View::Steps(composition) };
            let is_last = overflow.states <= states;
            if self.flat(if is_last { usize::MAX } else { states }).is_complete() {
                self.detour = composition.overflow;
                return View::Flat;
            }
            if is_last {
                return View::Steps(composition);
            }
            states = states.saturating_mul(4);
        }
    }

    /// An interface that is wrong hides behaviour, so the composition is made again without it.
    fn compose(
        &mut self,
        components: &[Component],
        wanted: (&LabelSet, Keeping),
        budget: Budget,
    ) -> Composition {
        loop {
            let mut composition =
                Composition::new(components, &self.order, &self.constraints, wanted, budget);
            let Ok(lts) = composition.result() else { return composition };
            let Ok(Some(path)) = Goal::Fault(BREACH).find(lts, lts.len(), budget) else {
                self.are_constraints_proven = true;
                return composition;
            };
            match composition.expand(&path, budget).map(|it| (it.breached, it.actions)) {
                Ok((Some(index), actions)) => {
                    self.constraints.retain(|it| it.index != index);
                    self.breaches.push((index, actions));
                }
                failure => {
                    let cause = failure.err().unwrap_or(TooLarge(0));
                    composition.overflow = Some(cause.during("the search for a wrong interface"));
                    return composition;
                }
            }
        }
    }

    pub fn decide(&mut self, view: &View, goal: Goal) -> Outcome {
        let budget = self.budget();
        self.decide_with(view, goal, &|flat| match goal.is_local() || flat.is_complete() {
            true => goal.find(&flat.lts, flat.expanded, budget),
            false => Ok(None),
        })
    }

    /// `goal` is for a composition, and `finder` for the flat product.
    pub fn decide_with(&mut self, view: &View, goal: Goal, finder: Finder) -> Outcome {
        let View::Steps(composition) = view else { return self.decide_flat(finder) };
        let budget = self.budget();
        let found = composition.result().and_then(|lts| {
            goal.find(lts, lts.len(), budget)
                .map_err(|it| it.during("the product with the property"))
        });
        match found {
            Ok(None) => Outcome::Holds,
            Ok(Some(path)) => {
                self.witness(finder, || Ok(composition.expand(&path, budget)?.actions))
            }
            // The part of the flat product that was searched in vain for its end may show a violation.
            Err(overflow) => match (self.settings.method == Method::Automatic)
                .then(|| self.decide_flat(finder))
            {
                Some(outcome @ (Outcome::Holds | Outcome::Violated(_))) => outcome,
                _ => Outcome::Inconclusive(overflow),
            },
        }
    }

    pub fn decide_flat(&mut self, finder: Finder) -> Outcome {
        let flat = self.flat(usize::MAX);
        let ending = if flat.is_complete() { Ok(()) } else { Err(TooLarge(flat.lts.len())) };
        match (finder(flat), ending) {
            (Ok(Some(path)), _) => Outcome::Violated(self.flat_trace(&path)),
            (Ok(None), Ok(())) => Outcome::Holds,
            (_, Err(cause)) => Outcome::Inconclusive(cause.during("the flat product")),
            (Err(cause), _) => Outcome::Inconclusive(cause.during("the product with the property")),
        }
    }

    /// A shortest path of a reduced system need not stand for a shortest run, which only the flat
    /// product can show. Where that is too large, `any` run must do.
    pub fn witness(
        &mut self,
        finder: Finder,
        any: impl FnOnce() -> Result<Vec<Action>, TooLarge>,
    ) -> Outcome {
        for states in [SHORTEST_STATES >> 10, SHORTEST_STATES >> 5, SHORTEST_STATES] {
            let flat = self.flat(states.min(self.settings.shortest_states));
            if let Ok(Some(path)) = finder(flat)
                && (flat.is_complete() || path.len() <= flat.depth)
            {
                return Outcome::Violated(self.flat_trace(&path));
            }
        }
        match any() {
            Ok(actions) => Outcome::Violated(self.trace(&actions, false)),
            Err(cause) => Outcome::Inconclusive(cause.during("the trace of a violation")),
        }
    }

    fn flat_trace(&mut self, path: &[Edge]) -> Trace {
        let (parts, flat) = (self.parts(), self.flat(0));
        let sources = [0].into_iter().chain(path.iter().map(|edge| edge.to));
        let action = |(from, edge): (_, &Edge)| Action {
            label: edge.label,
            shares: flat.shares(&parts, from, *edge),
        };
        let actions = Vec::from_iter(sources.zip(path).map(action));
        let is_shortest = flat.is_complete() || path.len() <= flat.depth;
        self.trace(&actions, is_shortest)
    }

    fn trace(&self, actions: &[Action], is_shortest: bool) -> Trace {
        let System { labels, components, file, .. } = self.system;
        let step = |Action { label, shares }: &Action| {
            // After the system's own labels come one for each component's tau, and then the probes.
            let label = match label.index().checked_sub(labels.count()) {
                None => *label,
                Some(index) => components.get(index).map(|_| Label::TAU)?,
            };
            let mut shares = shares.clone();
            shares.sort_unstable_by_key(|share| share.part);
            Some(Step {
                label: labels.name(label).to_string(),
                is_hidden: labels.is_hidden(label),
                moves: shares
                    .iter()
                    .flat_map(|it| components[it.part].moves("", it.from, it.to))
                    .collect(),
                location: (file.clone(), components[shares.first()?.part].origin.line),
            })
        };
        Trace { steps: actions.iter().filter_map(step).collect(), is_shortest }
    }

    pub fn rows(&mut self, view: &View) -> Vec<Row> {
        let View::Steps(composition) = view else { return Vec::new() };
        let budget = self.budget().at_most(self.settings.counted_states);
        while self.flat_sizes.len() < composition.levels.len() {
            let so_far = self.order.iter().take(self.flat_sizes.len() + 2);
            let parts = Vec::from_iter(so_far.map(|it| &*self.system.components[*it].lts));
            // A later product can be smaller, but to try each would take longer than the check.
            let is_worth_trying = self.flat_sizes.iter().rev().take(2).any(Option::is_some)
                || self.flat_sizes.len() < 2;
            let product =
                is_worth_trying.then(|| Product::explore(&parts, None, budget).complete().ok());
            self.flat_sizes.push(product.flatten().map(|it| it.lts.size()));
        }
        let levels = composition.levels.iter().zip(&self.flat_sizes);
        levels
            .map(|(it, &flat)| Row {
                added: it.added(),
                flat,
                composed: it.composed,
                reduced: it.reduced.size(),
            })
            .collect()
    }
}
