//! Whether two systems are equivalent, and a trace that tells them apart.

use crate::budget::{Budget, TooLarge};
use crate::label::{Label, Labels};
use crate::lts::{Edge, Lts, State};
use crate::reduce::subsets::{Closer, Sets};
use crate::reduce::{self, Equivalence};
use crate::{Encoding, Graph, Overflow};
use foldhash::HashSet;

/// How two systems relate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// Whether they count as the same.
    pub is_equivalent: bool,
    /// Systems that differ only in how they branch have none.
    pub distinction: Option<Distinction>,
    /// In a comparison by slices, the first that differs.
    pub slice: Option<usize>,
}

/// A shortest trace that only one of two systems has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Distinction {
    /// Whether that is the first.
    pub is_in_first: bool,
    /// The other has all but the last of them.
    pub labels: Vec<String>,
}

/// A shortest trace of `lts` that `other` lacks. A step to a fault counts, and ends a trace.
pub fn trace_beyond(
    lts: &Lts,
    other: &Lts,
    is_silent: impl Fn(Label) -> bool,
    budget: Budget,
) -> Result<Option<Vec<Label>>, TooLarge> {
    let (mut sets, mut closers) = (Sets::default(), [Closer::new(lts), Closer::new(other)]);
    // The steps of a closed set are all that later matters of it.
    let mut visible = |side: usize, set: &[State]| {
        let (lts, mut set) = ([lts, other][side], set.to_vec());
        closers[side].close(lts, &mut set, &is_silent);
        let mut steps = reduce::subsets::steps(lts, &set, &is_silent);
        steps.retain(|edge| !is_silent(edge.label));
        steps
    };
    let start = [sets.intern(&[0]); 2];
    let (mut seen, mut next) = (HashSet::from_iter([start]), 0);
    let mut queue = vec![(start, 0, Label::TAU)];
    while let Some(&(pair, ..)) = queue.get(next) {
        let (ours, theirs) = (visible(0, &sets.get(pair[0])), visible(1, &sets.get(pair[1])));
        for same in ours.chunk_by(|a, b| a.label == b.label) {
            let label = same[0].label;
            let answers = &theirs[theirs.partition_point(|edge| edge.label < label)..];
            let answers = &answers[..answers.partition_point(|edge| edge.label == label)];
            if answers.is_empty() {
                let earlier = std::iter::successors(Some(next), |it| Some(queue[*it].1));
                let earlier = earlier.take_while(|it| *it != 0).map(|it| queue[it].2);
                let mut trace = Vec::from_iter([label].into_iter().chain(earlier));
                trace.reverse();
                return Ok(Some(trace));
            }
            let pair = [same, answers].map(|edges| {
                let targets = edges.iter().filter(|edge| !edge.is_fault());
                sets.intern(&Vec::from_iter(targets.map(|edge| edge.to)))
            });
            if seen.insert(pair) {
                queue.push((pair, next, label));
                budget.allows(queue.len(), sets.bytes + 48 * queue.len())?;
            }
        }
        next += 1;
    }
    Ok(None)
}

/// Two systems over one table, whose numbers are in the order of the names.
fn aligned(graphs: [&Graph; 2]) -> ([Lts; 2], Labels) {
    let (mut labels, mut names) = (Labels::default(), graphs.map(Graph::alphabet).concat());
    names.sort_unstable();
    names.into_iter().for_each(|name| _ = labels.intern(name));
    let align = |graph: &Graph| {
        let plain = graph.lts().plain();
        let mut images = vec![Label::TAU; graph.labels.count()];
        plain
            .alphabet
            .iter()
            .for_each(|it| images[it.index()] = labels.intern(graph.labels.name(*it)));
        plain.relabelled(|label| [images[label.index()]])
    };
    (graphs.map(align), labels)
}

fn are_bisimilar([a, b]: &[Lts; 2], by: Equivalence, budget: Budget) -> Result<bool, TooLarge> {
    let mut both = Lts::over(a.alphabet.iter().chain(&b.alphabet).copied());
    for (lts, offset) in [(a, 0), (b, a.len() as State)] {
        for state in lts.states() {
            let shifted = lts.edges(state).iter().map(|it| Edge { to: it.to + offset, ..*it });
            both.push(&mut shifted.collect());
        }
    }
    let quotient = match by {
        Equivalence::Strong | Equivalence::Trace => reduce::strong(&both, budget)?,
        Equivalence::Branching | Equivalence::WeakTrace => reduce::branching(&both, false, budget)?,
        Equivalence::Weak => reduce::weak(&both, budget)?,
    };
    Ok(quotient.class[0] == quotient.class[a.len()])
}

fn distinction(
    [a, b]: &[Lts; 2],
    labels: &Labels,
    tau_is_silent: bool,
    budget: Budget,
) -> Result<Option<Distinction>, TooLarge> {
    let is_silent = |label| tau_is_silent && label == Label::TAU;
    let found = [trace_beyond(a, b, is_silent, budget)?, trace_beyond(b, a, is_silent, budget)?];
    let found = [true, false].into_iter().zip(found).filter_map(|(side, it)| Some((side, it?)));
    Ok(found.min_by_key(|it| it.1.len()).map(|(is_in_first, trace)| Distinction {
        is_in_first,
        labels: trace.iter().map(|label| labels.name(*label).to_string()).collect(),
    }))
}

impl Graph {
    /// Labels are matched by their names. One that is on no transition makes no difference.
    pub fn compare(&self, other: &Self, by: Equivalence) -> Result<Comparison, Overflow> {
        let ((pair, labels), budget) = (aligned([self, other]), self.budget());
        let overflow = |it: TooLarge| it.during("the comparison");
        // Bisimilar systems have the same traces, which spares the subset construction.
        if are_bisimilar(&pair, by, budget).map_err(overflow)? {
            return Ok(Comparison { is_equivalent: true, distinction: None, slice: None });
        }
        let tau_is_silent = !matches!(by, Equivalence::Strong | Equivalence::Trace);
        let by_traces = matches!(by, Equivalence::Trace | Equivalence::WeakTrace);
        let distinction = distinction(&pair, &labels, tau_is_silent, budget).map_err(overflow)?;
        Ok(Comparison {
            is_equivalent: by_traces && distinction.is_none(),
            distinction,
            slice: None,
        })
    }

    /// The paper's comparison, slice by slice. Slices depend on how states and repeated labels are
    /// numbered, so both sides are first brought to the one form that their visible traces have.
    pub fn compare_slices(&self, other: &Self, encoding: Encoding) -> Result<Comparison, Overflow> {
        let ((pair, labels), budget) = (aligned([self, other]), self.budget());
        let overflow = |it: TooLarge| it.during("the comparison");
        let [a, b] = [&pair[0], &pair[1]].map(|lts| {
            let minimal = reduce::reduce(lts, Equivalence::WeakTrace, budget).map_err(overflow)?;
            Self { whole: self.whole.numbered(minimal), labels: labels.clone(), ..*self }
                .slices(encoding)
        });
        let slice = a?.first_difference(&b?);
        let distinction = match slice {
            Some(_) => distinction(&pair, &labels, true, budget).map_err(overflow)?,
            None => None,
        };
        Ok(Comparison { is_equivalent: slice.is_none(), distinction, slice })
    }
}
