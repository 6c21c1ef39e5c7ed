//! Where frames stand in their boot, and what follows from that for one that comes by radio.

use super::Nanos;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::VecDeque;
use std::ops::Range;

/// So many of a boot's frames are remembered, and as many of its gaps.
const MEMORY: usize = 256;

/// A frame's place in its boot, with numbers that do not wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// In ticks, at its first record.
    pub time: u64,
    pub sent: u64,
    pub dropped: u64,
    /// A pulse has none.
    pub has_records: bool,
}

impl Position {
    /// Sorts frames as the mote made them.
    pub fn key(&self) -> impl Ord + use<> {
        (self.sent, self.has_records, self.dropped, self.time)
    }

    /// This position as a frame states it, in the numbers of a boot that has come to `last`.
    pub fn near(self, last: Self) -> Option<Self> {
        Some(Self {
            time: nearest(last.time, self.time, 48)?,
            sent: nearest(last.sent, self.sent, 32)?,
            dropped: nearest(last.dropped, self.dropped, 32)?,
            ..self
        })
    }

    /// Whether it can come next on a cable, where only a new boot goes back.
    pub fn follows(&self, last: &Self) -> bool {
        self.time >= last.time
            && self.sent >= last.sent.saturating_add(last.has_records.into())
            && self.dropped >= last.dropped
    }

    /// Whether one boot can have made both. A relayed pulse can be later than records that follow it.
    fn agrees_with(&self, other: &Self) -> bool {
        let (first, second) = match self.sent.cmp(&other.sent) {
            Ordering::Less => (self, other),
            Ordering::Greater => (other, self),
            Ordering::Equal => return !(self.has_records && other.has_records) || self == other,
        };
        first.dropped <= second.dropped
            && (first.time <= second.time || first.has_records != second.has_records)
    }
}

/// The number that ends in these `bits` of `low` and is nearest to `near`, unless it is negative.
pub fn nearest(near: u64, low: u64, bits: u32) -> Option<u64> {
    let distance = ((low.wrapping_sub(near) << (64 - bits)) as i64) >> (64 - bits);
    near.checked_add_signed(distance)
}

/// Where a frame stands among the known ones of a boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Newest,
    Recent,
    /// It was overtaken long ago.
    Stale,
    /// And it is as a new boot with the same counter would begin.
    StaleStart,
}

/// What is remembered of a boot's frames.
#[derive(Default, Serialize, Deserialize)]
pub struct Order {
    /// The last frames in the mote's order, and when each came.
    known: VecDeque<(Position, Nanos)>,
    /// The records that gaps have counted as lost, by their place in `sent`.
    holes: VecDeque<Range<u64>>,
}

impl Order {
    pub fn last(&self) -> Option<Position> {
        self.known.back().map(|&(position, _)| position)
    }

    /// The frame with the latest time, and when it came.
    pub fn latest(&self) -> Option<(Position, Nanos)> {
        self.known.iter().copied().max_by_key(|(position, _)| position.time)
    }

    /// Notes a frame from a cable, on which only the last matters.
    pub fn replace(&mut self, position: Position, now: Nanos) {
        self.known.clear();
        self.known.push_back((position, now));
    }

    /// Notes a frame, and says whether it is new.
    pub fn insert(&mut self, position: Position, now: Nanos) -> bool {
        let place = self.known.binary_search_by_key(&position.key(), |(known, _)| known.key());
        let Err(place) = place else { return false };
        self.known.insert(place, (position, now));
        if self.known.len() > MEMORY {
            self.known.pop_front();
        }
        true
    }

    /// How well a frame that comes now fits this boot, unless it contradicts a known one.
    pub fn judge(&self, position: &Position, now: Nanos, patience: Nanos) -> Option<Standing> {
        let place = self.known.partition_point(|(known, _)| known.key() < position.key());
        let overtaken = self.known.range(place..).filter(|(known, _)| known != position);
        let is_stale = self.known.len() - place > MEMORY / 2
            || overtaken.map(|&(_, came)| now.saturating_sub(came)).max() > Some(patience);
        let is_start = place == 0 || position.sent == 0 && !position.has_records;
        let standing = match (is_stale, is_start) {
            (false, _) if place == self.known.len() => Standing::Newest,
            (false, _) => Standing::Recent,
            (true, false) => Standing::Stale,
            (true, true) => Standing::StaleStart,
        };
        self.known.iter().all(|(known, _)| known.agrees_with(position)).then_some(standing)
    }

    /// The count of dropped records that ends in `low`, for a frame at `sent`.
    pub fn dropped_at(&self, sent: u64, low: u16) -> Option<u64> {
        let mut known = self.known.iter().map(|(position, _)| position);
        match known.clone().rfind(|known| known.sent <= sent) {
            Some(before) => {
                before.dropped.checked_add(low.wrapping_sub(before.dropped as u16).into())
            }
            None => nearest(known.next()?.dropped, low.into(), 16),
        }
    }

    pub fn lose(&mut self, records: Range<u64>) {
        if self.holes.len() >= MEMORY {
            self.holes.pop_front();
        }
        self.holes.push_back(records);
    }

    /// Takes back records that were counted as lost, if all of them were.
    pub fn recover(&mut self, records: Range<u64>) -> bool {
        let holds = |hole: &Range<u64>| hole.start <= records.start && records.end <= hole.end;
        let Some(place) = self.holes.iter().position(holds) else { return false };
        let after = records.end..self.holes[place].end;
        self.holes[place].end = records.start;
        self.holes.insert(place + 1, after);
        self.holes.retain(|hole| !hole.is_empty());
        true
    }
}
