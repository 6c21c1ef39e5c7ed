//! Streams that no well-behaved mote sends.

use motetrace_bridge::{Content, Control, Decoder, Entry, Opened, Options};
use motetrace_events::{Item, Kind, Output, Summary};
use motetrace_image::Table;
use motetrace_protocol::frame::{Clock, Frame, Hello, Pulse, Records};
use motetrace_protocol::{Identity, uart};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::time::Duration;

/// The trace point `tick`, with id 0 and no arguments.
const TABLE: &[u8] = b"\x01\x01\x14\0\0\0\0\x17\x5a\0\x02\x01\0\0\0tick\0\0a\0\0";

fn identity() -> Identity {
    Table::parse(TABLE.into()).unwrap().identity()
}

/// The pieces arrive a second apart.
fn decode(pieces: &[Vec<u8>]) -> Vec<Item> {
    let opened =
        Control::Opened(Opened { name: "port".into(), baud: Some(57_600), ..Opened::default() });
    let table = Content::Table { name: "elf".into(), bytes: TABLE.into() };
    let bytes = pieces.iter().map(|bytes| Content::Bytes { source: 0, bytes: bytes.clone() });
    let contents = [table, Content::Control(opened)].into_iter().chain(bytes);
    let mut decoder = Decoder::new(&Options::default(), Summary::default());
    let mut outputs = Vec::new();
    for (second, content) in (0..).zip(contents) {
        let time = Duration::from_secs(second);
        outputs.extend_from_slice(decoder.push(&Entry { time, content: Content::Tick }));
        outputs.extend_from_slice(decoder.push(&Entry { time, content }));
    }
    outputs.extend(decoder.finish().0);
    let items = outputs.into_iter().filter_map(|output| match output {
        Output::Item(item) => Some(item),
        _ => None,
    });
    items.collect()
}

fn story(pieces: &[Vec<u8>]) -> Vec<String> {
    let words = decode(pieces).into_iter().map(|item| match item.kind {
        Kind::Event(event) => event.point.name.clone(),
        Kind::Text(text) => text.text,
        Kind::Packet(_) => "packet".into(),
        Kind::Gap(_) => "gap".into(),
        Kind::Boot(_) => "boot".into(),
    });
    words.collect()
}

fn hello(boot: u16, hz: u32, shift: u8) -> Vec<u8> {
    let (identity, clock) = (identity().0, Clock { cpu: true, hz, shift });
    let hello = Hello { version: 1, node: 1, boot, identity, clock, reset: 0 };
    uart::encode(&Frame::Hello(hello)).unwrap().to_vec()
}

fn records(boot: u16, [wraps, sent, dropped]: [u32; 3], records: &[u8]) -> Vec<u8> {
    let records =
        Records { node: 1, boot, stamp: identity().stamp(), wraps, sent, dropped, age: 1, records };
    uart::encode(&Frame::Records(records)).unwrap().to_vec()
}

/// A packet of TinyOS's printf. None of those here needs an escape.
fn printf(text: &str) -> Vec<u8> {
    let header = [0x45, 0, 0xFF, 0xFF, 0, 0, text.len() as u8, 0, 100];
    let body = [&header, text.as_bytes()].concat();
    let crc = crc::Crc::<u16>::new(&crc::CRC_16_XMODEM).checksum(&body);
    [&[0x7E], &body[..], &crc.to_le_bytes(), &[0x7E]].concat()
}

#[test]
fn frames_are_found_after_a_boot_loaders_banner() {
    let banner = b"Boot loader 1.0 ~ ready\r\n".to_vec();
    let ours = [hello(1, 8, 0), records(1, [0; 3], &[0, 1, 0])].concat();
    for (frames, expected) in [(printf("hi there\n"), &["hi there"][..]), (ours, &["boot", "tick"])]
    {
        let expected = [&["Boot loader 1.0 ~ ready"], expected].concat();
        assert_eq!(story(&[banner.clone(), frames.clone()]), expected);
        assert_eq!(story(&[[banner.clone(), frames].concat()]), expected);
    }
}

#[test]
fn text_with_the_nul_of_each_string_is_text() {
    let lines = Vec::from_iter((0..200).map(|n| format!("reading {n} is fine")));
    let pieces = Vec::from_iter(lines.iter().map(|line| format!("{line}\n\0").into_bytes()));
    assert_eq!(story(&pieces), lines);
    assert_eq!(story(&[pieces.concat()]), lines);
}

#[test]
fn totals_that_go_back_before_the_hello_are_a_new_boot() {
    let three = [0, 1, 0, 0, 2, 0, 0, 3, 0];
    let pieces = [records(0, [0, 0, 0], &three), records(0, [0, 1, 0], &[0, 4, 0]), hello(0, 8, 0)];
    assert_eq!(story(&pieces), ["boot", "tick", "tick", "tick", "boot", "gap", "tick"]);
}

#[test]
fn the_totals_and_the_time_go_on_past_their_32_bits() {
    let (two, last) = ([0, 1, 0, 0, 2, 0], u32::MAX);
    let before = records(1, [last, last, last - 1], &two);
    let items = decode(&[hello(1, 65_536, 0), before, records(1, [0, 4, 3], &two)]);
    let (mut cycles, mut lost) = (Vec::new(), Vec::new());
    for item in items.iter().skip_while(|item| !matches!(item.kind, Kind::Event(_))) {
        match &item.kind {
            Kind::Event(event) => cycles.push(event.cycles.unwrap()),
            Kind::Gap(gap) => lost.push(gap.lost.unwrap()),
            other => panic!("{other:?}"),
        }
    }
    let wrap = 1 << 48;
    assert_eq!(cycles, [wrap - 65_535, wrap - 65_534, wrap + 1, wrap + 2]);
    lost.sort();
    assert_eq!(lost, [3, 5]);
}

#[test]
fn enums_with_one_key_are_not_taken_for_each_other() {
    let entry = |kind: u8, body: &[u8]| [&[1, kind, body.len() as u8, 0], body].concat();
    let table = [
        entry(1, b"\0\0\x01\x17\x5a\0\x02\x01\0\0\0set\0\0a\0to:enum#77,\0"),
        entry(2, b"M\0\0\0mode\0\x00OFF\0\x01ON\0"),
        entry(2, b"M\0\0\0role\0\x00LEAF\0"),
    ]
    .concat();
    let identity = Table::parse(table.clone()).unwrap().identity();
    let clock = Clock { cpu: true, hz: 8, shift: 0 };
    let hello = Hello { version: 1, node: 1, boot: 1, identity: identity.0, clock, reset: 0 };
    let (stamp, records) = (identity.stamp(), &[0, 1, 0, 0, 0, 2, 0, 1]);
    let records =
        Records { node: 1, boot: 1, stamp, wraps: 0, sent: 0, dropped: 0, age: 1, records };
    let bytes = [Frame::Hello(hello), Frame::Records(records)]
        .map(|it| uart::encode(&it).unwrap().to_vec())
        .concat();

    let mut decoder = Decoder::new(&Options::default(), Summary::default());
    let mut seen = Vec::new();
    for content in
        [Content::Table { name: "elf".into(), bytes: table }, Content::Bytes { source: 0, bytes }]
    {
        for output in decoder.push(&Entry { time: Duration::ZERO, content }) {
            match output {
                Output::Notice(notice) => seen.push(notice.message.clone()),
                Output::Item(Item { kind: Kind::Event(event), .. }) => {
                    seen.push(event.values[0].to_string())
                }
                _ => {}
            }
        }
    }
    assert!(seen[0].contains("`mode` and `role` have the same key"), "{seen:?}");
    assert_eq!(seen[1..], ["0", "ON"]);
}

fn any_frame() -> impl Strategy<Value = Vec<u8>> {
    let number = || prop_oneof![0..5u32, any::<u32>(), u32::MAX - 3..];
    let totals = || [number(), number(), number()];
    let byte = prop_oneof![3 => Just(0), 1 => 0xF0u8.., 1 => any::<u8>()];
    let pulse = |(boot, ticks, [wraps, sent, dropped]): (u16, u16, [u32; 3])| {
        let pulse = Pulse { node: 1, boot, stamp: identity().stamp(), ticks, wraps, sent, dropped };
        uart::encode(&Frame::Pulse(pulse)).unwrap().to_vec()
    };
    prop_oneof![
        (0..2u16, number(), 0..18u8).prop_map(|(boot, hz, shift)| hello(boot, hz, shift)),
        (0..2u16, any::<u16>(), totals()).prop_map(pulse),
        (0..2u16, totals(), prop::collection::vec(byte, 0..13))
            .prop_map(|(boot, totals, bytes)| records(boot, totals, &bytes)),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn intact_frames_in_any_order_never_turn_time_back(frames in prop::collection::vec(any_frame(), 0..14)) {
        prop_assert!(decode(&frames).is_sorted_by_key(|item| item.time));
    }
}
