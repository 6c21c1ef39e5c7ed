//! Says what makes a sequence unusual.

use crate::Observer;
use crate::corpus::Sample;
use crate::names::{END, Names, START, Symbol};
use crate::surprisal::{Ngrams, Place};
use motetrace_events::{Nearest, Side, Transition, Why};
use similar::{Algorithm, ChangeTag};

/// The most events of context that a transition is shown with.
const CONTEXT: usize = 4;
/// Each event more of context must make a transition so much rarer, since it is harder to read.
const PRICE_OF_CONTEXT: f64 = 2.0;
/// The commonest sequences that make up this share of all are normal,
const NORMAL_SHARE: f64 = 0.9;
/// and so is one that is so many times commoner than the sequence that is explained,
const MUCH_COMMONER: u64 = 10;
/// up to so many in all.
const MAX_NORMAL: usize = 5000;
/// Of those with the most events in common, so many are compared in order.
const COMPARED: usize = 32;
/// Between their common start and end, longer sequences are shown as wholly different.
const MAX_DIFF: usize = 2000;
/// Lines are given for so many events of a difference.
const MAX_LINES: usize = 12;

/// The events of both, in order.
pub fn diff(normal: &[Symbol], unusual: &[Symbol]) -> Vec<(Side, Symbol)> {
    let start = normal.iter().zip(unusual).take_while(|(a, b)| a == b).count();
    let ends = normal[start..].iter().rev().zip(unusual[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let (old, new) = (&normal[start..normal.len() - end], &unusual[start..unusual.len() - end]);
    let all = |side, events: &[Symbol]| Vec::from_iter(events.iter().map(|&it| (side, it)));
    let middle = if old.len() + new.len() > MAX_DIFF {
        [all(Side::Missing, old), all(Side::Extra, new)].concat()
    } else {
        let steps = similar::capture_diff_slices(Algorithm::Myers, old, new);
        let changes = steps.iter().flat_map(|step| step.iter_changes(old, new));
        let side = |tag| match tag {
            ChangeTag::Equal => Side::Both,
            ChangeTag::Delete => Side::Missing,
            ChangeTag::Insert => Side::Extra,
        };
        changes.map(|change| (side(change.tag()), change.value())).collect()
    };
    [all(Side::Both, &normal[..start]), middle, all(Side::Both, &normal[normal.len() - end..])]
        .concat()
}

/// Compares two sequences, and adds the events in which they differ to `involved`.
pub fn compare(
    normal: (&[Symbol], u64),
    unusual: &[Symbol],
    names: &Names,
    involved: &mut Vec<Symbol>,
) -> Nearest {
    let diff = diff(normal.0, unusual);
    involved.extend(diff.iter().filter(|it| it.0 != Side::Both).map(|it| it.1).take(MAX_LINES));
    let diff = diff.into_iter().map(|(side, symbol)| (side, names.text(symbol).clone())).collect();
    Nearest { events: names.texts(normal.0), count: normal.1, diff }
}

/// How many events only one of two sorted lists has, which no difference is shorter than.
fn unshared(a: &[Symbol], b: &[Symbol]) -> usize {
    let mut rest = b.iter().peekable();
    let is_shared = |event: &&Symbol| {
        while rest.next_if(|other| other < event).is_some() {}
        rest.next_if_eq(event).is_some()
    };
    a.len() + b.len() - 2 * a.iter().filter(is_shared).count()
}

fn sorted(events: &[Symbol]) -> Vec<Symbol> {
    let mut events = events.to_vec();
    events.sort_unstable();
    events
}

struct Normal {
    pattern: usize,
    events: Vec<Symbol>,
    sorted: Vec<Symbol>,
    count: u64,
    is_within_share: bool,
}

pub struct Explainer {
    ngrams: Ngrams,
    usual: Vec<(Symbol, u64)>,
    /// The commonest first.
    normal: Vec<Normal>,
    sequences: u64,
}

impl Explainer {
    /// For sequences that are held against a good run, all of which is normal.
    pub fn of_good_run(sample: Sample, observer: &mut dyn Observer) -> Self {
        Self::new(sample, sample.iter().map(|it| it.0).collect(), 1.0, observer)
    }

    /// For the sequences of this sample, of which `least_suspect_first` may be normal.
    pub fn of_itself(
        sample: Sample,
        least_suspect_first: Vec<usize>,
        observer: &mut dyn Observer,
    ) -> Self {
        Self::new(sample, least_suspect_first, NORMAL_SHARE, observer)
    }

    fn new(
        sample: Sample,
        mut patterns: Vec<usize>,
        share: f64,
        observer: &mut dyn Observer,
    ) -> Self {
        let ngrams = Ngrams::new(sample, CONTEXT, observer);
        patterns.sort_by_key(|&pattern| std::cmp::Reverse(sample.counts[pattern]));
        let (mut normal, mut left) = (Vec::new(), share * sample.total() as f64);
        for pattern in patterns.into_iter().take(MAX_NORMAL) {
            let (events, count) = (sample.patterns.get(pattern), sample.counts[pattern]);
            let (events, sorted, is_within_share) = (events.to_vec(), sorted(events), left > 0.0);
            normal.push(Normal { pattern, events, sorted, count, is_within_share });
            left -= count as f64;
        }
        Self { usual: ngrams.usual_followers(), ngrams, normal, sequences: sample.total() }
    }

    /// `count` is how often it has occurred, and `is_less_suspect` is asked of other patterns.
    pub fn explain(
        &self,
        events: &[Symbol],
        count: u64,
        names: &Names,
        is_less_suspect: impl Fn(usize) -> bool,
    ) -> Why {
        let mut involved = Vec::new();
        let transition = self.transition(events, names, &mut involved);
        let own = sorted(events);
        let is_normal = |it: &&Normal| {
            (it.is_within_share && is_less_suspect(it.pattern)) || it.count / MUCH_COMMONER >= count
        };
        let mut others =
            Vec::from_iter(self.normal.iter().filter(is_normal).filter(|it| it.events != events));
        others.sort_by_cached_key(|normal| unshared(&normal.sorted, &own));
        let edits = |normal: &Normal| {
            diff(&normal.events, events).iter().filter(|it| it.0 != Side::Both).count()
        };
        let nearest = others
            .into_iter()
            .take(COMPARED)
            .min_by_key(|it| (edits(it), std::cmp::Reverse(it.count)));
        let nearest =
            nearest.map(|it| compare((&it.events, it.count), events, names, &mut involved));
        Why { transition, nearest, lines: names.lines(&involved), occurrences: Vec::new() }
    }

    /// The one that is rarest after its context, if any is rarer there than another and is not in
    /// most sequences.
    fn transition(
        &self,
        events: &[Symbol],
        names: &Names,
        involved: &mut Vec<Symbol>,
    ) -> Option<Transition> {
        let mut rarest: Option<(f64, usize, usize, u32, u64)> = None;
        self.ngrams.walk(events, |Place { position, contexts, grams }| {
            for (length, &context) in contexts.iter().enumerate().skip(1) {
                let times = grams.get(length).map_or(0, |&gram| self.ngrams.tally(gram).times);
                let share = (times as f64 + 0.5) / (self.ngrams.tally(context).followed + 1) as f64;
                let rarity = share * PRICE_OF_CONTEXT.powi(length as i32);
                let is_rare = times < self.usual[context as usize].1 && 2 * times < self.sequences;
                if is_rare && rarest.is_none_or(|it| rarity < it.0) {
                    rarest = Some((rarity, position, length, context, times));
                }
            }
        });
        let (_, position, length, context, count) = rarest?;
        let padded = [&[START], events, &[END]].concat();
        let (after, event) = (&padded[position + 1 - length..=position], padded[position + 1]);
        let (usual, usual_count) = self.usual[context as usize];
        involved.extend(after.iter().chain(&[event, usual]));
        Some(Transition {
            after: names.texts(after),
            event: names.text(event).clone(),
            count,
            of: self.ngrams.tally(context).followed,
            usual: (names.text(usual).clone(), usual_count),
        })
    }
}
