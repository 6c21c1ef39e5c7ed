//! A port at the wrong baud rate.

use crate::{built, example, ms, rig};
use motetrace_bridge::{Content, Control, Decoder, Entry, Opened, Options};
use motetrace_events::{Output, Summary};
use motetrace_lab::Recording;
use std::time::Duration;

const RATES: [u32; 6] = [9600, 19_200, 38_400, 57_600, 115_200, 230_400];

/// What a UART at `port` baud, which samples 16 times a bit, makes of bytes sent at `mote`.
fn misheard(recording: &Recording, mote: u32, port: u32) -> Vec<u8> {
    // Pauses are shortened to one that ends any byte.
    let mut line = Vec::new();
    let mut end = Duration::ZERO;
    for (time, bytes) in &recording.arrivals {
        if *time - end > Duration::from_secs(10) * (bytes.len() as u32 + 1) / 57_600 {
            line.extend([true; 300]);
        }
        end = *time;
        let bits = |&byte: &u8| (0..10).map(move |n| (512 | u16::from(byte) << 1) >> n & 1 == 1);
        line.extend(bytes.iter().flat_map(bits));
    }
    let level = |sample: usize| line.get(sample * mote as usize / 16 / port as usize).copied();
    let (mut heard, mut sample) = (Vec::new(), 1);
    while level(sample + 160).is_some() {
        if [sample - 1, sample, sample + 8].map(level) == [true, false, false].map(Some) {
            let bit = |n: usize| u8::from(level(sample + 24 + 16 * n).unwrap()) << n;
            heard.push((0..8).map(bit).sum());
            sample += 152;
        }
        sample += 1;
    }
    heard
}

/// The advice for these bytes.
fn advice(bytes: &[u8], port: u32, table: Option<&[u8]>) -> String {
    let opened =
        Control::Opened(Opened { name: "port".into(), baud: Some(port), ..Opened::default() });
    let table = table.map(|bytes| Content::Table { name: "sense.elf".into(), bytes: bytes.into() });
    let contents = [Content::Control(opened), Content::Bytes { source: 0, bytes: bytes.into() }];
    let mut decoder = Decoder::new(&Options::default(), Summary::default());
    let mut outputs = Vec::new();
    for content in table.into_iter().chain(contents) {
        outputs.extend_from_slice(decoder.push(&Entry { time: ms(9000), content }));
    }
    outputs.extend(decoder.finish().0);
    let helps = outputs.into_iter().filter_map(|output| match output {
        Output::Notice(notice) => notice.help,
        _ => None,
    });
    helps.collect()
}

#[test]
fn the_hint_names_the_rate_of_the_elf_file() {
    let firmware = example();
    let garbage = misheard(&firmware.run(0, ms(3000)).unwrap(), 57_600, 115_200);
    let advice = advice(&garbage, 115_200, Some(firmware.image.table.as_ref().unwrap().bytes()));
    assert!(advice.ends_with("sense.elf sends at 57600; pass --baud 57600"), "{advice}");
}

#[test]
fn without_an_elf_file_the_hint_names_the_likely_rate() {
    let mut text = built(rig("plain_text")).run(0, ms(200)).unwrap();
    text.arrivals = vec![(ms(200), text.wire().repeat(40))];
    let frames = example().run(0, ms(20_000)).unwrap();
    let tinyos = built(rig("tinyos_printf")).run(0, ms(200)).unwrap();
    let tinyos = (1..30).map(|n| (ms(200 * n), tinyos.wire())).collect();
    let tinyos = Recording { arrivals: tinyos, ..Recording::default() };
    let mut wrong = Vec::new();
    for (name, recording) in [("frames", frames), ("text", text), ("TinyOS", tinyos)] {
        for mote in RATES {
            // From a much faster mote, next to nothing arrives.
            for port in RATES.into_iter().filter(|&port| port != mote && mote <= 4 * port) {
                let advice = advice(&misheard(&recording, mote, port), port, None);
                let names = |before| advice.contains(&format!("{before} {mote}"));
                if !names("--baud") && !names("or else") {
                    wrong.push(format!("{name} at {mote}: {advice}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
