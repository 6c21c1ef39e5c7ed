//! What a mote and a host say to each other, and how a firmware image describes its trace points.
//!
//! `docs/protocol.md` specifies the bytes; this crate is its reference implementation. It does no
//! I/O and allocates nothing.
#![no_std]
#![forbid(unsafe_code)]

pub mod control;
#[cfg(feature = "codec")]
pub mod frame;
mod identity;
pub mod record;
pub mod table;
#[cfg(feature = "codec")]
pub mod uart;
pub mod value;

pub use identity::Identity;

/// The version of the wire format that this crate speaks, as a hello states it.
pub const VERSION: u8 = 1;

/// The most record bytes in one frame. With the longest header and the CRC, a frame then needs no
/// COBS block of 255 bytes, so a mote can stuff it in place.
pub const MAX_RECORD_BYTES: usize = 220;

/// The first byte of each kind of frame: postcard's index of its variant.
pub mod tag {
    /// Who the mote is.
    pub const HELLO: u8 = 0;
    /// Where the mote stands.
    pub const PULSE: u8 = 1;
    /// A run of records.
    pub const RECORDS: u8 = 2;
    /// A few records in 20 bytes.
    pub const SHORT: u8 = 3;
    /// A request from the host.
    pub const COMMAND: u8 = 4;
    /// The mote's answer to a request.
    pub const ACK: u8 = 5;
    /// Another mote's packet, from a base station.
    pub const RELAYED: u8 = 6;
    /// A piece of a message that is too long for one packet.
    pub const PART: u8 = 7;
}
