//! Files that earlier releases wrote, each beside what its own release showed. They are never made again.
//!
//! ```sh
//! motetrace sim examples/recover/network.toml --duration 4.5s --probe reset_sensor --steer \
//!     --check examples/recover/recover.medl -o capture-1.mcap
//! motetrace sim sense.elf --duration 2.5s -o wire-1.mcap
//! motetrace capture mqtt://127.0.0.1/lab --expect north,south --no-reconnect -o relayed-1.mcap
//! motetrace replay NAME.mcap --format jsonl > NAME.jsonl
//! ```
//!
//! `wire-1.wire` and `wire-1.table` are the port's bytes and the table in the second, which is not
//! kept. Each gateway of the third had one simulated mote on a pseudo-terminal.
//! `long/stored` has the cuts, with their checkpoints and the frames of a radio.

use crate::program::Folder;
use motetrace_bridge::{Content, Decoder, Entry, Options, capture};
use motetrace_lab::Trace;
use serde_json::Value;
use std::time::Duration;

fn stored(name: &str) -> Vec<u8> {
    let path = xtask::root().join("tests/end_to_end/stored").join(name);
    std::fs::read(&path).unwrap_or_else(|_| panic!("store this version as {}", path.display()))
}

/// What no better clock fit or longer output can change, in each node's order.
fn essence(jsonl: &[u8]) -> Vec<[Value; 10]> {
    let keys = ["node", "kind", "boot", "name", "args", "cycles", "phase", "file", "line", "lost"];
    let rows = serde_json::Deserializer::from_slice(jsonl).into_iter::<Value>().map(Result::unwrap);
    let items = rows.filter(|row| row["kind"] != "summary");
    let mut items = Vec::from_iter(items.map(|row| keys.map(|key| row[key].clone())));
    items.sort_by_key(|item| item[0].as_u64());
    assert!(items.len() > 20);
    items
}

#[test]
fn a_capture_of_each_version_replays() {
    let folder = Folder::empty();
    let names = |version| ["capture", "relayed"].map(|kind| format!("{kind}-{version}"));
    for name in (1..=capture::VERSION).flat_map(names) {
        folder.write("run.mcap", stored(&format!("{name}.mcap")));
        let replay = folder.ok("replay run.mcap --format jsonl");
        assert!(!replay.err.contains("warning"), "{name}: {}", replay.err);
        let then = stored(&format!("{name}.jsonl"));
        assert_eq!(essence(replay.out.as_bytes()), essence(&then), "{name}");
    }
}

#[test]
fn the_bytes_and_the_table_of_each_version_decode() {
    for version in 1..=motetrace_protocol::VERSION {
        let [table, wire, then] =
            ["table", "wire", "jsonl"].map(|end| stored(&format!("wire-{version}.{end}")));
        let table = Content::Table { name: "elf".into(), bytes: table };
        let contents = [table, Content::Bytes { source: 0, bytes: wire }];
        let entries = contents.map(|content| Entry { time: Duration::ZERO, content });
        let trace = Trace::of(Decoder::new(&Options::default(), Default::default()), entries);
        let mut now = Vec::new();
        trace.items.iter().for_each(|item| motetrace_formats::jsonl::item(&mut now, item).unwrap());
        assert_eq!((essence(&now), trace.notices), (essence(&then), vec![]), "version {version}");
    }
}
