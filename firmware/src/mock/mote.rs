//! The mock's ring and link. Its frames come from postcard, not from the mote's hand-tuned drain.

use super::site::Sites;
use crate::config::{CLOCK_HZ, NODE, RING, SHIFT, TIMER_HZ};
use core::cell::RefCell;
use motetrace_protocol::frame::{Clock, Frame, Hello, Pulse, Records};
use motetrace_protocol::record::{MAX_ARGUMENT_BYTES, TEXT};
use motetrace_protocol::{Identity, VERSION, uart};
use std::vec::Vec;

const BOOT: u16 = 1;
const IDENTITY: Identity = Identity::EMPTY;

std::thread_local! {
    static MOTE: RefCell<Mote> = RefCell::new(Mote::booted());
}

/// Does nothing while the thread's locals are being dropped.
pub fn with<R: Default>(action: impl FnOnce(&mut Mote) -> R) -> R {
    MOTE.try_with(|mote| action(&mut mote.borrow_mut())).unwrap_or_default()
}

pub fn reset() {
    MOTE.set(Mote::booted());
}

pub fn start() {}

pub fn request(flags: u8) {
    if flags != 0 {
        flush();
    }
}

pub fn seize() {}

pub fn trigger() {}

pub fn flush() {
    with(Mote::drain);
}

pub fn deepest_sleep() -> u8 {
    1
}

pub fn node_id() -> u16 {
    NODE
}

pub fn reset_flags() -> u8 {
    0
}

pub fn record_text(text: &[u8]) {
    with(|mote| mote.record(&[TEXT], &[&[text.len() as u8], text].concat()));
}

pub fn peek(flags: u8) -> Option<u8> {
    request(flags);
    with(|mote| mote.wire.get(mote.polled).copied())
}

pub fn take() {
    with(|mote| mote.polled += 1);
}

pub fn packet(_: &mut [u8]) -> usize {
    0
}

pub fn may_resend() -> bool {
    true
}

pub fn relay(packet: &[u8]) -> bool {
    with(|mote| mote.send(&Frame::Relayed(packet)));
    true
}

struct Waiting {
    time: u64,
    bytes: heapless::Vec<u8, { 4 + MAX_ARGUMENT_BYTES }>,
}

#[derive(Default)]
pub struct Mote {
    pub time: u64,
    pub dropped: u32,
    pub wire: Vec<u8>,
    pub sites: Sites,
    ring: Vec<Waiting>,
    sent: u32,
    /// The drops that frames have reported. While there are more, the ring is closed.
    reported: u32,
    stalled: bool,
    read: usize,
    /// How much of the wire a transport has taken.
    polled: usize,
}

impl Mote {
    fn booted() -> Self {
        let mut mote = Self::default();
        mote.send(&Frame::Hello(Hello {
            version: VERSION,
            node: NODE,
            boot: BOOT,
            identity: IDENTITY.0,
            clock: Clock { cpu: TIMER_HZ == CLOCK_HZ, hz: TIMER_HZ, shift: SHIFT },
            reset: 0,
        }));
        mote
    }

    pub fn record(&mut self, id: &[u8], arguments: &[u8]) {
        let ticks = (self.time as u16).to_le_bytes();
        let bytes = [id, &ticks, arguments].into_iter().flatten().copied().collect();
        let record = Waiting { time: self.time, bytes };
        let used: usize = self.ring.iter().chain([&record]).map(|r| r.bytes.len()).sum();
        if used < RING && self.dropped == self.reported {
            self.ring.push(record);
        } else {
            self.dropped = self.dropped.wrapping_add(1);
        }
        self.stall(self.stalled);
    }

    pub fn stall(&mut self, stalled: bool) {
        self.stalled = stalled;
        if !stalled {
            self.drain();
        }
    }

    /// The bytes that no earlier call returned.
    pub fn unread(&mut self) -> Vec<u8> {
        let start = core::mem::replace(&mut self.read, self.wire.len());
        self.wire[start..].to_vec()
    }

    fn drain(&mut self) {
        let (node, boot, stamp) = (NODE, BOOT, IDENTITY.stamp());
        for Waiting { time, bytes } in core::mem::take(&mut self.ring) {
            let (wraps, sent, dropped) = ((time >> 16) as u32, self.sent, self.reported);
            let records = &bytes;
            self.send(&Frame::Records(Records {
                node,
                boot,
                stamp,
                wraps,
                sent,
                dropped,
                age: 1,
                records,
            }));
            self.sent = sent.wrapping_add(1);
        }
        if self.reported != self.dropped {
            self.reported = self.dropped;
            let (ticks, wraps) = (self.time as u16, (self.time >> 16) as u32);
            let (sent, dropped) = (self.sent, self.dropped);
            self.send(&Frame::Pulse(Pulse { node, boot, stamp, ticks, wraps, sent, dropped }));
        }
    }

    fn send(&mut self, frame: &Frame<'_>) {
        // One record always fits a frame.
        self.wire.extend(uart::encode(frame).into_iter().flatten());
    }
}
