//! Decides how far the engine may run.

use super::{Ahead, Feed, OpenGap, Proof, Sender};
use crate::engine::{LossKind, Stamp};
use crate::scale::Ticks;
use motetrace_events::{Progress, Report};
use std::time::Duration;

/// A mote on a cable vouches for itself about once a second.
const PATIENCE: Duration = Duration::from_millis(1500);
/// A lossless link on which nothing has come for so long has nothing under way.
const DRAINED: Duration = Duration::from_millis(250);
/// A node that is not heard for so long is given up, or sooner if so many records wait for it.
const MAX_SILENCE: Duration = Duration::from_secs(300);
const MAX_WAITING: usize = 200_000;
/// The engine is told of so much silence at a time.
const SLICE: Duration = Duration::from_millis(500);
/// In a log that may be inexact, so many records wait for one whose error reaches back.
const HELD_ROWS: usize = 1024;
/// A copy of the engine costs time for each record that waits. This is how many a second may take.
const COPIED_RECORDS: usize = 20_000;

impl Feed {
    fn ticks(&self, duration: Duration) -> Ticks {
        self.graph.scale.ticks(duration)
    }

    pub fn progress(&mut self, progress: &Progress) {
        match progress {
            Progress::Heard { time, .. } if self.beginning.is_log => {
                self.follow_log(self.ticks(*time))
            }
            Progress::Tick { now, .. } if self.beginning.is_log => {
                self.follow_log(self.ticks(*now))
            }
            Progress::Reset { node, since } => {
                let (number, since) = (self.sender(node), self.ticks(*since));
                let sender = &mut self.sources[number];
                sender.resets.extend((!sender.is_lossless).then_some(since));
            }
            Progress::Heard { node, time, error } => {
                let (number, time, error) =
                    (self.sender(node), self.ticks(*time), self.ticks(*error));
                self.hear_of(number);
                if !self.losable.is_empty() {
                    self.expect_error(error, time);
                }
                let sender = &mut self.sources[number];
                (sender.proof, sender.heard, sender.arrival) =
                    (Proof::Frames, sender.heard.max(Some(time)), self.now);
                if let Some(OpenGap { stamp, end: end @ None, .. }) = sender.open_gap.as_deref_mut()
                {
                    *end = Some(time + error).filter(|_| time > stamp.time);
                }
            }
            Progress::Tick { now, released } => {
                (self.now, self.released) =
                    (self.now.max(self.ticks(*now)), self.released.max(self.ticks(*released)));
                self.advance();
            }
        }
    }

    /// A log has reached this time, though more may come for it.
    #[inline]
    pub(super) fn follow_log(&mut self, time: Ticks) {
        self.now = self.now.max(time);
        if self.is_exact_log() {
            self.engine.advance_exact(&self.graph, self.now - 1);
            if !self.engine.findings.is_empty() {
                self.outbox.settled(&mut self.engine, self.now - 1);
            }
        } else if self.sources.len() <= 64 || self.serial.is_multiple_of(128) {
            let held = self.engine.queued_time(HELD_ROWS).unwrap_or(self.released);
            self.released = self.released.max(if self.is_inexact { held } else { self.now });
            self.advance();
        }
    }

    /// Up to when all of a node's records have come or are known to be lost.
    fn proven(&self, sender: &Sender) -> Ticks {
        let heard = sender.heard.unwrap_or(0).max(self.ticks(self.beginning.time));
        let heard = sender.resets.front().map_or(heard, |since| heard.min(*since));
        match &sender.open_gap {
            _ if self.losable.is_empty() => Ticks::MAX,
            Some(gap) => gap.stamp.time,
            None if sender.proof == Proof::Needless => Ticks::MAX,
            None if sender.is_lossless => heard.max(self.now - self.ticks(PATIENCE)),
            None => heard,
        }
    }

    /// A node that is alive has been heard since this time.
    fn overdue(&self) -> Ticks {
        self.released.min(self.now - self.ticks(PATIENCE))
    }

    fn advance(&mut self) {
        let is_crowded = self.engine.queued() > MAX_WAITING;
        let oldest = match (is_crowded, self.beginning.is_log) {
            (true, true) => self.released,
            (true, false) => self.overdue(),
            (false, _) => self.released - self.ticks(MAX_SILENCE),
        };
        // A node that no file names is not missed until it has been heard.
        let is_young = self.now - self.ticks(self.beginning.time) < 3 * (self.now - self.released)
            && !self.beginning.is_log
            && !is_crowded;
        let mut complete = if is_young { 0 } else { self.released };
        for number in 0..self.sources.len() {
            let end = self.sources[number].open_gap.as_ref().and_then(|gap| gap.end);
            if let Some(end) = end.filter(|end| *end <= self.released) {
                self.close_gap(number, end, true);
            }
            let proven = self.proven(&self.sources[number]);
            let told = self.sources[number].given_up.take().filter(|told| proven < *told);
            if proven < oldest || told.is_some() {
                let mut told = told.unwrap_or(proven);
                if told < self.released {
                    let from = std::mem::replace(&mut told, self.released + self.ticks(SLICE));
                    self.fall_silent(number, from..told, false, [true; 2]);
                }
                self.sources[number].given_up = Some(told);
            } else {
                complete = complete.min(proven);
            }
        }
        let limit = complete - self.engine.lookahead() - 1;
        self.engine.advance(&self.graph, limit);
        self.outbox.settled(&mut self.engine, limit);
        if self.is_prompt {
            self.go_ahead(complete);
        }
    }

    pub(super) fn fall_silent(
        &mut self,
        number: usize,
        span: std::ops::Range<Ticks>,
        is_end: bool,
        whom: [bool; 2],
    ) {
        let (serial, sender) = (self.serial(), &self.sources[number]);
        let kind = match &sender.open_gap {
            None if sender.proof == Proof::Items => LossKind::Quiet,
            _ if is_end => LossKind::After,
            gap => gap.as_ref().map_or(LossKind::Silence, |gap| gap.kind),
        };
        let (earliest, latest) = ((span.start - sender.error).max(0), span.end + sender.error);
        let stamp = Stamp {
            earliest,
            latest,
            thread: number as u32 + 1,
            ..Stamp::exact(span.start, serial)
        };
        self.lose(number, (self.proven(sender), kind), stamp, whom);
    }

    fn go_ahead(&mut self, complete: Ticks) {
        let target = self.overdue();
        if target <= complete {
            self.ahead = None;
            return;
        } else if self.ahead.is_none() && self.now >= self.next_copy {
            let pause =
                SLICE.max(Duration::from_secs((self.engine.queued() / COPIED_RECORDS) as u64));
            self.next_copy = self.now + self.ticks(pause);
            self.ahead = Some(Ahead { engine: self.engine.clone(), silences: Default::default() });
            self.outbox.start_over();
        }
        for number in 0..self.sources.len() {
            let sender = &self.sources[number];
            let proven = Some(self.proven(sender))
                .filter(|proven| *proven < target && sender.given_up.is_none());
            if let Some((ahead, proven)) = self.ahead.as_mut().zip(proven) {
                let from = ahead.silences.insert(number, target).unwrap_or(proven);
                self.fall_silent(number, from..target, false, [false, true]);
            }
        }
        if let Some(Ahead { engine, .. }) = &mut self.ahead {
            let limit = target - engine.lookahead() - 1;
            engine.advance(&self.graph, limit);
            self.outbox.provisional(engine, limit);
        }
    }

    /// Runs the rest. What a node has done since its last frame is beyond the run's end, unless that
    /// frame is too long ago.
    pub fn finish(&mut self) -> Report {
        let end = self.engine.queued_time(0).unwrap_or(0).max(self.now);
        self.ahead = None;
        for number in 0..self.sources.len() {
            let (drained, sender) = (self.now - self.ticks(DRAINED), &mut self.sources[number]);
            if sender.is_lossless && sender.arrival <= drained {
                sender.heard = sender.heard.max(Some(drained).filter(|time| *time > 0));
            }
            let (sender, proven) = (&self.sources[number], self.proven(&self.sources[number]));
            let is_live =
                (sender.heard.is_some() || sender.is_lossless || sender.proof == Proof::Needless)
                    && proven >= self.overdue()
                    && !self.beginning.is_log;
            if sender.open_gap.is_some() {
                self.close_gap(number, end + sender.error, !is_live);
            } else if proven < end {
                self.fall_silent(
                    number,
                    sender.given_up.unwrap_or(proven).min(end)..end,
                    is_live,
                    [true, false],
                );
            }
        }
        self.engine.advance(&self.graph, end);
        self.engine.judge_close_calls(&self.graph);
        self.outbox.settled(&mut self.engine, Ticks::MAX);
        self.engine.report(&self.graph)
    }
}
