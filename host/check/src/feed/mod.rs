//! Feeds one run to the engine.
//!
//! A timer may fire only when it is known that no record came before its deadline. So the engine
//! stays behind the time up to which each node has been heard. A live run cannot wait for a node that
//! has gone quiet, and there a copy of the engine goes ahead, taking the silence for a gap.

mod items;
mod pace;
mod progress;

use crate::datum::Datum;
use crate::engine::{Engine, Instance, Loss, LossKind, Stamp};
use crate::graph::{Graph, Id, Primitive};
use crate::provisional::Outbox;
use crate::scale::Ticks;
use crate::shapes::{self, Shapes};
use motetrace_events::{Beginning, Catalogue, Node};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

pub struct Feed {
    pub graph: Graph,
    pub engine: Engine,
    pub shapes: Shapes,
    pub outbox: Outbox,
    beginning: Beginning,
    /// Whether alarms are wanted before a silent node has been given up.
    is_prompt: bool,
    /// Whether a log may yet bring an error or a gap that reaches back.
    pub is_inexact: bool,
    ahead: Option<Ahead>,
    /// When the next copy may be made.
    next_copy: Ticks,

    sources: Vec<Sender>,
    by_id: Vec<u32>,
    /// By their ids, the instances of the nodes that have had a record.
    begun: Vec<Option<Instance>>,
    by_name: HashMap<Arc<str>, u32>,
    losable: Vec<Id>,
    serial: u64,
    /// The run's latest time, and how far it has released its items.
    now: Ticks,
    released: Ticks,
}

/// The copy of the engine, and up to when it has been told of each silence.
struct Ahead {
    engine: Engine,
    silences: HashMap<usize, Ticks>,
}

/// What is known of one node.
#[derive(Default)]
struct Sender {
    instance: Instance,
    proof: Proof,
    is_lossless: bool,
    heard: Option<Ticks>,
    /// When that came, to a tick.
    arrival: Ticks,
    error: Ticks,
    /// The time of its latest item from the mote.
    last: Ticks,
    has_had_record: bool,
    /// Where each of its boots was last heard, while the next one's start is still to be given.
    resets: VecDeque<Ticks>,
    /// The end of its latest gap, and what that was.
    gap_end: Option<(Ticks, LossKind)>,
    pace: pace::Pace,
    open_gap: Option<Box<OpenGap>>,
    /// The engine waits for it no more, and has been told of its silence up to this time.
    given_up: Option<Ticks>,
}

/// What shows how far a node has been heard.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Proof {
    /// Nothing need: it is in a log, or has only been probed.
    #[default]
    Needless,
    /// It is named, and has yet to show.
    Awaited,
    /// Only its items, as with plain text and TinyOS packets.
    Items,
    /// It is a mote that vouches for what it has recorded.
    Frames,
}

/// A gap whose end is not known.
struct OpenGap {
    stamp: Stamp,
    kind: LossKind,
    /// A later time at which its node was heard.
    end: Option<Ticks>,
}

impl Feed {
    /// `nodes` exist from the start, and each says whether it is lossless.
    pub fn new(
        graph: Graph,
        beginning: Beginning,
        nodes: &[(Node, bool)],
        catalogues: &[Arc<Catalogue>],
        settings: &crate::Settings,
    ) -> Self {
        let start = graph.scale.ticks(beginning.time);
        let (mut engine, losable) =
            (Engine::new(&graph, start), shapes::losable(&graph, catalogues));
        engine.stops_at_violation = settings.fail_fast;
        let (shapes, outbox, ahead, sources, by_id, begun, by_name) = Default::default();
        let mut feed = Self {
            graph,
            engine,
            shapes,
            outbox,
            beginning,
            is_prompt: settings.is_prompt,
            is_inexact: false,
            ahead,
            next_copy: 0,
            sources,
            by_id,
            begun,
            by_name,
            losable,
            serial: 0,
            now: start,
            released: start,
        };
        let own = Vec::from_iter(
            feed.graph.nodes.iter().filter_map(Datum::node).map(|node| (node, false)),
        );
        for (node, is_lossless) in own.iter().chain(nodes) {
            let number = feed.sender(node);
            let sender = &mut feed.sources[number];
            sender.proof = if feed.beginning.is_log { Proof::Needless } else { Proof::Awaited };
            sender.is_lossless = *is_lossless;
        }
        if start > 0 {
            let inputs = Vec::from_iter(feed.graph.inputs.iter().map(|(_, input)| *input));
            let (loss, serial) =
                (Loss { node: None, from: 0, until: start, kind: LossKind::Before }, feed.serial());
            let stamp = Stamp { earliest: 0, latest: start - 1, ..Stamp::exact(0, serial) };
            feed.engine.lose(&feed.graph, loss, stamp, &inputs, false);
        }
        feed.engine
            .start(&feed.graph, &Vec::from_iter(feed.sources.iter().map(|sender| sender.instance)));
        feed.outbox.settled(&mut feed.engine, start - 1);
        feed
    }

    /// A table has come in the middle of the run.
    pub fn learn(&mut self, catalogues: &[Arc<Catalogue>]) {
        self.losable = shapes::losable(&self.graph, catalogues);
    }

    /// Whether any node has given a sign of life, or needs none.
    pub fn has_evidence(&self) -> bool {
        let has_run = self.now > self.graph.scale.ticks(self.beginning.time);
        self.sources
            .iter()
            .any(|it| it.has_had_record || it.heard.is_some() || it.is_lossless && has_run)
    }

    pub fn knows(&self, node: &Node) -> bool {
        self.sources.iter().any(|sender| self.engine.node_name(sender.instance) == *node)
    }

    /// These are even, and those that an engine makes up are odd.
    fn serial(&mut self) -> u64 {
        self.serial += 2;
        self.serial
    }

    #[inline]
    fn sender(&mut self, node: &Node) -> usize {
        let known = match node {
            Node::Id(id) => self.by_id.get(usize::from(*id)),
            Node::Name(name) => self.by_name.get(name),
        };
        known
            .filter(|number| **number != u32::MAX)
            .copied()
            .unwrap_or_else(|| self.add_sender(node)) as usize
    }

    fn add_sender(&mut self, node: &Node) -> u32 {
        let number = self.sources.len() as u32;
        // The copy may have given this instance's number to another.
        self.ahead = None;
        self.sources.push(Sender {
            instance: self.engine.node(&self.graph, node.into()),
            ..Sender::default()
        });
        match node {
            Node::Id(id) => {
                self.by_id.resize(self.by_id.len().max(usize::from(*id) + 1), u32::MAX);
                self.by_id[usize::from(*id)] = number;
            }
            Node::Name(name) => drop(self.by_name.insert(name.clone(), number)),
        }
        number
    }

    /// What a loss can hold. A whole boot does not fit between two frames of another.
    fn inputs(&self, kind: LossKind) -> Vec<Id> {
        let boot = self.graph.inputs.iter().find(|(primitive, _)| *primitive == Primitive::Boot);
        let boot = boot.filter(|_| {
            matches!(kind, LossKind::Gap(Some(_), _) | LossKind::Reset) && !self.beginning.is_log
        });
        self.losable
            .iter()
            .copied()
            .filter(|input| boot.is_none_or(|(_, boot)| boot != input))
            .collect()
    }

    /// Tells the engine, or its copy, or both.
    fn lose(
        &mut self,
        number: usize,
        (from, kind): (Ticks, LossKind),
        stamp: Stamp,
        [settled, ahead]: [bool; 2],
    ) {
        let (inputs, sender) = (self.inputs(kind), &self.sources[number]);
        let loss =
            Loss { node: Some(sender.instance), from, until: stamp.latest - sender.error, kind };
        // What is surely before the node's latest record is before this too.
        let last = sender.pace.counted.filter(|(time, _)| {
            stamp.thread != 0 && *time <= stamp.latest && sender.last <= stamp.time
        });
        let stamp = last.map_or(stamp, |(time, clock)| Stamp { time, clock: Some(clock), ..stamp });
        let copy = self.ahead.as_mut().filter(|_| ahead).map(|ahead| &mut ahead.engine);
        for engine in copy.into_iter().chain(settled.then_some(&mut self.engine)) {
            engine.lose(&self.graph, loss.clone(), stamp, &inputs, !sender.has_had_record);
        }
    }

    fn expect_error(&mut self, error: Ticks, until: Ticks) {
        let copy = self.ahead.as_mut().map(|ahead| &mut ahead.engine);
        copy.into_iter()
            .chain([&mut self.engine])
            .for_each(|engine| engine.expect_error(error, until));
    }
}
