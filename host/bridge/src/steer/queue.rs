//! One mote's requests. The first is under way, and the others wait for its outcome.

use super::contacts::Contact;
use super::{Failure, Registry, Sent, Status, Way, outcome};
use crate::{Control, SourceId};
use motetrace_events::Request;
use motetrace_formats::tinyos;
use motetrace_protocol::frame::{Ack, Command, Frame, Hello};
use motetrace_protocol::uart;
use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::time::Duration;

const MAX_REQUESTS: usize = 32;
/// More than a command and its ack take at 4800 baud.
const RETRY: Duration = Duration::from_millis(300);
const MAX_UNANSWERED: u32 = 16;
/// While a command waits for its safe point, the mote is asked this often, since an ack can be lost.
const ASK_AGAIN: Duration = Duration::from_secs(1);
/// The user is told of a command that has waited for so long.
const LONG_WAIT: Duration = Duration::from_secs(10);
/// On the crystal, hellos are 4 s apart.
const HELLO_PATIENCE: Duration = Duration::from_secs(5);

/// A mote, and what its firmware has registered if its table is known.
type Known<'a> = Option<(&'a Contact, Option<&'a Registry>)>;

#[derive(Default)]
pub struct Queue {
    /// Each with the time at which it was made.
    requests: VecDeque<(Request, Duration)>,
    under_way: Option<UnderWay>,
}

struct UnderWay {
    /// The boot that it is for.
    hello: Hello,
    sequence: u32,
    frame: Vec<u8>,
    attempts: u32,
    unanswered: u32,
    acks_seen: u64,
    next_try: Duration,
    warn_at: Option<Duration>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    pub fn push(&mut self, request: Request, now: Duration, entries: &mut Vec<Control>) {
        if self.requests.len() < MAX_REQUESTS {
            return self.requests.push_back((request, now));
        }
        let cause = format!("{MAX_REQUESTS} earlier actions still wait for that node");
        let help = "invoke it less often, or have the firmware pass its safe points more often";
        entries.push(outcome(request, Err(Status::Refused.because(cause, help))));
    }

    pub fn advance(
        &mut self,
        known: Known<'_>,
        (now, tick): (Duration, bool),
        sequence: &mut NonZeroU32,
        entries: &mut Vec<Control>,
    ) {
        while let Some((request, made)) = self.requests.front() {
            let result = match (&mut self.under_way, known) {
                (_, None) if tick && now.saturating_sub(*made) >= HELLO_PATIENCE => {
                    let help = "check the node's id, and that the mote is on a cable";
                    Err(Status::Refused.because("that node has not said hello", help))
                }
                (_, None) => return,
                (Some(under_way), Some((contact, _))) => {
                    match under_way.follow(request, contact, (now, tick), entries) {
                        Some(result) => result,
                        None => return,
                    }
                }
                (None, Some((contact, registry))) => {
                    match UnderWay::new(request, contact, registry, sequence.get(), now) {
                        Ok(under_way) => {
                            *sequence = sequence.checked_add(1).unwrap_or(NonZeroU32::MIN);
                            let under_way = self.under_way.insert(under_way);
                            return entries.extend(under_way.send(request, contact.way, now));
                        }
                        Err(failure) => Err(failure),
                    }
                }
            };
            self.under_way = None;
            entries.extend(self.requests.pop_front().map(|(request, _)| outcome(request, result)));
        }
    }

    pub fn finish(mut self) -> impl Iterator<Item = Control> {
        self.requests.into_iter().map(move |(request, _)| {
            let failure = match self.under_way.take() {
                Some(_) => Status::Unanswered
                    .because("the run ended first", "a mote that runs on may yet obey"),
                None => Status::Refused.because("the run ended first", "run for longer"),
            };
            outcome(request, Err(failure))
        })
    }
}

impl UnderWay {
    fn new(
        request: &Request,
        contact: &Contact,
        registry: Option<&Registry>,
        sequence: u32,
        now: Duration,
    ) -> Result<Self, Failure> {
        let Contact { way, hello, acks, .. } = *contact;
        if way == Way::Radio {
            let help = "commands go only over a cable; attach the mote, with its trace on its UART";
            return Err(Status::Refused.because("that node is heard only by radio", help));
        }
        let unknown = || {
            let cause = "the table of that node's firmware is missing";
            Status::Refused.because(cause, "pass its ELF file with --elf")
        };
        let (safe_point, steps) = registry.ok_or_else(unknown)?.encode(request)?;
        let Hello { node, boot, identity, .. } = hello;
        let command = Command { node, boot, identity, sequence, safe_point, steps: &steps };
        let frame = uart::encode(&Frame::Command(command))
            .map_err(|error| Status::Refused.because(error.to_string(), "split the action"))?;
        Ok(Self {
            hello,
            sequence,
            frame: frame.to_vec(),
            attempts: 0,
            unanswered: 0,
            acks_seen: acks,
            next_try: now,
            warn_at: Some(now.saturating_add(LONG_WAIT)),
        })
    }

    fn send(&mut self, request: &Request, way: Way, now: Duration) -> Option<Control> {
        (self.attempts, self.unanswered) = (self.attempts.saturating_add(1), self.unanswered + 1);
        self.next_try = now.saturating_add(RETRY);
        let (source, bytes): (SourceId, _) = match way {
            Way::Cable(source) => (source, self.frame.clone()),
            Way::Tunnel(source) => (source, tinyos::tunnel(&self.frame)),
            Way::Radio => return None,
        };
        let (node, action) = (request.node.to_string(), request.action.clone());
        Some(Control::Command(Sent { node, action, attempt: self.attempts, source, bytes }))
    }

    /// The result, once there is one.
    fn follow(
        &mut self,
        request: &Request,
        contact: &Contact,
        (now, tick): (Duration, bool),
        entries: &mut Vec<Control>,
    ) -> Option<Result<(), Failure>> {
        let is_new = std::mem::replace(&mut self.acks_seen, contact.acks) != contact.acks;
        let is_ours = |ack: &Ack| (ack.boot, ack.sequence) == (self.hello.boot, self.sequence);
        match contact.ack.filter(|ack| is_new && is_ours(ack)).map(|ack| ack.status) {
            Some(Ack::DONE) => return Some(Ok(())),
            Some(Ack::WAITING) => {
                (self.unanswered, self.next_try) = (0, now.saturating_add(ASK_AGAIN));
                if self.warn_at.take_if(|time| *time <= now).is_some() {
                    entries.push(still_waiting(request));
                }
            }
            Some(_) => {
                let help = "check that no other program steers it";
                return Some(Err(Status::Refused.because("the mote has turned it down", help)));
            }
            None => {}
        }
        if contact.hello != self.hello {
            let help =
                "that is as it should be if the action resets the mote; else invoke it again";
            return Some(Err(Status::Rebooted.because("the mote has started afresh", help)));
        }
        if tick && now >= self.next_try {
            if self.unanswered >= MAX_UNANSWERED {
                let cause = format!("the mote has not answered {MAX_UNANSWERED} tries");
                let help = "check the wire to its RX pin, and that interrupts are on; with a polled \
                            transport, the application must pass on what it receives";
                return Some(Err(Status::Unanswered.because(cause, help)));
            }
            entries.extend(self.send(request, contact.way, now));
        }
        None
    }
}

fn still_waiting(Request { node, action, safe_point, .. }: &Request) -> Control {
    let place = safe_point.as_ref().map_or("a safe point".into(), |name| format!("`{name}`"));
    let message = format!(
        "the action `{action}` has waited {} s for node {node} to pass {place}, and holds up later ones",
        LONG_WAIT.as_secs()
    );
    Control::Warning { message }
}
