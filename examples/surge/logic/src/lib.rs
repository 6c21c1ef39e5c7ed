//! Surge: each node takes a reading every 2 s, and a tree of nodes carries it to the base station.
//!
//! Nothing here touches the ATmega, so it is tested on the host.
#![cfg_attr(not(test), no_std)]

pub mod cc2420;
mod mac;
mod outbox;
mod packet;
mod time;
mod tree;

pub use mac::Radio;
pub use time::{TICKS_A_SECOND, Time};
pub use tree::BASE;

use mac::{BROADCAST, Event, MAX_FRAME, Mac};
use motetrace::trace;
use outbox::Outbox;
use packet::{Header, Kind};
use time::Jitter;
use tree::Tree;

const PERIOD: u16 = 2 * TICKS_A_SECOND;
/// Within this time a node tells its neighbours of a route that it has found or lost, and asks
/// motetrace for a packet.
const SOON: u16 = TICKS_A_SECOND / 8;

pub struct Node<R> {
    id: u16,
    mac: Mac<R>,
    tree: Tree,
    outbox: Outbox,
    jitter: Jitter,
    seq: u16,
    sample_at: Time,
    beacon_at: Time,
    /// What the MAC was given last, and for whom.
    under_way: (Kind, u16),
    frame: [u8; MAX_FRAME],
}

impl<R: Radio> Node<R> {
    pub fn new(id: u16, radio: R, now: Time) -> Self {
        let mut jitter = Jitter(id);
        Self {
            id,
            mac: Mac::new(radio, id),
            tree: Tree::new(id),
            outbox: Outbox::new(id),
            seq: 0,
            sample_at: now + PERIOD / 2 + jitter.below(PERIOD),
            beacon_at: now + SOON + jitter.below(SOON),
            jitter,
            under_way: (Kind::Beacon, BROADCAST),
            frame: [0; MAX_FRAME],
        }
    }

    /// Does what is due. Call it again when a frame has come, or at the time that it gives.
    pub fn step(&mut self, now: Time, sensor: impl FnOnce() -> Option<u16>) -> Time {
        let had_route = self.tree.parent().is_some();
        if now.has_reached(self.sample_at) {
            self.sample_at = self.sample_at + PERIOD;
            sensor().into_iter().for_each(|reading| self.send(reading));
            self.tree.tick();
            self.outbox.tick();
        }
        self.serve_radio(now);
        if self.tree.parent().is_some() != had_route {
            self.beacon_at = now + self.jitter.below(SOON);
        }
        if self.id == BASE {
            self.outbox.relay_trace();
        }
        if self.mac.deadline(now).is_none() {
            self.start_frame(now);
        }
        let when_idle = self.beacon_at.earlier(now + SOON);
        self.mac.deadline(now).unwrap_or(when_idle).earlier(self.sample_at)
    }

    #[inline(never)] // So that a probe can find it.
    fn send(&mut self, reading: u16) {
        trace!(send, origin: u16 = self.id, seq: u16 = self.seq, reading: u16);
        let (origin, seq) = (self.id, self.seq);
        self.outbox.add_reading(Header { kind: Kind::Reading, origin, seq, hops: 0 }, reading);
        self.seq = seq.wrapping_add(1);
    }

    fn serve_radio(&mut self, now: Time) {
        let (kind, to) = self.under_way;
        match self.mac.poll(now, &mut self.frame) {
            Some(Event::Received(payload)) => match Header::parse(payload) {
                Some((Header { kind: Kind::Beacon, origin, seq, hops }, _)) => {
                    self.tree.hear(origin, seq, hops);
                }
                Some((header, body)) => self.outbox.receive(header, body),
                None => {}
            },
            Some(Event::Sent) => self.outbox.remove(kind),
            Some(Event::Unanswered) => {
                self.outbox.keep(kind);
                if self.tree.parent() == Some(to) {
                    self.tree.lose_parent();
                }
            }
            None => {}
        }
    }

    fn start_frame(&mut self, now: Time) {
        let (to, header, body) = if now.has_reached(self.beacon_at) {
            self.beacon_at = now + PERIOD * 3 / 4 + self.jitter.below(PERIOD / 2);
            let (seq, hops) = self.tree.beacon();
            (BROADCAST, Header { kind: Kind::Beacon, origin: self.id, seq, hops }, &[][..])
        } else if let Some(parent) = self.tree.parent()
            && let Some((header, body)) = self.outbox.next()
        {
            (parent, header, body)
        } else {
            return;
        };
        self.mac.send(now, to, &header.to_bytes(), body);
        self.under_way = (header.kind, to);
    }
}

#[cfg(test)]
mod tests;
