//! The paper's numbering of a vector's entries, and LIBSVM's file format.

use crate::corpus::Sample;
use crate::grams::Tree;
use crate::names::{Names, Symbol};
use crate::{Error, Marks, Observer, Study};
use std::fmt::Write as _;
use std::io::Write;
use std::sync::Arc;

/// Events that are called by greater numbers are numbered afresh.
const MAX_OWN_NUMBER: u32 = 1000;

/// Numbers the events from 1.
pub struct Alphabet {
    /// By symbol; 0 for those that do not occur.
    numbers: Vec<u32>,
    size: u32,
}

impl Alphabet {
    /// `7` and `tp7` keep their number, if all names are such. Otherwise names go in their order.
    pub fn new(sample: Sample, names: &Names) -> Self {
        let mut numbers = vec![0; names.len()];
        sample.iter().flat_map(|it| it.1).for_each(|&symbol| numbers[symbol as usize] = 1);
        let mut symbols = Vec::from_iter(names.symbols().filter(|&it| numbers[it as usize] > 0));
        let own = |symbol: Symbol| names.text(symbol).trim_start_matches("tp").parse::<u32>().ok();
        symbols.sort_by_key(|&symbol| (own(symbol), names.text(symbol)));
        let keeps_own = symbols.iter().all(|&it| matches!(own(it), Some(1..=MAX_OWN_NUMBER)))
            && symbols.windows(2).all(|pair| own(pair[0]) != own(pair[1]));
        for (place, &symbol) in (1..).zip(&symbols) {
            numbers[symbol as usize] = own(symbol).filter(|_| keeps_own).unwrap_or(place);
        }
        Self { size: numbers.iter().copied().max().unwrap_or(0), numbers }
    }

    /// From 1: shorter contexts first, and within a length the oldest event varies fastest.
    fn index(&self, run: &[Symbol]) -> f64 {
        let (size, number) =
            (f64::from(self.size), |it: Symbol| f64::from(self.numbers[it as usize]));
        let Some((&last, context)) = run.split_last() else { return 0.0 };
        // Counting each event from 1 steps over the blocks of all shorter contexts.
        let block = context.iter().rev().fold(0.0, |block, &symbol| block * size + number(symbol));
        block * size + number(last)
    }

    /// LIBSVM's default gamma is 1 over this.
    pub fn largest_index(&self, sample: Sample, depth: usize) -> f64 {
        let longest = sample
            .iter()
            .flat_map(|(_, events, _)| events.windows(events.len().clamp(1, depth + 1)));
        longest.map(|run| self.index(run)).fold(1.0, f64::max)
    }

    pub fn list(&self, names: &Names) -> Vec<(Arc<str>, u32)> {
        let numbered = (0..).zip(&self.numbers).filter(|(_, number)| **number > 0);
        let mut list =
            Vec::from_iter(numbered.map(|(symbol, &number)| (names.text(symbol).clone(), number)));
        list.sort_by_key(|(_, number)| *number);
        list
    }
}

impl Study {
    /// Writes a line for each sequence that is not marked harmless, in the order of their times.
    pub fn write_vectors(
        &self,
        depth: usize,
        marks: &Marks,
        output: &mut dyn Write,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let counts = self.marked(marks).counts;
        let sample = Sample { patterns: &self.corpus.patterns, counts: &counts };
        let alphabet = Alphabet::new(sample, &self.names);
        if alphabet.largest_index(sample, depth) > i32::MAX.into() {
            return Err(Error::TooManyEntries { symbols: alphabet.size, depth });
        }
        let (mut tree, mut line) = (Tree::default(), String::new());
        for (done, instance) in self.corpus.instances.iter().enumerate() {
            observer.progress("writing vectors", done, self.corpus.instances.len());
            if counts[instance.pattern as usize] == 0 {
                continue;
            }
            let events = sample.patterns.get(instance.pattern as usize);
            tree.grow(events, depth);
            let index = |start, length| alphabet.index(&events[start..][..length]) as u32;
            let mut entries = Vec::from_iter(
                tree.iter().map(|(_, run, value)| (index(run.start, run.length), value)),
            );
            entries.sort_unstable_by_key(|(index, _)| *index);
            line.clear();
            // A string takes anything.
            entries.iter().for_each(|(index, value)| _ = write!(line, " {index}:{value}"));
            writeln!(output, "1{line}")?;
        }
        Ok(output.flush()?)
    }
}
