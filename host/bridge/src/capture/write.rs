use super::{Error, PROFILE, VERSION, channel};
use crate::{Content, Control, Entry};
use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::time::Duration;

/// A chunk is written out after this much of the run, which bounds what a crash can cost.
const CHUNK_TIME: Duration = Duration::from_millis(500);
const CHUNK_BYTES: u64 = 256 * 1024;

/// Stores entries.
pub struct Writer<W: Write> {
    mcap: mcap::Writer<NoSeek<BufWriter<W>>>,
    channels: BTreeSet<u16>,
    sequence: u32,
    start_utc_ns: u64,
    chunk_start: Duration,
}

impl<W: Write> Writer<W> {
    /// Begins a capture with the run, its tables and its sources.
    ///
    /// Nothing can be decoded without them, so they are stored twice, in chunks of their own.
    pub fn new(output: W, preamble: &[Entry]) -> Result<Self, Error> {
        let mcap = mcap::WriteOptions::new()
            .profile(format!("{PROFILE}{VERSION}"))
            .library(concat!("motetrace ", env!("CARGO_PKG_VERSION")))
            .compression(Some(mcap::Compression::Zstd))
            .compression_threads(0)
            .chunk_size(Some(CHUNK_BYTES))
            .disable_seeking(true)
            .create(NoSeek::new(BufWriter::new(output)))?;
        let mut writer = Self {
            mcap,
            channels: BTreeSet::new(),
            sequence: 0,
            start_utc_ns: 0,
            chunk_start: Duration::ZERO,
        };
        for _ in 0..2 {
            preamble.iter().try_for_each(|entry| writer.write(entry))?;
            writer.mcap.flush()?;
        }
        Ok(writer)
    }

    /// Stores one entry.
    pub fn write(&mut self, entry: &Entry) -> Result<(), Error> {
        if let Content::Control(Control::Run { start_utc_ns: Some(start), .. }) = entry.content {
            self.start_utc_ns = start;
        }
        let (channel_id, data) = match &entry.content {
            Content::Control(control) => {
                (channel::CONTROL, &serde_json::to_vec(control).map_err(io::Error::from)?)
            }
            Content::Table { name, bytes } => {
                (channel::TABLE, &[name.as_bytes(), &[0], bytes].concat())
            }
            Content::Probe(hit) => (channel::PROBE, &hit.to_message()),
            Content::Checkpoint(state) => (channel::CHECKPOINT, state),
            Content::Tick => (channel::TICK, &Vec::new()),
            Content::Bytes { source, bytes } => (channel::FIRST_SOURCE + source, bytes),
            Content::Hole { .. } => return Ok(()),
        };
        if self.channels.insert(channel_id) {
            self.declare(channel_id)?;
        }
        let publish_time = entry.time.as_nanos() as u64;
        let log_time = self.start_utc_ns.saturating_add(publish_time);
        let header = MessageHeader { channel_id, sequence: self.sequence, log_time, publish_time };
        self.mcap.write_to_known_channel(&header, data)?;
        self.sequence = self.sequence.wrapping_add(1);
        if entry.time >= self.chunk_start + CHUNK_TIME {
            self.chunk_start = entry.time;
            self.mcap.flush()?;
        }
        Ok(())
    }

    fn declare(&mut self, id: u16) -> Result<(), Error> {
        let (topic, encoding) = match id {
            channel::CONTROL => ("control".into(), "json"),
            channel::TABLE => ("table".into(), "motetrace-table"),
            channel::PROBE => ("probe".into(), "motetrace-probe"),
            channel::CHECKPOINT => ("checkpoint".into(), "motetrace-checkpoint"),
            channel::TICK => ("tick".into(), "raw"),
            _ => (format!("bytes/{}", id - channel::FIRST_SOURCE), "raw"),
        };
        let topic = format!("/motetrace/{topic}");
        self.mcap.add_channel_with_id(id, 0, &topic, encoding, &BTreeMap::new())?;
        Ok(())
    }

    /// Adds the index and the footer.
    pub fn finish(mut self) -> Result<(), Error> {
        self.mcap.finish()?;
        Ok(self.mcap.into_inner().flush()?)
    }
}
