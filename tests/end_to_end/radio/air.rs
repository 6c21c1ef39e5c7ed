//! Real motes' packets, carried to two base stations by a network that loses, repeats and delays them.

use super::{STEADY, sent_packets};
use crate::ms;
use fastrand::Rng;
use motetrace_bridge::{Content, Control, Decoder, Entry, Opened, Options};
use motetrace_events::Summary;
use motetrace_lab::{Firmware, Recording, Trace, simulate};
use motetrace_protocol::frame::Frame;
use motetrace_protocol::uart;
use std::time::Duration;

pub const NODES: [u16; 3] = [0x100 | STEADY, 0x200 | STEADY, 0x300 | STEADY];
/// When the power fails, in seconds.
pub const CUTS: [&[u64]; 3] = [&[], &[41], &[37, 70]];
pub const RUN: Duration = Duration::from_secs(110);

pub struct Field {
    pub firmware: Firmware,
    pub recordings: Vec<Recording>,
}

/// A packet at a base station.
#[derive(Clone)]
pub struct Heard {
    pub time: Duration,
    pub station: u16,
    /// Its sender's place in `NODES`, and when it left there.
    pub from: usize,
    pub left: Duration,
    pub packet: Vec<u8>,
}

impl Field {
    pub fn new(firmware: Firmware) -> Self {
        let motes = NODES.iter().zip(CUTS).zip([100.0, -100.0, 30.0]).map(|((&id, cuts), ppm)| {
            let mut mote = firmware.mote(id).unwrap();
            mote.power_cuts_ns = cuts.iter().map(|cut| cut * 1_000_000_000).collect();
            (mote.drift.cpu_ppm, mote.drift.crystal_ppm) = (ppm, ppm);
            mote
        });
        Self { recordings: simulate(motes.collect(), RUN).unwrap(), firmware }
    }

    /// Each packet once, after 20 ms.
    pub fn lossless(&self) -> Vec<Heard> {
        let all = self.recordings.iter().enumerate().flat_map(|(from, recording)| {
            let heard =
                move |(left, packet)| Heard { time: left + ms(20), station: 0, from, left, packet };
            sent_packets(recording).into_iter().map(heard)
        });
        all.collect()
    }

    /// A fifth is lost, and a fifth of the rest comes twice. Every sixth copy takes up to 4 s.
    pub fn lossy(&self, seed: u64) -> Vec<Heard> {
        let mut random = Rng::with_seed(seed);
        let copies = self.lossless().into_iter().flat_map(|heard| {
            let count = if random.f64() < 0.2 { 0 } else { 1 + usize::from(random.f64() < 0.2) };
            let copy = |_| {
                let delay =
                    if random.u8(..6) == 0 { random.u64(..4000) } else { random.u64(8..60) };
                Heard { time: heard.left + ms(delay), station: random.u16(..2), ..heard.clone() }
            };
            Vec::from_iter((0..count).map(copy))
        });
        copies.collect()
    }

    pub fn preamble(&self) -> Vec<Entry> {
        let bytes = self.firmware.image.table.as_ref().unwrap().bytes().into();
        let opened = [0, 1].map(|source| {
            let name = format!("station {source}");
            let opened = Opened { source, name, baud: Some(57_600), ..Opened::default() };
            Content::Control(Control::Opened(opened))
        });
        let contents = opened.into_iter().chain([Content::Table { name: "elf".into(), bytes }]);
        contents.map(|content| Entry { time: Duration::ZERO, content }).collect()
    }

    pub fn decode(&self, heard: &[Heard]) -> Trace {
        Trace::of(decoder(), self.preamble().into_iter().chain(entries(heard)))
    }
}

pub fn decoder() -> Decoder {
    Decoder::new(&Options::default(), Summary::default())
}

/// What the host gets. Each frame comes in two reads.
pub fn entries(heard: &[Heard]) -> Vec<Entry> {
    let mut heard = heard.to_vec();
    heard.sort_by_key(|heard| heard.time);
    let mut free = [Duration::ZERO; 2];
    let reads = heard.iter().flat_map(|heard| {
        let wire = uart::encode(&Frame::Relayed(&heard.packet)).unwrap();
        [&wire[..9], &wire[9..]].map(|bytes| {
            let time = &mut free[usize::from(heard.station)];
            *time = heard.time.max(*time) + Duration::from_secs(10) * bytes.len() as u32 / 57_600;
            Entry {
                time: *time,
                content: Content::Bytes { source: heard.station, bytes: bytes.into() },
            }
        })
    });
    let ticks = (1..1300).map(|n| Entry { time: ms(n * 100), content: Content::Tick });
    let mut entries = Vec::from_iter(reads.chain(ticks));
    entries.sort_by_key(|entry| entry.time);
    entries
}
