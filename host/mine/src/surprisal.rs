//! One n-gram model of many sequences, with Witten-Bell smoothing.

use crate::Observer;
use crate::corpus::Sample;
use crate::grams::{EMPTY, Gram, Grams};
use crate::names::{END, START, Symbol};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// How often its last event follows the others.
    pub times: u64,
    /// How often any event follows it.
    pub followed: u64,
    /// How many different ones do.
    kinds: u64,
}

/// One event of a sequence, or its end.
pub struct Place<'a> {
    pub position: usize,
    /// The runs that end just before it, by length from 0, as far as the model knows them.
    pub contexts: &'a [Gram],
    /// Those with the event added, likewise.
    pub grams: &'a [Gram],
}

pub struct Ngrams {
    depth: usize,
    grams: Grams,
    tallies: Vec<Tally>,
    /// What an event that was never seen shares its probability with.
    symbols: f64,
}

impl Ngrams {
    pub fn new(sample: Sample, depth: usize, observer: &mut dyn Observer) -> Self {
        let mut model = Self { depth, grams: Grams::default(), tallies: Vec::new(), symbols: 0.0 };
        model.grams.add(EMPTY, START);
        model.tallies.resize(model.grams.len(), Tally::default());
        for (pattern, events, count) in sample.iter() {
            observer.progress("counting transitions", pattern, sample.counts.len());
            model.count(events, count as i64);
        }
        model.symbols = model.tally(EMPTY).kinds as f64 + 1.0;
        model
    }

    pub fn tally(&self, gram: Gram) -> Tally {
        self.tallies[gram as usize]
    }

    fn first_contexts(&self) -> Vec<Gram> {
        [EMPTY].into_iter().chain(self.grams.find(EMPTY, START)).take(self.depth + 1).collect()
    }

    fn count(&mut self, events: &[Symbol], times: i64) {
        let mut contexts = self.first_contexts();
        for &symbol in events.iter().chain(&[END]) {
            for context in &mut contexts {
                let gram = self.grams.add(*context, symbol);
                self.tallies.resize(self.grams.len(), Tally::default());
                let before = self.tally(gram).times;
                let after = before.saturating_add_signed(times);
                self.tallies[gram as usize].times = after;
                let tally = &mut self.tallies[*context as usize];
                tally.followed = tally.followed.saturating_add_signed(times);
                tally.kinds = tally.kinds + u64::from(after > 0) - u64::from(before > 0);
                *context = gram;
            }
            contexts.truncate(self.depth);
            contexts.insert(0, EMPTY);
        }
    }

    pub fn walk(&self, events: &[Symbol], mut each: impl FnMut(Place)) {
        let (mut contexts, mut grams) = (self.first_contexts(), Vec::new());
        for (position, &symbol) in events.iter().chain(&[END]).enumerate() {
            grams.clear();
            grams.extend(contexts.iter().map_while(|&context| self.grams.find(context, symbol)));
            each(Place { position, contexts: &contexts, grams: &grams });
            contexts.truncate(1);
            contexts.extend(grams.iter().take(self.depth));
        }
    }

    /// `-ln P` of its least likely event, or of its end.
    pub fn largest_surprisal(&self, events: &[Symbol]) -> f64 {
        let mut least: f64 = 1.0;
        self.walk(events, |Place { contexts, grams, .. }| {
            let mut probability = 1.0 / self.symbols;
            for (length, &context) in contexts.iter().enumerate() {
                let Tally { followed, kinds, .. } = self.tally(context);
                let times = grams.get(length).map_or(0, |&gram| self.tally(gram).times);
                if followed > 0 {
                    probability =
                        (times as f64 + kinds as f64 * probability) / (followed + kinds) as f64;
                }
            }
            least = least.min(probability);
        });
        -least.max(f64::MIN_POSITIVE).ln()
    }

    /// For each pattern of the sample that it was made of, with one copy of that left out.
    pub fn surprisals(&mut self, sample: Sample, observer: &mut dyn Observer) -> Vec<f64> {
        let mut all = vec![0.0; sample.counts.len()];
        for (pattern, events, _) in sample.iter() {
            observer.progress("scoring transitions", pattern, all.len());
            self.count(events, -1);
            all[pattern] = self.largest_surprisal(events);
            self.count(events, 1);
        }
        all
    }

    /// For each context, the event that follows it most often, and how often.
    pub fn usual_followers(&self) -> Vec<(Symbol, u64)> {
        let mut usual = vec![(END, 0); self.grams.len()];
        for gram in 1..self.grams.len() as Gram {
            let ((context, symbol), times) = (self.grams.key(gram), self.tally(gram).times);
            if times > usual[context as usize].1 {
                usual[context as usize] = (symbol, times);
            }
        }
        usual
    }
}
