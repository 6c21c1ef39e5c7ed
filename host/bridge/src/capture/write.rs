use super::{Error, MESSAGE_BYTES, PROFILE, VERSION, channel};
use crate::{Calendar, Content, Entry};
use mcap::records::MessageHeader;
use mcap::write::NoSeek;
use motetrace_events::nanos;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// A chunk is written out after this much of the run, which bounds what a crash can cost.
const CHUNK_TIME: Duration = Duration::from_millis(500);
const CHUNK_BYTES: usize = 256 * 1024;
/// About what the `mcap` crate keeps until the end, of each chunk and of each channel in it.
const INDEX_BYTES: (u64, u64) = (160, 20);

/// Stores entries.
pub struct Writer<W: Write> {
    mcap: mcap::Writer<NoSeek<BufWriter<Counted<W>>>>,
    channels: BTreeSet<u16>,
    sequence: u32,
    calendar: Calendar,
    log_time: u64,
    chunk: Chunk,
    written: Arc<AtomicU64>,
    index_bytes: u64,
}

/// The one that is being filled.
#[derive(Default)]
struct Chunk {
    start: Duration,
    bytes: usize,
    channels: BTreeSet<u16>,
}

impl<W: Write> Writer<W> {
    /// Begins a capture with the run, its tables and its sources.
    ///
    /// Nothing can be decoded without them, so they are stored twice, in chunks of their own.
    pub fn new(output: W, preamble: &[Entry]) -> Result<Self, Error> {
        Self::amid(output, preamble, Calendar::default())
    }

    /// Begins a file amid a run, whose clock may have been set before.
    pub fn amid(output: W, preamble: &[Entry], mut calendar: Calendar) -> Result<Self, Error> {
        let written = Arc::<AtomicU64>::default();
        let mcap = mcap::WriteOptions::new()
            .profile(format!("{PROFILE}{VERSION}"))
            .library(concat!("motetrace ", env!("CARGO_PKG_VERSION")))
            .compression(Some(mcap::Compression::Zstd))
            .compression_threads(0)
            .chunk_size(None)
            .disable_seeking(true)
            .create(NoSeek::new(BufWriter::new(Counted(output, written.clone()))))?;
        preamble.iter().for_each(|entry| _ = calendar.follow(entry));
        let start = preamble.first().map(|entry| entry.time).unwrap_or_default();
        let mut writer = Self {
            mcap,
            channels: BTreeSet::new(),
            sequence: 0,
            calendar,
            log_time: 0,
            chunk: Chunk { start, ..Chunk::default() },
            written,
            index_bytes: 0,
        };
        for _ in 0..2 {
            preamble.iter().try_for_each(|entry| writer.write(entry))?;
            writer.end_chunk(start)?;
        }
        Ok(writer)
    }

    /// The size of the file so far.
    pub fn file_bytes(&self) -> u64 {
        self.written.load(Ordering::Relaxed)
    }

    /// About how much memory the footer takes until the file is finished.
    pub fn index_bytes(&self) -> u64 {
        self.index_bytes
    }

    /// Stores one entry.
    pub fn write(&mut self, entry: &Entry) -> Result<(), Error> {
        self.calendar.follow(entry);
        let (channel_id, data) = match &entry.content {
            Content::Control(control) => {
                (channel::CONTROL, &serde_json::to_vec(control).map_err(io::Error::from)?)
            }
            Content::Table { name, bytes } => {
                (channel::TABLE, &[name.as_bytes(), &[0], bytes].concat())
            }
            Content::Probe(hit) => (channel::PROBE, &hit.to_message()),
            Content::Relayed(relayed) => (channel::RELAYED, &relayed.to_message()),
            Content::Checkpoint(state) => (channel::CHECKPOINT, state),
            Content::Tick => (channel::TICK, &Vec::new()),
            Content::Bytes { source, bytes } => (channel::FIRST_SOURCE + source, bytes),
            Content::Hole { .. } => {
                self.sequence = self.sequence.wrapping_add(1);
                return Ok(());
            }
        };
        if self.chunk.channels.insert(channel_id) && self.channels.insert(channel_id) {
            self.declare(channel_id)?;
        }
        let publish_time = nanos(entry.time);
        // Other tools sort by it, and would shuffle a port's bytes if it went back with the clock.
        let log_time = self.calendar.utc_ns(entry.time).unwrap_or(publish_time).max(self.log_time);
        let header = MessageHeader { channel_id, sequence: self.sequence, log_time, publish_time };
        self.mcap.write_to_known_channel(&header, data)?;
        (self.sequence, self.log_time) = (self.sequence.wrapping_add(1), log_time);
        self.chunk.bytes += MESSAGE_BYTES + data.len();
        if entry.time >= self.chunk.start + CHUNK_TIME || self.chunk.bytes >= CHUNK_BYTES {
            self.end_chunk(entry.time)?;
        }
        Ok(())
    }

    fn end_chunk(&mut self, now: Duration) -> Result<(), Error> {
        self.index_bytes += INDEX_BYTES.0 + INDEX_BYTES.1 * self.chunk.channels.len() as u64;
        self.chunk = Chunk { start: now, ..Chunk::default() };
        Ok(self.mcap.flush()?)
    }

    fn declare(&mut self, id: u16) -> Result<(), Error> {
        let (topic, encoding) = match id {
            channel::CONTROL => ("control".into(), "json"),
            channel::TABLE => ("table".into(), "motetrace-table"),
            channel::PROBE => ("probe".into(), "motetrace-probe"),
            channel::CHECKPOINT => ("checkpoint".into(), "motetrace-checkpoint"),
            channel::RELAYED => ("relayed".into(), "motetrace-relayed"),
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

/// Counts the bytes, since the `mcap` crate neither tells how many it wrote nor lends its output.
struct Counted<W>(W, Arc<AtomicU64>);

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| _ = self.1.fetch_add(count as u64, Ordering::Relaxed))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
