//! All motes of a run, whichever source their frames come through.

use super::clock::Arrival;
use super::mote::Mote;
use super::{Nanos, Run};
use crate::SourceId;
use motetrace_events::{Node, NodeVitals, Severity};
use motetrace_protocol::Identity;
use motetrace_protocol::frame::{Frame, Hello};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize, Deserialize)]
pub struct Motes {
    all: BTreeMap<Node, Mote>,
    /// The open source on whose cable each node id was first heard.
    owners: BTreeMap<u16, SourceId>,
    /// Those whose protocol is too new.
    pub unsupported: BTreeSet<u16>,
}

impl Motes {
    /// The node id in a frame from a mote, unless that mote cannot be understood.
    pub fn sender(&mut self, frame: &Frame<'_>, run: &mut Run) -> Option<u16> {
        let id = match frame {
            Frame::Hello(hello) => {
                self.unsupported.remove(&hello.node);
                hello.node
            }
            Frame::Pulse(pulse) => pulse.node,
            Frame::Records(records) => records.node,
            Frame::Short(short) => short.node,
            Frame::Part(part) => part.node,
            Frame::Ack(ack) => ack.node,
            _ => return None,
        };
        let unsupported = self.unsupported.contains(&id);
        run.summary.undecoded_frames += u64::from(unsupported);
        (!unsupported).then_some(id)
    }

    pub fn receive(
        &mut self,
        node: &Node,
        frame: &Frame<'_>,
        arrival: Option<Arrival>,
        relayed: bool,
        run: &mut Run,
    ) {
        let mote = self.all.entry(node.clone()).or_insert_with(|| {
            run.senders = run.senders.saturating_add(1);
            Mote::new(node.clone())
        });
        mote.receive(frame, arrival, relayed, run);
    }

    /// Boards flashed with one image have one id. Their traces must not be mixed.
    pub fn claim(&mut self, id: u16, source: SourceId, name: &str, run: &mut Run) -> Node {
        if self.own(id, source) {
            return Node::Id(id);
        }
        let node = Node::Name(format!("{id}@{name}").into());
        let message = format!("node id {id} is on more than one port; one is shown as {node}");
        run.say(Severity::Warning.notice(message).help("flash each with its own --node-id"));
        node
    }

    /// Gives the id to the source, unless another has it.
    pub fn own(&mut self, id: u16, source: SourceId) -> bool {
        *self.owners.entry(id).or_insert(source) == source
    }

    /// Its motes may turn up on another port.
    pub fn disown(&mut self, source: SourceId) {
        self.owners.retain(|_, owner| *owner != source);
    }

    pub fn suspect_loss(&mut self, node: &Node) {
        self.all.get_mut(node).into_iter().for_each(Mote::suspect_loss);
    }

    /// When each cabled mote that lacks a hello began to wait for it.
    pub fn waiting_since(&self) -> impl Iterator<Item = Nanos> {
        self.all.values().filter_map(Mote::waiting_since)
    }

    /// Without their totals.
    pub fn vitals(&self) -> BTreeMap<Node, NodeVitals> {
        self.all.iter().map(|(node, mote)| (node.clone(), mote.vitals())).collect()
    }

    pub fn tick(&mut self, run: &mut Run) {
        self.all.values_mut().for_each(|mote| mote.tick(run));
    }

    pub fn finish(self, run: &mut Run) {
        self.all.into_values().for_each(|mote| mote.finish(run));
    }
}

/// A hello for each stamp, unless different firmware or clocks have had it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hellos(BTreeMap<u8, Option<Hello>>);

impl Hellos {
    pub fn add(&mut self, hello: &Hello) {
        let known = self.0.entry(Identity(hello.identity).stamp()).or_insert(Some(*hello));
        known.take_if(|known| (known.identity, known.clock) != (hello.identity, hello.clock));
    }

    pub fn only_with(&self, stamp: u8) -> Option<Hello> {
        *self.0.get(&stamp)?
    }
}
