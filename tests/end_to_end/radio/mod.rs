//! Tracing over a radio: the packets that a mote makes, and the timeline that the host makes of them.

mod air;
mod checkpoints;
mod packets;
mod timeline;

use motetrace_lab::{Firmware, Recording};
use std::time::Duration;
use xtask::c::Build;

const STEADY: u16 = 0;
const FLOODS: u16 = 1;
const LOSES_ITS_ROUTE: u16 = 2;
const HANGS: u16 = 3;
const TRIGGERS: u16 = 4;
const RESENDS: u16 = 5;
const RELAYS: u16 = 6;
const KEEPS_TRIGGERING: u16 = 7;
const HANGS_CUT_OFF: u16 = 8;
const CABLED: u16 = 0x8000;

fn node(payload: u8, budget: u16) -> Build {
    let build = Build::new("tests/end_to_end/radio/node.c").flag(&format!("-DPAYLOAD={payload}"));
    build.with("TRANSPORT", "radio").with("BUDGET", budget)
}

fn run(firmware: &Firmware, role: u16, seconds: u64) -> Recording {
    firmware.run(role, Duration::from_secs(seconds)).unwrap()
}

/// Each packet, and when it had left the mote.
fn sent_packets(recording: &Recording) -> Vec<(Duration, Vec<u8>)> {
    let mut bytes =
        recording.arrivals.iter().flat_map(|(time, bytes)| bytes.iter().map(|&byte| (*time, byte)));
    let packets = std::iter::from_fn(|| {
        let (_, length) = bytes.next()?;
        let (times, packet): (Vec<_>, Vec<_>) = bytes.by_ref().take(length.into()).unzip();
        (packet.len() == usize::from(length)).then(|| (*times.last().unwrap(), packet))
    });
    packets.collect()
}
