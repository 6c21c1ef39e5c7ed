//! What has been seen of one packet.

use super::numbers::Mark;
use motetrace_events::{Node, Point};
use std::sync::Arc;

/// One event of a packet.
#[derive(Clone)]
pub struct Hop {
    pub node: Node,
    pub time: u64,
    pub error: u64,
    pub point: Arc<Point>,
}

pub struct Packet {
    /// As its fields name it.
    pub origin: Option<Node>,
    pub mark: Mark,
    pub first_seen: u64,
    /// Its first hop on its origin, or else anywhere but the sink.
    start: Option<Hop>,
    pub last: Hop,
    pub arrival: Option<Hop>,
    /// Its place in the queue of timeouts.
    pub turn: (u64, u64),
}

impl Packet {
    pub fn new(origin: Option<Node>, mark: Mark, first: &Hop) -> Self {
        let (first_seen, last) = (first.time, first.clone());
        Self { origin, mark, first_seen, start: None, last, arrival: None, turn: (0, 0) }
    }

    pub fn is_origin(&self, node: &Node) -> bool {
        self.origin.as_ref() == Some(node)
    }

    pub fn add(&mut self, hop: Hop, sink: &Node) {
        let is_better = match &self.start {
            None => hop.node != *sink || self.is_origin(sink),
            Some(start) => self.is_origin(&hop.node) && !self.is_origin(&start.node),
        };
        if is_better {
            self.start = Some(hop.clone());
        }
        if hop.node == *sink && self.arrival.is_none() {
            self.arrival = Some(hop.clone());
        }
        self.first_seen = self.first_seen.min(hop.time);
        if hop.time >= self.last.time {
            self.last = hop;
        }
    }

    pub fn origin(&self) -> Node {
        self.origin
            .clone()
            .unwrap_or_else(|| self.start.as_ref().unwrap_or(&self.last).node.clone())
    }

    /// Where its origin is traced, only a hop there is its start.
    pub fn start(&self, is_origin_traced: bool) -> Option<&Hop> {
        self.start.as_ref().filter(|it| !is_origin_traced || self.is_origin(&it.node))
    }
}
