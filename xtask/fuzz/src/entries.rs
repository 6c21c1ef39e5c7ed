//! A run's entries in a form with no CRC and no compression, which would stop nearly every mutant.
//!
//! Each is [`SEPARATOR`], a letter for its kind, its time as eight bytes, and its data.

use crate::{accepted, files};
use motetrace_bridge::capture::Writer;
use motetrace_bridge::probe::Hit;
use motetrace_bridge::{Content, Decoder, Entry, Options, Relayed};
use motetrace_events::{Output, Summary};
use motetrace_formats::tinyos;
use motetrace_protocol::uart;
use std::time::Duration;

const SEPARATOR: &[u8] = b"\n@@";

pub fn spell(kind: u8, time: Duration, data: &[u8]) -> Vec<u8> {
    [SEPARATOR, &[kind], &motetrace_events::nanos(time).to_le_bytes(), data].concat()
}

fn read(mut bytes: &[u8]) -> Vec<Entry> {
    let mut entries = Vec::new();
    while let Some(at) = bytes.windows(SEPARATOR.len()).rposition(|it| it == SEPARATOR) {
        entries.extend(entry(&bytes[at + SEPARATOR.len()..]));
        bytes = &bytes[..at];
    }
    entries.reverse();
    entries
}

fn entry(bytes: &[u8]) -> Option<Entry> {
    let (kind, rest) = bytes.split_first()?;
    let (time, data) = rest.split_first_chunk()?;
    let (time_ns, bytes) = (u64::from_le_bytes(*time), data.to_vec());
    let content = match kind {
        b'm' => Content::Bytes { source: 0, bytes: uart::encode_message(data).ok()?.to_vec() },
        b'a' => Content::Bytes { source: 1, bytes: tinyos::enframe(data) },
        b'b' => Content::Bytes { source: 2, bytes },
        b'r' => {
            let (arrived, rest) = data.split_first_chunk()?;
            let (delay, message) = rest.split_first_chunk()?;
            Content::Relayed(Relayed {
                source: 0,
                arrived_ns: i64::from_le_bytes(*arrived),
                least_delay_ns: u64::from_le_bytes(*delay),
                bytes: uart::encode_message(message).ok()?.to_vec(),
            })
        }
        b'p' => Content::Probe(Hit { node: 1, id: 0, time_ns, cycles: time_ns, bytes }),
        b'c' => Content::Control(serde_json::from_slice(data).ok()?),
        b'e' => Content::Table { name: "elf".into(), bytes },
        b'k' => Content::Checkpoint(bytes),
        b'h' => Content::Hole { offset: 0 },
        _ => Content::Tick,
    };
    Some(Entry { time: Duration::from_nanos(time_ns), content })
}

/// Without the back ends, which would take most of the time.
pub fn decode(bytes: &[u8]) -> bool {
    let mut decoder = Decoder::new(&Options::default(), Summary::default());
    let mut outputs = Vec::new();
    for entry in read(bytes) {
        if let Content::Checkpoint(state) = &entry.content {
            accepted(decoder.resume(state));
        }
        outputs.extend_from_slice(decoder.push(&entry));
    }
    decoder.vitals();
    outputs.extend(decoder.finish().0);
    outputs.iter().any(|output| matches!(output, Output::Item(_)))
}

pub fn store_and_replay(bytes: &[u8]) -> bool {
    let mut file = Vec::new();
    let mut writer = Writer::new(&mut file, &[]).unwrap();
    read(bytes).iter().for_each(|entry| writer.write(entry).unwrap());
    writer.finish().unwrap();
    files::replay(&file)
}
