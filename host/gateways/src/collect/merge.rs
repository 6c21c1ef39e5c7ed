//! Makes one run of all gateways' entries, in the order in which they arrived at the gateways.
//!
//! The run's clock waits for the slowest gateway. So after an outage the decoder and the checker get
//! what they would have got without it, only later. It does no I/O and reads no clock.

use super::peer::{Peer, Piece};
use super::reading::Roster;
use crate::message::{Question, Report};
use crate::{MILLISECOND, Nanos, SECOND, duration};
use motetrace_bridge::{Content, Control, Entry};
use motetrace_events::{Notice, Severity};
use std::collections::BTreeMap;

const TICK: Nanos = 100 * MILLISECOND;
/// The run stays so far behind the present, in which a gateway that has just started is heard.
const LAG: Nanos = 400 * MILLISECOND;
/// Every gateway that is there has announced itself by then, even if the broker has only just returned.
const ROLL_CALL: Nanos = 1500 * MILLISECOND;
/// After so long, the user is told whom the run waits for.
const NOTICEABLE: Nanos = 3 * SECOND;
/// No wait of the decoder's is longer. So between two runs of a gateway, a week needs no ticks.
const QUIET: Nanos = 600 * SECOND;
/// An entry is in the file once the run is so much further.
const SAFELY_STORED: Nanos = SECOND;
const MAX_RELEASE: usize = 4096;
const MAX_GATEWAYS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Prompt,
    Awaited,
    GivenUp,
    Ended,
}

/// Its times count from the collector's start, and those of the run from `lead` before that.
pub struct Merge {
    id: u64,
    /// How long a gateway that makes no progress holds up the others.
    patience: Nanos,
    /// Whether spools are left as they are.
    peeks: bool,
    peers: BTreeMap<String, (Peer, Standing)>,
    roster: Roster,
    first_heard: Option<Nanos>,
    pub lead: Nanos,
    /// That of the last entry, of the last that was no tick, and of the next tick.
    time: Nanos,
    busy: Nanos,
    next_tick: Nanos,
}

impl Merge {
    pub fn new(id: u64, patience: Nanos, peeks: bool) -> Self {
        let (peers, roster, first_heard, lead, time, busy, next_tick) = Default::default();
        Self { id, patience, peeks, peers, roster, first_heard, lead, time, busy, next_tick }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.peers.keys().map(String::as_str)
    }

    pub fn say(&mut self, notice: Notice) {
        self.roster.notices.push(notice);
    }

    /// Until a gateway is heard there may never be a run to store them in.
    pub fn take_early_notices(&mut self) -> Vec<Notice> {
        if self.peers.is_empty() { std::mem::take(&mut self.roster.notices) } else { Vec::new() }
    }

    pub fn receive(&mut self, name: &str, report: Report, now: Nanos) {
        if !self.peers.contains_key(name) && self.peers.len() < MAX_GATEWAYS {
            let status = report.status;
            let peer =
                Peer::new(name, status, if self.peeks { status.next } else { status.stored }, now);
            self.peers.insert(name.into(), (peer, Standing::Prompt));
            self.first_heard.get_or_insert(now);
            self.say(Severity::Note.notice(format!("gateway {name} is here")));
        }
        let Some((peer, _)) = self.peers.get_mut(name) else { return };
        let had_twin = peer.has_twin;
        peer.receive(report, self.id, now, &mut self.roster);
        if peer.has_twin && !had_twin {
            let message = format!("two gateways are called {name}, and only one is collected");
            self.say(
                Severity::Warning.notice(message).help("give each its own name, with --gateway"),
            );
        }
    }

    /// While the broker is away, no gateway is to blame.
    pub fn excuse(&mut self, now: Nanos) {
        for (peer, standing) in self.peers.values_mut() {
            if *standing != Standing::GivenUp {
                peer.progress = now;
            }
            peer.ask_soon(now);
        }
    }

    /// The questions that are due. The file has the entries up to `stored`, a time of the run.
    pub fn questions(&mut self, now: Nanos, stored: Nanos) -> Vec<(String, Question)> {
        let due = self.peers.iter_mut().filter_map(|(name, (peer, _))| {
            let is_safe = |(time, _): &mut (Nanos, _)| time.saturating_add(SAFELY_STORED) <= stored;
            while let Some((_, position)) = peer.released.pop_front_if(is_safe) {
                peer.stored = Some(position).filter(|_| !self.peeks);
            }
            (now >= peer.next_question).then(|| (name.clone(), peer.ask(self.id, now)))
        });
        due.collect()
    }

    /// What tells each gateway that all is stored.
    pub fn receipts(&mut self, now: Nanos) -> Vec<(String, Question)> {
        self.peers.values_mut().for_each(|(peer, _)| peer.next_question = now);
        let mut all = self.questions(now, Nanos::MAX);
        all.iter_mut().for_each(|(_, question)| question.room = 0);
        all
    }

    /// Whether the run can begin, with all who are there and these.
    pub fn has_called_the_roll(&self, expected: &[String], now: Nanos) -> bool {
        let is_whole = expected.iter().all(|name| self.peers.contains_key(name))
            && self.peers.values().all(|(peer, _)| peer.has_answered());
        let wait = if is_whole { ROLL_CALL } else { self.patience.max(ROLL_CALL) };
        self.first_heard.is_some_and(|first| now - first >= wait)
    }

    /// Begins the run just before the oldest entry, and gives the ports, tables and nodes so far.
    pub fn begin(&mut self, max_lead: Nanos) -> Vec<Content> {
        let oldest = self.peers.values().filter_map(|(peer, _)| Some(peer.first()?.0)).min();
        self.lead = TICK.saturating_sub(oldest.unwrap_or(TICK)).min(max_lead).max(0);
        (self.time, self.busy, self.next_tick) = (-self.lead, -self.lead, TICK - self.lead);
        let mut preamble = Vec::new();
        for (peer, _) in self.peers.values_mut() {
            while let Some((_, Piece::Content(content))) = peer.first()
                && let Content::Table { .. }
                | Content::Control(Control::Opened(_) | Control::Node { .. }) = content
            {
                preamble.push(content.clone());
                peer.pop();
            }
        }
        preamble
    }

    /// Whether there have been gateways, and all that they had has been released.
    pub fn have_all_ended(&self) -> bool {
        let is_done = |(peer, _): &(Peer, _)| peer.has_ended() && peer.first().is_none();
        !self.peers.is_empty() && self.peers.values().all(is_done)
    }

    /// The time before which nothing is waited for.
    pub fn horizon(&mut self, now: Nanos) -> Nanos {
        let mut horizon = now - LAG;
        for (name, (peer, standing)) in &mut self.peers {
            let new = match now - peer.progress {
                _ if peer.has_ended() => Standing::Ended,
                silence if silence > self.patience.max(SECOND) => Standing::GivenUp,
                silence if silence > NOTICEABLE => Standing::Awaited,
                _ => Standing::Prompt,
            };
            let note = |what| Severity::Note.notice(format!("gateway {name} {what}"));
            self.roster.notices.extend(match (std::mem::replace(standing, new), new) {
                (old, new) if old == new => None,
                (_, Standing::Awaited) => Some(note("is silent, and the run waits for it")),
                (Standing::GivenUp, _) => Some(note("is back")),
                (_, Standing::GivenUp) => {
                    let message =
                        format!("gateway {name} is silent, and the run goes on without it");
                    let help =
                        "what it has spooled will be marked as late; --gateway-wait waits longer";
                    Some(Severity::Warning.notice(message).help(help))
                }
                _ => None,
            });
            if matches!(new, Standing::Prompt | Standing::Awaited) {
                horizon = horizon.min(peer.complete);
            }
        }
        horizon
    }

    /// The notices so far, and the next entries up to `horizon`. None, once there are no more.
    pub fn release(&mut self, horizon: Nanos, now: Nanos) -> Vec<Entry> {
        let (at, present) = (self.run_time(self.time), self.run_time(now).as_secs_f64());
        let notices = self.roster.notices.drain(..).map(|Notice { severity, message, help }| {
            let help = help.map(|help| format!("\n  help: {help}")).unwrap_or_default();
            let message = format!("at {present:.1} s, {message}{help}");
            match severity {
                Severity::Note => Control::Note { message }.at(at),
                _ => Control::Warning { message }.at(at),
            }
        });
        let mut entries = Vec::from_iter(notices);
        while entries.len() < MAX_RELEASE {
            let peers = self.peers.values_mut().map(|(peer, _)| peer);
            let next = peers.filter_map(|peer| Some((peer.first()?.0, peer))).min_by_key(|it| it.0);
            let until = next.as_ref().map_or(horizon, |(time, _)| horizon.min(*time));
            if self.next_tick < until {
                if self.next_tick - self.busy > QUIET {
                    self.next_tick = self.next_tick.max(until - TICK);
                }
                (self.time, self.next_tick) = (self.next_tick, self.next_tick + TICK);
                entries.push(Entry { time: self.run_time(self.time), content: Content::Tick });
                continue;
            }
            let Some((_, peer)) = next.filter(|(time, _)| *time <= horizon) else { break };
            let Some((time, piece)) = peer.pop() else { break };
            self.time = self.time.max(time);
            match piece {
                Piece::Mark(position) => peer.released.push_back((self.time + self.lead, position)),
                Piece::Content(content) => entries.push(self.entry(time, content)),
            }
        }
        entries
    }

    fn run_time(&self, time: Nanos) -> std::time::Duration {
        duration(time.saturating_add(self.lead))
    }

    /// What comes after its turn keeps its own time.
    fn entry(&mut self, time: Nanos, mut content: Content) -> Entry {
        let time_ns = time.saturating_add(self.lead);
        self.busy = self.time;
        match &mut content {
            Content::Relayed(relayed) => relayed.arrived_ns = time_ns,
            Content::Control(control @ (Control::Opened(_) | Control::Closed { .. }))
                if time < self.time =>
            {
                *control = Control::Late { time_ns, control: Box::new(control.clone()) };
            }
            _ => {}
        }
        Entry { time: self.run_time(self.time), content }
    }

    /// Says which gateways the run lacks something of, and gives the horizon that releases the rest.
    pub fn end(&mut self, end: Nanos) -> Nanos {
        for (name, (peer, _)) in self.peers.iter().filter(|(_, (peer, _))| !peer.has_ended()) {
            if peer.complete < end - SECOND {
                let since = duration(peer.complete.saturating_add(self.lead)).as_secs_f64();
                let message =
                    format!("the run ends without what gateway {name} has after {since:.1} s");
                let help = "the next collector gets what is in its spool";
                self.roster.notices.push(Severity::Warning.notice(message).help(help));
            }
        }
        self.peers.values().map(|(peer, _)| peer.complete).fold(end, Nanos::max)
    }
}
