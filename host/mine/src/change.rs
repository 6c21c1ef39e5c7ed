//! Finds where a node's behaviour changes.
//!
//! A fault that stays becomes the majority, and then no ranking of outliers shows it. So each sign
//! that a sequence can have (two events in a row, or being one certain sequence) is tried for the
//! place at which two rates explain it much better than one. The stretches on both sides of the
//! best place are then tried in the same way.

use crate::corpus::{Corpus, Instance};
use crate::explain;
use crate::grams::{Gram, Grams};
use crate::names::{END, Names, START, Symbol};
use foldhash::HashMap;
use motetrace_events::Change;
use std::ops::Range;

/// A node has up to `2^LEVELS - 1` changes.
const LEVELS: u32 = 3;
/// Beyond what trying all places and signs can give by chance, as a log of the likelihood ratio.
const EVIDENCE: f64 = 8.0;
/// A smaller difference between the two rates is a drift, however certain.
const LEAST_EFFECT: f64 = 0.3;
/// Fewer sequences are an episode, which the ranking shows.
const SHORTEST: usize = 8;
/// A pair is new if it has become so many times commoner.
const EMERGING: f64 = 10.0;

struct Finder<'a> {
    corpus: &'a Corpus,
    /// Their numbers are signs. A whole pattern's sign is its number after those.
    pairs: Grams,
    /// For each pattern, its pairs, each once.
    signs: Vec<Box<[Gram]>>,
    /// `n ln n`, by `n`.
    n_log_n: Vec<f64>,
    /// By sign, and all 0 between uses.
    tallies: Vec<(usize, usize)>,
}

struct Split {
    at: usize,
    sign: usize,
    evidence: f64,
}

impl Finder<'_> {
    fn signs<'a>(
        signs: &'a [Box<[Gram]>],
        pairs: &Grams,
        instance: &Instance,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let pattern = instance.pattern as usize;
        signs[pattern].iter().map(|&sign| sign as usize).chain([pairs.len() + pattern])
    }

    fn has(&self, instance: &Instance, sign: usize) -> bool {
        let pattern = instance.pattern as usize;
        sign == self.pairs.len() + pattern
            || self.signs[pattern].binary_search(&(sign as Gram)).is_ok()
    }

    fn best(&mut self, instances: &[&Instance]) -> Option<Split> {
        let Self { signs, pairs, n_log_n, tallies, .. } = self;
        let all = || {
            instances
                .iter()
                .enumerate()
                .flat_map(|(at, it)| Self::signs(signs, pairs, it).map(move |sign| (at, sign)))
        };
        let fit = |hits: usize, of: usize| n_log_n[hits] + n_log_n[of - hits] - n_log_n[of];
        let (length, mut kinds, mut best) = (instances.len(), 0, None::<Split>);
        for (_, sign) in all() {
            kinds += usize::from(tallies[sign].1 == 0);
            tallies[sign].1 += 1;
        }
        // The best place is next to a sequence that has the sign.
        for (place, sign) in all() {
            let (before, total) = tallies[sign];
            tallies[sign].0 += 1;
            for (at, before) in [(place, before), (place + 1, before + 1)] {
                let evidence =
                    fit(before, at) + fit(total - before, length - at) - fit(total, length);
                if best.as_ref().is_none_or(|best| evidence > best.evidence + 1e-9) {
                    best = Some(Split { at, sign, evidence });
                }
            }
        }
        all().for_each(|(_, sign)| tallies[sign] = (0, 0));
        best.filter(|best| best.evidence > EVIDENCE + (length as f64 * kinds as f64).ln())
    }

    /// Sequences next to the best place may fit both sides, or be half of each. If a pair was rare
    /// before and is in most sequences after, the change begins where that first comes.
    fn onset(&self, instances: &[&Instance], at: usize) -> usize {
        let (old, new) = instances.split_at(at.saturating_sub(1));
        let mut counts = HashMap::<Gram, [f64; 2]>::default();
        for (side, instances) in [old, new].into_iter().enumerate() {
            let signs = instances.iter().flat_map(|it| &self.signs[it.pattern as usize]);
            signs.for_each(|&sign| counts.entry(sign).or_default()[side] += 1.0);
        }
        let shares = counts.into_iter().map(|(sign, [before, after])| {
            (sign, (before + 0.5) / old.len() as f64, after / new.len() as f64)
        });
        let risen = shares.filter(|&(_, before, after)| after > (EMERGING * before).max(0.5));
        let newest = risen.max_by(|a, b| (a.2 / a.1).total_cmp(&(b.2 / b.1)).then(b.0.cmp(&a.0)));
        let first = newest.and_then(|(sign, ..)| {
            new.iter().take(SHORTEST).position(|it| self.has(it, sign as usize))
        });
        first.map_or(at, |first| old.len() + first)
    }

    /// Adds the splits within `range`, in order.
    fn split(
        &mut self,
        instances: &[&Instance],
        range: Range<usize>,
        levels: u32,
        splits: &mut Vec<Split>,
    ) {
        if levels > 0
            && let Some(best) = self.best(&instances[range.clone()])
        {
            let at = range.start + self.onset(&instances[range.clone()], best.at);
            self.split(instances, range.start..at, levels - 1, splits);
            splits.push(Split { at, ..best });
            self.split(instances, at..range.end, levels - 1, splits);
        }
    }

    /// The commonest pattern of those that have the sign, or lack it.
    fn typical(&self, instances: &[&Instance], sign: usize, has_it: bool) -> (&[Symbol], u64) {
        let mut counts = HashMap::<u32, u64>::default();
        instances
            .iter()
            .filter(|it| self.has(it, sign) == has_it)
            .for_each(|it| *counts.entry(it.pattern).or_default() += 1);
        let commonest =
            counts.into_iter().max_by_key(|&(pattern, count)| (count, std::cmp::Reverse(pattern)));
        commonest.map_or((&[], 0), |(pattern, count)| {
            (self.corpus.patterns.get(pattern as usize), count)
        })
    }

    fn describe(
        &self,
        old: &[&Instance],
        new: &[&Instance],
        sign: usize,
        names: &Names,
    ) -> Option<Change> {
        let count = |all: &[&Instance]| {
            (all.iter().filter(|it| self.has(it, sign)).count() as u64, all.len() as u64)
        };
        let (before, after) = (count(old), count(new));
        let rise = after.0 as f64 / after.1 as f64 - before.0 as f64 / before.1 as f64;
        if old.len().min(new.len()) < SHORTEST || rise.abs() < LEAST_EFFECT {
            return None;
        }
        let (typical, former) =
            (self.typical(new, sign, rise > 0.0), self.typical(old, sign, rise < 0.0));
        let (sign, mut involved) = match sign.checked_sub(self.pairs.len()) {
            Some(pattern) => {
                ([&[START], self.corpus.patterns.get(pattern), &[END]].concat(), Vec::new())
            }
            None => {
                let pair = <[Symbol; 2]>::from(self.pairs.key(sign as Gram));
                (pair.to_vec(), pair.to_vec())
            }
        };
        Some(Change {
            at: self.corpus.occurrence(new[0]),
            sign: names.texts(&sign),
            before,
            after,
            former: explain::compare(former, typical.0, names, &mut involved),
            typical: (names.texts(typical.0), typical.1),
            lines: names.lines(&involved),
        })
    }
}

/// The clearest first. Marks play no part, since what is harmless may be what has ceased.
pub fn find(corpus: &Corpus, names: &Names) -> Vec<Change> {
    let mut streams = vec![Vec::new(); corpus.streams.len()];
    for instance in &corpus.instances {
        streams[instance.stream as usize].push(instance);
    }
    let mut pairs = Grams::default();
    let signs = Vec::from_iter(corpus.patterns.iter().map(|events| {
        let neighbours = [START].iter().chain(events).zip(events.iter().chain(&[END]));
        let mut signs = Vec::from_iter(neighbours.map(|(&a, &b)| pairs.add(a, b)));
        signs.sort_unstable();
        signs.dedup();
        signs.into_boxed_slice()
    }));
    let longest = streams.iter().map(Vec::len).max().unwrap_or(0);
    let n_log_n = (0..=longest).map(|n| n as f64 * (n.max(1) as f64).ln()).collect();
    let tallies = vec![(0, 0); pairs.len() + signs.len()];
    let mut finder = Finder { corpus, pairs, signs, n_log_n, tallies };

    let mut changes = Vec::new();
    for instances in &streams {
        let mut splits = Vec::new();
        finder.split(instances, 0..instances.len(), LEVELS, &mut splits);
        let mut start = 0;
        for (number, split) in splits.iter().enumerate() {
            let later =
                splits[number + 1..].iter().map(|it| it.at).find(|at| at - split.at >= SHORTEST);
            let (old, new) = (
                &instances[start..split.at],
                &instances[split.at..later.unwrap_or(instances.len())],
            );
            if let Some(change) = finder.describe(old, new, split.sign, names) {
                changes.push((split.evidence, change));
                start = split.at;
            }
        }
    }
    changes.sort_by(|a, b| b.0.total_cmp(&a.0));
    changes.into_iter().map(|(_, change)| change).collect()
}
