//! Shows commands and their outcomes, as the event `steer`.

use super::clock::Estimate;
use super::{Decoder, Run};
use crate::steer::{Contact, Outcome, Registry, Sent, Status};
use motetrace_events::{Event, Kind, Node, Notice, Origin, Point, Severity, Value};
use motetrace_protocol::Identity;
use std::sync::{Arc, LazyLock};

/// The event that a command and its outcome become. No gap on the link can hide one.
pub fn steer_point() -> Arc<Point> {
    static POINT: LazyLock<Arc<Point>> = LazyLock::new(|| {
        let (name, arguments) = ("steer".into(), vec!["action".into(), "status".into()]);
        Arc::new(Point { name, arguments, origin: Origin::Probe, ..Point::default() })
    });
    POINT.clone()
}

pub fn sent(Sent { node, action, attempt, .. }: &Sent, run: &mut Run) {
    if *attempt == 1 {
        emit(node, action, "sent", run);
    }
}

pub fn outcome(Outcome { node, action, status, cause, help }: &Outcome, run: &mut Run) {
    let (status, verdict) = match status {
        Status::Done => ("done", "has run"),
        Status::Refused => ("refused", "does not run"),
        Status::Rebooted => ("rebooted", "is not confirmed"),
        Status::Unanswered => ("unanswered", "is not confirmed"),
    };
    if let Some(cause) = cause {
        let message = format!("the action `{action}` {verdict} on node {node}: {cause}");
        run.say(Notice { help: help.clone(), ..Severity::Warning.notice(message) });
    }
    emit(node, action, status, run);
}

fn emit(node: &str, action: &str, status: &str, run: &mut Run) {
    // The host is a second sender, whose events would overtake the mote's.
    run.senders = run.senders.max(2);
    let Ok(node) = node.parse();
    let values = vec![Value::Text(action.into()), Value::Text(status.into())];
    let event = Event { point: steer_point(), values, boot: None, cycles: None };
    run.emit(&node, Some(Estimate { time: run.now, error: Some(0) }), Kind::Event(event));
}

impl Decoder {
    /// A mote that has said hello, and what its firmware has registered if its table is known.
    pub(crate) fn contact(&self, node: &Node) -> Option<(&Contact, Option<Arc<Registry>>)> {
        let contact = self.run.contacts.get(node)?;
        let firmware = self.run.catalogue.get(Identity(contact.hello.identity));
        Some((contact, firmware.map(|firmware| firmware.registry.clone())))
    }
}
