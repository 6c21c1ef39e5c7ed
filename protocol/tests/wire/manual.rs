//! Keeps `docs/protocol.md` true: its examples are the bytes whose meaning the other tests check.

use crate::examples::{self, FRAMES};
use crate::hex;
use motetrace_protocol::{MAX_RECORD_BYTES, record, uart};
use std::collections::BTreeMap;

fn manual() -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/protocol.md");
    std::fs::read_to_string(path).expect(path)
}

/// The bytes of each code block that starts with `hex NAME`, by that name.
fn blocks(manual: &str) -> BTreeMap<String, Vec<u8>> {
    let mut blocks = BTreeMap::new();
    let mut lines = manual.lines();
    while let Some(name) = lines.find_map(|line| line.strip_prefix("```hex ")) {
        let block = lines.by_ref().take_while(|&line| line != "```");
        let bytes = block.flat_map(|line| hex(line.split_once('#').map_or(line, |split| split.0)));
        assert_eq!(blocks.insert(name.into(), bytes.collect()), None, "two blocks are {name}");
    }
    blocks
}

#[test]
fn the_manuals_examples_are_the_tested_ones() {
    let frames = FRAMES.into_iter().flat_map(|example| {
        [(example.name.into(), example.message), (format!("{}-uart", example.name), example.uart)]
    });
    let others = [
        ("reserved-records", examples::RESERVED_RECORDS),
        ("send-entry", examples::SEND_ENTRY),
        ("tx-entry", examples::TX_ENTRY),
        ("enum-entry", examples::ENUM_ENTRY),
        ("build-entry", examples::BUILD_ENTRY),
        ("control-entry", examples::CONTROL_ENTRY),
        ("identity", examples::FLASH),
    ];
    let mut blocks = blocks(&manual());
    for (name, bytes) in frames.chain(others.map(|(name, bytes)| (name.into(), bytes))) {
        assert_eq!(blocks.remove(&name), Some(hex(bytes)), "{name}");
    }
    assert!(blocks.is_empty(), "no test covers {:?}", blocks.keys());
}

#[test]
fn the_manuals_limits_are_the_crates() {
    let manual = manual();
    for (what, bytes) in [
        ("A message", uart::MAX_MESSAGE),
        ("A frame on the line", uart::MAX_FRAME),
        ("The records that a sender puts in one frame", MAX_RECORD_BYTES),
        ("A trace point's arguments", record::MAX_ARGUMENT_BYTES),
    ] {
        let row = format!("| {what} | {bytes} |");
        assert!(manual.contains(&row), "the manual lacks {row}");
    }
}
