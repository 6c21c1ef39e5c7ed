//! What the collector knows of one gateway: what to ask it next, and what has come of it.

use super::offsets::Offsets;
use super::reading::{Reading, Roster};
use crate::gateway::outbox::MAX_ROOM;
use crate::message::{Delivery, Position, Question, Report, Status};
use crate::{MILLISECOND, Nanos, SECOND};
use motetrace_bridge::Content;
use motetrace_events::Severity;
use std::collections::VecDeque;

/// How often a gateway is asked that has nothing more.
const POLL: Nanos = 200 * MILLISECOND;
/// How long an answer is waited for, at first and at most.
const RETRY: [Nanos; 2] = [SECOND, 16 * SECOND];
/// While this much waits for other gateways, the rest stays in this one's spool.
const MAX_QUEUED_BYTES: usize = 1 << 20;
/// What a gateway's wall clock is trusted to, from one of its runs to a later one.
const WALL_CLOCK_ERROR: Nanos = SECOND;
const MAX_EARLIER_RUNS: usize = 16;

pub enum Piece {
    Content(Content),
    /// All before this position has stood before it.
    Mark(Position),
}

fn weight(piece: &Piece) -> usize {
    let own = match piece {
        Piece::Content(Content::Relayed(relayed)) => relayed.bytes.len(),
        _ => 0,
    };
    size_of::<Piece>() + own
}

/// All its times are the collector's.
pub struct Peer {
    name: String,
    status: Status,
    /// For its present run, and for earlier ones that were heard.
    offsets: Offsets,
    earlier: VecDeque<(u64, Offsets)>,
    /// What to ask for.
    position: Position,
    reading: Option<Reading>,
    queue: VecDeque<(Nanos, Piece)>,
    queued_bytes: usize,
    /// Nothing from before this time is still to come.
    pub complete: Nanos,
    /// When it last moved on, or was held up by the collector.
    pub progress: Nanos,
    /// The marks that have been released, each with the run's time at which.
    pub released: VecDeque<(Nanos, Position)>,
    pub stored: Option<Position>,
    pub next_question: Nanos,
    retry: Nanos,
    /// Whether another gateway has spoken under its name.
    pub has_twin: bool,
}

impl Peer {
    pub fn new(name: &str, status: Status, position: Position, now: Nanos) -> Self {
        Self {
            name: name.into(),
            status,
            offsets: Offsets::default(),
            earlier: VecDeque::new(),
            position,
            reading: None,
            queue: VecDeque::new(),
            queued_bytes: 0,
            complete: Nanos::MIN,
            progress: now,
            released: VecDeque::new(),
            stored: None,
            next_question: now,
            retry: RETRY[0],
            has_twin: false,
        }
    }

    pub fn has_answered(&self) -> bool {
        self.reading.is_some()
    }

    /// Whether its present run has come to its end.
    pub fn has_ended(&self) -> bool {
        self.reading.as_ref().is_some_and(|it| it.has_ended && it.run == self.status.next.run)
    }

    pub fn first(&self) -> Option<&(Nanos, Piece)> {
        self.queue.front()
    }

    pub fn pop(&mut self) -> Option<(Nanos, Piece)> {
        self.queue.pop_front().inspect(|(_, piece)| self.queued_bytes -= weight(piece))
    }

    fn push(&mut self, time: Nanos, pieces: impl IntoIterator<Item = Piece>) {
        for piece in pieces {
            self.queued_bytes += weight(&piece);
            self.queue.push_back((time, piece));
        }
    }

    /// The same question comes again, until it is answered.
    pub fn ask(&mut self, collector: u64, now: Nanos) -> Question {
        self.next_question = now + self.retry;
        self.retry = RETRY[1].min(2 * self.retry);
        let has_room = self.queued_bytes < MAX_QUEUED_BYTES && self.offsets.is_settled();
        Question {
            collector,
            asked_ns: now,
            run: self.status.next.run,
            from: self.position,
            room: if has_room { MAX_ROOM } else { 0 },
            wants_setting: !self.has_answered(),
            stored: self.stored,
        }
    }

    /// It may have missed the last questions.
    pub fn ask_soon(&mut self, now: Nanos) {
        self.next_question = self.next_question.min(now + POLL);
    }

    pub fn receive(&mut self, report: Report, collector: u64, now: Nanos, roster: &mut Roster) {
        let Report { status, question, delivery } = report;
        let (run, known) = (status.next.run, self.status.next.run);
        if self.earlier.iter().any(|(earlier, _)| *earlier == run) {
            self.has_twin = true;
            return;
        } else if run != known {
            self.earlier.truncate(MAX_EARLIER_RUNS);
            self.earlier.push_front((known, std::mem::take(&mut self.offsets)));
            (self.progress, self.next_question) = (now, now);
            let note = format!("gateway {} has started again", self.name);
            roster.notices.push(Severity::Note.notice(note));
        }
        self.status = status;
        let is_ours = |it: &Question| it.collector == collector && it.asked_ns <= now;
        let Some(question) = question.filter(is_ours) else { return self.ask_soon(now) };
        let was_settled = self.offsets.is_settled();
        self.offsets.observe(status.now_ns, question.asked_ns, now);
        if !was_settled {
            (self.progress, self.next_question, self.retry) = (now, now, RETRY[0]);
            return;
        }
        // Any other is a second answer to a question that was repeated.
        if question.from != self.position || question.wants_setting == self.has_answered() {
            return;
        }
        let before = (self.position, self.complete);
        let is_held_up = delivery.is_none();
        delivery.into_iter().for_each(|delivery| self.take(delivery, now, roster));
        let has_all = self.position == status.next;
        if has_all && let Some((offset, _)) = self.offsets.at(status.complete_ns) {
            self.complete = self.complete.max(status.complete_ns.saturating_add(offset).min(now));
        }
        // The offset moves by a little even if the gateway's capture is stuck.
        if is_held_up
            || self.position != before.0
            || self.complete > before.1.saturating_add(POLL / 4)
        {
            self.progress = now;
        }
        let is_behind = !has_all && self.position != before.0;
        (self.next_question, self.retry) = (if is_behind { now } else { now + POLL }, RETRY[0]);
    }

    /// How to put a time of the delivery's run on the collector's clock, and the error of that.
    fn offset(&mut self, run: u64, start_utc_ns: u64, time: Nanos) -> Option<(Nanos, Nanos)> {
        if run == self.status.next.run {
            return self.offsets.at(time);
        }
        let heard =
            self.earlier.iter_mut().find(|(earlier, it)| *earlier == run && it.is_settled());
        heard.and_then(|(_, offsets)| offsets.at(time)).or_else(|| {
            // It was over before the present run began.
            let since = start_utc_ns.wrapping_sub(self.status.start_utc_ns) as Nanos;
            let shift = since.min(time.saturating_neg());
            let (offset, error) = self.offsets.at(time.saturating_add(shift))?;
            Some((offset.saturating_add(shift), error.saturating_add(WALL_CLOCK_ERROR)))
        })
    }

    /// Nothing goes back, or lies in the future. What that moves a time adds to its error.
    fn place(&mut self, time: Nanos, (offset, error): (Nanos, Nanos), now: Nanos) -> Nanos {
        let mapped = time.saturating_add(offset);
        self.complete = mapped.min(now).max(self.complete);
        error.saturating_add(self.complete.saturating_sub(mapped).saturating_abs())
    }

    fn take(&mut self, delivery: Delivery, now: Nanos, roster: &mut Roster) {
        let Delivery { first, start_utc_ns, setting, batches } = delivery;
        let (end, is_as_asked) = (first.after(batches.len()), first == self.position);
        if is_as_asked && setting.is_none() && batches.is_empty() {
            return;
        }
        let mut reading = self.resume(first, roster);
        let start = batches.iter().flatten().next().map_or(self.status.complete_ns, |it| it.0);
        let setting = setting.into_iter().flat_map(|it| it.0).map(|record| (start, record));
        for batch in [setting.collect()].into_iter().chain(batches) {
            let time = batch.first().map_or(start, |(time, _)| *time);
            // A batch spans a tick, in which clocks drift by a few microseconds.
            let offset = self.offset(first.run, start_utc_ns, time).unwrap_or((0, Nanos::MAX));
            for (time, record) in batch {
                let error = self.place(time, offset, now);
                let contents = reading.take(record, error, roster);
                self.push(self.complete, contents.into_iter().map(Piece::Content));
            }
        }
        if self.complete == Nanos::MIN {
            let offset = self.offset(first.run, start_utc_ns, start).unwrap_or_default();
            self.place(start, offset, now);
        }
        self.push(self.complete, [Piece::Mark(end)]);
        (self.position, self.reading) = (end, Some(reading));
    }

    /// The reading that goes on at `first`. What lies between is told, and becomes a gap.
    fn resume(&mut self, first: Position, roster: &mut Roster) -> Reading {
        let (asked, name) = (self.position, self.name.clone());
        let mut warn = |message: String, help| {
            roster.notices.push(Severity::Warning.notice(message).help(help));
        };
        let mut reading = self.reading.take();
        if let Some(old) = reading.as_mut().filter(|_| first != asked) {
            let closed = old.close_all("what its gateway captured next is lost");
            self.push(self.complete, closed.into_iter().map(Piece::Content));
            if old.run != first.run && !old.has_ended {
                let help = "it was killed, lost its power, or its spool was full";
                warn(format!("a run of gateway {name} lacks its end"), help);
            }
        }
        let expected = if first.run == asked.run { asked.batch } else { 0 };
        if let missing @ 1.. = first.batch.saturating_sub(expected) {
            let help = "its spool was full or damaged, or another collector has emptied it. \
                        Its own capture file has them";
            warn(format!("gateway {name} has lost {missing} batches, which leaves a gap"), help);
        } else if reading.is_none() && first.run != asked.run && asked.batch == 0 {
            warn(
                format!("gateway {name} has lost an earlier run"),
                "its spool was full or damaged",
            );
        }
        reading.filter(|reading| reading.run == first.run).unwrap_or_else(|| {
            let was_heard =
                self.earlier.iter().any(|(run, it)| *run == first.run && it.is_settled());
            if first.run != self.status.next.run && !was_heard {
                let message =
                    format!("gateway {name} delivers an earlier run, dated by its wall clock");
                warn(message, "the error bounds assume that this clock has kept to within 1 s");
            }
            Reading::new(&name, first.run)
        })
    }
}
