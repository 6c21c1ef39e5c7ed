//! Takes the noise out of sequences.

use crate::Cut;
use crate::corpus::Patterns;
use crate::names::{END, Names, START, Symbol};
use foldhash::HashMap;
use wildmatch::WildMatch;

/// How sequences are made of an input. A model keeps it, so that new ones are made alike.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// Without one, it is chosen.
    pub cut: Option<Cut>,
    /// This is chosen, if it fits the trace, so that the marks match.
    pub cut_of_marks: Option<Cut>,
    /// If there are any, only events that match one are kept. `*` stands for anything.
    pub names: Vec<String>,
    /// Events that match one of these are left out.
    pub ignored: Vec<String>,
    /// Whether an event that repeats counts once.
    pub collapse: bool,
    /// Whether to look for events that always occur together, and add them to `groups`.
    pub merge: bool,
    /// Events that count as one.
    pub groups: Vec<Vec<String>>,
}

impl Recipe {
    pub(crate) fn keeps(&self, name: &str) -> bool {
        let matches = |pattern: &String| WildMatch::new(pattern.trim()).matches(name);
        (self.names.is_empty() || self.names.iter().any(matches))
            && !self.ignored.iter().any(matches)
    }

    /// By symbol.
    pub(crate) fn kept(&self, names: &Names) -> Vec<bool> {
        (0..names.len() as Symbol).map(|symbol| self.keeps(names.split(symbol).0)).collect()
    }
}

/// Merges and collapses.
#[derive(Clone)]
pub struct Shaper {
    /// By their first event: all of them, and the symbol for the whole.
    groups: HashMap<Symbol, (Vec<Symbol>, Symbol)>,
    collapse: bool,
}

impl Shaper {
    pub fn new(recipe: &Recipe, names: &mut Names) -> Self {
        let group = |group: &Vec<String>| {
            let parts = Vec::from_iter(group.iter().map(|name| names.add(name)));
            let (first, whole) = (*parts.first()?, names.add_group(&parts));
            Some((first, (parts, whole)))
        };
        Self { groups: recipe.groups.iter().filter_map(group).collect(), collapse: recipe.collapse }
    }

    pub fn shape(&self, events: &mut Vec<Symbol>) {
        let (mut read, mut written) = (0, 0);
        while !self.groups.is_empty() && read < events.len() {
            let group = self.groups.get(&events[read]);
            let (taken, symbol) = match group.filter(|(parts, _)| events[read..].starts_with(parts))
            {
                Some((parts, whole)) => (parts.len(), *whole),
                None => (1, events[read]),
            };
            events[written] = symbol;
            (read, written) = (read + taken, written + 1);
        }
        events.drain(written..read);
        if self.collapse {
            events.dedup();
        }
    }
}

/// The chains of events in which each is always followed by the next, and nothing else precedes that.
pub fn find_groups(patterns: &Patterns, names: &Names) -> Vec<Vec<String>> {
    /// Stands for several different neighbours, since no chain can have it.
    const VARIOUS: Symbol = START;
    let (mut next, mut previous) = (vec![None; names.len()], vec![None; names.len()]);
    let note = |known: &mut Option<Symbol>, other| {
        *known = Some(if known.is_none_or(|known| known == other) { other } else { VARIOUS });
    };
    for events in patterns.iter() {
        for (&a, &b) in [START].iter().chain(events).zip(events.iter().chain(&[END])) {
            note(&mut next[a as usize], b);
            note(&mut previous[b as usize], a);
        }
    }
    let follower = |&a: &Symbol| {
        next[a as usize].filter(|&b| a > END && b > END && previous[b as usize] == Some(a))
    };
    let is_first = |&a: &Symbol| {
        follower(&a).is_some() && previous[a as usize].is_none_or(|it| follower(&it) != Some(a))
    };
    let chain =
        |first| std::iter::successors(Some(first), follower).map(|it| names.text(it).to_string());
    names.symbols().filter(is_first).map(|first| chain(first).collect()).collect()
}
