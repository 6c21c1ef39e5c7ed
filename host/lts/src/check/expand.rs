//! Turns a path of the last reduced system into a run of the components, one level at a time.
//! That takes no more memory than composing did, however large the flat product is.

use super::steps::{Composition, Keeping};
use crate::budget::{Budget, TooLarge};
use crate::label::Label;
use crate::lts::{BREACH, ERROR, Edge, Lts, State, end_of};
use crate::product::{Product, Share};
use crate::reduce;
use foldhash::HashSet;

/// One step of the system. Each share's part is a component's place in it.
#[derive(Clone, Debug)]
pub struct Action {
    pub label: Label,
    pub shares: Vec<Share>,
}

pub struct Expansion {
    pub actions: Vec<Action>,
    /// The interface that the last of them breaks.
    pub breached: Option<usize>,
}

/// What a level must do for the one above it.
struct Wish {
    /// Its visible labels.
    labels: Vec<Label>,
    /// A fault, or a state of its reduced system.
    end: State,
    /// Whether a fault comes with the last visible label, and not after it.
    ends_visibly: bool,
}

impl Wish {
    fn of(path: &[Edge]) -> Self {
        let labels = path.iter().map(|edge| edge.label).filter(|it| *it != Label::TAU).collect();
        Self {
            labels,
            end: end_of(path),
            ends_visibly: path.last().is_some_and(|it| it.label != Label::TAU),
        }
    }

    /// A shortest path of the unreduced `lts` that fulfils it.
    fn fulfil(
        &self,
        lts: &Lts,
        reduced: &Lts,
        is_end: impl Fn(State) -> bool,
        budget: Budget,
    ) -> Result<Vec<Edge>, TooLarge> {
        // The step that led there, how many labels are done, and the place of the one before.
        let mut queue = vec![(Edge { label: Label::TAU, to: 0 }, 0, 0)];
        let (mut seen, mut next) = (HashSet::from_iter([(0, 0)]), 0);
        while let Some(&(last, done, _)) = queue.get(next) {
            let has_ended = match self.end >= ERROR {
                true => last.to == self.end && reduced.has(last.label) == self.ends_visibly,
                false => !last.is_fault() && is_end(last.to),
            };
            if has_ended && done == self.labels.len() {
                let places = std::iter::successors(Some(next), |it| Some(queue[*it].2));
                let mut path =
                    Vec::from_iter(places.take_while(|it| *it != 0).map(|it| queue[it].0));
                path.reverse();
                return Ok(path);
            }
            for &edge in if last.is_fault() { &[] } else { lts.edges(last.to) } {
                let is_visible = reduced.has(edge.label);
                let fits = !is_visible || self.labels.get(done) == Some(&edge.label);
                let done = done + usize::from(is_visible);
                if fits && (edge.is_fault() || seen.insert((edge.to, done))) {
                    queue.push((edge, done, next));
                }
            }
            budget.allows(0, 48 * queue.len()).map_err(|_| TooLarge(queue.len()))?;
            next += 1;
        }
        unreachable!("a reduction keeps each trace, and what can be reached by it")
    }
}

impl Composition {
    pub fn expand(&self, path: &[Edge], budget: Budget) -> Result<Expansion, TooLarge> {
        let (mut wish, mut breached, mut by_level) = (Wish::of(path), None, Vec::new());
        for (index, level) in self.levels.iter().enumerate().rev() {
            let previous = index.checked_sub(1).map(|it| &self.levels[it]);
            let (parts, offset) = (level.parts(previous), usize::from(previous.is_some()));
            let product = Product::explore(&parts, None, budget).complete()?;
            let (lts, reduced) = (&product.lts, &level.reduced);
            let classes = (self.keeping == Keeping::Branching)
                .then(|| reduce::branching(&lts.hiding(|it| !reduced.has(it)), true, budget))
                .transpose()?
                .map(|quotient| quotient.rooted().class);
            // Where the reduced system has no tau left, the components must have none either.
            let is_stable = |state| lts.edges(state).iter().all(|edge| reduced.has(edge.label));
            let is_end = |state: State| {
                classes.as_ref().is_none_or(|classes| {
                    classes[state as usize] == wish.end
                        && (is_stable(state) || !reduced.on(wish.end, Label::TAU).is_empty())
                })
            };
            let (mut state, mut below, mut steps) = (0, Vec::new(), Vec::new());
            for edge in wish.fulfil(lts, reduced, is_end, budget)? {
                let (mut shares, mut is_joint) = (Vec::new(), false);
                for share in product.shares(&parts, state, edge) {
                    let Some(own) = share.part.checked_sub(offset) else {
                        below.push(Edge { label: edge.label, to: share.to });
                        is_joint = edge.label != Label::TAU;
                        continue;
                    };
                    match level.components.get(own) {
                        Some((part, _)) => shares.push(Share { part: *part, ..share }),
                        None if share.to == BREACH => {
                            breached = Some(level.constraints[own - level.components.len()].index)
                        }
                        None => {}
                    }
                }
                steps.push((Action { label: edge.label, shares }, is_joint));
                state = edge.to;
            }
            wish = Wish::of(&below);
            by_level.push((steps, previous, state >= ERROR && wish.end < ERROR));
        }
        let actions =
            by_level.into_iter().rev().fold(Vec::new(), |below, (steps, previous, has_failed)| {
                merge(below, steps, has_failed, |label| {
                    previous.is_some_and(|it| it.reduced.has(label))
                })
            });
        Ok(Expansion { actions, breached })
    }
}

/// Each step of a level says whether the level below takes part. What that has hidden comes as
/// late as it can, and not at all once this level `has_failed`.
fn merge(
    below: Vec<Action>,
    steps: Vec<(Action, bool)>,
    has_failed: bool,
    is_visible: impl Fn(Label) -> bool,
) -> Vec<Action> {
    let (mut below, mut merged) = (below.into_iter().peekable(), Vec::new());
    for (mut action, is_joint) in steps {
        if is_joint {
            merged.extend(std::iter::from_fn(|| below.next_if(|it| !is_visible(it.label))));
            action.shares.splice(..0, below.next().into_iter().flat_map(|it| it.shares));
        }
        merged.extend((!action.shares.is_empty()).then_some(action));
    }
    merged.extend(below.filter(|_| !has_failed));
    merged
}
