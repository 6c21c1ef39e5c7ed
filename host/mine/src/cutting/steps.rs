//! Reduces a run to what cutting needs.

use crate::corpus::{Nanos, Stream, UNTIMED};
use crate::names::{Names, Symbol};
use foldhash::HashMap;
use motetrace_events::{Fact, Item, Kind, Node, Origin, Output, Point, Progress, nanos};
use std::sync::Arc;

/// Sources share their points, but one that does not must not fill the memory.
const MAX_REMEMBERED: usize = 1 << 17;
/// The records of a run's last moments are still on the mote when it ends.
const BACKLOG: Nanos = 250_000_000;

/// What a node did next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Event(Symbol, Nanos),
    /// Nothing else has happened up to this time.
    Quiet(Nanos),
    Gap,
    Boot,
}

/// Gives each node of each run a stream, and its items as steps.
#[derive(Default)]
pub struct Reader {
    pub streams: Vec<Stream>,
    /// How many lines of text were no events.
    pub texts: usize,
    /// The only ones that count, if there are any.
    nodes: Vec<Node>,
    run: usize,
    input: Arc<str>,
    current: HashMap<Node, usize>,
    /// By address, which cannot be used again while the point is held here.
    symbols: HashMap<usize, (Symbol, Arc<Point>)>,
    /// The nodes whose silence proves that they did nothing; in a log, all.
    lossless: Vec<Node>,
    is_log: bool,
    now: Nanos,
}

impl Reader {
    pub fn new(nodes: Vec<Node>) -> Self {
        Self { nodes, ..Self::default() }
    }

    /// Adds steps, each with the number of its stream.
    pub fn take(&mut self, output: &Output, names: &mut Names, steps: &mut Vec<(usize, Step)>) {
        match output {
            Output::Item(item) => self.item(item, names, steps),
            Output::Fact(Fact::Run(beginning)) => {
                let known = self.input.clone();
                self.begin(if known.is_empty() { &beginning.name } else { &known }, steps);
                self.is_log = beginning.is_log;
            }
            Output::Fact(Fact::Node { node, lossless: true }) => self.lossless.push(node.clone()),
            Output::Progress(Progress::Heard { node, time, .. }) => {
                steps.extend(self.current.get(node).map(|&at| (at, Step::Quiet(nanos(*time)))));
            }
            Output::Progress(Progress::Tick { released, .. }) => {
                self.now = self.now.max(nanos(*released));
            }
            _ => {}
        }
    }

    /// Ends a run, and begins another.
    pub fn begin(&mut self, input: &str, steps: &mut Vec<(usize, Step)>) {
        let is_silent = |node: &Node| self.is_log || self.lossless.contains(node);
        let silent = self.current.drain().filter(|(node, _)| is_silent(node));
        let mut silent = Vec::from_iter(silent.map(|(_, stream)| stream));
        silent.sort_unstable();
        let end = self.now.saturating_sub(if self.is_log { 0 } else { BACKLOG });
        steps.extend(silent.into_iter().map(|stream| (stream, Step::Quiet(end))));
        self.lossless.clear();
        self.is_log = false;
        (self.run, self.input, self.now) = (self.run + 1, input.into(), 0);
    }

    /// One for a node of this run, or for a file of sequences.
    pub fn add_stream(&mut self, node: Option<Node>) -> usize {
        self.streams.push(Stream { run: self.run, input: self.input.clone(), node });
        self.streams.len() - 1
    }

    fn item(&mut self, item: &Item, names: &mut Names, steps: &mut Vec<(usize, Step)>) {
        let time = item.time.map_or(UNTIMED, nanos);
        self.now = self.now.max(item.time.map_or(0, nanos));
        // What is recovered belongs to a sequence that has been set aside.
        if item.recovered > 0 || !(self.nodes.is_empty() || self.nodes.contains(&item.node)) {
            return;
        }
        let stream = self.current.get(&item.node).copied().unwrap_or_else(|| {
            let stream = self.add_stream(Some(item.node.clone()));
            self.current.insert(item.node.clone(), stream);
            stream
        });
        match &item.kind {
            Kind::Event(event) if event.point.origin == Origin::Row => {
                let step = |name| (stream, Step::Event(names.add(name), time));
                steps.extend(event.true_columns().map(step));
            }
            Kind::Event(event) => {
                if self.symbols.len() > MAX_REMEMBERED {
                    self.symbols.clear();
                }
                let known = self.symbols.entry(Arc::as_ptr(&event.point).addr());
                let new = || (names.add_point(&event.point), event.point.clone());
                steps.push((stream, Step::Event(known.or_insert_with(new).0, time)));
            }
            Kind::Gap(_) => steps.push((stream, Step::Gap)),
            Kind::Boot(_) => steps.push((stream, Step::Boot)),
            Kind::Text(_) => self.texts += 1,
            Kind::Packet(_) => {}
        }
    }
}
