//! One file of a spool: a head, and batches that follow each other, each with its length and CRC.

use crate::message::{self, Batch, Delivery, Position, Setting};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

const EXTENSION: &str = ".batches";

/// With it a segment stands alone, so that earlier ones can go.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Head {
    pub start_utc_ns: u64,
    pub setting: Setting,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub first: Position,
    pub bytes: u64,
}

/// Where the last reading ended, and the next will most likely begin.
#[derive(Clone, Copy)]
pub struct Bookmark {
    segment: Position,
    next: Position,
    offset: u64,
    start_utc_ns: u64,
}

pub fn frame(content: &impl Serialize) -> Vec<u8> {
    let bytes = message::encode(content);
    [&(bytes.len() as u32).to_le_bytes()[..], &crc32fast::hash(&bytes).to_le_bytes(), &bytes]
        .concat()
}

/// Nothing at the end, and at damage. `offset` moves past a whole frame only.
pub fn unframe<T: DeserializeOwned>(input: &mut impl Read, offset: &mut u64) -> Option<T> {
    let mut number = || {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes).ok().map(|()| u32::from_le_bytes(bytes))
    };
    let (length, crc, mut bytes) = (u64::from(number()?), number()?, Vec::new());
    input.take(length).read_to_end(&mut bytes).ok()?;
    let content = message::decode(&bytes).ok().filter(|_| crc32fast::hash(&bytes) == crc)?;
    *offset += 8 + length;
    Some(content)
}

impl Segment {
    pub fn of_file(name: &str, bytes: u64) -> Option<Self> {
        let (run, batch) = name.strip_suffix(EXTENSION)?.split_once('-')?;
        let first = Position { run: run.parse().ok()?, batch: batch.parse().ok()? };
        Some(Self { first, bytes }).filter(|segment| segment.name() == name)
    }

    pub fn name(&self) -> String {
        format!("{}-{:010}{EXTENSION}", self.first.run, self.first.batch)
    }

    /// About `room` bytes of batches, if it has the one at `from`.
    pub fn read(
        &self,
        folder: &Path,
        (from, room, wants_setting): (Position, u32, bool),
        bookmark: Option<Bookmark>,
    ) -> Option<(Delivery, Bookmark)> {
        let mut input = BufReader::new(File::open(folder.join(self.name())).ok()?);
        let fits = |it: &Bookmark| (it.segment, it.next) == (self.first, from) && !wants_setting;
        let (mut offset, mut setting) = (0, None);
        let start_utc_ns = match bookmark.filter(fits) {
            Some(bookmark) => {
                offset = input.seek(SeekFrom::Start(bookmark.offset)).ok()?;
                bookmark.start_utc_ns
            }
            None => {
                let mut head: Head = unframe(&mut input, &mut offset)?;
                for _ in self.first.batch..from.batch {
                    let batch: Batch = unframe(&mut input, &mut offset)?;
                    batch.iter().for_each(|(_, record)| head.setting.follow(record));
                }
                setting = wants_setting.then_some(head.setting);
                head.start_utc_ns
            }
        };
        let (end, mut batches) =
            (offset + u64::from(room), vec![unframe(&mut input, &mut offset)?]);
        while offset < end
            && let Some(batch) = unframe(&mut input, &mut offset)
        {
            batches.push(batch);
        }
        let next = from.after(batches.len());
        let bookmark = Bookmark { segment: self.first, next, offset, start_utc_ns };
        Some((Delivery { first: from, start_utc_ns, setting, batches }, bookmark))
    }
}
