//! Searches one system, flat or reduced, for what must not be.

use crate::budget::{Budget, TooLarge};
use crate::claim::Progress;
use crate::label::{Label, LabelSet};
use crate::lts::{ERROR, Edge, Lts, State};
use crate::monitor::{Monitor, Reaction};
use crate::reduce::cycles;
use foldhash::HashMap;

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// A step to this.
    Fault(State),
    Deadlock,
    /// A step that the monitor forbids.
    Unsafe(&'a Monitor),
    /// A state from which a monitor that forbids nothing here cannot come to accept.
    Incompletable(&'a Monitor),
    /// A set of states that is never left, and lacks the labels.
    Starvation(&'a Progress),
}

impl Goal<'_> {
    /// Whether a part of a system can show it.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Fault(_) | Self::Deadlock | Self::Unsafe(_))
    }

    /// A shortest path to it. Only the steps of the first `expanded` states are known.
    pub fn find(
        self,
        lts: &Lts,
        expanded: usize,
        budget: Budget,
    ) -> Result<Option<Vec<Edge>>, TooLarge> {
        Ok(match self {
            Self::Fault(fault) => path_through(lts, |_, edge| edge.to == fault),
            Self::Deadlock => {
                let is_dead = |it: State| {
                    lts.edges(it).is_empty() && !lts.is_marked(it) && (it as usize) < expanded
                };
                lts.states().any(is_dead).then(|| lts.path_to(is_dead)).flatten()
            }
            Self::Unsafe(monitor) => Pairs::search(lts, monitor, None, budget)?.1,
            Self::Incompletable(monitor) => incompletable(lts, monitor, budget)?,
            Self::Starvation(progress) => starvation(lts, progress),
        })
    }
}

/// A shortest path whose last step `is_goal`.
pub fn path_through(lts: &Lts, is_goal: impl Fn(State, Edge) -> bool) -> Option<Vec<Edge>> {
    let last = |state| lts.edges(state).iter().copied().find(|edge| is_goal(state, *edge));
    lts.states().find_map(last)?;
    let mut path = lts.path_to(|state| last(state).is_some())?;
    path.extend(last(crate::lts::end_of(&path)));
    Some(path)
}

#[derive(Clone, Copy)]
struct Pair {
    state: State,
    monitor: State,
    parent: u32,
    label: Label,
}

/// The product of a system with a monitor, in breadth-first order.
struct Pairs {
    all: Vec<Pair>,
    /// For each state of the system, the first monitor's state and pair. Most have no other.
    first: Vec<(State, u32)>,
    others: HashMap<(State, State), u32>,
}

impl Pairs {
    fn intern(&mut self, pair: Pair) -> u32 {
        let (next, first) = (self.all.len() as u32, &mut self.first[pair.state as usize]);
        if first.0 == ERROR {
            *first = (pair.monitor, next);
        }
        let number = match first.0 == pair.monitor {
            true => first.1,
            false => *self.others.entry((pair.state, pair.monitor)).or_insert(next),
        };
        if number == next {
            self.all.push(pair);
        }
        number
    }

    fn path(&self, number: u32) -> Vec<Edge> {
        let numbers = std::iter::successors(Some(number), |it| Some(self.all[*it as usize].parent));
        let pairs = numbers.take_while(|it| *it != 0).map(|it| self.all[it as usize]);
        let mut path = Vec::from_iter(pairs.map(|pair| Edge { label: pair.label, to: pair.state }));
        path.reverse();
        path
    }

    /// Ends at the first violation, with the path to it. It leaves the steps in `graph`.
    fn search(
        lts: &Lts,
        monitor: &Monitor,
        mut graph: Option<&mut Lts>,
        budget: Budget,
    ) -> Result<(Self, Option<Vec<Edge>>), TooLarge> {
        let mut pairs = Self {
            all: Vec::new(),
            first: vec![(ERROR, 0); lts.len()],
            others: HashMap::default(),
        };
        pairs.intern(Pair { state: 0, monitor: 0, parent: 0, label: Label::TAU });
        if monitor.is_violated_at_once() {
            return Ok((pairs, Some(Vec::new())));
        }
        let (mut parent, mut own) = (0, Vec::new());
        while let Some(&pair) = pairs.all.get(parent as usize) {
            for &edge @ Edge { label, to: state } in lts.edges(pair.state) {
                match monitor.step(pair.monitor, label) {
                    Reaction::Violated => {
                        let path = [pairs.path(parent), vec![edge]].concat();
                        return Ok((pairs, Some(path)));
                    }
                    Reaction::To(monitor) if !edge.is_fault() => {
                        let to = pairs.intern(Pair { state, monitor, parent, label });
                        own.extend(graph.is_some().then_some(Edge { label, to }));
                    }
                    _ => {}
                }
            }
            graph.iter_mut().for_each(|graph| graph.push(&mut own));
            let bytes = 16 * pairs.all.len()
                + 24 * pairs.others.len()
                + graph.as_ref().map_or(0, |it| 2 * it.bytes());
            budget.allows(pairs.all.len(), bytes)?;
            parent += 1;
        }
        Ok((pairs, None))
    }
}

fn incompletable(
    lts: &Lts,
    monitor: &Monitor,
    budget: Budget,
) -> Result<Option<Vec<Edge>>, TooLarge> {
    let mut graph = Lts::over([]);
    let (pairs, None) = Pairs::search(lts, monitor, Some(&mut graph), budget)? else {
        return Goal::Unsafe(monitor).find(lts, lts.len(), budget);
    };
    let reversed = graph.reversed();
    let mut can_accept =
        Vec::from_iter(pairs.all.iter().map(|pair| monitor.lts.is_marked(pair.monitor)));
    let mut open = Vec::from_iter(graph.states().filter(|it| can_accept[*it as usize]));
    while let Some(number) = open.pop() {
        let earlier = reversed.edges(number).iter().map(|edge| edge.to);
        open.extend(earlier.filter(|it| !std::mem::replace(&mut can_accept[*it as usize], true)));
    }
    Ok(can_accept.iter().position(|it| !it).map(|number| pairs.path(number as u32)))
}

/// As in LTSA, choice is fair: a run ends up in a set that it cannot leave, and does all of it.
fn starvation(lts: &Lts, progress: &Progress) -> Option<Vec<Edge>> {
    let wanted = LabelSet::from_iter(progress.labels.iter().copied());
    let given = LabelSet::from_iter(progress.given.iter().flatten().copied());
    let (component, count) = cycles::components(lts, |_| true);
    let (mut is_fine, mut is_concerned) =
        (vec![false; count], vec![progress.given.is_none(); count]);
    for (from, edge) in lts.transitions() {
        let own = component[from as usize];
        is_fine[own as usize] |= wanted.has(edge.label) || edge.renumbered(&component).to != own;
        is_concerned[own as usize] |= given.has(edge.label);
    }
    let starves = |state: State| {
        let own = component[state as usize] as usize;
        is_concerned[own] && !is_fine[own]
    };
    lts.path_to(starves)
}
