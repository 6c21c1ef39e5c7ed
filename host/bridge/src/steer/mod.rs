//! Turns requests into commands, and follows each until its mote has answered.
//!
//! This does no I/O and reads no clock. All that it does and finds out is an entry, which the caller
//! stores and decodes like any other. So a replay shows the same with no commander.

mod contacts;
mod queue;
mod registry;

pub(crate) use contacts::{Contact, Contacts, Way};
pub(crate) use registry::Registry;
pub use registry::controls;

use crate::{Control, Decoder};
use motetrace_events::{Node, Request};
use queue::Queue;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

/// A command that has left the host.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sent {
    /// The mote.
    pub node: String,
    /// The action's name in the script.
    pub action: String,
    /// Counts the times that this command was sent, from 1.
    pub attempt: u32,
    /// The port that it is for.
    pub source: crate::SourceId,
    /// What is written to that.
    pub bytes: Vec<u8>,
}

/// The end of a request.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outcome {
    /// The mote.
    pub node: String,
    /// The action's name in the script.
    pub action: String,
    /// What came of it.
    pub status: Status,
    /// Why it is not done.
    pub cause: Option<String>,
    /// What to do about that.
    pub help: Option<String>,
}

/// What came of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It has run, once.
    Done,
    /// It has not run, and never will.
    Refused,
    /// The mote has started afresh. It may have run before that.
    Rebooted,
    /// It may have run, or may yet.
    #[serde(other)]
    Unanswered,
}

/// Why a request is not done.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    status: Status,
    cause: String,
    help: String,
}

impl Status {
    fn because(self, cause: impl Into<String>, help: impl Into<String>) -> Failure {
        Failure { status: self, cause: cause.into(), help: help.into() }
    }
}

fn outcome(request: Request, result: Result<(), Failure>) -> Control {
    let (status, cause, help) = match result {
        Ok(()) => (Status::Done, None, None),
        Err(Failure { status, cause, help }) => (status, Some(cause), Some(help)),
    };
    let (node, action) = (request.node.to_string(), request.action);
    Control::Outcome(Outcome { node, action, status, cause, help })
}

/// Has each mote run its requests in their order, one at a time.
pub struct Commander {
    queues: BTreeMap<Node, Queue>,
    sequence: NonZeroU32,
}

impl Commander {
    /// A mote remembers the last command of an earlier run, so `seed` must differ between runs.
    pub fn new(seed: u32) -> Self {
        Self { queues: BTreeMap::new(), sequence: NonZeroU32::new(seed).unwrap_or(NonZeroU32::MIN) }
    }

    /// Takes the requests that have followed an entry, and gives the entries that come next. Only a
    /// `tick` ends a wait.
    pub fn advance(
        &mut self,
        requests: Vec<Request>,
        decoder: &Decoder,
        (now, tick): (Duration, bool),
    ) -> Vec<Control> {
        let mut entries = Vec::new();
        for request in requests {
            self.queues.entry(request.node.clone()).or_default().push(request, now, &mut entries);
        }
        self.queues.retain(|node, queue| {
            let known = decoder.contact(node);
            let known = known.as_ref().map(|(contact, registry)| (*contact, registry.as_deref()));
            queue.advance(known, (now, tick), &mut self.sequence, &mut entries);
            !queue.is_empty()
        });
        entries
    }

    /// Ends the run, and gives an outcome for each request that has none.
    pub fn finish(&mut self) -> Vec<Control> {
        std::mem::take(&mut self.queues).into_values().flat_map(Queue::finish).collect()
    }
}
