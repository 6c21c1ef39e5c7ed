//! Keeps the input until it is known how to cut it.

use crate::corpus::{Corpus, Position, UNTIMED};
use crate::cutting::{Reader, Step};
use crate::names::{Names, Symbol};
use motetrace_events::{Node, Output};

/// Takes runs and files of sequences.
#[derive(Default)]
pub struct Collector {
    pub(crate) names: Names,
    pub(crate) reader: Reader,
    /// By stream. That of a file of sequences is empty.
    pub(crate) tapes: Vec<Vec<Step>>,
    /// What came as sequences.
    pub(crate) corpus: Corpus,
    steps: Vec<(usize, Step)>,
    /// The stream of the file that is being read, and how many sequences it has had.
    file: (usize, u64),
    sequence: Vec<Symbol>,
}

impl Collector {
    /// If `nodes` names any, the others are passed over.
    pub fn new(nodes: Vec<Node>) -> Self {
        Self { reader: Reader::new(nodes), ..Self::default() }
    }

    /// Takes a run's next output.
    pub fn take(&mut self, output: &Output) {
        self.reader.take(output, &mut self.names, &mut self.steps);
        self.keep_steps();
    }

    /// Begins a file of sequences.
    pub fn begin_file(&mut self, name: &str) {
        self.begin_input(name);
        self.file = (self.reader.add_stream(None), 0);
    }

    /// Takes that file's next sequence.
    pub fn sequence<'a>(&mut self, line: u64, events: impl IntoIterator<Item = &'a str>) {
        self.sequence.clear();
        self.sequence.extend(events.into_iter().map(|name| self.names.add(name)));
        self.file.1 += 1;
        let position = Position { index: self.file.1, from: line, until: UNTIMED };
        self.corpus.add(self.file.0, position, &self.sequence);
    }

    /// Ends one input, and begins the one with this name.
    pub fn begin_input(&mut self, name: &str) {
        self.reader.begin(name, &mut self.steps);
        self.keep_steps();
    }

    fn keep_steps(&mut self) {
        self.tapes.resize_with(self.reader.streams.len(), Vec::new);
        for (stream, step) in self.steps.drain(..) {
            let tape = &mut self.tapes[stream];
            match (tape.last_mut(), step) {
                (Some(Step::Quiet(known)), Step::Quiet(time)) => *known = time.max(*known),
                _ => tape.push(step),
            }
        }
    }
}
