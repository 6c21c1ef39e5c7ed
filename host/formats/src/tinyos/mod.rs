//! TinyOS's serial framing (TEP 113), and the Active Messages in it. 1.x has other protocol bytes.
//!
//! A frame is `7E`, a protocol byte, a sequence number if it asks for an ack, the packet, a
//! CRC-16/XMODEM with its low byte first, and `7E`. In between, `7D` escapes `7D` and `7E`.

mod acks;
mod layout;
mod message;
pub mod saved;
mod tunnel;

pub use acks::Acknowledger;
pub use layout::Layout;
pub use message::{Message, describe};
pub use tunnel::tunnel;

use message::{AM_MOTETRACE, MOTETRACE_TAG};
use serde::{Deserialize, Serialize};

/// Begins and ends a frame.
pub const FLAG: u8 = 0x7E;
const ESCAPE: u8 = 0x7D;
const ACK: u8 = 0x43;
const PACKET_WITH_ACK: u8 = 0x44;
const PACKET: u8 = 0x45;
const OLD_ACK: u8 = 0x40;
const OLD_PACKET_WITH_ACK: u8 = 0x41;
const OLD_PACKET: u8 = 0x42;
/// An Active Message's length is one byte, and its header and the framing take up to 14 more.
const MAX_FRAME: usize = 255 + 14;
const CRC: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM);

/// Of TinyOS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// 1.x.
    One,
    /// 2.x.
    Two,
}

/// What stood between two flags.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    /// A packet; in 2.x, from its dispatch byte on.
    Packet(Version, Vec<u8>),
    /// The mote has received a packet.
    Ack,
    /// The CRC or the protocol byte is wrong.
    Damaged,
}

/// Finds frames in a byte stream that may start anywhere.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Deframer {
    bytes: Vec<u8>,
    escaped: bool,
}

impl Deframer {
    /// Takes the next byte. At a flag, gives what stood before it.
    pub fn push(&mut self, byte: u8) -> Option<Frame> {
        let escaped = std::mem::replace(&mut self.escaped, byte == ESCAPE);
        match byte {
            FLAG if !self.bytes.is_empty() => return Some(check(&std::mem::take(&mut self.bytes))),
            FLAG | ESCAPE => {}
            _ if self.bytes.len() > MAX_FRAME => {}
            _ => self.bytes.push(if escaped { byte ^ 0x20 } else { byte }),
        }
        None
    }

    /// How many bytes of an unfinished frame are held.
    pub fn pending(&self) -> usize {
        self.bytes.len()
    }

    /// Whether bytes before the next flag could still make [`is_in_tunnel`](Self::is_in_tunnel) true.
    pub fn may_be_in_tunnel(&self) -> bool {
        matches!(self.bytes[..], [] | [PACKET]) || self.bytes.starts_with(&[PACKET, 0])
    }

    /// Whether those begin an Active Message that carries motetrace frames.
    pub fn is_in_tunnel(&self) -> bool {
        matches!(self.bytes[..], [PACKET, 0, _, _, _, _, _, _, AM_MOTETRACE, MOTETRACE_TAG, ..])
    }
}

fn check(frame: &[u8]) -> Frame {
    let intact =
        frame.split_last_chunk().filter(|(body, crc)| CRC.checksum(body).to_le_bytes() == **crc);
    match intact.map(|(body, _)| body) {
        Some([ACK | OLD_ACK, _]) => Frame::Ack,
        Some([PACKET, packet @ ..] | [PACKET_WITH_ACK, _, packet @ ..]) => {
            Frame::Packet(Version::Two, packet.to_vec())
        }
        Some([OLD_PACKET, packet @ ..] | [OLD_PACKET_WITH_ACK, _, packet @ ..]) => {
            Frame::Packet(Version::One, packet.to_vec())
        }
        _ => Frame::Damaged,
    }
}

/// Frames a protocol byte and what follows it.
pub fn enframe(body: &[u8]) -> Vec<u8> {
    let mut wire = vec![FLAG];
    for byte in body.iter().copied().chain(CRC.checksum(body).to_le_bytes()) {
        match byte {
            FLAG | ESCAPE => wire.extend([ESCAPE, byte ^ 0x20]),
            _ => wire.push(byte),
        }
    }
    wire.push(FLAG);
    wire
}

/// One that asks for no ack.
fn frame(version: Version, packet: &[u8]) -> Vec<u8> {
    enframe(&[&[if version == Version::Two { PACKET } else { OLD_PACKET }], packet].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(bytes: &[u8]) -> Vec<Frame> {
        let mut deframer = Deframer::default();
        bytes.iter().filter_map(|&byte| deframer.push(byte)).collect()
    }

    #[test]
    fn escapes_are_undone_before_the_crc_is_checked() {
        let packet = [0, 0xFF, 0xFF, 0, 7, 3, 0x22, 100, b'~', b'}', 0];
        let crc = CRC.checksum(&[&[PACKET_WITH_ACK, 9], &packet[..]].concat()).to_le_bytes();
        let mut wire = vec![FLAG, PACKET_WITH_ACK, 9];
        wire.extend(&packet[..8]);
        wire.extend([ESCAPE, 0x5E, ESCAPE, 0x5D, 0, crc[0], crc[1], FLAG]);
        assert_eq!(frames(&wire), [Frame::Packet(Version::Two, packet.to_vec())]);
        let message = Message::parse(Version::Two, &packet).unwrap();
        assert_eq!((message.source, message.printed()), (7, Some(&b"~}"[..])));

        wire[5] ^= 1;
        assert_eq!(frames(&wire), [Frame::Damaged]);
    }

    #[test]
    fn a_frame_that_never_ends_takes_bounded_memory() {
        let mut deframer = Deframer::default();
        (0..100_000).for_each(|_| drop(deframer.push(1)));
        assert_eq!(deframer.pending(), MAX_FRAME + 1);
        assert_eq!(deframer.push(FLAG), Some(Frame::Damaged));
    }
}
