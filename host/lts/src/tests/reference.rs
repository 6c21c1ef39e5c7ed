//! The flat product and its searches, written as plainly as they are defined.

use super::random::{ACTIONS, Action, Automaton, TAU};
use crate::Step;
use std::collections::BTreeMap;

/// Each component's state, or nothing after a step to ERROR.
pub type Global = Option<Vec<usize>>;

pub struct Flat<'a>(pub &'a [Automaton]);

/// All that can be reached from `start`, each with its distance.
pub fn distances<N: Ord + Clone>(start: N, next: impl Fn(&N) -> Vec<N>) -> BTreeMap<N, usize> {
    let (mut found, mut layer) = (BTreeMap::new(), vec![start]);
    for distance in 0.. {
        layer.retain(|node| *found.entry(node.clone()).or_insert(distance) == distance);
        layer.sort();
        layer.dedup();
        if layer.is_empty() {
            break;
        }
        layer = layer.iter().flat_map(&next).collect();
    }
    found
}

impl Flat<'_> {
    pub fn initial(&self) -> Global {
        Some(vec![0; self.0.len()])
    }

    pub fn users(&self, action: Action) -> Vec<usize> {
        (0..self.0.len()).filter(|part| self.0[*part].alphabet.contains(&action)).collect()
    }

    pub fn steps(&self, global: &Global) -> Vec<(Action, Global)> {
        let Some(states) = global else { return Vec::new() };
        let alone = (0..self.0.len()).map(|part| (TAU, vec![part]));
        let groups = ACTIONS.into_iter().map(|it| (it, self.users(it))).chain(alone);
        let mut steps = Vec::new();
        for (action, parts) in groups.filter(|it| !it.1.is_empty()) {
            let mut ends = vec![global.clone()];
            for part in parts {
                let targets = || self.0[part].targets(states[part], action);
                ends =
                    ends.iter().flat_map(|end| targets().map(|to| moved(end, part, to))).collect();
            }
            steps.extend(ends.into_iter().map(|end| (action, end)));
        }
        steps
    }

    pub fn reachable(&self, from: &Global) -> Vec<Global> {
        let next = |it: &Global| self.steps(it).into_iter().map(|step| step.1).collect();
        distances(from.clone(), next).into_keys().collect()
    }

    /// Where a step of a trace leads. It panics unless the components can move as the step says.
    pub fn follow(&self, global: &Global, step: &Step) -> (Action, Global) {
        let number = |name: &str| name[1..].parse::<usize>().ok();
        let (mut end, mut parts) = (global.clone(), Vec::new());
        for it in &step.moves {
            let part = number(&it.component).unwrap();
            assert_eq!(number(&it.from), Some(global.as_ref().unwrap()[part]));
            end = moved(&end, part, number(&it.to));
            parts.push(part);
        }
        let found = self.steps(global).into_iter().find(|it| it.0 == step.label && it.1 == end);
        let found = found.unwrap_or_else(|| panic!("{step:?} is no step from {global:?}"));
        assert!(if found.0 == TAU { parts.len() == 1 } else { parts == self.users(found.0) });
        found
    }
}

fn moved(global: &Global, part: usize, to: Option<usize>) -> Global {
    let mut states = global.clone()?;
    states[part] = to?;
    Some(states)
}
