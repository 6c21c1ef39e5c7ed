//! What gateways and collectors say to each other. `docs/gateways.md` specifies it.
//!
//! Spools hold these types too, so they are frozen: a change needs the next version.

use crate::Nanos;
use motetrace_bridge::{Opened, SourceId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAGIC: &[u8; 2] = b"MT";
pub const VERSION: u8 = 1;

/// A batch's place in all that a gateway has captured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    /// Which start of the gateway. It rises within one spool.
    pub run: u64,
    /// Counts that run's batches from 0.
    pub batch: u64,
}

impl Position {
    pub fn after(self, batches: usize) -> Self {
        Self { batch: self.batch.saturating_add(batches as u64), ..self }
    }
}

/// An entry of a gateway's capture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Record {
    Bytes { source: SourceId, bytes: Vec<u8> },
    Opened(Opened),
    Closed { source: SourceId, reason: String },
    Table { name: String, bytes: Vec<u8> },
    Node { id: u16 },
    Warning { message: String },
    End,
}

/// Records, each with its time in its run.
pub type Batch = Vec<(Nanos, Record)>;

/// The records without which those that follow cannot be decoded: open ports, tables and nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setting(pub Vec<Record>);

impl Setting {
    pub fn follow(&mut self, record: &Record) {
        if let Record::Opened(Opened { source, .. }) | Record::Closed { source, .. } = record {
            self.0.retain(|known| !matches!(known, Record::Opened(it) if it.source == *source));
        }
        let lasts =
            matches!(record, Record::Opened(_) | Record::Table { .. } | Record::Node { .. });
        if lasts && !self.0.contains(record) {
            self.0.push(record.clone());
        }
    }
}

/// From a collector to a gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub collector: u64,
    /// By the collector's clock.
    pub asked_ns: Nanos,
    /// The present run of the gateway that is meant.
    pub run: u64,
    pub from: Position,
    /// About how many bytes of batches are wanted. With 0 there is no delivery.
    pub room: u32,
    pub wants_setting: bool,
    /// All before this is in the collector's file.
    pub stored: Option<Position>,
}

/// From a gateway, as an answer or by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub status: Status,
    pub question: Option<Question>,
    pub delivery: Option<Delivery>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// The next batch of the present run.
    pub next: Position,
    /// The first that no collector has stored.
    pub stored: Position,
    /// When that run began, as the gateway's wall clock now has it.
    pub start_utc_ns: u64,
    pub now_ns: Nanos,
    /// All records from before this time are in the batches before `next`.
    pub complete_ns: Nanos,
}

/// Batches that follow each other in one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    /// If it is not what was asked for, that is missing or the run is over.
    pub first: Position,
    /// Of their run.
    pub start_utc_ns: u64,
    /// As it was before them, if it was asked for or `first` was not.
    pub setting: Option<Setting>,
    pub batches: Vec<Batch>,
}

/// Why bytes are no message.
#[derive(Debug, PartialEq, Eq)]
pub enum Unreadable {
    Foreign,
    Version(u8),
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    // Only a writer that is full can fail.
    postcard::to_extend(message, [&MAGIC[..], &[VERSION]].concat()).unwrap_or_default()
}

/// Bytes after the last field are passed over, so a later release can add some.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Unreadable> {
    match bytes.strip_prefix(MAGIC) {
        Some([VERSION, body @ ..]) => postcard::from_bytes(body).map_err(|_| Unreadable::Foreign),
        Some([version, ..]) => Err(Unreadable::Version(*version)),
        _ => Err(Unreadable::Foreign),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_are_those_of_the_manual() {
        let at = |batch| Position { run: 7, batch };
        let (from, stored) = (at(3), Some(at(2)));
        let question = Question {
            collector: 9,
            asked_ns: 5,
            run: 7,
            from,
            room: 300,
            wants_setting: true,
            stored,
        };
        let asked = [9, 10, 7, 7, 3, 0xAC, 2, 1, 1, 7, 2];
        assert_eq!(encode(&question), [b"MT\x01", &asked[..]].concat());

        let (name, source) = (String::from("a"), 1);
        let opened = Opened {
            source,
            name: name.clone(),
            baud: Some(2),
            node: None,
            least_delay_ns: Some(3),
        };
        let records = [
            Record::Bytes { source, bytes: vec![0xFF] },
            Record::Closed { source, reason: name.clone() },
            Record::Table { name: name.clone(), bytes: vec![8] },
            Record::Node { id: 4 },
            Record::Warning { message: name },
            Record::End,
        ];
        let setting = Some(Setting(vec![Record::Opened(opened)]));
        let batches = vec![records.map(|record| (1, record)).into()];
        let report = Report {
            status: Status {
                next: at(4),
                stored: at(2),
                start_utc_ns: 6,
                now_ns: 3,
                complete_ns: 2,
            },
            question: Some(question),
            delivery: Some(Delivery { first: from, start_utc_ns: 6, setting, batches }),
        };
        let expected: [&[u8]; 5] = [
            b"MT\x01\x07\x04\x07\x02\x06\x06\x04\x01",
            &asked,
            &[1, 7, 3, 6, 1, 1, 1, 1, 1, b'a', 1, 2, 0, 1, 3, 1, 6],
            &[2, 0, 1, 1, 0xFF, 2, 2, 1, 1, b'a', 2, 3, 1, b'a', 1, 8],
            &[2, 4, 4, 2, 5, 1, b'a', 2, 6],
        ];
        assert_eq!(encode(&report), expected.concat());
        assert_eq!(decode(&[expected.concat(), vec![0]].concat()), Ok(report));
        assert_eq!(decode::<Report>(b"MT\x02"), Err(Unreadable::Version(2)));
    }
}
