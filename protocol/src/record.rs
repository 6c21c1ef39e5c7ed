//! The records in a frame: an id, the timer's 16 bits, and fixed-width arguments.

use core::fmt;

/// How many trace points can have a one-byte id. A first byte from here up means something else.
pub const SHORT_IDS: u8 = 0xF0;
/// How many trace points can have a two-byte id.
pub const LONG_IDS: u16 = 0x0C00;
/// The first two-byte id. Its high byte comes first, and so is from `0xF0` to `0xFB`.
pub const FIRST_LONG_ID: u16 = 0xF000;
/// Starts a piece of text.
pub const TEXT: u8 = 0xFC;
/// Starts a piece of another format's stream, such as defmt's.
pub const DATA: u8 = 0xFD;
/// Starts a restatement of the whole time.
pub const TIME: u8 = 0xFE;
/// Ends the records before the frame ends.
pub const PADDING: u8 = 0xFF;
/// The [`Body::Data`] channel of the first bytes of a defmt message.
pub const DEFMT_CHANNEL: u8 = 0;
/// That of its further bytes.
pub const DEFMT_REST_CHANNEL: u8 = 1;
/// The most argument bytes of a trace point.
pub const MAX_ARGUMENT_BYTES: usize = 32;

/// Something that happened on the mote. Each counts once in the totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    /// Ticks since the boot.
    pub time: u64,
    /// What happened.
    pub body: Body<'a>,
}

/// What a record holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Body<'a> {
    /// A trace point was passed.
    TracePoint {
        /// Its id in the table.
        id: u16,
        /// Its arguments, one after the other.
        arguments: &'a [u8],
    },
    /// Part of the mote's text. A line ends with `\n`, and may span records.
    Text(&'a [u8]),
    /// Part of another format's byte stream.
    Data {
        /// Which stream: [`DEFMT_CHANNEL`], [`DEFMT_REST_CHANNEL`], or one that is not assigned yet.
        channel: u8,
        /// The next bytes of that stream.
        bytes: &'a [u8],
    },
}

/// Why the rest of a frame cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The table has no trace point with this id.
    UnknownId(u16),
    /// The frame ends inside a record.
    Truncated,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownId(id) => write!(f, "the table has no trace point {id:#x}"),
            Self::Truncated => f.write_str("the frame ends inside a record"),
        }
    }
}

impl core::error::Error for Error {}

/// Reads a frame's records and gives each its whole time. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Reader<'a, F> {
    rest: &'a [u8],
    time: u64,
    argument_bytes: F,
}

impl<'a, F: Fn(u16) -> Option<u8>> Reader<'a, F> {
    /// `wraps` is the frame's, and `argument_bytes` looks an id up in the table.
    pub fn new(records: &'a [u8], wraps: u32, argument_bytes: F) -> Self {
        Self { rest: records, time: u64::from(wraps) << 16, argument_bytes }
    }

    fn bytes(&mut self, count: u8) -> Result<&'a [u8], Error> {
        self.rest.split_off(..usize::from(count)).ok_or(Error::Truncated)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (array, rest) = self.rest.split_first_chunk().ok_or(Error::Truncated)?;
        self.rest = rest;
        Ok(*array)
    }

    #[inline(always)]
    fn read(&mut self) -> Result<Option<Record<'a>>, Error> {
        loop {
            let first = match self.rest.split_off_first() {
                None | Some(&PADDING) => return Ok(None),
                Some(&first) => first,
            };
            let id = match first {
                SHORT_IDS..TEXT => u16::from_be_bytes([first, self.array::<1>()?[0]]),
                _ => u16::from(first),
            };
            let ticks = u16::from_le_bytes(self.array()?);
            self.time += u64::from(ticks.wrapping_sub(self.time as u16));
            let body = match first {
                TIME => {
                    let wraps = u32::from_le_bytes(self.array()?);
                    self.time = u64::from(wraps) << 16 | u64::from(ticks);
                    continue;
                }
                TEXT => {
                    let [length] = self.array()?;
                    Body::Text(self.bytes(length)?)
                }
                DATA => {
                    let [channel, length] = self.array()?;
                    Body::Data { channel, bytes: self.bytes(length)? }
                }
                _ => {
                    let length = (self.argument_bytes)(id).ok_or(Error::UnknownId(id))?;
                    Body::TracePoint { id, arguments: self.bytes(length)? }
                }
            };
            return Ok(Some(Record { time: self.time, body }));
        }
    }
}

impl<'a, F: Fn(u16) -> Option<u8>> Iterator for Reader<'a, F> {
    type Item = Result<Record<'a>, Error>;

    // Inlined, a record can stay in registers.
    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        match self.read() {
            Ok(Some(record)) => Some(Ok(record)),
            end => {
                self.rest = &[];
                end.err().map(Err)
            }
        }
    }
}
