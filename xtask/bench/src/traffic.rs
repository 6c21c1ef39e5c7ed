//! A serial line that a mote keeps full.

use motetrace_lab::{Firmware, Talker};
use std::sync::Arc;
use std::time::Duration;
use xtask::{Result, avr};

pub const BAUD: u32 = 57_600;
/// As an FTDI adapter delivers.
pub const BATCH: Duration = Duration::from_millis(16);
pub const BATCHES_A_TICK: u32 = 6;
/// About what the library puts in one frame under load.
const FRAME_BYTES: usize = 140;

/// Its trace points are `sample`, with a `u16`, and `send`, with seven bytes.
pub fn firmware() -> Result<Arc<Firmware>> {
    Firmware::build(&avr::Build::new("xtask/bench/firmware", "with_motetrace"))
}

pub struct Line {
    talker: Talker,
    /// What has been framed but is not across yet.
    pending: Vec<u8>,
    framed: u64,
    /// When the last frame and the last hello were made.
    last: [Duration; 2],
}

impl Line {
    pub fn new(talker: Talker) -> Self {
        let pending = talker.hello();
        Self { talker, framed: pending.len() as u64, pending, last: Default::default() }
    }

    /// The bytes that have crossed it by `now`, and were not taken before.
    pub fn take(&mut self, now: Duration) -> Vec<u8> {
        let crossed = now.as_micros() as u64 * u64::from(BAUD / 10) / 1_000_000;
        while self.framed < crossed {
            let time = Duration::from_micros(self.framed * 1_000_000 / u64::from(BAUD / 10));
            let (since, count) = (self.last[0], (FRAME_BYTES / self.talker.record_bytes()) as u32);
            let mut bytes =
                self.talker.frames((0..count).map(|n| since + (time - since) * n / count), time);
            self.last[0] = time;
            if time.as_secs() > self.last[1].as_secs() {
                self.last[1] = time;
                bytes.extend(self.talker.hello());
            }
            self.framed += bytes.len() as u64;
            self.pending.extend(bytes);
        }
        let ahead = (self.framed - crossed) as usize;
        self.pending.drain(..self.pending.len() - ahead).collect()
    }
}
