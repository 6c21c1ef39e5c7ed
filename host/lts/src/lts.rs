//! The transition system that all algorithms work on.

use crate::label::Label;
use std::fmt;

/// The initial state is 0.
pub type State = u32;

/// The target of a step that must not happen. It ends the whole system. As in LTSA it is not
/// counted among the states, though the steps to it are.
pub const ERROR: State = State::MAX - 1;
/// The same, for a step that an interface has ruled out.
pub const BREACH: State = State::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub label: Label,
    pub to: State,
}

impl Edge {
    #[inline]
    pub fn is_fault(self) -> bool {
        self.to >= ERROR
    }

    /// The same step among states that have been numbered anew.
    #[inline]
    pub fn renumbered(self, numbers: &[State]) -> Self {
        if self.is_fault() { self } else { Self { to: numbers[self.to as usize], ..self } }
    }
}

/// The reachable part of a system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Without the error state.
    pub states: usize,
    /// With those to the error state.
    pub transitions: usize,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.states, self.transitions)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lts {
    /// Sorted, and without tau. A label that is on no edge blocks the partners.
    pub alphabet: Vec<Label>,
    /// Which states of a process have ended, or of a property accept, if it has that notion.
    pub marked: Option<Vec<bool>>,
    starts: Vec<u32>,
    /// Those of each state are sorted and distinct.
    edges: Vec<Edge>,
}

impl Lts {
    /// It has no state yet.
    pub fn over(alphabet: impl IntoIterator<Item = Label>) -> Self {
        let mut alphabet = Vec::from_iter(alphabet.into_iter().filter(|it| *it != Label::TAU));
        alphabet.sort_unstable();
        alphabet.dedup();
        Self { alphabet, marked: None, starts: vec![0], edges: Vec::new() }
    }

    /// Adds the next state, and leaves `edges` empty.
    pub fn push(&mut self, edges: &mut Vec<Edge>) {
        edges.sort_unstable_by_key(|edge| u64::from(edge.label.0) << 32 | u64::from(edge.to));
        edges.dedup();
        self.edges.append(edges);
        self.starts.push(self.edges.len() as u32);
    }

    /// Adds all its states at once.
    pub fn with(mut self, states: usize, mut edges: Vec<(State, Edge)>) -> Self {
        edges.sort_unstable_by_key(|(from, _)| *from);
        let (mut rest, mut own) = (edges.into_iter().peekable(), Vec::new());
        for state in 0..states as State {
            own.extend(std::iter::from_fn(|| Some(rest.next_if(|it| it.0 == state)?.1)));
            self.push(&mut own);
        }
        self
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn states(&self) -> std::ops::Range<State> {
        0..self.len() as State
    }

    pub fn size(&self) -> Size {
        Size { states: self.len(), transitions: self.edges.len() }
    }

    pub fn bytes(&self) -> usize {
        4 * self.starts.len() + size_of::<Edge>() * self.edges.len()
    }

    /// The number of the state's first edge among all.
    #[inline]
    pub fn first_edge(&self, state: State) -> usize {
        self.starts[state as usize] as usize
    }

    #[inline]
    pub fn edges(&self, state: State) -> &[Edge] {
        &self.edges[self.first_edge(state)..self.first_edge(state + 1)]
    }

    #[inline]
    pub fn on(&self, state: State, label: Label) -> &[Edge] {
        let edges = self.edges(state);
        let edges = &edges[edges.partition_point(|edge| edge.label < label)..];
        &edges[..edges.iter().take_while(|edge| edge.label == label).count()]
    }

    pub fn transitions(&self) -> impl Iterator<Item = (State, Edge)> {
        self.states().flat_map(|state| self.edges(state).iter().map(move |edge| (state, *edge)))
    }

    pub fn has(&self, label: Label) -> bool {
        self.alphabet.binary_search(&label).is_ok()
    }

    pub fn reaches(&self, fault: State) -> bool {
        self.edges.iter().any(|edge| edge.to == fault)
    }

    pub fn is_marked(&self, state: State) -> bool {
        self.marked.as_ref().is_some_and(|marked| marked[state as usize])
    }

    /// Each label becomes any number of others. The states keep their numbers.
    pub fn relabelled<I: IntoIterator<Item = Label>>(&self, images: impl Fn(Label) -> I) -> Self {
        let mut result = Self::over(self.alphabet.iter().flat_map(|label| images(*label)));
        let mut own = Vec::new();
        for state in self.states() {
            for &Edge { label, to } in self.edges(state) {
                match label {
                    Label::TAU => own.push(Edge { label, to }),
                    _ => own.extend(images(label).into_iter().map(|label| Edge { label, to })),
                }
            }
            result.push(&mut own);
        }
        Self { marked: self.marked.clone(), ..result }
    }

    pub fn hiding(&self, is_hidden: impl Fn(Label) -> bool) -> Self {
        self.relabelled(|label| [if is_hidden(label) { Label::TAU } else { label }])
    }

    /// What can be reached from `initial`, numbered breadth-first, and each state's old number.
    pub fn reachable(&self, initial: State) -> (Self, Vec<State>) {
        let (mut numbers, mut order) = (vec![ERROR; self.len()], vec![initial]);
        numbers[initial as usize] = 0;
        let (mut result, mut own) = (Self::over(self.alphabet.clone()), Vec::new());
        while let Some(&state) = order.get(result.len()) {
            for &edge in self.edges(state) {
                if !edge.is_fault() && numbers[edge.to as usize] == ERROR {
                    numbers[edge.to as usize] = order.len() as State;
                    order.push(edge.to);
                }
                own.push(edge.renumbered(&numbers));
            }
            result.push(&mut own);
        }
        result.marked = self
            .marked
            .as_ref()
            .map(|marked| order.iter().map(|it| marked[*it as usize]).collect());
        (result, order)
    }

    /// The error state as an ordinary last state with a loop, and no marks.
    pub fn plain(&self) -> Self {
        if !self.reaches(ERROR) {
            return Self { marked: None, ..self.clone() };
        }
        let last = self.len() as State;
        let mut result = Self::over(self.alphabet.iter().copied().chain([Label::ERROR]));
        result.starts.clone_from(&self.starts);
        result.edges.extend(self.edges.iter().map(|edge| Edge { to: edge.to.min(last), ..*edge }));
        result.push(&mut vec![Edge { label: Label::ERROR, to: last }]);
        result
    }

    /// The same states with each step turned round, and without the faults.
    pub fn reversed(&self) -> Self {
        let mut starts = vec![0; self.len() + 2];
        let steps = || self.transitions().filter(|(_, edge)| !edge.is_fault());
        steps().for_each(|(_, edge)| starts[edge.to as usize + 2] += 1);
        (1..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut edges = vec![Edge { label: Label::TAU, to: 0 }; starts[self.len() + 1] as usize];
        for (from, Edge { label, to }) in steps() {
            edges[starts[to as usize + 1] as usize] = Edge { label, to: from };
            starts[to as usize + 1] += 1;
        }
        starts.pop();
        starts.windows(2).for_each(|it| edges[it[0] as usize..it[1] as usize].sort_unstable());
        Self { alphabet: self.alphabet.clone(), marked: None, starts, edges }
    }

    /// A shortest way from the initial state to one that `is_goal`.
    pub fn path_to(&self, is_goal: impl Fn(State) -> bool) -> Option<Vec<Edge>> {
        let mut parents = vec![Edge { label: Label::TAU, to: ERROR }; self.len()];
        let (mut queue, mut next) = (vec![0], 0);
        parents[0].to = 0;
        while let Some(&(mut state)) = queue.get(next) {
            if is_goal(state) {
                let mut path = Vec::new();
                while state != 0 {
                    let parent = parents[state as usize];
                    path.push(Edge { label: parent.label, to: state });
                    state = parent.to;
                }
                path.reverse();
                return Some(path);
            }
            for edge in self.edges(state).iter().filter(|edge| !edge.is_fault()) {
                if parents[edge.to as usize].to == ERROR {
                    parents[edge.to as usize] = Edge { label: edge.label, to: state };
                    queue.push(edge.to);
                }
            }
            next += 1;
        }
        None
    }
}

/// The state at the end of a path from the initial state.
pub fn end_of(path: &[Edge]) -> State {
    path.last().map_or(0, |edge| edge.to)
}
