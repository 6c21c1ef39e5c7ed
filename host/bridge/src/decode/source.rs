//! One port or file: times its bytes, and follows its opening and closing.

use super::link::Link;
use super::motes::Motes;
use super::senders::Senders;
use super::{Nanos, Run, duration};
use crate::Opened;
use motetrace_events::Severity;
use serde::{Deserialize, Serialize};

/// Ten bits at one baud, less 3%: a mote's UART can be so much faster than it should, and no byte
/// must be dated before it was sent.
const BYTE_AT_ONE_BAUD: Nanos = 9_700_000_000;

#[derive(Serialize, Deserialize)]
pub struct Source {
    link: Link,
    senders: Senders,
    /// When the last byte arrived, if any has.
    last: Option<Nanos>,
    closed: bool,
}

fn link(opened: &Opened, run: &Run) -> Link {
    let byte_time = opened.baud.and_then(|baud| BYTE_AT_ONE_BAUD.checked_div(baud.into()));
    Link::new(run.options.format, byte_time.unwrap_or(0))
}

impl Source {
    pub fn new(opened: &Opened, run: &Run) -> Self {
        Self { link: link(opened, run), senders: Senders::new(opened), last: None, closed: false }
    }

    pub fn receive(&mut self, mut bytes: &[u8], motes: &mut Motes, run: &mut Run) {
        let Self { link, senders, last, .. } = self;
        let (now, byte_time) = (run.now, link.byte_time);
        // A byte cannot have come later than the wire allows for those after it.
        let mut arrival = now.saturating_sub(byte_time.saturating_mul(bytes.len() as Nanos));
        // Only a gateway has bytes from before the run.
        let start = if now < 0 { Nanos::MIN } else { 0 };
        while let Some(&byte) = bytes.first() {
            let inner = link.inner_bytes(bytes);
            let count = inner.max(1);
            arrival = arrival.saturating_add(byte_time.saturating_mul(count as Nanos));
            let time = *last.insert(arrival.max(last.unwrap_or(start)));
            if inner > 0 {
                link.fill(&bytes[..inner], time);
            } else {
                link.push(byte, time, &mut |piece, time| senders.take(piece, time, motes, run));
            }
            bytes = &bytes[count..];
        }
    }

    /// For the bytes that follow.
    pub fn set_least_delay(&mut self, ns: u64) {
        self.senders.port.least_delay_ns = Some(ns);
    }

    pub fn tick(&mut self, motes: &mut Motes, run: &mut Run) {
        self.link.tick(run.now, &mut |piece, time| self.senders.take(piece, time, motes, run));
    }

    /// Says that an unknown number of bytes is missing here.
    pub fn lose_bytes(&mut self, motes: &mut Motes, run: &mut Run) {
        self.senders.lose(self.last.unwrap_or(run.now), motes, run);
    }

    pub fn is_silent(&self) -> bool {
        self.last.is_none()
    }

    pub fn close(&mut self, reason: &str, motes: &mut Motes, run: &mut Run) {
        if !self.closed {
            let (name, at) = (&self.senders.port.name, duration(run.now).as_secs_f64());
            let message = format!("{name} has closed at {at:.1} s: {reason}");
            run.output.push(Severity::Note.notice(message).into());
            self.finish(motes, run);
            motes.disown(self.senders.port.source);
        }
    }

    /// Does nothing unless it has closed.
    pub fn reopen(&mut self, opened: &Opened, motes: &mut Motes, run: &mut Run) {
        if std::mem::take(&mut self.closed) {
            let (old, new, at) = (&self.senders.port.name, &opened.name, duration(run.now));
            let name = if old == new { String::new() } else { format!(" as {new}") };
            let message = format!("{old} is back{name}, at {:.1} s", at.as_secs_f64());
            run.output.push(Severity::Note.notice(message).into());
            self.senders.reopen(opened, self.last.unwrap_or(run.now), motes, run);
            self.link = link(opened, run);
            self.last = self.last.map(|last| last.max(run.now));
        }
    }

    /// Gives what waits for more bytes.
    pub fn finish(&mut self, motes: &mut Motes, run: &mut Run) {
        let Self { link, senders, last, closed } = self;
        if let (false, Some(last)) = (std::mem::replace(closed, true), *last) {
            link.finish(last, &mut |piece, time| senders.take(piece, time, motes, run));
            senders.finish(last, run);
        }
    }

    /// Says so if it has given nothing in the whole run.
    pub fn complain(&self, run: &mut Run) {
        let Opened { name, baud, .. } = &self.senders.port;
        if self.is_silent() {
            let silence = Severity::Warning.notice(format!("no bytes came from {name}"));
            let help = "check that the firmware starts motetrace and enables interrupts; a MIB520 \
                        carries the trace on its second port";
            run.say(if baud.is_some() { silence.help(help) } else { silence });
        } else if !self.senders.understood {
            run.say(Severity::Error.notice(format!("nothing from {name} could be decoded")));
        }
    }
}
