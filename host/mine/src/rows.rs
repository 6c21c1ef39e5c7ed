//! Sequences as sparse vectors, with an entry for each run of events that occurs.

use crate::Observer;
use crate::corpus::Sample;
use crate::grams::{EMPTY, Gram, Grams, Tree};
use crate::names::Symbol;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::BuildHasher;

/// What the entries are.
#[derive(Clone, Copy)]
pub enum Measure {
    /// Of the last event, after the others: the paper's vPST.
    Probability,
    /// `ln(1 + count)`.
    LogCount,
}

/// Half the size of one with an `f64`, which is what lets a million deep vectors fit.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Entry {
    feature: Gram,
    bits: u32,
}

impl Entry {
    #[inline]
    pub fn feature(self) -> usize {
        self.feature as usize
    }

    #[inline]
    pub fn value(self) -> f64 {
        f32::from_bits(self.bits).into()
    }
}

/// One vector.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// By feature.
    pub entries: &'a [Entry],
    /// Its length, squared. It includes entries that no other vector has, which may be left out.
    pub norm: f64,
}

impl Row<'_> {
    #[inline]
    pub fn dot(self, dense: &[f64]) -> f64 {
        self.entries.iter().map(|entry| entry.value() * dense[entry.feature()]).sum()
    }

    pub fn add_to(self, dense: &mut [f64], times: f64) {
        self.entries.iter().for_each(|entry| dense[entry.feature()] += times * entry.value());
    }

    pub fn dot_row(self, other: Self) -> f64 {
        let (mut others, mut sum) = (other.entries.iter().peekable(), 0.0);
        for entry in self.entries {
            while others.next_if(|other| other.feature < entry.feature).is_some() {}
            let same = others.next_if(|other| other.feature == entry.feature);
            sum += same.map_or(0.0, |other| other.value() * entry.value());
        }
        sum
    }
}

/// Makes vectors, and remembers which run each feature is.
pub struct Vectoriser {
    measure: Measure,
    depth: usize,
    features: Grams,
    tree: Tree,
    /// For each run of the tree.
    numbers: Vec<Option<Gram>>,
    entries: Vec<Entry>,
}

impl Vectoriser {
    pub fn new(measure: Measure, depth: usize) -> Self {
        let (features, tree) = (Grams::default(), Tree::default());
        Self { measure, depth, features, tree, numbers: Vec::new(), entries: Vec::new() }
    }

    /// With `learn`, new runs become features.
    pub fn row(&mut self, sequence: &[Symbol], learn: bool) -> Row<'_> {
        self.tree.grow(sequence, self.depth);
        self.entries.clear();
        self.numbers.clear();
        self.numbers.push(Some(EMPTY));
        let mut unknown = 0.0;
        for (gram, count, probability) in self.tree.iter() {
            let (context, symbol) = self.tree.grams.key(gram);
            let feature = self.numbers[context as usize].and_then(|context| match learn {
                true => Some(self.features.add(context, symbol)),
                false => self.features.find(context, symbol),
            });
            self.numbers.push(feature);
            let value = match self.measure {
                Measure::Probability => probability,
                Measure::LogCount => f64::from(count.times).ln_1p(),
            };
            match feature {
                Some(feature) => {
                    self.entries.push(Entry { feature, bits: (value as f32).to_bits() })
                }
                None => unknown += value * value,
            }
        }
        self.entries.sort_unstable();
        let known: f64 = self.entries.iter().map(|entry| entry.value() * entry.value()).sum();
        Row { entries: &self.entries, norm: known + unknown }
    }
}

/// Distinct vectors, each with the number of sequences that it stands for.
#[derive(Default)]
pub struct Rows {
    entries: Vec<Entry>,
    starts: Vec<usize>,
    norms: Vec<f64>,
    pub weights: Vec<u64>,
    /// Above every feature.
    pub width: usize,
    /// Each pattern's row. One that is not in the sample has the first.
    pub of_pattern: Vec<u32>,
}

impl Rows {
    pub fn new(sample: Sample, vectoriser: &mut Vectoriser, observer: &mut dyn Observer) -> Self {
        let of_pattern = vec![0; sample.counts.len()];
        let mut rows = Self { starts: vec![0], of_pattern, ..Self::default() };
        let mut known = HashTable::<(u32, u64)>::new();
        for (pattern, events, count) in sample.iter() {
            observer.progress("making vectors", pattern, sample.counts.len());
            let row = vectoriser.row(events, true);
            let hash = FixedState::default().hash_one(row.entries);
            let equal = known
                .find(hash, |it| it.1 == hash && rows.get(it.0 as usize).entries == row.entries);
            let number = equal.map(|it| it.0).unwrap_or_else(|| {
                known.insert_unique(hash, (rows.len() as u32, hash), |it| it.1);
                rows.push(row)
            });
            rows.weights[number as usize] += count;
            rows.of_pattern[pattern] = number;
        }
        rows.width = vectoriser.features.len();
        rows
    }

    fn push(&mut self, row: Row) -> u32 {
        // Doubling would ask for a gigabyte that is never used.
        if self.entries.capacity() - self.entries.len() < row.entries.len() {
            self.entries.reserve_exact(row.entries.len() + self.entries.len() / 8);
        }
        self.entries.extend(row.entries);
        self.starts.push(self.entries.len());
        self.norms.push(row.norm);
        self.weights.push(0);
        self.len() as u32 - 1
    }

    pub fn len(&self) -> usize {
        self.norms.len()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Row<'_> {
        Row {
            entries: &self.entries[self.starts[row]..self.starts[row + 1]],
            norm: self.norms[row],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Gives each pattern what its row has.
    pub fn spread(&self, by_row: &[f64]) -> Vec<f64> {
        self.of_pattern.iter().map(|&row| by_row[row as usize]).collect()
    }

    /// Gives the squared distance from `to` of each row in turn. `zeros` is left as it was.
    pub fn distances(&self, to: Row, zeros: &mut Vec<f64>, mut each: impl FnMut(usize, f64)) {
        zeros.resize(self.width, 0.0);
        to.add_to(zeros, 1.0);
        for (number, row) in self.iter().enumerate() {
            each(number, (row.norm + to.norm - 2.0 * row.dot(zeros)).max(0.0));
        }
        to.entries.iter().for_each(|entry| zeros[entry.feature()] = 0.0);
    }
}
