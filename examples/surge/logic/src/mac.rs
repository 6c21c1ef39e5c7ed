//! One hop, in IEEE 802.15.4 frames: waits for a clear channel, and retries until it is answered.

use crate::time::{Jitter, Time};
use heapless::Vec;

pub const BROADCAST: u16 = 0xFFFF;
pub const PAN: u16 = 0x0022;
pub const MAX_FRAME: usize = 127;

/// A data frame with two short addresses in one PAN. Its sequence number and those follow.
const DATA: [u8; 2] = [0x41, 0x88];
const ACK: [u8; 2] = [0x02, 0x00];
const ACK_REQUEST: u8 = 0x20;

pub const ATTEMPTS: u8 = 10;
/// The first backoff is below this many ticks, which is about the longest frame's time.
const BACKOFF: u16 = 32;
/// Ticks for all but the frame's own bytes: two turnarounds, preambles, the answer, and 1 ms more.
const ACK_WAIT: u16 = 16;

/// A transceiver that hears only its own address, broadcasts and acknowledgements.
pub trait Radio {
    /// Takes a frame without its checksum, and keeps it until the next.
    fn load(&mut self, frame: &[u8]);
    /// Begins to send that frame, unless the channel is busy.
    fn send_if_clear(&mut self) -> bool;
    /// Whether all of a frame has come in.
    fn has_frame(&mut self) -> bool;
    /// Takes that frame, and gives it without its checksum unless it is damaged.
    fn receive<'a>(&mut self, buffer: &'a mut [u8; MAX_FRAME]) -> Option<&'a [u8]>;
}

#[derive(Debug, PartialEq)]
pub enum Event<'a> {
    Received(&'a [u8]),
    /// The frame was acknowledged, or was a broadcast.
    Sent,
    Unanswered,
}

pub struct Mac<R> {
    pub(crate) radio: R,
    address: u16,
    sequence: u8,
    jitter: Jitter,
    sending: Option<Sending>,
}

struct Sending {
    wants_ack: bool,
    air_ticks: u16,
    attempts: u8,
    /// Otherwise it is backing off.
    on_air: bool,
    until: Time,
}

impl<R: Radio> Mac<R> {
    pub fn new(radio: R, address: u16) -> Self {
        let mut jitter = Jitter(!address);
        // An acknowledgement has no address, so neighbours had better not count alike.
        let sequence = jitter.below(256) as u8;
        Self { radio, address, sequence, jitter, sending: None }
    }

    /// When to poll next, unless it is idle: no frame is under way, and none has come.
    pub fn deadline(&mut self, now: Time) -> Option<Time> {
        self.radio.has_frame().then_some(now).or(self.sending.as_ref().map(|sending| sending.until))
    }

    /// The payload is `header` and then `body`. Call it only while this is idle.
    pub fn send(&mut self, now: Time, to: u16, header: &[u8], body: &[u8]) {
        self.sequence = self.sequence.wrapping_add(1);
        let wants_ack = to != BROADCAST;
        let start =
            [if wants_ack { DATA[0] | ACK_REQUEST } else { DATA[0] }, DATA[1], self.sequence];
        let addresses = [PAN, to, self.address].map(u16::to_le_bytes);
        let mut frame = Vec::<u8, MAX_FRAME>::new();
        for part in [&start, addresses.as_flattened(), header, body] {
            frame.extend_from_slice(part).unwrap_or_else(|_| panic!());
        }
        self.radio.load(&frame);
        // A byte takes 32 us, which is less than a quarter of a tick.
        let (air_ticks, until) = (frame.len() as u16 / 4, now + self.jitter.below(BACKOFF));
        self.sending = Some(Sending { wants_ack, air_ticks, attempts: 0, on_air: false, until });
    }

    pub fn poll<'a>(&mut self, now: Time, buffer: &'a mut [u8; MAX_FRAME]) -> Option<Event<'a>> {
        if !self.radio.has_frame() {
            return self.keep_sending(now);
        }
        let (&[low, high, sequence], rest) = self.radio.receive(buffer)?.split_first_chunk()?;
        match [low & !ACK_REQUEST, high] {
            DATA => rest.get(size_of::<[u16; 3]>()..).map(Event::Received),
            ACK if sequence == self.sequence => {
                self.sending.take_if(|sending| sending.on_air).map(|_| Event::Sent)
            }
            _ => None,
        }
    }

    fn keep_sending(&mut self, now: Time) -> Option<Event<'static>> {
        let sending = self.sending.as_mut().filter(|sending| now.has_reached(sending.until))?;
        if sending.on_air && (!sending.wants_ack || sending.attempts == ATTEMPTS) {
            let event = if sending.wants_ack { Event::Unanswered } else { Event::Sent };
            self.sending = None;
            return Some(event);
        }
        sending.on_air = !sending.on_air && self.radio.send_if_clear();
        if sending.on_air {
            sending.attempts += 1;
            sending.until = now + sending.air_ticks + ACK_WAIT;
        } else {
            // Senders that cannot hear each other collide until the window is wide enough.
            sending.until = now + 2 + self.jitter.below(BACKOFF << sending.attempts.min(3));
        }
        None
    }
}
