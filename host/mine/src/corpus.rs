//! Sequences, each distinct one kept once.

use crate::names::Symbol;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use motetrace_events::{Node, Occurrence};
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

/// Nanoseconds since a run's start.
pub type Nanos = u64;
/// The time of an event whose source has none.
pub const UNTIMED: Nanos = Nanos::MAX;

/// Distinct sequences, numbered in the order in which they were first added.
#[derive(Clone, Default)]
pub struct Patterns {
    symbols: Vec<Symbol>,
    ends: Vec<usize>,
    table: HashTable<u32>,
}

fn hash(sequence: &[Symbol]) -> u64 {
    FixedState::default().hash_one(sequence)
}

fn slice<'a>(symbols: &'a [Symbol], ends: &[usize], pattern: usize) -> &'a [Symbol] {
    &symbols[pattern.checked_sub(1).map_or(0, |before| ends[before])..ends[pattern]]
}

impl Patterns {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, pattern: usize) -> &[Symbol] {
        slice(&self.symbols, &self.ends, pattern)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Symbol]> {
        (0..self.len()).map(|pattern| self.get(pattern))
    }

    pub fn find(&self, sequence: &[Symbol]) -> Option<usize> {
        let found = self.table.find(hash(sequence), |&it| self.get(it as usize) == sequence);
        found.map(|&pattern| pattern as usize)
    }

    pub fn add(&mut self, sequence: &[Symbol]) -> usize {
        self.find(sequence).unwrap_or_else(|| {
            let Self { symbols, ends, table } = self;
            symbols.extend(sequence);
            ends.push(symbols.len());
            let again = |&pattern: &u32| hash(slice(symbols, ends, pattern as usize));
            table.insert_unique(hash(sequence), ends.len() as u32 - 1, again);
            ends.len() - 1
        })
    }
}

/// Distinct sequences and how often each counts. One that counts no times is not there.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub patterns: &'a Patterns,
    pub counts: &'a [u64],
}

impl<'a> Sample<'a> {
    /// Each one's number, events and count.
    pub fn iter(self) -> impl Iterator<Item = (usize, &'a [Symbol], u64)> {
        let present = self.counts.iter().enumerate().filter(|(_, count)| **count > 0);
        present.map(move |(pattern, &count)| (pattern, self.patterns.get(pattern), count))
    }

    pub fn total(self) -> u64 {
        self.counts.iter().sum()
    }
}

/// One node in one run, or one file of sequences.
#[derive(Clone)]
pub struct Stream {
    pub run: usize,
    pub input: Arc<str>,
    pub node: Option<Node>,
}

/// Where a sequence is in its stream.
#[derive(Clone, Copy)]
pub struct Position {
    pub index: u64,
    /// In a file of sequences, its line.
    pub from: Nanos,
    pub until: Nanos,
}

impl Stream {
    pub fn at(&self, Position { index, from, until }: Position) -> Occurrence {
        let is_timed = self.node.is_some() && from != UNTIMED && until != UNTIMED;
        Occurrence {
            input: self.input.clone(),
            node: self.node.clone(),
            index,
            line: self.node.is_none().then_some(from),
            times: is_timed.then(|| (Duration::from_nanos(from), Duration::from_nanos(until))),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Instance {
    pub pattern: u32,
    pub stream: u32,
    pub position: Position,
}

#[derive(Default)]
pub struct Corpus {
    pub patterns: Patterns,
    pub streams: Vec<Stream>,
    pub instances: Vec<Instance>,
}

impl Corpus {
    pub fn add(&mut self, stream: usize, position: Position, sequence: &[Symbol]) {
        let pattern = self.patterns.add(sequence) as u32;
        self.instances.push(Instance { pattern, stream: stream as u32, position });
    }

    pub fn counts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.patterns.len()];
        self.instances.iter().for_each(|instance| counts[instance.pattern as usize] += 1);
        counts
    }

    pub fn occurrence(&self, instance: &Instance) -> Occurrence {
        self.streams[instance.stream as usize].at(instance.position)
    }

    /// Rewrites each sequence, and leaves out those that become empty. The rest are put in the
    /// order of their times, so that a pattern's number says which came first.
    pub fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Vec<Symbol>)) {
        let Self { patterns, streams, instances } = self;
        instances.sort_by_key(|it| (streams[it.stream as usize].run, it.position.from));
        let (old, mut events) = (std::mem::take(patterns), Vec::new());
        let mut numbers: Vec<Option<Option<u32>>> = vec![None; old.len()];
        instances.retain_mut(|instance| {
            let number = numbers[instance.pattern as usize].get_or_insert_with(|| {
                old.get(instance.pattern as usize).clone_into(&mut events);
                rewrite(&mut events);
                (!events.is_empty()).then(|| patterns.add(&events) as u32)
            });
            number.inspect(|&number| instance.pattern = number).is_some()
        });
    }
}
