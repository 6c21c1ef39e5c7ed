//! Numbers for runs of events, as a tree in which each run extends a shorter one.

use crate::names::Symbol;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// Stands for a run of events. It is greater than that of the run without its last event.
pub type Gram = u32;
/// The run of no events.
pub const EMPTY: Gram = 0;

#[derive(Clone)]
pub struct Grams {
    /// Each one's context and last event.
    keys: Vec<(Gram, Symbol)>,
    table: HashTable<Gram>,
}

fn hash((context, symbol): (Gram, Symbol)) -> u64 {
    FixedState::default().hash_one(u64::from(context) << 32 | u64::from(symbol))
}

impl Default for Grams {
    fn default() -> Self {
        Self { keys: vec![(EMPTY, 0)], table: HashTable::new() }
    }
}

impl Grams {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn key(&self, gram: Gram) -> (Gram, Symbol) {
        self.keys[gram as usize]
    }

    #[inline]
    pub fn find(&self, context: Gram, symbol: Symbol) -> Option<Gram> {
        self.table
            .find(hash((context, symbol)), |&gram| self.key(gram) == (context, symbol))
            .copied()
    }

    #[inline]
    pub fn add(&mut self, context: Gram, symbol: Symbol) -> Gram {
        self.find(context, symbol).unwrap_or_else(|| {
            let Self { keys, table } = self;
            let gram = keys.len() as Gram;
            keys.push((context, symbol));
            table.insert_unique(hash((context, symbol)), gram, |&gram| hash(keys[gram as usize]));
            gram
        })
    }

    fn clear(&mut self) {
        // One long sequence would otherwise slow down all that follow.
        self.table.shrink_to(4096, |&gram| hash(self.keys[gram as usize]));
        self.table.clear();
        self.keys.truncate(1);
    }
}

/// How often one run of events is in a sequence.
#[derive(Clone, Copy, Default)]
pub struct Count {
    /// Overlaps count.
    pub times: u32,
    /// How often any event follows it.
    followed: u32,
    /// Where it is first.
    pub start: usize,
    pub length: usize,
}

/// The probabilistic suffix tree of one sequence.
#[derive(Default)]
pub struct Tree {
    pub grams: Grams,
    counts: Vec<Count>,
}

impl Tree {
    /// Counts each event after each context of up to `depth` others.
    pub fn grow(&mut self, sequence: &[Symbol], depth: usize) {
        self.grams.clear();
        self.counts.clear();
        self.counts.push(Count::default());
        for start in 0..sequence.len() {
            let mut context = EMPTY;
            for (before, &symbol) in sequence[start..].iter().take(depth + 1).enumerate() {
                let gram = self.grams.add(context, symbol);
                if gram as usize == self.counts.len() {
                    self.counts.push(Count { start, length: before + 1, ..Count::default() });
                }
                self.counts[gram as usize].times += 1;
                self.counts[context as usize].followed += 1;
                context = gram;
            }
        }
    }

    /// Each run, after its context, with the probability of its last event in that context.
    pub fn iter(&self) -> impl Iterator<Item = (Gram, Count, f64)> {
        (1..self.grams.len() as Gram).map(|gram| {
            let (count, context) = (self.counts[gram as usize], self.grams.key(gram).0);
            (
                gram,
                count,
                f64::from(count.times) / f64::from(self.counts[context as usize].followed),
            )
        })
    }
}
