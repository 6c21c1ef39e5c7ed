//! A capture that also publishes. A thread of its own spools and answers, so no port waits for either.

pub(crate) mod outbox;

use crate::link::Link;
use crate::message::{self, Record, Setting, Unreadable};
use crate::spool::Spool;
use crate::{Access, Address, Error, Nanos, SECOND, nanos};
use motetrace_bridge::{Content, Control, Entry};
use motetrace_events::{Notice, Severity};
use outbox::{Input, Outbox, weight};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, SystemTime};

/// While nobody asks, a gateway says so often that it is there.
const ANNOUNCE: Nanos = SECOND / 2;
/// The ports are opened after so long, even if the broker has not answered.
const FIRST_TRY: Duration = Duration::from_secs(5);
const ROUND: Duration = Duration::from_millis(50);
/// While this much waits for a spool whose disk is stuck, further bytes are left out.
const MAX_WAITING_BYTES: usize = 32 << 20;

/// Where and how a capture is published.
#[derive(Clone, Debug)]
pub struct Publishing {
    /// The broker and the topic.
    pub address: Address,
    /// For that broker.
    pub access: Access,
    /// The gateway's, for which [`is_name`](crate::is_name) holds.
    pub name: String,
    /// The spool's folder.
    pub spool: PathBuf,
    /// Its greatest size.
    pub spool_bytes: u64,
    /// At the end, how long to wait for a collector that stores nothing more.
    pub linger: Duration,
}

/// One that has its spool, and has tried its broker.
pub struct Gateway {
    publishing: Publishing,
    link: Link,
    outbox: Outbox,
    next_announcement: Nanos,
    /// When a collector last had stored more.
    progress: Nanos,
    has_met_other_version: bool,
}

/// The capture's end of a gateway. None of its methods waits, but for [`Tap::finish`].
pub struct Tap {
    inputs: Sender<Input>,
    waiting: Arc<AtomicUsize>,
    notices: Receiver<Notice>,
    time: Nanos,
    is_in_hole: bool,
}

fn record(content: &Content) -> Option<Record> {
    Some(match content {
        Content::Bytes { source, bytes } => Record::Bytes { source: *source, bytes: bytes.clone() },
        Content::Table { name, bytes } => {
            Record::Table { name: name.clone(), bytes: bytes.clone() }
        }
        Content::Control(control) => match control.clone() {
            Control::Opened(opened) => Record::Opened(opened),
            Control::Closed { source, reason } => Record::Closed { source, reason },
            Control::Node { id, .. } => Record::Node { id },
            Control::Warning { message } => Record::Warning { message },
            _ => return None,
        },
        _ => return None,
    })
}

impl Gateway {
    /// A broker that refuses is an error. One that is away is not, since the spool is there for that.
    pub fn open(publishing: &Publishing) -> Result<Self, Error> {
        let Publishing { address, access, name, spool, spool_bytes, .. } = publishing;
        let utc_ns = motetrace_events::nanos(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let mut outbox = Outbox::new(Spool::open(spool, *spool_bytes, utc_ns)?);
        let link = Link::open(address, access, address.down(name), FIRST_TRY)?;
        let mut note = format!("publishing to {address} as the gateway {name}");
        if !outbox.spool.is_delivered() {
            note += &format!(", beginning with what earlier runs have left in {}", spool.display());
        }
        outbox.notices.push(Severity::Note.notice(note));
        outbox.notices.extend(link.failure.iter().map(|failure| {
            let message = format!("spooling, since the broker is away: {}", failure.cause);
            Severity::Warning.notice(message).help(failure.help)
        }));
        Ok(Self {
            publishing: publishing.clone(),
            link,
            outbox,
            next_announcement: 0,
            progress: 0,
            has_met_other_version: false,
        })
    }

    /// Begins the run that has this preamble. `clock` gives the time by which its entries are stamped.
    pub fn start(
        mut self,
        preamble: &[Entry],
        clock: impl Fn() -> Duration + Send + 'static,
    ) -> Tap {
        let records = preamble.iter().filter_map(|entry| record(&entry.content));
        self.outbox.spool.set_setting(Setting(records.collect()));
        for entry in preamble {
            if let Content::Control(Control::Run { start_utc_ns: Some(ns), .. }) = entry.content {
                self.outbox.spool.set_start(ns);
            }
        }
        let ((inputs, taken), (tell, notices)) = (mpsc::channel(), mpsc::channel());
        let waiting = Arc::<AtomicUsize>::default();
        let tap = Tap { inputs, waiting: waiting.clone(), notices, time: 0, is_in_hole: false };
        std::thread::spawn(move || {
            let tell = |notice| _ = tell.send(notice);
            while self.take_all(&taken, &waiting) {
                self.serve(&clock, &tell);
            }
            let end = nanos(clock());
            self.outbox.take(Input::Record(end, Record::End));
            self.outbox.take(Input::Tick(end));
            self.linger(&clock, &tell);
            // Whoever waits for the last notice may end the process then.
            drop(self);
        });
        tap
    }

    /// Captures nothing, and delivers what earlier runs have left, until `is_over`. Says whether
    /// all is delivered.
    pub fn deliver(
        mut self,
        start_utc_ns: u64,
        clock: &dyn Fn() -> Duration,
        is_over: &dyn Fn() -> bool,
        tell: &dyn Fn(Notice),
    ) -> bool {
        if self.outbox.spool.is_delivered() {
            let folder = self.publishing.spool.display();
            tell(Severity::Note.notice(format!("the spool {folder} holds nothing")));
            return true;
        }
        self.outbox.take(Input::Start(start_utc_ns));
        self.outbox.take(Input::Record(0, Record::End));
        self.outbox.take(Input::Tick(0));
        while !self.outbox.spool.is_delivered() && !is_over() {
            self.serve(clock, tell);
        }
        self.conclude(tell)
    }

    /// Says whether more can come.
    fn take_all(&mut self, inputs: &Receiver<Input>, waiting: &AtomicUsize) -> bool {
        loop {
            match inputs.try_recv() {
                Ok(input) => {
                    if let Input::Record(_, record) = &input {
                        waiting.fetch_sub(weight(record), Ordering::Relaxed);
                    }
                    self.outbox.take(input);
                }
                Err(end) => return end == TryRecvError::Empty,
            }
        }
    }

    /// Waits a moment for a question, and answers it.
    fn serve(&mut self, clock: &dyn Fn() -> Duration, tell: &dyn Fn(Notice)) {
        let question = self.link.receive(ROUND).map(|(_, bytes)| message::decode(&bytes));
        let (now, stored) = (nanos(clock()), self.outbox.spool.stored);
        let answer = match question {
            Some(Ok(question)) => self.outbox.answer(question, now),
            Some(Err(Unreadable::Version(version))) if !self.has_met_other_version => {
                self.has_met_other_version = true;
                tell(crate::collect::other_version("a collector", version));
                None
            }
            _ => None,
        };
        if self.outbox.spool.stored != stored {
            self.progress = now;
        }
        let is_due = now >= self.next_announcement && self.link.is_up();
        if let Some(report) = answer.or_else(|| is_due.then(|| self.outbox.announce(now))) {
            let Publishing { address, name, .. } = &self.publishing;
            self.link.send(address.up(name), message::encode(&report));
            self.next_announcement = now + ANNOUNCE;
        }
        self.outbox.notices.drain(..).chain(self.link.take_notices()).for_each(tell);
    }

    fn linger(&mut self, clock: &dyn Fn() -> Duration, tell: &dyn Fn(Notice)) {
        let linger = self.publishing.linger;
        self.progress = nanos(clock());
        if !linger.is_zero() {
            let message = format!("waiting up to {linger:?} for a collector to store the rest");
            tell(Severity::Note.notice(message));
        }
        while !self.outbox.spool.is_delivered() && nanos(clock()) - self.progress < nanos(linger) {
            self.serve(clock, tell);
        }
        self.conclude(tell);
    }

    fn conclude(&mut self, tell: &dyn Fn(Notice)) -> bool {
        self.outbox.notices.drain(..).for_each(tell);
        let (spool, folder) = (&self.outbox.spool, self.publishing.spool.display());
        if spool.dropped > 0 {
            let kb = spool.dropped.div_ceil(1000);
            tell(Severity::Warning.notice(format!("the full spool has dropped about {kb} kB")));
        }
        tell(if spool.is_delivered() {
            Severity::Note.notice("a collector has stored the run to its end")
        } else {
            let message = format!("no collector has stored the run's end; it stays in {folder}");
            let help =
                "this gateway's next run delivers it, and so does this command with no SOURCE";
            Severity::Warning.notice(message).help(help)
        });
        spool.is_delivered()
    }
}

impl Tap {
    /// Takes the capture's next entry.
    pub fn take(&mut self, entry: &Entry) {
        self.time = self.time.max(nanos(entry.time));
        let is_jammed = self.waiting.load(Ordering::Relaxed) > MAX_WAITING_BYTES;
        let input = match &entry.content {
            Content::Tick => Input::Tick(self.time),
            Content::Control(Control::Clock { start_utc_ns, .. }) => Input::Start(*start_utc_ns),
            Content::Bytes { .. } if is_jammed && self.is_in_hole => return,
            Content::Bytes { .. } if is_jammed => {
                self.is_in_hole = true;
                Input::Hole
            }
            content => {
                let Some(record) = record(content) else { return };
                self.is_in_hole = false;
                self.waiting.fetch_add(weight(&record), Ordering::Relaxed);
                Input::Record(self.time, record)
            }
        };
        // The thread ends only after this has.
        let _ = self.inputs.send(input);
    }

    /// What the gateway has had to say since the last call.
    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        self.notices.try_iter()
    }

    /// Ends the run. The notices end when a collector has stored it, or none is waited for any longer.
    pub fn finish(self) -> impl Iterator<Item = Notice> {
        self.notices.into_iter()
    }
}
