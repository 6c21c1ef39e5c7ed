//! Finds the place from which to read a time, with no need of a footer.
//!
//! Entries are stored in the order of their times and chunks can be found from any byte, so a
//! file is searched by halves.

use super::{Error, Reader};
use crate::{Content, Control, Entry};
use std::io::{Read, Seek, SeekFrom};
use std::time::Duration;

/// Halving ends at this many bytes, and the search for an index begins with as many.
const NEAR_BYTES: u64 = 64 * 1024;

/// What stands last before some time.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The last index, and where its chunk starts. A checkpoint follows it, unless the file ends.
    pub index: Option<(u64, Entry)>,
    /// The last entry.
    pub last: Option<Entry>,
    /// Whether anything came from a mote between the two.
    pub has_sequel: bool,
}

/// Searches by reading all that comes before `time`.
pub fn scan(mut reader: Reader<impl Read>, time: Duration) -> Result<Found, Error> {
    let mut found = Found::default();
    while let Some(entry) = reader.next().transpose()?.filter(|entry| entry.time < time) {
        match entry.content {
            Content::Control(Control::Index(_)) => {
                (found.index, found.has_sequel) =
                    (Some((reader.chunk_offset(), entry.clone())), false);
            }
            Content::Bytes { .. } | Content::Relayed(_) | Content::Probe(_) => {
                found.has_sequel = true
            }
            _ => {}
        }
        found.last = Some(entry);
    }
    Ok(found)
}

/// Searches by seeking.
pub fn search(mut file: impl Read + Seek, time: Duration) -> Result<Found, Error> {
    let (mut low, mut high) = (0, file.seek(SeekFrom::End(0))?);
    while high - low > NEAR_BYTES {
        let middle = low + (high - low) / 2;
        file.seek(SeekFrom::Start(middle))?;
        let mut reader = Reader::within(file.by_ref().take(high - middle), middle);
        match reader.next().transpose()? {
            Some(entry) if entry.time < time => low = middle,
            _ => high = middle,
        }
    }
    let mut back = NEAR_BYTES;
    loop {
        let from = low.saturating_sub(back);
        file.seek(SeekFrom::Start(from))?;
        match scan(Reader::within(file.by_ref(), from), time)? {
            Found { index: None, .. } if from > 0 => back *= 4,
            found => return Ok(found),
        }
    }
}
