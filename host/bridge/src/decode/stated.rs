//! What a pulse, a records frame or a short frame says, in one form.

use super::clock::Arrival;
use super::order::Position;
use motetrace_protocol::frame::{Frame, Records};
use motetrace_protocol::record::{SHORT_IDS, TEXT};
use serde::{Deserialize, Serialize};

/// Which boot a frame is from, as far as it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Full(BootKey),
    /// A short frame has the counter's low byte, and the low halves of its numbers.
    Short(u8),
}

/// Boots can share one, since a counter can be missing or start over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BootKey {
    pub counter: u16,
    pub stamp: u8,
}

/// When a frame was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Made {
    /// So many ticks after its position's time.
    After(u32),
    Unknown,
    /// By the next boot.
    AfterReset,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stated {
    pub origin: Origin,
    /// As the frame states it, until its boot has completed the numbers.
    pub position: Position,
    pub records: Vec<u8>,
    pub made: Made,
    /// `None` from a file.
    pub arrival: Option<Arrival>,
    /// Whether its node's frames can come in any order.
    pub unordered: bool,
}

impl Stated {
    pub fn of(frame: &Frame<'_>, arrival: Option<Arrival>, unordered: bool) -> Option<Self> {
        let full = |counter, stamp| Origin::Full(BootKey { counter, stamp });
        let (origin, [wraps, sent, dropped], ticks, records, made) = match frame {
            Frame::Pulse(p) => {
                let numbers = [p.wraps, p.sent, p.dropped];
                (full(p.boot, p.stamp), numbers, p.ticks, &[][..], Made::After(0))
            }
            Frame::Records(r) => {
                let made = match r.age {
                    Records::AFTER_RESET => Made::AfterReset,
                    Records::AGE_UNKNOWN => Made::Unknown,
                    age => Made::After(age - 1),
                };
                let numbers = [r.wraps, r.sent, r.dropped];
                (full(r.boot, r.stamp), numbers, first_ticks(r.records), r.records, made)
            }
            Frame::Short(s) => {
                let numbers = [s.wraps, s.sent, s.dropped].map(u32::from);
                (
                    Origin::Short(s.boot),
                    numbers,
                    first_ticks(&s.records),
                    &s.records[..],
                    Made::Unknown,
                )
            }
            _ => return None,
        };
        let position = Position {
            time: u64::from(wraps) << 16 | u64::from(ticks),
            sent: sent.into(),
            dropped: dropped.into(),
            has_records: !records.is_empty(),
        };
        Some(Self { origin, position, records: records.to_vec(), made, arrival, unordered })
    }
}

fn first_ticks(records: &[u8]) -> u16 {
    match *records {
        [SHORT_IDS..TEXT, _, low, high, ..] | [_, low, high, ..] => u16::from_le_bytes([low, high]),
        _ => 0,
    }
}
