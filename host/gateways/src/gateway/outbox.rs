//! Puts a gateway's records into its spool, and answers questions from there.

use crate::Nanos;
use crate::message::{Batch, Question, Record, Report, Status};
use crate::spool::Spool;
use motetrace_events::{Notice, Severity};

/// A batch ends at each tick, or at this size.
const BATCH_BYTES: usize = 16 << 10;
/// With a last batch on top, an answer fits in the 128 kB that the strictest brokers allow.
pub const MAX_ROOM: u32 = 96 << 10;

/// What the capture hands on.
pub enum Input {
    Record(Nanos, Record),
    Tick(Nanos),
    /// The wall clock now puts the run's start here.
    Start(u64),
    /// Records were left out here.
    Hole,
}

pub struct Outbox {
    pub spool: Spool,
    batch: Batch,
    batch_bytes: usize,
    complete: Nanos,
    /// Whether the user has been told of the present trouble.
    is_losing: bool,
    pub notices: Vec<Notice>,
}

/// About how much memory it takes.
pub fn weight(record: &Record) -> usize {
    match record {
        Record::Bytes { bytes, .. } | Record::Table { bytes, .. } => 32 + bytes.len(),
        _ => 128,
    }
}

impl Outbox {
    pub fn new(spool: Spool) -> Self {
        let (batch, notices) = Default::default();
        Self { spool, batch, batch_bytes: 0, complete: 0, is_losing: false, notices }
    }

    pub fn take(&mut self, input: Input) {
        match input {
            Input::Record(time, record) => {
                self.batch_bytes += weight(&record);
                self.batch.push((time, record));
                if self.batch_bytes >= BATCH_BYTES {
                    self.flush();
                }
            }
            Input::Tick(time) => {
                self.flush();
                self.complete = time;
            }
            Input::Start(utc_ns) => self.spool.set_start(utc_ns),
            Input::Hole => {
                self.flush();
                self.spool.skip();
                self.lose("is too slow".into(), "put it on a faster disk, with --spool");
            }
        }
    }

    fn flush(&mut self) {
        if self.batch.is_empty() {
            return;
        }
        let dropped = self.spool.dropped;
        let written = self.spool.append(&std::mem::take(&mut self.batch));
        self.batch_bytes = 0;
        if let Err(error) = written {
            self.lose(
                format!("cannot be written: {error}"),
                "make room, or choose another --spool",
            );
        } else if self.spool.dropped > dropped {
            self.lose("is full".into(), "start a collector, or raise --spool-size");
        }
    }

    fn lose(&mut self, cause: String, help: &str) {
        if !std::mem::replace(&mut self.is_losing, true) {
            let folder = self.spool.folder.display();
            let message =
                format!("the collector will have a gap, since the spool {folder} {cause}");
            self.notices.push(Severity::Warning.notice(message).help(help));
        }
    }

    /// Nothing if the question is for another gateway of this name.
    pub fn answer(&mut self, question: Question, now: Nanos) -> Option<Report> {
        let Question { run, from, room, wants_setting, stored, .. } = question;
        if run != self.spool.next.run {
            return None;
        }
        let is_news = stored.is_some_and(|stored| self.spool.acknowledge(stored));
        let delivery = (room > 0).then(|| self.spool.read(from, room.min(MAX_ROOM), wants_setting));
        let is_whole =
            delivery.as_ref().is_some_and(|it| it.first == from && !it.batches.is_empty());
        self.is_losing &= !(is_news && is_whole);
        Some(Report { question: Some(question), delivery, ..self.announce(now) })
    }

    pub fn announce(&self, now_ns: Nanos) -> Report {
        let Spool { next, stored, .. } = self.spool;
        let (start_utc_ns, complete_ns) = (self.spool.start_utc_ns(), self.complete);
        let status = Status { next, stored, start_utc_ns, now_ns, complete_ns };
        Report { status, question: None, delivery: None }
    }
}
