//! Reads a capture from the front, with no need of its index or its footer.
//!
//! The `mcap` crate's readers trust each record's length, so one damaged byte would cost the rest
//! of the file. This one searches for chunks, and checks each by its CRC.

use super::{Error, PROFILE, VERSION, channel};
use crate::probe::Hit;
use crate::{Content, Control, Entry, Relayed};
use mcap::records::{Record, op};
use memchr::memmem;
use std::collections::VecDeque;
use std::io::{ErrorKind, Read};
use std::ops::Range;
use std::time::Duration;

/// A chunk's `compression` field, by which chunks are found.
const LANDMARK: &[u8] = b"\x04\0\0\0zstd";
/// Before it stand the opcode, the length, two times, the size unpacked and the CRC.
const LANDMARK_AT: usize = 1 + 8 + 8 + 8 + 8 + 4;
/// After it stands the length of the packed records.
const HEAD: usize = LANDMARK_AT + LANDMARK.len() + 8;
/// What packed records begin with. The index in a file's footer names the compression too.
const ZSTD_MAGIC: &[u8] = b"\x28\xB5\x2F\xFD";
/// Far above any chunk that we write. It bounds the memory that a damaged length can claim.
const MAX_CHUNK: u64 = 64 << 20;
const READ_BYTES: u64 = 64 * 1024;

/// Its records, and its place in the file.
type Chunk = (Vec<u8>, Range<u64>);

/// Gives the entries that are intact, and a [`Content::Hole`] where some are not.
pub struct Reader<R> {
    input: R,
    buffer: Vec<u8>,
    /// How much of `buffer` has been dealt with.
    used: usize,
    /// Where in the file the rest of `buffer` starts.
    offset: u64,
    /// The place of the last intact chunk.
    chunk: Range<u64>,
    /// The number that the next message must have, if that is known.
    sequence: Option<u32>,
    entries: VecDeque<Entry>,
    unpacked: u64,
}

impl<R: Read> Reader<R> {
    /// Checks the header, unless it is too damaged to tell.
    pub fn new(input: R) -> Result<Self, Error> {
        let mut reader = Self { sequence: Some(0), ..Self::within(input, 0) };
        reader.fill(1)?;
        let header = reader.buffer.get(mcap::MAGIC.len()..).and_then(|rest| split_record(rest));
        if let Some(Ok(Record::Header(header))) =
            header.map(|(op, body, _)| mcap::parse_record(op, body))
        {
            match header.profile.strip_prefix(PROFILE).and_then(|version| version.parse().ok()) {
                Some(version) if version > VERSION => return Err(Error::Newer(version)),
                None if !header.library.starts_with("motetrace") => return Err(Error::Foreign),
                _ => {}
            }
        }
        Ok(reader)
    }

    /// Reads on from any byte of a capture. `offset` is that at which `input` stands.
    pub fn within(input: R, offset: u64) -> Self {
        let (buffer, entries, chunk) = (Vec::new(), VecDeque::new(), offset..offset);
        Self { input, buffer, used: 0, offset, chunk, sequence: None, entries, unpacked: 0 }
    }

    /// Where the chunk with the latest entry starts.
    pub fn chunk_offset(&self) -> u64 {
        self.chunk.start
    }

    /// The size of the chunks so far, up to that with the latest entry, after unpacking.
    pub fn unpacked_bytes(&self) -> u64 {
        self.unpacked
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.used..]
    }

    /// Says whether the rest could be made this long.
    fn fill(&mut self, length: usize) -> Result<bool, Error> {
        while self.rest().len() < length {
            self.buffer.drain(..std::mem::take(&mut self.used));
            let read = (&mut self.input).take(READ_BYTES).read_to_end(&mut self.buffer);
            match read {
                Ok(0) => return Ok(false),
                // So ends a gzipped capture that was cut. What came before is in the buffer.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(self.rest().len() >= length);
                }
                other => other?,
            };
        }
        Ok(true)
    }

    fn discard(&mut self, length: usize) {
        self.used += length;
        self.offset += length as u64;
    }

    /// The next one that is intact.
    fn next_chunk(&mut self) -> Result<Option<Chunk>, Error> {
        while self.fill(HEAD)? {
            let Some(start) = memmem::find(&self.rest()[LANDMARK_AT..], LANDMARK) else {
                self.discard(self.rest().len() + 1 - HEAD);
                continue;
            };
            self.discard(start);
            if let Some((records, length)) = self.unpack()? {
                let start = self.offset;
                self.discard(length);
                return Ok(Some((records, start..self.offset)));
            }
            self.discard(1);
        }
        Ok(None)
    }

    /// The records and the length of the chunk at the front of the buffer, if it is intact.
    fn unpack(&mut self) -> Result<Option<(Vec<u8>, usize)>, Error> {
        if !self.fill(HEAD + ZSTD_MAGIC.len())? || !self.rest()[HEAD..].starts_with(ZSTD_MAGIC) {
            return Ok(None);
        }
        let field = |at: usize, bytes: usize| {
            self.rest()[at..at + bytes].iter().rfold(0, |n, &byte| n << 8 | u64::from(byte))
        };
        let (size, crc, packed) = (field(25, 8), field(33, 4), field(HEAD - 8, 8));
        if size.max(packed) > MAX_CHUNK || !self.fill(HEAD + packed as usize)? {
            return Ok(None);
        }
        let length = HEAD + packed as usize;
        let records = zstd::bulk::decompress(&self.rest()[HEAD..length], size as usize).ok();
        let intact = |records: &Vec<u8>| u64::from(crc32fast::hash(records)) == crc;
        Ok(records.filter(intact).map(|records| (records, length)))
    }

    fn take_in(&mut self, mut records: &[u8]) {
        while let Some((opcode, body, rest)) = split_record(records) {
            records = rest;
            let message = (opcode == op::MESSAGE).then(|| mcap::parse_record(opcode, body));
            let Some(Ok(Record::Message { header, data })) = message else { continue };
            let time = Duration::from_nanos(header.publish_time);
            if self.sequence.is_some_and(|expected| expected != header.sequence) {
                let content = Content::Hole { offset: self.chunk.end };
                self.entries.push_back(Entry { time, content });
            }
            let content = content(header.channel_id, &data);
            self.sequence = Some(match content {
                // Parts may have been joined by `cat`.
                Some(Content::Control(Control::Continued)) => 0,
                _ => header.sequence.wrapping_add(1),
            });
            self.entries.extend(content.map(|content| Entry { time, content }));
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.entries.is_empty() {
            match self.next_chunk() {
                Ok(chunk) => {
                    let (records, place) = chunk?;
                    self.take_in(&records);
                    self.unpacked += records.len() as u64;
                    self.chunk = place;
                }
                Err(error) => return Some(Err(error)),
            }
        }
        self.entries.pop_front().map(Ok)
    }
}

/// The first record's opcode and body, and what follows it.
fn split_record(bytes: &[u8]) -> Option<(u8, &[u8], &[u8])> {
    let (&opcode, rest) = bytes.split_first()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    Some((opcode, body, rest))
}

/// `None` for a channel of a later release.
fn content(channel: u16, data: &[u8]) -> Option<Content> {
    Some(match channel {
        channel::CONTROL => Content::Control(serde_json::from_slice(data).ok()?),
        channel::TABLE => {
            let end = memchr::memchr(0, data)?;
            let name = String::from_utf8_lossy(&data[..end]).into();
            Content::Table { name, bytes: data[end + 1..].to_vec() }
        }
        channel::TICK => Content::Tick,
        channel::CHECKPOINT => Content::Checkpoint(data.to_vec()),
        channel::PROBE => Content::Probe(Hit::from_message(data)?),
        channel::RELAYED => Content::Relayed(Relayed::from_message(data)?),
        _ => Content::Bytes {
            source: channel.checked_sub(channel::FIRST_SOURCE)?,
            bytes: data.to_vec(),
        },
    })
}
