//! Follows packets from node to node, by the fields that name them.

mod ledger;
mod numbers;
mod packet;

pub use ledger::{Delivery, Origin};

use crate::spread::Sums;
use foldhash::{HashMap, HashSet};
use ledger::{Fate, Ledger};
use motetrace_events::{Event, Hex, Item, Kind, Node, Notice, Output, Severity, Value, nanos};
use numbers::Numbers;
use packet::{Hop, Packet};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// A packet is kept for so long after its timeout, since records may come late.
const KEPT: u64 = 600_000_000_000;
/// With more under way, the oldest is given up early.
const MAX_OPEN: usize = 500_000;
/// A packet that moved so shortly before the end or a gap may yet have arrived,
const LEAST_GRACE: u64 = 1_000_000_000;
/// or within so many times the mean latency.
const LATENCIES_OF_GRACE: u64 = 4;
/// So many names of fields are remembered, for a message.
const MAX_FIELDS: usize = 64;

/// What to follow.
#[derive(Clone, Debug)]
pub struct Flow {
    /// An event that has all of them is a hop. Of several, the first names the origin, and the last
    /// is a sequence number.
    pub fields: Vec<String>,
    /// A packet that is seen here is delivered.
    pub sink: Node,
    /// One that has not been seen for so long is over.
    pub timeout: Duration,
    /// How many sequence numbers there are, at least 2, if not a power of 256.
    pub modulus: Option<u64>,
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

/// What is known of the run that is under way.
#[derive(Default)]
struct Run {
    open: HashMap<Key, Packet>,
    oldest_first: BTreeMap<(u64, u64), Key>,
    /// By origin.
    numbers: HashMap<Option<Node>, Numbers>,
    nodes: HashSet<Node>,
    /// When the sink's recent gaps began and ended.
    sink_gaps: Vec<(u64, u64)>,
    /// When the one began whose end is not known.
    open_gap: Option<u64>,
    latency: Sums,
    now: u64,
}

/// Takes runs, and says what became of their packets.
pub struct Flows {
    flow: Flow,
    run: Run,
    hops: u64,
    ledger: Ledger,
    fields: BTreeSet<String>,
    has_missed_sink: bool,
    suspected_modulus: Option<u64>,
    /// How many arrived before they started, by more than their error bounds.
    reversed: u64,
}

fn text(value: &Value) -> String {
    match value {
        Value::Integer(number) => number.to_string(),
        Value::F32(number) => number.to_string(),
        Value::F64(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Bytes(bytes) => Hex(bytes).to_string(),
        Value::Text(text) => text.to_string(),
    }
}

impl Flows {
    /// With no packets yet.
    pub fn new(flow: Flow) -> Self {
        let (run, hops, ledger, fields, has_missed_sink, suspected_modulus, reversed) =
            Default::default();
        Self { flow, run, hops, ledger, fields, has_missed_sink, suspected_modulus, reversed }
    }

    /// Takes the next output, and adds the packets that are now known to be lost.
    pub fn take(&mut self, output: &Output, lost: &mut Vec<Lost>) {
        let Output::Item(Item { node, time: Some(time), error, kind, .. }) = output else { return };
        let (time, kept) = (nanos(*time), nanos(self.flow.timeout).saturating_add(KEPT));
        self.run.now = self.run.now.max(time);
        self.run.nodes.insert(node.clone());
        while let Some(oldest) = self.run.oldest_first.first_entry()
            && (self.run.now - oldest.key().0 > kept || self.run.open.len() > MAX_OPEN)
        {
            let key = oldest.remove();
            self.close(key, self.run.open.len() > MAX_OPEN, lost);
        }
        if *node == self.flow.sink {
            self.run.follow_sink(kind, time, kept.saturating_add(KEPT));
        }
        match kind {
            Kind::Event(event) => {
                let Some(key) = self.key(event) else { return };
                let (node, error, point) =
                    (node.clone(), error.map_or(0, nanos), event.point.clone());
                self.hop(key, Hop { node, time, error, point }, lost)
            }
            Kind::Boot(_) => {
                self.run.numbers.get_mut(&Some(node.clone())).into_iter().for_each(Numbers::boot)
            }
            _ => {}
        }
    }

    fn key(&mut self, event: &Event) -> Option<Key> {
        if self.hops == 0 && self.fields.len() < MAX_FIELDS {
            self.fields.extend(event.point.arguments.iter().take(MAX_FIELDS).cloned());
        }
        let value =
            |field: &String| event.arguments().find(|(name, _)| name == field).map(|it| text(it.1));
        self.flow.fields.iter().map(|field| value(field).filter(|it| !it.is_empty())).collect()
    }

    fn hop(&mut self, key: Key, hop: Hop, lost: &mut Vec<Lost>) {
        let (timeout, modulus, run) = (nanos(self.flow.timeout), self.flow.modulus, &mut self.run);
        // Its packet has been given up, or has made way for the next with its number.
        let is_stale = |packet: &Packet| packet.first_seen.saturating_sub(hop.time) > timeout;
        if run.open.get(&key).map_or(run.now - hop.time > KEPT, is_stale) {
            return;
        }
        let origin = if let [first, _, ..] = &key[..] { first.parse().ok() } else { None };
        let numbers = run.numbers.entry(origin.clone()).or_default();
        key.last()
            .and_then(|it| it.parse().ok())
            .into_iter()
            .for_each(|it| numbers.see(it, modulus));
        let is_over = |packet: &Packet| {
            // What was under way at a boot may still arrive.
            let is_new = packet.arrival.is_some() || packet.is_origin(&hop.node);
            hop.time.saturating_sub(packet.last.time) > timeout
                || numbers.has_wrapped(packet.mark, modulus)
                || (numbers.has_booted(packet.mark) && is_new)
        };
        let (is_over, mark) = (run.open.get(&key).is_some_and(is_over), numbers.now);
        if is_over {
            self.close(key.clone(), false, lost);
        }
        self.hops += 1;
        let (Run { open, oldest_first, latency, now, .. }, sink) = (&mut self.run, &self.flow.sink);
        let packet = open.entry(key.clone()).or_insert_with(|| Packet::new(origin, mark, &hop));
        oldest_first.remove(&std::mem::replace(&mut packet.turn, (*now, self.hops)));
        oldest_first.insert(packet.turn, key);
        if hop.node == *sink && packet.arrival.is_none() {
            latency.add(hop.time.saturating_sub(packet.first_seen));
        }
        packet.add(hop, sink);
    }

    fn close(&mut self, key: Key, is_early: bool, lost: &mut Vec<Lost>) {
        let Some(packet) = self.run.open.remove(&key) else { return };
        self.run.oldest_first.remove(&packet.turn);
        let is_traced = packet.origin.as_ref().is_some_and(|it| self.run.nodes.contains(it));
        let fate = match &packet.arrival {
            Some(end) => Fate::Delivered(packet.start(is_traced).map(|start| {
                // A node's own clock has no error against itself.
                let error =
                    if start.node == end.node { 0 } else { start.error.saturating_add(end.error) };
                self.reversed += u64::from(start.time.saturating_sub(end.time) > error);
                (end.time.saturating_sub(start.time), error)
            })),
            None if is_early || self.run.may_hide(&packet) => Fate::Unknown,
            None => {
                let Hop { node, time, point, .. } = packet.last.clone();
                lost.push(Lost { key, node, time_ns: time, name: point.name.clone() });
                Fate::Lost
            }
        };
        self.ledger.add(packet.origin(), packet.first_seen, fate);
    }

    /// Ends a run, and adds the rest of its lost packets.
    pub fn end_run(&mut self, lost: &mut Vec<Lost>) {
        let lacks_sink = !self.run.open.is_empty() && !self.run.nodes.contains(&self.flow.sink);
        self.has_missed_sink |= lacks_sink;
        self.run.open_gap.get_or_insert(self.run.now);
        while let Some((_, key)) = self.run.oldest_first.pop_first() {
            self.close(key, lacks_sink, lost);
        }
        let suspected = self.run.numbers.values().filter_map(Numbers::suspected_modulus);
        self.suspected_modulus = suspected.chain(self.suspected_modulus).max();
        self.run = Run::default();
    }

    /// Of all runs that have ended.
    pub fn origins(&self) -> Vec<Origin> {
        self.ledger.origins()
    }

    /// What makes those wrong, or may.
    pub fn notices(&self) -> Vec<Notice> {
        let (fields, sink, mut notices) =
            (self.flow.fields.join(", "), &self.flow.sink, Vec::new());
        if self.hops == 0 {
            let help = match Vec::from_iter(self.fields.iter().map(String::as_str)).join(", ") {
                none if none.is_empty() => {
                    "give the events arguments, or for text name the groups of a --pattern".into()
                }
                others => format!("events have the fields {others}"),
            };
            notices.push(
                Severity::Error
                    .notice(format!("no event with a time has all of the fields {fields}"))
                    .help(help),
            );
        }
        if self.has_missed_sink {
            let error = Severity::Error
                .notice(format!("a run has packets, but nothing from the sink, node {sink}"));
            notices.push(error.help("name the node where packets end with --sink. Each input is a run of its own, and a window must reach the sink's events"));
        }
        if let Some(modulus) = self.suspected_modulus {
            let warning = Severity::Warning.notice(format!(
                "the numbers seem to wrap after {}, so different packets count as one",
                modulus - 1
            ));
            notices.push(warning.help(format!("if so, pass --wrap {modulus}")));
        }
        if self.reversed > 0 {
            let warning = Severity::Warning.notice(format!(
                "{} packets arrive before they start, and count with a latency of 0",
                self.reversed
            ));
            notices
                .push(warning.help("the nodes' clocks disagree by more than their error bounds"));
        }
        notices
    }
}

impl Run {
    fn follow_sink(&mut self, kind: &Kind, time: u64, kept: u64) {
        let gap = match kind {
            Kind::Gap(gap) if gap.until.is_none() => {
                return self.open_gap = self.open_gap.or(Some(time));
            }
            Kind::Gap(gap) => gap.until.map(|until| (time, nanos(until))),
            // A reset loses whatever the mote had not sent.
            Kind::Boot(_) => Some((time, time)),
            _ => None,
        };
        for gap in self.open_gap.take().map(|from| (from, time)).into_iter().chain(gap) {
            self.sink_gaps.retain(|(_, until)| self.now.saturating_sub(*until) <= kept);
            self.sink_gaps.push(gap);
        }
    }

    /// Whether its arrival may be in a gap of the sink's.
    fn may_hide(&self, packet: &Packet) -> bool {
        let usual = self.latency.spread().map_or(0, |it| it.mean_ns);
        let latest = packet
            .last
            .time
            .saturating_add(usual.saturating_mul(LATENCIES_OF_GRACE).max(LEAST_GRACE));
        let mut gaps =
            self.sink_gaps.iter().copied().chain(self.open_gap.map(|from| (from, u64::MAX)));
        gaps.any(|(from, until)| until >= packet.first_seen && from <= latest)
    }
}

#[cfg(test)]
mod tests;
