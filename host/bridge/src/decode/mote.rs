//! One mote: tells its boots apart, and gives each its frames and its hello.
//!
//! On a cable a frame is of the last boot or of a new one. Once a mote has been heard by radio, a
//! frame can be of any of its last few.

use super::boot::{Boot, MAX_TRANSIT, Placing};
use super::clock::Arrival;
use super::doubts::Doubts;
use super::order::Standing;
use super::parts::Parts;
use super::stated::{BootKey, Origin, Stated};
use super::story::History;
use super::{Nanos, Run};
use motetrace_events::{Node, NodeVitals, Severity};
use motetrace_protocol::frame::{Frame, Hello};
use motetrace_protocol::{Identity, uart};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// No timer has a larger prescaler, and a larger shift would overflow.
const MAX_SHIFT: u8 = 15;
const MAX_BOOTS: usize = 8;
/// A counter that is further below another has started over.
const MAX_OVERTAKEN: u16 = 3;
/// More than a forwarder's queue can hold of an old boot.
const MAX_ODDITIES: u8 = 16;

#[derive(Serialize, Deserialize)]
pub struct Mote {
    history: History,
    /// The oldest first.
    boots: Vec<Boot>,
    by_radio: bool,
    /// The last that came by radio, where they can overtake a boot's first frame.
    hellos: VecDeque<Hello>,
    /// Short frames that wait for a frame that states their boot in full.
    loose: VecDeque<Stated>,
    doubts: Doubts,
    parts: Parts,
    /// Signs that it is more than one mote.
    oddities: u8,
}

fn key(hello: &Hello) -> BootKey {
    BootKey { counter: hello.boot, stamp: Identity(hello.identity).stamp() }
}

impl Mote {
    pub fn new(node: Node) -> Self {
        let (boots, by_radio, hellos, loose, doubts, parts) = Default::default();
        Self {
            history: History::new(node),
            boots,
            by_radio,
            hellos,
            loose,
            doubts,
            parts,
            oddities: 0,
        }
    }

    pub fn receive(
        &mut self,
        frame: &Frame<'_>,
        arrival: Option<Arrival>,
        relayed: bool,
        run: &mut Run,
    ) {
        self.by_radio |= relayed;
        match frame {
            Frame::Hello(hello) if hello.clock.hz == 0 || hello.clock.shift > MAX_SHIFT => {
                run.summary.damaged_frames += 1;
            }
            Frame::Hello(hello) => self.hello(hello, run),
            Frame::Part(part) => {
                let Some((message, arrival)) = self.parts.push(part, arrival) else { return };
                match uart::decode_message(&message).map(|f| Stated::of(&f, arrival, self.by_radio))
                {
                    Ok(Some(frame)) => self.take(frame, run),
                    _ => run.summary.damaged_frames += 1,
                }
            }
            _ => Stated::of(frame, arrival, self.by_radio)
                .into_iter()
                .for_each(|f| self.take(f, run)),
        }
        self.release(run);
    }

    /// Notes that a frame was damaged. The next one from this boot will show what it held.
    pub fn suspect_loss(&mut self) {
        self.history.suspect = true;
    }

    /// When the oldest frame came that waits on a cable.
    pub fn waiting_since(&self) -> Option<Nanos> {
        self.boots.last()?.waiting_since()
    }

    /// Without its totals.
    pub fn vitals(&self) -> NodeVitals {
        self.boots.last().map(Boot::vitals).unwrap_or_default()
    }

    pub fn tick(&mut self, run: &mut Run) {
        self.boots.iter_mut().for_each(|boot| boot.awaits_table = false);
        self.doubts.take_expired(run).for_each(|frame| self.take_as_stale(frame, run));
        self.release(run);
    }

    pub fn finish(mut self, run: &mut Run) {
        self.doubts.take_all().for_each(|frame| self.take_as_stale(frame, run));
        self.end_boots(self.boots.len(), run);
        self.give_up_loose(|_| true, run);
    }

    /// Counts the short frames of these boots, by the low bytes of their counters.
    fn give_up_loose(&mut self, is_over: impl Fn(u8) -> bool, run: &mut Run) {
        let count = self.loose.len();
        self.loose.retain(|frame| !matches!(frame.origin, Origin::Short(low) if is_over(low)));
        if self.loose.len() < count {
            let node = &self.history.node;
            let message =
                format!("frames of node {node} cannot be placed: no pulse of their boot came");
            run.say(Severity::Warning.notice(message));
            run.summary.undecoded_frames += (count - self.loose.len()) as u64;
            self.history.unknown_gap(run);
        }
    }

    /// Motes that share an id look like one whose boots overlap, or repeat their counter.
    fn doubt_the_id(&mut self, weight: u8, run: &mut Run) {
        self.oddities = self.oddities.saturating_add(weight);
        if self.oddities >= MAX_ODDITIES {
            let node = &self.history.node;
            let message =
                format!("several motes seem to send by radio as node {node}, and are mixed up");
            run.say(Severity::Warning.notice(message).help("flash each with its own --node-id"));
        }
    }

    fn hello(&mut self, hello: &Hello, run: &mut Run) {
        run.hellos.add(hello);
        let key = key(hello);
        if self.by_radio {
            self.hellos.retain(|other| other != hello);
            self.hellos.truncate(MAX_BOOTS);
            self.hellos.push_front(*hello);
        } else {
            let goes_on =
                |boot: &Boot| boot.key == key && boot.hello().is_none_or(|own| own == hello);
            if !self.boots.last().is_some_and(goes_on) {
                self.add_boot(key, run);
            }
        }
        let lacking =
            self.boots.iter_mut().filter(|boot| boot.key == key && boot.hello().is_none());
        lacking.for_each(|boot| boot.greet(*hello, false, run));
    }

    /// The boot that a frame fits best. One that has a successor with its counter gets only the last
    /// frames that were under way.
    fn place(&self, frame: &Stated, run: &Run) -> Option<(usize, Placing)> {
        let places = self.boots.iter().enumerate().rev().filter_map(|(index, boot)| {
            let later = &self.boots[index + 1..];
            let placing = boot.place(frame, later.is_empty(), run)?;
            let takes_it = |later: &Boot| {
                let is_settled = run.now.saturating_sub(later.heard) > run.wait();
                later.key == boot.key && (is_settled || placing.standing >= Standing::Stale)
            };
            (!later.iter().any(takes_it)).then_some((index, placing))
        });
        places.min_by_key(|(_, placing)| (placing.standing >= Standing::Stale, placing.distance))
    }

    fn take(&mut self, frame: Stated, run: &mut Run) {
        match (self.place(&frame, run), frame.origin) {
            (Some((index, placing)), _) if self.doubts.concern(placing.standing) => {
                if self.doubts.add(frame, run) {
                    self.add_boot(self.boots[index].key, run);
                    self.doubts.take_all().for_each(|frame| self.take(frame, run));
                }
            }
            (Some((index, Placing { position, standing, .. })), _) => {
                self.give(index, Stated { position, ..frame }, run);
                if standing == Standing::Newest {
                    let has_run = |later: &Boot| run.now.saturating_sub(later.heard) > run.wait();
                    let is_over = self.boots.iter().skip(index + 1).any(has_run);
                    self.doubt_the_id(is_over.into(), run);
                    self.doubts.note_progress(run).for_each(|frame| self.take_as_stale(frame, run));
                }
            }
            (None, Origin::Full(key)) => {
                let index = self.add_boot(key, run);
                self.give(index, frame, run);
            }
            (None, Origin::Short(_)) => {
                if self.loose.len() >= run.room() {
                    self.loose.pop_front();
                    run.summary.undecoded_frames += 1;
                }
                self.loose.push_back(frame);
            }
        }
    }

    fn take_as_stale(&mut self, frame: Stated, run: &mut Run) {
        match self.place(&frame, run) {
            Some((index, Placing { position, .. })) => {
                self.give(index, Stated { position, ..frame }, run)
            }
            None => run.summary.undecoded_frames += 1,
        }
    }

    fn give(&mut self, index: usize, frame: Stated, run: &mut Run) {
        let is_first = self.boots[index].is_empty();
        self.boots[index].take(frame, run);
        self.history.suspect = false;
        if is_first {
            let unplaced = self.doubts.take_all().chain(std::mem::take(&mut self.loose));
            unplaced.for_each(|frame| self.take(frame, run));
        }
    }

    /// Gives the new boot's index. It comes last, unless a later boot has only just overtaken it.
    fn add_boot(&mut self, key: BootKey, run: &mut Run) -> usize {
        let kept = if self.by_radio { MAX_BOOTS - 1 } else { 0 };
        self.end_boots(self.boots.len().saturating_sub(kept), run);
        let is_unseen = self.boots.iter().all(|boot| boot.key.counter != key.counter);
        let now = run.now;
        let is_young = |boot: &Boot| now.saturating_sub(boot.heard) <= MAX_TRANSIT;
        if key.counter != 0 && self.boots.iter().any(|boot| boot.key == key && is_young(boot)) {
            self.doubt_the_id(MAX_ODDITIES / 2, run);
        }
        let is_later = |boot: &Boot| {
            (1..=MAX_OVERTAKEN).contains(&boot.key.counter.saturating_sub(key.counter))
                && is_young(boot)
        };
        let later = self.boots.iter().position(is_later).filter(|_| is_unseen && key.counter != 0);
        let index = later.unwrap_or(self.boots.len());
        let mut boot = Boot::new(key, run.now);
        if let Some(hello) = self.hellos.iter().find(|hello| self::key(hello) == key) {
            boot.greet(*hello, false, run);
        }
        self.boots.insert(index, boot);
        index
    }

    fn is_overtaken(&self, index: usize) -> bool {
        self.boots[index + 1..].iter().any(Boot::has_begun)
    }

    /// Ends the oldest.
    fn end_boots(&mut self, count: usize, run: &mut Run) {
        for _ in 0..count {
            self.borrow_hello(0, run);
            let overtaken = self.is_overtaken(0);
            self.boots.remove(0).end(overtaken, &mut self.history, run);
        }
    }

    /// By radio a boot's first hello can be lost, and the next be a minute away. Another boot of the
    /// same firmware says all but what reset this one.
    fn borrow_hello(&mut self, index: usize, run: &mut Run) {
        let boot = &mut self.boots[index];
        if self.by_radio && !boot.can_be_read() {
            let own = self.hellos.iter().copied().find(|hello| key(hello).stamp == boot.key.stamp);
            if let Some(hello) = own.or_else(|| run.hellos.only_with(boot.key.stamp)) {
                boot.greet(Hello { boot: boot.key.counter, reset: 0, ..hello }, true, run);
            }
        }
    }

    fn release(&mut self, run: &mut Run) {
        for index in 0..self.boots.len() {
            if self.by_radio
                && !self.boots[index].can_be_read()
                && self.boots[index].overdue(run) > 0
            {
                self.borrow_hello(index, run);
            }
            let boot = &self.boots[index];
            if !boot.can_be_read() || boot.awaits_table {
                continue;
            }
            let (count, overtaken) = (boot.overdue(run), self.is_overtaken(index));
            if count > 0 && !boot.has_begun() {
                for earlier in 0..index {
                    self.borrow_hello(earlier, run);
                    let overtaken = self.is_overtaken(earlier);
                    self.boots[earlier].flush(overtaken, &mut self.history, run);
                }
                let next = self.boots[index].key.counter as u8;
                self.give_up_loose(|low| (next.wrapping_sub(low) as i8) > 0, run);
            }
            self.boots[index].release(count, overtaken, &mut self.history, run);
        }
    }
}
