//! One boot of one mote: holds its frames until they can be told in their order.
//!
//! A frame waits for a hello, which says how to read it. One from a radio also waits for those before
//! it, for as long as it can without being late itself.

use super::order::{Order, Position, Standing, nearest};
use super::stated::{BootKey, Made, Origin, Stated};
use super::story::{History, Story};
use super::{Nanos, Run};
use motetrace_events::{NodeVitals, Severity};
use motetrace_protocol::Identity;
use motetrace_protocol::frame::Hello;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// A file has no times, so there a missing frame is awaited for so many others.
const UNTIMED_PATIENCE: usize = 64;
/// A frame that is later than this may as well belong to a boot with the same counter.
pub const MAX_TRANSIT: Nanos = 60_000_000_000;

/// A frame's place in a boot.
pub struct Placing {
    pub position: Position,
    pub standing: Standing,
    /// In ticks, from the boot's last frame.
    pub distance: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Boot {
    pub key: BootKey,
    /// When its first frame came.
    pub heard: Nanos,
    order: Order,
    waiting: VecDeque<Stated>,
    /// Once a hello is known.
    story: Option<Story>,
    /// Whether that is another boot's hello.
    borrowed: bool,
    /// Whether a reset has ended it, so that no frame says what time it is.
    stopped: bool,
    /// A table for its firmware may still be on its way.
    pub awaits_table: bool,
}

impl Boot {
    pub fn new(key: BootKey, heard: Nanos) -> Self {
        let (order, waiting, story, borrowed, stopped, awaits_table) = Default::default();
        Self { key, heard, order, waiting, story, borrowed, stopped, awaits_table }
    }

    /// Its own hello.
    pub fn hello(&self) -> Option<&Hello> {
        self.story.as_ref().filter(|_| !self.borrowed).map(|story| &story.hello)
    }

    pub fn can_be_read(&self) -> bool {
        self.story.is_some()
    }

    pub fn has_begun(&self) -> bool {
        self.story.as_ref().is_some_and(Story::has_begun)
    }

    /// When the first frame came that a cable's next hello will release.
    pub fn waiting_since(&self) -> Option<Nanos> {
        Some(self.waiting.front().filter(|frame| !frame.unordered)?.arrival?.began)
    }

    pub fn greet(&mut self, hello: Hello, borrowed: bool, run: &mut Run) {
        let identity = Identity(hello.identity);
        if run.catalogue.get(identity).is_none() {
            run.unknown_firmware.insert(identity);
            self.awaits_table = run.timed;
        }
        self.borrowed = borrowed;
        match &mut self.story {
            Some(story) if story.hello.clock == hello.clock => return story.hello = hello,
            Some(story) => (story.hello, story.clock) = (hello, Default::default()),
            None => self.story = Some(Story::new(hello)),
        }
        // The more arrivals the clock has seen, the better it places the first of them.
        let waiting = std::mem::take(&mut self.waiting);
        waiting.iter().for_each(|frame| self.observe(frame));
        self.waiting = waiting;
    }

    /// When its latest frame came, and how its clock runs.
    pub fn vitals(&self) -> NodeVitals {
        let heard = super::duration(self.order.latest().map_or(self.heard, |(_, came)| came));
        let drift = self.story.as_ref().and_then(|story| story.clock.drift());
        NodeVitals { heard: Some(heard), drift, ..NodeVitals::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.order.last().is_none()
    }

    /// Where the frame stands, if it can be of this boot.
    pub fn place(&self, frame: &Stated, is_last: bool, run: &Run) -> Option<Placing> {
        let Some(last) = self.order.last() else {
            let first =
                Placing { position: frame.position, standing: Standing::Newest, distance: 0 };
            return (frame.origin == Origin::Full(self.key)).then_some(first);
        };
        let position = match frame.origin {
            Origin::Full(key) if key == self.key => frame.position.near(last)?,
            Origin::Short(low) if low == self.key.counter as u8 => {
                self.extend(frame.position, last, is_last, run.now)?
            }
            _ => return None,
        };
        let standing = match (frame.unordered, self.key.counter) {
            (false, _) => {
                let told = self.story.as_ref().map_or(0, |story| story.sent);
                (position.follows(&last) && position.sent >= told).then_some(Standing::Newest)?
            }
            // With no counter, a boot whose first frames are lost is nothing unusual.
            (true, 0) => match self.order.judge(&position, run.now, run.wait())? {
                Standing::Stale => Standing::StaleStart,
                other => other,
            },
            (true, _) => self.order.judge(&position, run.now, run.wait().max(MAX_TRANSIT))?,
        };
        Some(Placing { position, standing, distance: position.time.abs_diff(last.time) })
    }

    /// A short frame's numbers in full. Its time is near to what the mote's clock shows by now.
    fn extend(&self, low: Position, last: Position, runs_on: bool, now: Nanos) -> Option<Position> {
        let (latest, came) = self.order.latest()?;
        let tick = self.story.as_ref().filter(|_| runs_on).map(|story| story.nanos(1));
        let since = tick.map_or(0, |tick| (now.saturating_sub(came) as f64 / tick) as u64);
        let sent = nearest(last.sent, low.sent, 16)?;
        Some(Position {
            time: nearest(latest.time.saturating_add(since), low.time, 32)?,
            sent,
            dropped: self.order.dropped_at(sent, low.dropped as u16)?,
            ..low
        })
    }

    /// Takes a frame whose position is this boot's.
    pub fn take(&mut self, frame: Stated, run: &mut Run) {
        self.observe(&frame);
        if !frame.unordered {
            self.order.replace(frame.position, run.now);
        } else if !self.order.insert(frame.position, run.now) {
            return run.summary.duplicate_frames += 1;
        }
        let is_before = |other: &Stated| other.position.key() <= frame.position.key();
        self.waiting.insert(self.waiting.partition_point(is_before), frame);
        if self.waiting.len() > run.room() && self.story.is_none() {
            self.waiting.pop_front();
            run.summary.undecoded_frames += 1;
        }
    }

    fn observe(&mut self, frame: &Stated) {
        let (Some(story), Some(arrival)) = (&mut self.story, frame.arrival) else { return };
        self.stopped |= frame.made == Made::AfterReset;
        let time = frame.position.time;
        match frame.made {
            Made::After(age) if !self.stopped => {
                story.clock.observe(story.nanos(time.saturating_add(age.into())), arrival);
            }
            _ => story.clock.limit(story.nanos(time), arrival),
        }
    }

    /// How many of the frames that wait can do so no longer.
    pub fn overdue(&self, run: &Run) -> usize {
        let wait = run.wait();
        // Its only sample may have waited for a route, for any time.
        let is_unsure = self
            .story
            .as_ref()
            .is_some_and(|story| !story.has_begun() && !story.clock.is_confirmed())
            && !self.stopped
            && run.now.saturating_sub(self.heard) < MAX_TRANSIT.min(wait.saturating_mul(5));
        let has_waited = |frame: &Stated| {
            let Some(arrival) = frame.arrival else { return !frame.unordered };
            let story = self.story.as_ref();
            let time =
                story.and_then(|story| story.clock.estimate(story.nanos(frame.position.time)));
            let shown_soon = |time: Nanos| run.now >= time.saturating_add(wait / 8 * 7);
            !frame.unordered
                || !is_unsure
                    && run.now >= arrival.began.saturating_add(wait / 2)
                    && time.is_none_or(|estimate| shown_soon(estimate.time))
        };
        let most = if run.timed { run.room() } else { UNTIMED_PATIENCE };
        let by_time = self.waiting.iter().rposition(has_waited).map_or(0, |place| place + 1);
        by_time.max(self.waiting.len().saturating_sub(most))
    }

    /// Tells so many frames, and those after them that need not wait.
    pub fn release(&mut self, count: usize, overtaken: bool, history: &mut History, run: &mut Run) {
        let Some(story) = &mut self.story else { return };
        for place in 0.. {
            let is_sure = story.has_begun() && (story.clock.is_settled() || !run.timed);
            let is_next = |frame: &mut Stated| is_sure && frame.position.sent <= story.sent;
            let frame = self.waiting.pop_front_if(|frame| place < count || is_next(frame));
            let Some(frame) = frame else { return };
            // Until a frame's records could be counted, nothing showed that the next goes back.
            if !frame.unordered && frame.position.sent < story.sent {
                story.end(&history.node, run);
                *story = Story::new(story.hello);
                let mote = story.nanos(frame.position.time);
                frame.arrival.into_iter().for_each(|arrival| story.clock.limit(mote, arrival));
            }
            if !story.has_begun() {
                story.begin(overtaken, history, run);
            }
            story.tell(&frame, &mut self.order, history, run);
        }
    }

    /// Tells all that can be told, since a later boot begins.
    pub fn flush(&mut self, overtaken: bool, history: &mut History, run: &mut Run) {
        self.release(usize::MAX, overtaken, history, run);
        self.story.iter_mut().for_each(|story| story.end(&history.node, run));
    }

    pub fn end(mut self, overtaken: bool, history: &mut History, run: &mut Run) {
        self.flush(overtaken, history, run);
        if self.story.is_none() {
            let node = &history.node;
            let message =
                format!("frames of node {node} cannot be decoded: no hello came with them");
            let help = "a mote says hello once a second, or by radio about once a minute, so \
                        capture for longer";
            run.say(Severity::Warning.notice(message).help(help));
            run.summary.undecoded_frames += self.waiting.len() as u64;
            history.unknown_gap(run);
        } else if history.suspect && self.has_begun() {
            history.unknown_gap(run);
        }
    }
}
