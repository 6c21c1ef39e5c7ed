//! Answers the packets of a TinyOS mote that ask for an ack, as TinyOS's own tools do.
//!
//! Such a packet has a sequence number after its protocol byte, and the ack is a frame with only that.

use super::{
    ACK, Deframer, ESCAPE, FLAG, Frame, OLD_ACK, OLD_PACKET_WITH_ACK, PACKET_WITH_ACK, enframe,
};

/// The protocol bytes of a packet that asks, and of its ack: in 1.x, and in 2.x.
const PROTOCOLS: [(u8, u8); 2] = [(OLD_PACKET_WITH_ACK, OLD_ACK), (PACKET_WITH_ACK, ACK)];
/// After so many damaged frames in a row, a port carries something else, in which one stretch of
/// 65,536 passes the CRC by chance. A mote that is wrongly passed over sends again.
const MAX_DAMAGED: u8 = 8;

/// Follows the bytes of one port.
#[derive(Default)]
pub struct Acknowledger {
    deframer: Deframer,
    /// The first bytes of the frame that is under way, as on the wire.
    start: Vec<u8>,
    damaged: u8,
}

impl Acknowledger {
    /// What to write to the port, after these bytes have come from it.
    pub fn answer(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut acks = Vec::new();
        for &byte in bytes {
            match self.deframer.push(byte) {
                Some(Frame::Damaged) => self.damaged = self.damaged.saturating_add(1),
                Some(_) if std::mem::take(&mut self.damaged) < MAX_DAMAGED => {
                    acks.extend(self.ack().unwrap_or_default());
                }
                _ => {}
            }
            if byte == FLAG {
                self.start.clear();
            } else if self.start.len() < 3 {
                self.start.push(byte);
            }
        }
        acks
    }

    fn ack(&self) -> Option<Vec<u8>> {
        let (protocol, sequence) = match self.start[..] {
            [protocol, ESCAPE, escaped] => (protocol, escaped ^ 0x20),
            [protocol, sequence, _] => (protocol, sequence),
            _ => return None,
        };
        let (_, ack) = PROTOCOLS.into_iter().find(|(asks, _)| *asks == protocol)?;
        Some(enframe(&[ack, sequence]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_comes_back_however_the_bytes_are_cut() {
        let mut port = Acknowledger::default();
        for (sequence, (asks, ack)) in (0..=255).flat_map(|n| PROTOCOLS.map(|it| (n, it))) {
            let wire = enframe(&[asks, sequence, 0, 0x7E, 5]);
            let answer = Vec::from_iter(wire.chunks(3).flat_map(|bytes| port.answer(bytes)));
            assert_eq!(answer, enframe(&[ack, sequence]));
        }
    }

    #[test]
    fn nothing_else_is_answered_not_even_a_chance_frame_in_other_data() {
        let asking = enframe(&[0x44, 1, 0, 5]);
        let mut damaged = asking.clone();
        damaged[4] ^= 1;
        let others =
            [enframe(&[0x45, 1, 0, 5]), enframe(&[0x43, 1]), damaged.repeat(8), asking.clone()];
        let mut port = Acknowledger::default();
        assert!(port.answer(&others.concat()).is_empty());
        assert_eq!(port.answer(&asking), enframe(&[0x43, 1]));
    }
}
