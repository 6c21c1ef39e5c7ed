//! How each mote can be reached, and what it last said of itself.
//!
//! Only a commander reads this, and only in a run that it has seen from the start. So no checkpoint
//! has it.

use crate::SourceId;
use motetrace_events::Node;
use motetrace_protocol::frame::{Ack, Frame, Hello};
use std::collections::BTreeMap;

/// How a mote's frames come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Cable(SourceId),
    /// In TinyOS's Active Messages.
    Tunnel(SourceId),
    Radio,
}

impl Way {
    pub fn new(source: SourceId, tunnelled: bool, radio: bool) -> Self {
        match (radio, tunnelled) {
            (true, _) => Self::Radio,
            (false, true) => Self::Tunnel(source),
            (false, false) => Self::Cable(source),
        }
    }
}

pub struct Contact {
    pub way: Way,
    pub hello: Hello,
    pub ack: Option<Ack>,
    /// Counts the acks, which tells a new one from an equal one before it.
    pub acks: u64,
}

#[derive(Default)]
pub struct Contacts(BTreeMap<Node, Contact>);

impl Contacts {
    pub fn get(&self, node: &Node) -> Option<&Contact> {
        self.0.get(node)
    }

    pub fn hear(&mut self, node: &Node, frame: &Frame<'_>, way: Way) {
        match *frame {
            Frame::Hello(hello) => {
                let new = Contact { way, hello, ack: None, acks: 0 };
                let contact = self.0.entry(node.clone()).or_insert(new);
                if way != Way::Radio {
                    (contact.way, contact.hello) = (way, hello);
                }
            }
            Frame::Ack(ack) if way != Way::Radio => {
                if let Some(contact) = self.0.get_mut(node) {
                    (contact.ack, contact.acks) = (Some(ack), contact.acks.wrapping_add(1));
                }
            }
            _ => {}
        }
    }
}
