//! `motetrace sim`, its network file, and what it prints.

use crate::program::Folder;
use serde_json::json;
use std::time::Instant;

const NETWORK: &str = "image = \"sense.elf\"

[[node]]
id = 1

[[node]]
id = 300
noise = 0.01

[[node]]
id = 9
power_cuts = [\"1.5s\"]
";

#[test]
fn events_have_names_times_arguments_and_source_lines() {
    let folder = Folder::new();
    let outcome = folder.ok("sim sense.elf --duration 1100ms --format jsonl");
    let source = include_str!("../../examples/sense/logic/src/lib.rs");
    let line = source.lines().position(|line| line.contains("trace!(verdict")).unwrap() + 1;
    let events = outcome.rows("event");
    let samples = events.iter().filter(|event| event["name"] == "sample");
    let mean = samples.map(|event| event["args"]["reading"].as_u64().unwrap()).sum::<u64>() / 4;
    let [.., enter, verdict, exit] = &events[..] else { panic!() };
    let light = if mean < 512 { "Dark" } else { "Bright" };
    assert_eq!(verdict["args"], json!({ "mean": mean, "light": light }));
    assert_eq!(json!([verdict["file"], verdict["line"]]), json!(["logic/src/lib.rs", line]));
    assert_eq!([&enter["name"], &enter["phase"], &exit["phase"]], ["report", "enter", "exit"]);
    assert!(verdict["time_ns"].as_u64().unwrap().abs_diff(1_000_000_000) < 5_000_000);
}

#[test]
fn a_seed_repeats_a_run_and_another_changes_the_noise() {
    let folder = Folder::new();
    folder.write("net.toml", NETWORK);
    let run = |seed: u32| {
        folder.ok(&format!("sim net.toml --seed {seed} --format jsonl -o run.mcap --force"))
    };
    let (first, capture) = (run(1), folder.read("run.mcap"));
    assert_eq!((run(1).out, folder.read("run.mcap")), (first.out.clone(), capture));
    assert_ne!(run(2).out, first.out);
    let nodes = &first.summary()["nodes"];
    let column = |field: &str| [0, 1, 2].map(|node| nodes[node][field].as_u64().unwrap());
    assert_eq!((column("node"), column("boots")), ([1, 9, 300], [1, 2, 1]));
    assert_eq!(column("lost").map(|lost| lost > 0), [false, false, true]);
}

#[test]
fn real_time_gives_the_same_events_no_sooner_than_a_mote() {
    let folder = Folder::new();
    let (fast, start) = (folder.ok("sim sense.elf --duration 600ms").out, Instant::now());
    assert_eq!(folder.ok("sim sense.elf --duration 600ms --realtime").out, fast);
    assert!(start.elapsed() >= crate::ms(600));
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let folder = Folder::new();
    assert!(!folder.ok("sim sense.elf").out.contains('\x1b'));
    assert!(folder.ok("sim sense.elf --color always").out.contains("\x1b[36mnode 0"));
}

#[test]
fn a_network_file_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    folder.write("net.toml", NETWORK);
    let clean = folder.ok("sim net.toml --duration 2s").out;
    let windows = format!("\u{feff}{}", NETWORK.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.into_bytes(), utf16, [b"# K\xf6ln\n", NETWORK.as_bytes()].concat()] {
        folder.write("net.toml", bytes);
        assert_eq!(folder.ok("sim net.toml --duration 2s").out, clean);
    }
}

#[test]
fn a_mistake_in_a_network_file_is_shown_at_its_line() {
    let folder = Folder::new();
    for (right, wrong, place, cause) in [
        ("id = 9", "id = 1", "net.toml:11:6", "two nodes have the id 1"),
        ("id = 300", "id = 70000", "net.toml:7:6", "70000"),
        ("noise = 0.01", "noise = 5.0", "net.toml:8:9", "from 0 to 1"),
        ("noise", "nose", "net.toml:8:1", "unknown field `nose`"),
        ("1.5s", "soon", "net.toml:12:15", "such as \"1.5s\""),
        ("sense.elf", "gone.elf", "net.toml:1:9", "cannot read gone.elf"),
    ] {
        folder.write("net.toml", NETWORK.replace(right, wrong));
        folder.refuses("sim net.toml", &[place, cause, "^"]);
    }
}

#[test]
fn only_a_file_that_ends_inside_a_frame_gets_a_note() {
    use motetrace_bridge::{Content, capture::Reader};
    let folder = Folder::new();
    // A report is on the wire at some of these moments.
    let notes = (1002..1010).map(|ms| {
        let run = folder.ok(&format!("sim sense.elf --duration {ms}ms -o run.mcap --force"));
        assert_eq!(run.err, "");
        let capture = folder.read("run.mcap");
        let bytes = Reader::new(&capture[..]).unwrap().flat_map(|it| match it.unwrap().content {
            Content::Bytes { bytes, .. } => bytes,
            _ => Vec::new(),
        });
        folder.write("wire", Vec::from_iter(bytes));
        folder.ok("replay wire --elf sense.elf").err
    });
    assert!(Vec::from_iter(notes).contains(&"note: wire ends inside a frame\n".into()));
}
