//! A capture whose sources are gateways.

mod merge;
mod offsets;
mod peer;
mod reading;
#[cfg(test)]
mod tests;

use crate::link::{self, Link};
use crate::message::{self, Question, Unreadable};
use crate::{Access, Address, Error, Nanos, SECOND, address, duration, nanos};
use merge::Merge;
use motetrace_bridge::{Content, Entry};
use motetrace_events::{Notice, Severity};
use std::collections::HashSet;
use std::time::Duration;

const ROUND: Duration = Duration::from_millis(20);
/// At its end, a run waits so long for what the gateways have captured until then.
const GRACE: Nanos = 3 * SECOND;
const MAX_STRANGERS: usize = 64;

/// Whom to collect.
#[derive(Clone, Debug)]
pub struct Collecting {
    /// The broker and the topic.
    pub address: Address,
    /// For that broker.
    pub access: Access,
    /// The gateways that must take part. Others may.
    pub expected: Vec<String>,
    /// How long a silent gateway holds up the others.
    pub patience: Duration,
    /// Whether to begin at the present, and leave the spools to another collector.
    pub peeks: bool,
}

/// Asks the gateways, and gives their entries as one run.
pub struct Collector {
    link: Link,
    merge: Merge,
    expected: Vec<String>,
    /// The time since the collector's start.
    clock: Box<dyn Fn() -> Duration + Send>,
    /// The topics whose messages could not be read.
    strangers: HashSet<String>,
    /// When the run was told to end, and then the horizon that releases all.
    end: Option<Nanos>,
    last_horizon: Option<Nanos>,
}

pub(crate) fn other_version(who: &str, version: u8) -> Notice {
    let own = message::VERSION;
    let message = format!("{who} speaks version {version}, and this motetrace version {own}");
    Severity::Warning.notice(message).help("use one release on all gateways and the collector")
}

impl Collector {
    /// The broker must be there now. Later it may come and go.
    pub fn open(
        collecting: &Collecting,
        clock: impl Fn() -> Duration + Send + 'static,
    ) -> Result<Self, Error> {
        let Collecting { address, access, expected, patience, peeks } = collecting;
        let link = Link::open(address, access, address.up("+"), link::PATIENCE)?;
        link.failure.iter().try_for_each(|failure| Err(link.error(failure)))?;
        Ok(Self {
            link,
            merge: Merge::new(crate::random(), nanos(*patience), *peeks),
            expected: expected.clone(),
            clock: Box::new(clock),
            strangers: HashSet::new(),
            end: None,
            last_horizon: None,
        })
    }

    fn now(&self) -> Nanos {
        nanos((self.clock)())
    }

    fn ask(&self, questions: Vec<(String, Question)>) {
        for (name, question) in questions {
            self.link.send(self.link.address.down(&name), message::encode(&question));
        }
    }

    /// Asks who is due, and takes answers for a moment. The file has the run up to `stored`.
    pub fn exchange(&mut self, stored: Duration) {
        let start = self.now();
        if self.link.is_up() {
            let questions = self.merge.questions(start, nanos(stored));
            self.ask(questions);
        }
        let mut patience = ROUND;
        while let Some((topic, bytes)) = self.link.receive(patience) {
            self.take(&topic, &bytes);
            if self.now() - start > nanos(ROUND) {
                break;
            }
            patience = Duration::ZERO;
        }
        if !self.link.is_up() {
            self.merge.excuse(self.now());
        }
        self.link.take_notices().into_iter().for_each(|notice| self.merge.say(notice));
    }

    fn take(&mut self, topic: &str, bytes: &[u8]) {
        let now = self.now();
        let notice = match address::speaker(topic).map(|name| (name, message::decode(bytes))) {
            Some((name, Ok(report))) => return self.merge.receive(name, report, now),
            Some((name, Err(Unreadable::Version(version)))) => {
                other_version(&format!("gateway {name}"), version)
            }
            _ => Severity::Warning
                .notice(format!("a message on {topic} is not from a gateway"))
                .help("give the gateways a topic of their own"),
        };
        if self.strangers.len() < MAX_STRANGERS && self.strangers.insert(topic.into()) {
            self.merge.say(notice);
        }
    }

    /// What has happened since the last call, as long as no gateway has been heard.
    pub fn take_early_notices(&mut self) -> Vec<Notice> {
        self.merge.take_early_notices()
    }

    /// Whether a gateway has been heard, and the others have had their time.
    pub fn is_ready(&self) -> bool {
        self.merge.has_called_the_roll(&self.expected, self.now())
    }

    /// Begins the run, up to `max_lead` before the collector's start, where the spools reach back.
    /// Gives how long before, and what belongs in the preamble.
    pub fn begin(&mut self, max_lead: Duration) -> (Duration, Vec<Content>) {
        let preamble = self.merge.begin(nanos(max_lead));
        for name in self.missing() {
            let message =
                format!("gateway {name} has not been heard, and the run begins without it");
            self.merge.say(Severity::Warning.notice(message));
        }
        (duration(self.merge.lead), preamble)
    }

    /// Those that have been heard.
    pub fn gateways(&self) -> Vec<&str> {
        self.merge.names().collect()
    }

    /// Those that are expected, and have not.
    pub fn missing(&self) -> Vec<String> {
        let is_missing = |name: &&String| self.merge.names().all(|known| known != *name);
        self.expected.iter().filter(is_missing).cloned().collect()
    }

    /// Whether each has ended, and all that it had has been released.
    pub fn have_all_ended(&self) -> bool {
        self.merge.have_all_ended() && self.missing().is_empty()
    }

    /// Ends the run at the present, unless it has been ended before.
    pub fn stop(&mut self) {
        self.end = self.end.or(Some(self.now()));
    }

    /// The next entries, which may be none for now. `None` when the run is over.
    pub fn release(&mut self) -> Option<Vec<Entry>> {
        let now = self.now();
        let horizon = self.last_horizon.unwrap_or_else(|| self.merge.horizon(now));
        if let (Some(end), None) = (self.end, self.last_horizon)
            && (horizon >= end || now - end > GRACE || !self.link.is_up())
        {
            self.last_horizon = Some(self.merge.end(end));
        }
        let entries = self.merge.release(self.last_horizon.unwrap_or(horizon), now);
        (self.last_horizon.is_none() || !entries.is_empty()).then_some(entries)
    }

    /// Whether it has all that it is going to release, and must ask for no more.
    pub fn is_closed(&self) -> bool {
        self.last_horizon.is_some()
    }

    /// Tells the gateways that the file is complete, with all that was released.
    pub fn confirm(mut self) {
        let receipts = self.merge.receipts(self.now());
        self.ask(receipts);
    }
}
