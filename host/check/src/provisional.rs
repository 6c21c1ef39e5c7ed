//! Gives each finding once, though the copy that goes ahead and the engine both find it.

use crate::engine::{Engine, Finding};
use crate::scale::Ticks;
use motetrace_events::{Alarm, Node, Output, Request, Severity, Standing};
use std::collections::{BTreeMap, HashSet};

/// Its time, name, node and keys.
type Identity = (Ticks, String, Option<Node>, String);

#[derive(Default)]
pub struct Outbox {
    pub outputs: Vec<Output>,
    pub requests: Vec<Request>,
    /// Whether an alarm has been certain, and whether the engine has failed.
    pub is_violated: bool,
    pub has_failed: bool,
    /// The alarms that a copy has given, and that the engine has not reached.
    given: BTreeMap<Identity, Vec<Alarm>>,
    /// How many of each the present copy has found.
    found: BTreeMap<Identity, usize>,
    /// The requests up to this time have been made.
    asked: Option<Ticks>,
    said: HashSet<String>,
}

fn identity(time: Ticks, alarm: &Alarm) -> Identity {
    (time, alarm.name.clone(), alarm.node.clone(), format!("{:?}", alarm.keys))
}

impl Outbox {
    pub fn start_over(&mut self) {
        self.found.clear();
    }

    /// The engine has run up to `limit`.
    pub fn settled(&mut self, engine: &mut Engine, limit: Ticks) {
        self.take(engine, limit, |this, time, alarm| {
            let earlier = (!this.given.is_empty())
                .then(|| this.given.get_mut(&identity(time, &alarm)))
                .flatten();
            match earlier.and_then(Vec::pop) {
                Some(earlier) => this.revise(&earlier, alarm),
                None => this.give(alarm),
            }
        });
        while let Some(entry) = self.given.first_entry().filter(|entry| entry.key().0 <= limit) {
            let (identity, alarms) = entry.remove_entry();
            self.found.remove(&identity);
            let withdrawn =
                alarms.into_iter().map(|alarm| Alarm { standing: Standing::Withdrawn, ..alarm });
            self.outputs.extend(withdrawn.map(|alarm| Output::Alarm(alarm.into())));
        }
    }

    /// The copy has run up to `limit`.
    pub fn provisional(&mut self, engine: &mut Engine, limit: Ticks) {
        self.take(engine, limit, |this, time, alarm| {
            let identity = identity(time, &alarm);
            let (found, given) = (
                this.found.entry(identity.clone()).or_default(),
                this.given.entry(identity).or_default(),
            );
            *found += 1;
            match given.get_mut(*found - 1) {
                Some(earlier) if earlier.doubt.is_none() => {}
                Some(earlier) => {
                    let earlier = std::mem::replace(earlier, alarm.clone());
                    this.revise(&earlier, alarm);
                }
                None => {
                    given.push(alarm.clone());
                    this.give(alarm);
                }
            }
        });
    }

    fn revise(&mut self, earlier: &Alarm, alarm: Alarm) {
        if earlier.doubt.is_some() && alarm.doubt.is_none() {
            self.give(Alarm { standing: Standing::Confirmed, ..alarm });
        }
    }

    fn give(&mut self, alarm: Alarm) {
        self.is_violated |= alarm.doubt.is_none();
        self.outputs.push(Output::Alarm(alarm.into()));
    }

    fn take(&mut self, engine: &mut Engine, limit: Ticks, alarm: fn(&mut Self, Ticks, Alarm)) {
        for finding in engine.findings.drain(..) {
            match finding {
                Finding::Alarm(time, found) => alarm(self, time, *found),
                Finding::Request(time, request) if Some(time) > self.asked => {
                    self.requests.push(request)
                }
                Finding::Notice(notice) if self.said.insert(notice.message.clone()) => {
                    self.has_failed |= notice.severity == Severity::Error;
                    self.outputs.push(notice.into());
                }
                Finding::Request(..) | Finding::Notice(_) => {}
            }
        }
        self.asked = self.asked.max(Some(limit));
    }
}
