//! Slice models: a system as one two-state system for each bit of its states' code.

mod reduction;

use crate::budget::TooLarge;
use crate::label::Label;
use crate::lts::{Edge, Lts, State};
use crate::product::Product;
use crate::{Graph, Overflow};
use foldhash::{HashMap, HashSet};

/// How a state becomes bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// One bit for each state, as in the paper's example.
    OneHot,
    /// The state's number, as in the paper's estimate of the cost.
    Binary,
}

impl Encoding {
    fn bits(self, states: usize) -> usize {
        match self {
            Self::OneHot => states,
            Self::Binary => states.next_power_of_two().trailing_zeros().max(1) as usize,
        }
    }

    fn bit(self, state: State, bit: usize) -> bool {
        match self {
            Self::OneHot => state as usize == bit,
            Self::Binary => state >> bit & 1 == 1,
        }
    }
}

/// What each label does to one bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// The bit's state in a one-hot code, and otherwise its number.
    pub name: String,
    /// The bit in the initial state.
    pub initial: bool,
    /// The labels for 00, 01, 10 and 11, the bit before and after. Each indexes [`Slices::names`].
    pub sets: [Vec<u32>; 4],
}

/// All slices of a system.
#[derive(Clone, Debug)]
pub struct Slices {
    /// Each label with its number, if it is on several transitions.
    pub names: Vec<String>,
    /// One for each bit.
    pub slices: Vec<Slice>,
    /// For each name.
    originals: Vec<Label>,
    graph: Graph,
    encoding: Encoding,
}

impl Graph {
    /// Repeats of a label are numbered in the order of their source states.
    pub fn slices(&self, encoding: Encoding) -> Result<Slices, Overflow> {
        Slices::new(self, encoding, &HashSet::default())
    }
}

impl Slices {
    /// The transitions of each `unnumbered` label share one name.
    fn new(
        graph: &Graph,
        encoding: Encoding,
        unnumbered: &HashSet<Label>,
    ) -> Result<Self, Overflow> {
        let lts = graph.lts().plain();
        let bits = encoding.bits(lts.len());
        let bytes = (4 * bits + 64).saturating_mul(lts.size().transitions);
        graph.budget().allows(lts.len(), bytes).map_err(|it| it.during("the slicing"))?;
        let mut counts = HashMap::<Label, (u32, u32)>::default();
        lts.transitions().for_each(|(_, edge)| counts.entry(edge.label).or_default().0 += 1);
        let taken = HashSet::from_iter(graph.alphabet());
        let mut slices = Vec::from_iter((0..bits).map(|bit| Slice {
            name: match encoding {
                Encoding::OneHot => graph.state_name(bit as State),
                Encoding::Binary => format!("bit {bit}"),
            },
            initial: encoding.bit(0, bit),
            sets: Default::default(),
        }));
        let (mut names, mut originals, mut shared) = (Vec::new(), Vec::new(), HashMap::default());
        for (from, Edge { label, to }) in lts.transitions() {
            let (name, (count, number)) =
                (graph.labels.name(label), counts.entry(label).or_default());
            *number += 1;
            let is_numbered = *count > 1 && !unnumbered.contains(&label);
            let next = names.len() as u32;
            let index = if is_numbered { next } else { *shared.entry(label).or_insert(next) };
            if index == next {
                let joined = format!("{name}{number}");
                let is_unclear =
                    name.ends_with(|c: char| c.is_ascii_digit()) || taken.contains(&*joined);
                names.push(match (is_numbered, is_unclear) {
                    (false, _) => name.to_string(),
                    (true, false) => joined,
                    (true, true) => format!("{name}#{number}"),
                });
                originals.push(label);
            }
            for (bit, slice) in slices.iter_mut().enumerate() {
                let [before, after] = [from, to].map(|it| usize::from(encoding.bit(it, bit)));
                slice.sets[2 * before + after].push(index);
            }
        }
        for set in slices.iter_mut().flat_map(|slice| &mut slice.sets) {
            set.sort_unstable();
            set.dedup();
        }
        Ok(Self { names, slices, originals, graph: graph.clone(), encoding })
    }

    /// The name of the process.
    pub fn name(&self) -> String {
        self.graph.name()
    }

    /// The names that reduction has taken out of every slice: they are loops on every state.
    pub fn unconstrained(&self) -> Vec<&str> {
        let used = HashSet::from_iter(self.slices.iter().flat_map(|it| it.sets.iter().flatten()));
        (0..).zip(&self.names).filter(|it| !used.contains(&it.0)).map(|it| &**it.1).collect()
    }

    /// Composes the slices and drops the numbers, which gives the system back.
    pub fn compose(&self) -> Result<Graph, Overflow> {
        // Tau is a label like any other here, since it too changes several bits at once.
        let label = |index: u32| Label(index + 1);
        let two_states = |slice: &Slice| {
            let state = |bit: usize| State::from((bit == 1) != slice.initial);
            let edges = slice.sets.iter().enumerate().flat_map(|(bits, set)| {
                let (from, to) = (state(bits >> 1), state(bits & 1));
                set.iter().map(move |index| (from, Edge { label: label(*index), to }))
            });
            Lts::over(slice.sets.iter().flatten().copied().map(label)).with(2, edges.collect())
        };
        let all = || (0..self.names.len() as u32).map(label);
        let loops =
            Lts::over(all()).with(1, all().map(|label| (0, Edge { label, to: 0 })).collect());
        let parts = Vec::from_iter(self.slices.iter().map(two_states).chain([loops]));
        let product =
            Product::explore(&Vec::from_iter(&parts), None, self.graph.budget()).complete();
        let product = product.map_err(|it: TooLarge| it.during("the product of the slices"))?;
        let lts = product.lts.relabelled(|label| [self.originals[label.index() - 1]]);
        Ok(Graph { whole: self.graph.whole.numbered(lts), ..self.graph.clone() })
    }

    /// Both must have their labels from one table.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<usize> {
        let content = |of: &Self, bit: usize| {
            let slice = of.slices.get(bit)?;
            let named = |set: &Vec<u32>| {
                Vec::from_iter(set.iter().map(|it| (*it, of.originals[*it as usize])))
            };
            Some((slice.initial, slice.sets.each_ref().map(named)))
        };
        let count = self.slices.len().max(other.slices.len());
        (0..count).find(|bit| content(self, *bit) != content(other, *bit))
    }
}
