//! Follows packets from node to node, by the fields that name them.

mod ledger;

pub use ledger::{Delivery, Origin};

use foldhash::{HashMap, HashSet};
use ledger::{Fate, Ledger};
use motetrace_events::{Event, Item, Kind, Node, Output, Point, Value};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

/// An origin that uses a number again after so many other packets has wrapped, and is not resending.
const WRAPPED_AFTER: u64 = 12;
/// A packet is kept for so long after its timeout, since records may come late.
const KEPT: u64 = 600_000_000_000;
/// With more under way, the oldest is given up early.
const MAX_OPEN: usize = 500_000;
/// A packet that moved so shortly before the end or a gap may yet have arrived, or within twice
/// the longest latency.
const LEAST_GRACE: u64 = 1_000_000_000;
/// So many names of fields are remembered, for a message.
const MAX_FIELDS: usize = 64;

/// What to follow.
#[derive(Clone, Debug)]
pub struct Flow {
    /// An event that has all of them is a hop. Of several, the first names the origin.
    pub fields: Vec<String>,
    /// A packet that is seen here is delivered.
    pub sink: Node,
    /// One that has not been seen for so long is over.
    pub timeout: Duration,
}

/// A packet that did not arrive, and its last hop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename = "lost_packet")]
pub struct Lost {
    /// The fields' values, as text.
    pub key: Vec<String>,
    /// Where it was last seen.
    #[serde(with = "crate::node")]
    pub node: Node,
    /// When.
    pub time_ns: u64,
    /// Of that event.
    pub name: String,
}

type Key = Vec<String>;

struct Packet {
    origin: Node,
    first_seen: u64,
    /// Its first event on its origin, when that was, and how many had begun there by then.
    start: Option<(Arc<Point>, u64, u64)>,
    last: (Node, u64, Arc<Point>),
    arrival: Option<u64>,
    /// The error bounds of its start, or else its first event, and of its arrival.
    errors: [u64; 2],
    /// Its place in the queue of timeouts.
    turn: (u64, u64),
}

/// Takes runs, and says what became of their packets.
pub struct Flows {
    flow: Flow,
    open: HashMap<Key, Packet>,
    oldest_first: BTreeMap<(u64, u64), Key>,
    hops: u64,
    /// How many packets each origin has begun. A boot counts as enough for a wrap.
    begun: HashMap<Node, u64>,
    nodes: HashSet<Node>,
    /// When the sink's recent gaps began and ended.
    sink_gaps: Vec<(u64, u64)>,
    longest_latency: u64,
    now: u64,
    ledger: Ledger,
    fields: BTreeSet<String>,
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

fn text(value: &Value) -> String {
    match value {
        Value::Integer(number) => number.to_string(),
        Value::F32(number) => number.to_string(),
        Value::F64(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Bytes(bytes) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        Value::Text(text) => text.to_string(),
    }
}

impl Flows {
    /// With no packets yet.
    pub fn new(flow: Flow) -> Self {
        let (open, oldest_first, begun, nodes, sink_gaps, ledger, fields) = Default::default();
        Self {
            flow,
            open,
            oldest_first,
            hops: 0,
            begun,
            nodes,
            sink_gaps,
            longest_latency: 0,
            now: 0,
            ledger,
            fields,
        }
    }

    /// Takes the next output, and adds the packets that are now known to be lost.
    pub fn take(&mut self, output: &Output, lost: &mut Vec<Lost>) {
        let Output::Item(Item { node, time: Some(time), error, kind, .. }) = output else { return };
        let (time, kept) = (nanos(*time), nanos(self.flow.timeout).saturating_add(KEPT));
        self.now = self.now.max(time);
        self.nodes.insert(node.clone());
        while let Some(oldest) = self.oldest_first.first_entry()
            && (self.now - oldest.key().0 > kept || self.open.len() > MAX_OPEN)
        {
            let key = oldest.remove();
            self.close(key, self.open.len() > MAX_OPEN, lost);
        }
        match kind {
            Kind::Event(event) => self.hop(node, (time, error.map_or(0, nanos)), event, lost),
            Kind::Boot(_) => {
                *self.begun.entry(node.clone()).or_default() += WRAPPED_AFTER;
                // A reset loses whatever the mote had not sent.
                self.sink_gaps.extend((*node == self.flow.sink).then_some((time, time)));
            }
            Kind::Gap(gap) if *node == self.flow.sink => {
                self.sink_gaps.retain(|(_, until)| {
                    self.now.saturating_sub(*until) <= kept.saturating_add(KEPT)
                });
                self.sink_gaps.push((time, gap.until.map_or(u64::MAX, nanos)));
            }
            _ => {}
        }
        // A gap of unknown length ends with the next thing that is heard.
        if *node == self.flow.sink && !matches!(kind, Kind::Gap(_)) {
            let open = self.sink_gaps.iter_mut().rev().take_while(|(_, until)| *until == u64::MAX);
            open.for_each(|(_, until)| *until = time);
        }
    }

    fn key(&mut self, event: &Event) -> Option<Key> {
        let value =
            |field: &String| event.arguments().find(|(name, _)| name == field).map(|it| text(it.1));
        let key =
            self.flow.fields.iter().map(|field| value(field).filter(|it| !it.is_empty())).collect();
        if self.hops == 0 && self.fields.len() < MAX_FIELDS {
            self.fields.extend(event.point.arguments.iter().take(MAX_FIELDS).cloned());
        }
        key
    }

    fn hop(&mut self, node: &Node, (time, error): (u64, u64), event: &Event, lost: &mut Vec<Lost>) {
        let Some(key) = self.key(event) else { return };
        let begun = self.begun.get(node).copied().unwrap_or(0);
        let timeout = nanos(self.flow.timeout);
        // Its packet has been given up, or has made way for the next with its number.
        let is_stale = |packet: &Packet| packet.first_seen.saturating_sub(time) > timeout;
        if self.open.get(&key).map_or(self.now - time > KEPT, is_stale) {
            return;
        }
        let has_wrapped = |packet: &Packet| {
            let is_again = |(point, _, before): &(Arc<Point>, _, u64)| {
                point.name == event.point.name && begun - before >= WRAPPED_AFTER
            };
            time.saturating_sub(packet.last.1) > timeout
                || packet.origin == *node && packet.start.as_ref().is_some_and(is_again)
        };
        if self.open.get(&key).is_some_and(has_wrapped) {
            self.close(key.clone(), false, lost);
        }
        self.hops += 1;
        let (last, turn) = ((node.clone(), time, event.point.clone()), (self.now, self.hops));
        let packet = self.open.entry(key.clone()).or_insert_with(|| {
            let origin = if let [first, _, ..] = &key[..] { first.parse().ok() } else { None };
            let origin = origin.unwrap_or_else(|| node.clone());
            Packet {
                origin,
                first_seen: time,
                start: None,
                last: last.clone(),
                arrival: None,
                errors: [error, 0],
                turn,
            }
        });
        self.oldest_first.remove(&std::mem::replace(&mut packet.turn, turn));
        self.oldest_first.insert(turn, key);
        packet.first_seen = packet.first_seen.min(time);
        if time >= packet.last.1 {
            packet.last = last;
        }
        if packet.origin == *node && packet.start.is_none() {
            packet.errors[0] = error;
            self.begun.insert(node.clone(), begun + 1);
            packet.start = Some((event.point.clone(), time, begun + 1));
        }
        if *node == self.flow.sink && packet.arrival.is_none() {
            (packet.arrival, packet.errors[1]) = (Some(time), error);
            self.longest_latency = self.longest_latency.max(time.saturating_sub(packet.first_seen));
        }
    }

    fn grace(&self) -> u64 {
        self.longest_latency.saturating_mul(2).max(LEAST_GRACE)
    }

    fn close(&mut self, key: Key, is_early: bool, lost: &mut Vec<Lost>) {
        let Some(Packet { origin, first_seen, start, last, arrival, errors, turn }) =
            self.open.remove(&key)
        else {
            return;
        };
        self.oldest_first.remove(&turn);
        let (node, time_ns, point) = last;
        let may_hide = |&(from, until): &(u64, u64)| {
            until >= first_seen && from <= time_ns.saturating_add(self.grace())
        };
        // If the origin is no node, but an address say, a packet starts where it is first seen.
        let unowned =
            || Some(first_seen).filter(|it| !self.nodes.contains(&origin) && Some(*it) != arrival);
        let start = start.map(|it| it.1).or_else(unowned);
        let fate = match arrival {
            Some(arrival) => {
                // A node's own clock has no error against itself.
                let error =
                    if origin == self.flow.sink { 0 } else { errors[0].saturating_add(errors[1]) };
                Fate::Delivered(start.map(|start| (arrival.saturating_sub(start), error)))
            }
            None if is_early || self.sink_gaps.iter().any(may_hide) => Fate::Unknown,
            None => {
                lost.push(Lost { key, node, time_ns, name: point.name.clone() });
                Fate::Lost
            }
        };
        self.ledger.add(origin, first_seen, fate);
    }

    /// Ends a run, and adds the rest of its lost packets.
    pub fn end_run(&mut self, lost: &mut Vec<Lost>) {
        while let Some(((seen, _), key)) = self.oldest_first.pop_first() {
            let last = self.open.get(&key).map_or(seen, |packet| packet.last.1);
            self.close(key, self.now - last < self.grace(), lost);
        }
        (self.begun, self.sink_gaps, self.now) = Default::default();
    }

    /// Of all runs that have ended.
    pub fn origins(&self) -> Vec<Origin> {
        self.ledger.origins()
    }

    /// If no event was a hop, some of the fields that events do have.
    pub fn other_fields(&self) -> Option<Vec<&str>> {
        (self.hops == 0).then(|| self.fields.iter().map(String::as_str).collect())
    }

    /// Whether anything has come from the sink.
    pub fn has_heard_sink(&self) -> bool {
        self.nodes.contains(&self.flow.sink)
    }
}

#[cfg(test)]
mod tests;
