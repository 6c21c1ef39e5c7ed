//! Small random automata, which share no code with the crate.

use fastrand::Rng;

pub const ACTIONS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
pub const TAU: &str = "tau";

pub type Action = &'static str;

#[derive(Clone, Debug)]
pub struct Automaton {
    pub states: usize,
    pub alphabet: Vec<Action>,
    /// A step with no target is one to ERROR.
    pub edges: Vec<(usize, Action, Option<usize>)>,
    /// A bit for each state of a property that accepts.
    pub accepting: u32,
}

impl Automaton {
    /// It has each state's first step lead to the next, so that all can be reached.
    pub fn new(rng: &mut Rng, most_states: usize, actions: &[Action], tau_share: f32) -> Self {
        let (states, count) = (rng.usize(1..=most_states), rng.usize(1..=actions.len().min(3)));
        let alphabet = rng.choose_multiple(actions.iter().copied(), count);
        let mut edges = Vec::new();
        for from in 0..states {
            for index in 0..rng.usize(usize::from(from + 1 < states)..=3) {
                let action = if rng.f32() < tau_share { TAU } else { alphabet[rng.usize(..count)] };
                let to = if index == 0 { (from + 1) % states } else { rng.usize(..states) };
                edges.push((from, action, Some(to)));
            }
        }
        edges.sort_unstable();
        edges.dedup();
        Self { states, alphabet, edges, accepting: 0 }
    }

    pub fn targets(&self, state: usize, action: Action) -> impl Iterator<Item = Option<usize>> {
        self.edges.iter().filter(move |it| (it.0, it.1) == (state, action)).map(|it| it.2)
    }

    /// The states after an action, of those before it. A set has a bit for each.
    pub fn after(&self, set: u32, action: Action) -> u32 {
        let edges = self.edges.iter().filter(|it| set >> it.0 & 1 == 1 && it.1 == action);
        edges.filter_map(|it| it.2).fold(0, |set, to| set | 1 << to)
    }

    /// With what silent steps reach.
    pub fn closed(&self, set: u32) -> u32 {
        (0..self.states).fold(set, |set, _| set | self.after(set, TAU))
    }

    pub fn to_fsp(&self, name: &str) -> String {
        let body = |state: usize| {
            let branches = self.edges.iter().filter(|it| it.0 == state).map(|(_, action, to)| {
                format!(" | {action} -> {}", to.map_or("ERROR".into(), |to| format!("S{to}")))
            });
            let accept = if self.accepting >> state & 1 == 1 { "accept " } else { "" };
            // STOP would make one state of all that have no step.
            format!(",\n  {accept}S{state} = (when 0 a -> S0{})", String::from_iter(branches))
        };
        let bodies = String::from_iter((0..self.states).map(body));
        format!("{name} = S0{bodies} + {{{}}}.\n", self.alphabet.join(","))
    }

    pub fn to_aut(&self) -> String {
        let line =
            |(from, action, to): &(_, _, Option<_>)| format!("({from},{action},{})\n", to.unwrap());
        let lines = String::from_iter(self.edges.iter().map(line));
        format!("des (0,{},{})\n{lines}", self.edges.len(), self.states)
    }

    /// Reads what the crate writes.
    pub fn from_aut(text: &str) -> Self {
        let fields = |line: &'_ str| Vec::from_iter(line.split(['(', ',', ')']).map(String::from));
        let states = fields(text.lines().next().unwrap())[3].parse().unwrap();
        let edge = |fields: Vec<String>| {
            let action =
                ACTIONS.into_iter().chain([TAU]).find(|it| *it == fields[2].trim_matches('"'));
            (fields[1].parse().unwrap(), action.unwrap(), Some(fields[3].parse().unwrap()))
        };
        let edges = text.lines().skip(1).map(fields).map(edge).collect();
        Self { states, alphabet: ACTIONS.into(), edges, accepting: 0 }
    }
}

/// Two to five components, of which a few can fail if they `may_fail`.
pub fn components(rng: &mut Rng, may_fail: bool) -> Vec<Automaton> {
    let component = |rng: &mut Rng| {
        let mut automaton = Automaton::new(rng, 4, &ACTIONS, 0.1);
        if may_fail && rng.u8(..8) == 0 {
            let action =
                rng.choice(automaton.alphabet.iter().copied().chain([TAU]).collect::<Vec<_>>());
            automaton.edges.push((rng.usize(..automaton.states), action.unwrap(), None));
        }
        automaton
    };
    (0..rng.usize(2..=5)).map(|_| component(rng)).collect()
}

/// The composite `ALL` of `P0`, `P1` and so on.
pub fn composite(components: &[Automaton], hidden: &[Action]) -> String {
    let names = Vec::from_iter((0..components.len()).map(|index| format!("P{index}")));
    let parts = String::from_iter(components.iter().zip(&names).map(|(it, name)| it.to_fsp(name)));
    format!("{parts}||ALL = ({})\\{{{}}}.\n", names.join(" || "), hidden.join(","))
}
