//! Makes the frames that a mote would send, for runs that are too long or too wide to simulate.

use crate::Firmware;
use motetrace_protocol::frame::{Clock, Frame, Hello, Records};
use motetrace_protocol::{Identity, VERSION, table, uart};
use std::time::Duration;
use xtask::Result;

const CLOCK: Clock = Clock { cpu: true, hz: 7_372_800, shift: 6 };

/// A mote that passes one trace point. Its arguments are noise, which does not compress.
#[derive(Clone, Debug)]
pub struct Talker {
    node: u16,
    identity: Identity,
    id: u8,
    argument_bytes: usize,
    boot: u16,
    booted: Duration,
    sent: u32,
    noise: u64,
}

impl Talker {
    /// One that runs `firmware` from the run's start. `point` must have a one-byte id.
    pub fn new(firmware: &Firmware, point: &str, node: u16) -> Result<Self> {
        let table = firmware.image.table.as_ref().ok_or("the firmware has no table")?;
        let found = table.entries().find_map(|entry| match entry {
            table::Entry::TracePoint(found) if found.name == point => Some(found),
            _ => None,
        });
        let point = found.ok_or("the firmware has no such trace point")?;
        Ok(Self {
            node,
            identity: table.identity(),
            id: point.id.try_into()?,
            argument_bytes: point.arguments().map(|(_, kind)| usize::from(kind.size())).sum(),
            boot: 1,
            booted: Duration::ZERO,
            sent: 0,
            noise: node.into(),
        })
    }

    /// What one record takes in a frame.
    pub fn record_bytes(&self) -> usize {
        3 + self.argument_bytes
    }

    /// Starts it again at this time of the run.
    pub fn reboot(&mut self, time: Duration) {
        (self.boot, self.booted, self.sent) = (self.boot + 1, time, 0);
    }

    /// Its hello, as on the wire.
    pub fn hello(&self) -> Vec<u8> {
        let Self { node, boot, identity: Identity(identity), .. } = *self;
        wire(&Frame::Hello(Hello {
            version: VERSION,
            node,
            boot,
            identity,
            clock: CLOCK,
            reset: 0,
        }))
    }

    /// What it sends `now` for a few records that were made at these times of the run.
    pub fn frames(&mut self, times: impl IntoIterator<Item = Duration>, now: Duration) -> Vec<u8> {
        let (times, now) =
            (Vec::from_iter(times.into_iter().map(|t| self.ticks(t))), self.ticks(now));
        let (mut bytes, mut records) = (Vec::new(), Vec::new());
        for times in times.chunk_by(|a, b| a >> 16 == b >> 16) {
            records.clear();
            for &time in times {
                records.push(self.id);
                records.extend((time as u16).to_le_bytes());
                records.extend((0..self.argument_bytes).map(|_| self.random()));
            }
            bytes.extend(wire(&Frame::Records(Records {
                node: self.node,
                boot: self.boot,
                stamp: self.identity.stamp(),
                wraps: (times[0] >> 16) as u32,
                sent: self.sent,
                dropped: 0,
                age: (now - times[0] + 1) as u32,
                records: &records,
            })));
            self.sent = self.sent.wrapping_add(times.len() as u32);
        }
        bytes
    }

    fn ticks(&self, time: Duration) -> u64 {
        let ticks_a_second = u64::from(CLOCK.hz >> CLOCK.shift);
        time.saturating_sub(self.booted).as_micros() as u64 * ticks_a_second / 1_000_000
    }

    fn random(&mut self) -> u8 {
        self.noise = self.noise.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.noise >> 56) as u8
    }
}

fn wire(frame: &Frame<'_>) -> Vec<u8> {
    uart::encode(frame).expect("a few records fit in a frame").to_vec()
}
