//! Which of two events usually comes first in a sequence, whatever lies between them.
//!
//! A race turns such an order round. It need not make a sequence long, and then the SVM ranks it
//! below those in which several harmless things have met.

use crate::Observer;
use crate::corpus::Sample;
use crate::names::Symbol;
use std::cmp::Reverse;

/// Only the commonest events count, since the work grows with the square of their number.
const MAX_EVENTS: usize = 256;

pub struct Precedences {
    /// By symbol, the number of each event that counts.
    numbers: Vec<Option<u8>>,
    /// In how many sequences the first comes before the second has come.
    before: Vec<[u64; MAX_EVENTS]>,
}

impl Precedences {
    pub fn new(sample: Sample, observer: &mut dyn Observer) -> Self {
        let symbols = sample.iter().flat_map(|it| it.1).max().map_or(0, |&last| last as usize + 1);
        let mut counts = vec![0; symbols];
        for (_, events, count) in sample.iter() {
            events.iter().for_each(|&symbol| counts[symbol as usize] += u128::from(count));
        }
        let (mut commonest, mut numbers) = (Vec::from_iter(0..symbols), vec![None; symbols]);
        commonest.sort_by_key(|&symbol| Reverse(counts[symbol]));
        (0..=u8::MAX).zip(commonest).for_each(|(number, symbol)| numbers[symbol] = Some(number));
        let mut model = Self { numbers, before: vec![[0; MAX_EVENTS]; MAX_EVENTS] };
        for (pattern, events, count) in sample.iter() {
            observer.progress("counting orders", pattern, sample.counts.len());
            pairs(&model.firsts(events)).for_each(|(a, b)| model.before[a][b] += count);
        }
        model
    }

    /// Each event that counts, once, in the order in which they first come.
    fn firsts(&self, events: &[Symbol]) -> Vec<usize> {
        let mut is_seen = [false; MAX_EVENTS];
        let numbers = events.iter().filter_map(|&symbol| *self.numbers.get(symbol as usize)?);
        numbers.map(usize::from).filter(|&it| !std::mem::replace(&mut is_seen[it], true)).collect()
    }

    /// The log of the least odds of two of its events being in their order, or 0 if each is the
    /// usual one. A sequence that `is_counted` does not vouch for itself.
    pub fn score(&self, events: &[Symbol], is_counted: bool) -> f64 {
        let odds = |(a, b): (usize, usize)| {
            (self.before[a][b] + u64::from(!is_counted)) as f64 / (self.before[b][a] + 1) as f64
        };
        pairs(&self.firsts(events)).map(odds).fold(1.0, f64::min).ln()
    }

    /// For each pattern of the sample that it was made of.
    pub fn scores(&self, sample: Sample, observer: &mut dyn Observer) -> Vec<f64> {
        let mut all = vec![0.0; sample.counts.len()];
        for (pattern, events, _) in sample.iter() {
            observer.progress("scoring orders", pattern, all.len());
            all[pattern] = self.score(events, true);
        }
        all
    }
}

fn pairs(all: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    (0..all.len()).flat_map(move |at| all[at + 1..].iter().map(move |&later| (all[at], later)))
}
