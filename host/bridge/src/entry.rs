use crate::{Index, probe, steer};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// Numbers the ports or files of a run, from 0.
pub type SourceId = u16;

/// One thing that happened at the host. A capture is a sequence of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// Since the run's start. In a simulation it is simulated time.
    pub time: Duration,
    /// What happened.
    pub content: Content,
}

/// What an entry holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Content {
    /// The run or one of its sources changed.
    Control(Control),
    /// The table section of the ELF file with this name.
    Table { name: String, bytes: Vec<u8> },
    /// Bytes arrived, the last of them at the entry's time.
    Bytes { source: SourceId, bytes: Vec<u8> },
    /// Bytes arrived at a gateway.
    Relayed(Relayed),
    /// A simulated mote passed a probe.
    Probe(probe::Hit),
    /// Time has passed. Nothing else ends a wait in the decoder.
    Tick,
    /// The decoder's state after the entries before this one, from which a reader can start.
    Checkpoint(Vec<u8>),
    /// Entries are missing here, because the capture is damaged. It is stored as a number left out.
    Hole { offset: u64 },
}

/// Bytes from a port of a gateway.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Relayed {
    /// The port.
    pub source: SourceId,
    /// When the last of them arrived there. It can be long before the entry's time, and the run's start.
    pub arrived_ns: i64,
    /// The port's own, and how far off that time can be on this host's clock.
    pub least_delay_ns: u64,
    /// What arrived.
    pub bytes: Vec<u8>,
}

impl Relayed {
    pub(crate) fn to_message(&self) -> Vec<u8> {
        let (arrived, delay) = (self.arrived_ns.to_le_bytes(), self.least_delay_ns.to_le_bytes());
        [&self.source.to_le_bytes()[..], &arrived, &delay, &self.bytes].concat()
    }

    pub(crate) fn from_message(message: &[u8]) -> Option<Self> {
        let (source, rest) = message.split_first_chunk()?;
        let (arrived, rest) = rest.split_first_chunk()?;
        let (delay, bytes) = rest.split_first_chunk()?;
        Some(Self {
            source: SourceId::from_le_bytes(*source),
            arrived_ns: i64::from_le_bytes(*arrived),
            least_delay_ns: u64::from_le_bytes(*delay),
            bytes: bytes.into(),
        })
    }
}

/// The entries that a capture stores as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Control {
    /// The first entry. A simulation has no start in UTC.
    Run { start_utc_ns: Option<u64>, options: Options },
    /// A source begins, or returns after it has closed.
    Opened(Opened),
    /// A source has ended before the run.
    Closed { source: SourceId, reason: String },
    /// A network file or a deployment file names this node. A simulated one has a known clock, and
    /// is lossless if nothing that it sends can be lost or held back.
    Node { id: u16, clock_hz: Option<u32>, lossless: bool },
    /// The simulator has placed a probe.
    Probe(probe::Definition),
    /// The host sends a command to a mote, or sends it again.
    Command(steer::Sent),
    /// The host has seen a request to its end.
    Outcome(steer::Outcome),
    /// The host or the simulator has something to say.
    Warning { message: String },
    /// The same, if nothing is wrong.
    Note { message: String },
    /// A gateway's source opened or closed at this time, before the entry's own.
    Late { time_ns: i64, control: Box<Control> },
    /// The host's clock was set, and now puts the run's start at this time.
    Clock { start_utc_ns: u64, step_ns: i64 },
    /// A reader can start here.
    Index(Index),
    /// The first entry of a part other than the first, which has the number 1.
    Part { number: u32 },
    /// The last entry of a part other than the last.
    Continued,
    /// The first entry of a file that was cut from a run. Only the items in the window count.
    Cut(Window),
    /// It follows that, if only the items of these nodes count.
    Only { nodes: Vec<String> },
    /// Entries that the window does not need were left out. The next checkpoint stands for them.
    Skipped,
    /// Entries are missing here. The next checkpoint stands for them.
    Missing { reason: String },
    /// The last entry.
    End,
    /// An entry of a later release.
    #[serde(other)]
    Unknown,
}

/// A port or a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Opened {
    /// Its number.
    pub source: SourceId,
    /// What the user calls it.
    pub name: String,
    /// A file has none, and its bytes no arrival times.
    pub baud: Option<u32>,
    /// Whose bytes they are if they do not say.
    pub node: Option<u16>,
    /// Its quickest bytes take no longer than this to reach the host. Without it, as a serial port's.
    pub least_delay_ns: Option<u64>,
}

impl Control {
    /// This as an entry.
    pub fn at(self, time: Duration) -> Entry {
        Entry { time, content: Content::Control(self) }
    }
}

/// A stretch of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Window {
    /// The first moment in it.
    pub since: Option<Moment>,
    /// The first moment after it.
    pub until: Option<Moment>,
}

/// An end of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Moment {
    /// Nanoseconds since the run's start.
    #[serde(rename = "time_ns")]
    Offset(u64),
    /// Nanoseconds since 1970, by the host's clock as it then was.
    #[serde(rename = "utc_ns")]
    Utc(u64),
}

/// How to decode.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Without one, each source's is detected.
    pub format: Option<Format>,
    /// Whether packets that are decoded further are also shown as packets.
    pub packets: bool,
    /// Each is `NAME=REGEX`.
    pub patterns: Vec<String>,
    /// Each names the fields of one type of TinyOS's packets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layouts: Vec<String>,
    /// How long an item waits for earlier ones. Without it, as long as the kind of network needs.
    pub wait_ns: Option<u64>,
    /// A node's quickest packets take no longer than this to reach a base station.
    pub radio_delay_ns: Option<u64>,
    /// Whether frames are expected by radio, even before the first has come.
    pub radio: bool,
    /// The clock whose cycles a log or a script counts.
    #[serde(skip)]
    pub clock_hz: Option<u32>,
    /// The kind of log that a file is. Without one, that is detected.
    #[serde(skip)]
    pub log: Option<motetrace_formats::log::Format>,
}

/// What a byte stream carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Our frames.
    Motetrace,
    /// TinyOS's frames, each of which says whether it is of 1.x or 2.x.
    TinyOs2,
    /// Lines of text.
    Text,
}
