//! TinyOS 2.x's serial framing (TEP 113), and the Active Messages in it.
//!
//! A frame is `7E`, a protocol byte, a sequence number if it asks for an ack, the packet, a
//! CRC-16/XMODEM with its low byte first, and `7E`. In between, `7D` escapes `7D` and `7E`.

use motetrace_events::Packet;
use serde::{Deserialize, Serialize};

/// Begins and ends a frame.
pub const FLAG: u8 = 0x7E;
const ESCAPE: u8 = 0x7D;
const ACK: u8 = 0x43;
const PACKET_WITH_ACK: u8 = 0x44;
const PACKET: u8 = 0x45;
/// An Active Message's length is one byte, and its header and the framing take twelve more.
const MAX_FRAME: usize = 255 + 12;
const CRC: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM);

/// The Active Message type of TinyOS's `printf`.
const AM_PRINTF: u8 = 100;
/// That of our own components. It is free for any application, so a tag comes first in the data.
const AM_MOTETRACE: u8 = 0xE7;
const MOTETRACE_TAG: u8 = b'M';
const AM_HEADER_BYTES: usize = 8;

/// What stood between two flags.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    /// A packet, from its dispatch byte on.
    Packet(Vec<u8>),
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

    /// Whether those begin an Active Message that carries motetrace frames.
    pub fn is_in_tunnel(&self) -> bool {
        matches!(self.bytes[..], [PACKET, 0, _, _, _, _, _, _, AM_MOTETRACE, MOTETRACE_TAG, ..])
    }
}

fn check(frame: &[u8]) -> Frame {
    let intact =
        frame.split_last_chunk().filter(|(body, crc)| CRC.checksum(body).to_le_bytes() == **crc);
    match intact.map(|(body, _)| body) {
        Some([ACK, _]) => Frame::Ack,
        Some([PACKET, packet @ ..] | [PACKET_WITH_ACK, _, packet @ ..]) => {
            Frame::Packet(packet.to_vec())
        }
        _ => Frame::Damaged,
    }
}

/// An Active Message: a packet with dispatch byte 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    /// The node id of its sender. `printf` leaves it 0.
    pub source: u16,
    destination: u16,
    group: u8,
    kind: u8,
    data: &'a [u8],
}

impl<'a> Message<'a> {
    /// `None` if the packet is of another kind, or its length is wrong.
    pub fn parse(packet: &'a [u8]) -> Option<Self> {
        let (&[0, d1, d0, s1, s0, length, group, kind], data) = packet.split_first_chunk()? else {
            return None;
        };
        let (destination, source) = (u16::from_be_bytes([d1, d0]), u16::from_be_bytes([s1, s0]));
        (data.len() == usize::from(length)).then_some(Self {
            source,
            destination,
            group,
            kind,
            data,
        })
    }

    /// The text, if it is from `printf`. A line may span messages.
    pub fn printed(&self) -> Option<&'a [u8]> {
        (self.kind == AM_PRINTF).then(|| self.data.split(|&byte| byte == 0).next()).flatten()
    }

    /// The next bytes of the sender's stream of motetrace frames, if it carries that.
    pub fn tunnelled(&self) -> Option<&'a [u8]> {
        self.data.strip_prefix(&[MOTETRACE_TAG]).filter(|_| self.kind == AM_MOTETRACE)
    }
}

/// A packet as an item, with its header's fields if it is an Active Message.
pub fn describe(bytes: &[u8]) -> Packet {
    let header = Message::parse(bytes).map(|message| {
        vec![
            ("dest", message.destination),
            ("src", message.source),
            ("length", message.data.len() as u16),
            ("group", message.group.into()),
            ("type", message.kind.into()),
        ]
    });
    let header_bytes = if header.is_some() { AM_HEADER_BYTES } else { 0 };
    Packet { bytes: bytes.to_vec(), header: header.unwrap_or_default(), header_bytes }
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
        assert_eq!(frames(&wire), [Frame::Packet(packet.to_vec())]);
        let message = Message::parse(&packet).unwrap();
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
