//! Puts a frame into serial Active Messages, for a mote on which TinyOS owns the UART.

use super::{AM_MOTETRACE, MOTETRACE_TAG, PACKET_WITH_ACK, enframe};

/// TinyOS's usual payload, less the tag.
const PIECE_BYTES: usize = 27;

/// The bytes for the wire. Each packet asks for an ack, since TinyOS takes no others.
pub fn tunnel(frame: &[u8]) -> Vec<u8> {
    let mut wire = Vec::new();
    for (number, piece) in (0..).zip(frame.chunks(PIECE_BYTES)) {
        // An Active Message to all, from address 0 in group 0.
        let length = piece.len() as u8 + 1;
        let header =
            [PACKET_WITH_ACK, number, 0, 0xFF, 0xFF, 0, 0, length, 0, AM_MOTETRACE, MOTETRACE_TAG];
        wire.extend(enframe(&[&header, piece].concat()));
    }
    wire
}

#[cfg(test)]
mod tests {
    use crate::tinyos::{Deframer, Frame, Message};

    #[test]
    fn the_reader_of_active_messages_gets_the_frame_back() {
        let (frame, mut deframer) = (Vec::from_iter(0x50..0x95), Deframer::default());
        let pieces = super::tunnel(&frame).into_iter().filter_map(|byte| deframer.push(byte));
        let pieces = pieces.map(|piece| {
            let Frame::Packet(version, packet) = piece else { panic!("{piece:?}") };
            Message::parse(version, &packet).unwrap().tunnelled().unwrap().to_vec()
        });
        assert_eq!(Vec::from_iter(pieces), Vec::from_iter(frame.chunks(27)));
    }
}
