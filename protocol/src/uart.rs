//! Frames on a byte stream: `00`, then the message and its CRC-16 in COBS, then `00`.
//!
//! Each frame has two delimiters of its own, so one damaged byte costs at most one frame.

use crate::frame::Frame;
use crate::{VERSION, tag};
use core::fmt;
use core::num::NonZero;
use heapless::Vec;

/// The longest message, without its CRC.
pub const MAX_MESSAGE: usize = 251;
/// The longest frame between its delimiters.
const MAX_STUFFED: usize = MAX_MESSAGE + 3;
/// The longest frame on the wire.
pub const MAX_FRAME: usize = MAX_STUFFED + 2;

/// Sixteen bytes a step take a table of 8 KB, which only a host can spare.
type Table = crc::Table<{ if usize::BITS == 64 { 16 } else { 1 } }>;
static CRC: crc::Crc<u16, Table> = crc::Crc::<u16, Table>::new(&crc::CRC_16_MCRF4XX);

/// Why bytes are not a frame, or a frame does not become bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The message is longer than [`MAX_MESSAGE`].
    TooLong,
    /// The COBS, the CRC or the message is wrong: noise, or the rest of a frame that was cut.
    Damaged,
    /// The frame is intact, but a later version defines its kind. A reader skips it.
    UnknownKind(u8),
    /// A hello states a version that this crate does not speak.
    UnknownVersion {
        /// The version that it states.
        version: u8,
        /// The mote that sent it.
        node: u16,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "a message is longer than {MAX_MESSAGE} bytes"),
            Self::Damaged => f.write_str("a frame is damaged"),
            Self::UnknownKind(tag) => write!(f, "frames of kind {tag} are unknown"),
            Self::UnknownVersion { version, node } => {
                write!(f, "node {node} speaks protocol {version}, not {VERSION}")
            }
        }
    }
}

impl core::error::Error for Error {}

/// A message's CRC-16.
pub fn checksum(message: &[u8]) -> u16 {
    CRC.checksum(message)
}

/// The bytes that carry `frame` on a UART.
pub fn encode(frame: &Frame<'_>) -> Result<Vec<u8, MAX_FRAME>, Error> {
    let mut message = [0; MAX_MESSAGE];
    encode_message(postcard::to_slice(frame, &mut message).map_err(|_| Error::TooLong)?)
}

/// The bytes that carry an already serialised message on a UART.
pub fn encode_message(message: &[u8]) -> Result<Vec<u8, MAX_FRAME>, Error> {
    let crc = checksum(message).to_le_bytes();
    let mut checked = Vec::<u8, { MAX_MESSAGE + 2 }>::new();
    for part in [message, &crc] {
        checked.extend_from_slice(part).map_err(|_| Error::TooLong)?;
    }
    let mut wire = Vec::from_array([0; MAX_FRAME]);
    let stuffed = cobs::try_encode(&checked, &mut wire[1..]).map_err(|_| Error::TooLong)?;
    wire.truncate(stuffed + 2);
    Ok(wire)
}

/// Finds frames in a byte stream that may start anywhere and be damaged anywhere.
#[derive(Clone, Debug, Default)]
pub struct Deframer {
    bytes: Vec<u8, MAX_STUFFED>,
    overflowed: bool,
    ended: bool,
}

impl Deframer {
    /// Takes the next byte. At a delimiter, gives what stood before it.
    pub fn push(&mut self, byte: u8) -> Option<Result<Frame<'_>, Error>> {
        self.clear_if_ended();
        if byte != 0 {
            self.overflowed |= self.bytes.push(byte).is_err();
            return None;
        }
        if self.bytes.is_empty() {
            return None;
        }
        self.ended = true;
        if self.overflowed {
            return Some(Err(Error::Damaged));
        }
        Some(decode(&mut self.bytes))
    }

    /// Takes bytes among which is no delimiter, faster than [`push`](Self::push) would.
    pub fn fill(&mut self, bytes: &[u8]) {
        self.clear_if_ended();
        let fitting = &bytes[..bytes.len().min(MAX_STUFFED - self.bytes.len())];
        self.overflowed |=
            self.bytes.extend_from_slice(fitting).is_err() || fitting.len() < bytes.len();
    }

    fn clear_if_ended(&mut self) {
        if core::mem::take(&mut self.ended) {
            self.bytes.clear();
            self.overflowed = false;
        }
    }

    /// How many bytes of an unfinished frame are held.
    pub fn pending(&self) -> usize {
        self.unfinished().len()
    }

    /// Those bytes.
    pub fn unfinished(&self) -> &[u8] {
        if self.ended { &[] } else { &self.bytes }
    }
}

/// No frame is long enough for COBS to add a byte after its first. So each later code stands where a
/// zero stood, and nothing need be moved.
fn unstuff(stuffed: &mut [u8]) -> Option<&[u8]> {
    let mut place = 0;
    while let Some(code) = stuffed.get_mut(place) {
        place += usize::from(NonZero::new(core::mem::take(code))?.get());
    }
    stuffed.get(1..).filter(|_| place == stuffed.len())
}

fn decode(stuffed: &mut [u8]) -> Result<Frame<'_>, Error> {
    let (message, crc) =
        unstuff(stuffed).and_then(<[u8]>::split_last_chunk).ok_or(Error::Damaged)?;
    if checksum(message) != u16::from_le_bytes(*crc) {
        return Err(Error::Damaged);
    }
    decode_message(message)
}

/// Reads a message that has no framing, such as the one in a [`Frame::Relayed`].
pub fn decode_message(message: &[u8]) -> Result<Frame<'_>, Error> {
    match *message {
        [tag::HELLO, version, low, high, ..] if version != VERSION => {
            Err(Error::UnknownVersion { version, node: u16::from_le_bytes([low, high]) })
        }
        [kind, ..] if kind > tag::PART => Err(Error::UnknownKind(kind)),
        _ => match postcard::take_from_bytes(message) {
            Ok((frame, [])) => Ok(frame),
            _ => Err(Error::Damaged),
        },
    }
}
