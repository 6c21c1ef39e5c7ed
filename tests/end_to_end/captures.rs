//! The capture file, and what else `replay` reads.

use crate::program::{Folder, Running};
use crate::{example, ms};
use serde_json::{Value, json};
use std::io::Write;

#[test]
fn a_replay_needs_no_elf_and_prints_what_the_run_printed() {
    let folder = Folder::new();
    let text = folder.ok("sim sense.elf -o text.mcap").out;
    let jsonl = folder.ok("sim sense.elf -o jsonl.mcap --format jsonl").out;
    std::fs::remove_file(folder.path("sense.elf")).unwrap();
    assert!(text.lines().count() > 100);
    assert_eq!(folder.ok("replay jsonl.mcap").out, text);
    assert_eq!(folder.ok("replay text.mcap --format jsonl").out, jsonl);

    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&folder.read("text.mcap")).unwrap();
    folder.write("packed", gzip.finish().unwrap());
    let packed = std::fs::File::open(folder.path("packed")).unwrap();
    assert_eq!(Running::new(folder.command("replay -").stdin(packed)).finish().out, text);
}

#[test]
fn pythons_mcap_package_reads_the_motes_bytes() {
    let folder = Folder::new();
    folder.ok("sim sense.elf --duration 3s -o run.mcap");
    let mut python = xtask::python::with("tests/requirements.txt").unwrap();
    let output = xtask::output(python.arg("tests/read_capture.py").arg(folder.path("run.mcap")));
    let output = output.unwrap_or_else(|error| panic!("{error}"));
    let rows: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows[0], json!({ "profile": "motetrace/1", "messages": rows.len() - 1 }));
    let bytes = rows.iter().filter(|row| row["topic"] == "/motetrace/bytes/0");
    let bytes =
        bytes.flat_map(|row| serde_json::from_value::<Vec<u8>>(row["data"].clone()).unwrap());
    assert_eq!(bytes.collect::<Vec<_>>(), example().run(0, ms(3000)).unwrap().wire());
}

#[test]
fn a_capture_is_overwritten_only_on_request() {
    let folder = Folder::new();
    folder.write("run.mcap", "precious");
    folder.refuses("sim sense.elf -o run.mcap", &["run.mcap exists", "--force"]);
    folder.refuses("capture no-such-port -o run.mcap", &["run.mcap exists"]);
    folder.refuses("capture no-such-port -o run.mcap --force", &["cannot open no-such-port"]);
    assert_eq!(folder.read("run.mcap"), b"precious");
    folder.ok("sim sense.elf -o run.mcap --force");
    folder.ok("replay run.mcap");
}

/// What identifies each event, apart from the host's time.
fn events(outcome: &crate::program::Outcome) -> Vec<String> {
    let identify = |row: &Value| format!("{} {} {}", row["cycles"], row["name"], row["args"]);
    outcome.rows("event").iter().map(identify).collect()
}

#[test]
fn a_capture_that_is_cut_anywhere_gives_all_that_is_whole() {
    let folder = Folder::new();
    let all = events(&folder.ok("sim sense.elf --duration 2100ms -o run.mcap --format jsonl"));
    let (capture, mut counts) = (folder.read("run.mcap"), Vec::new());
    for length in (0..capture.len()).step_by(13) {
        folder.write("cut.mcap", &capture[..length]);
        let outcome = folder.run("replay cut.mcap --format jsonl");
        assert!(matches!(outcome.status, Some(0 | 2)), "{length}: {outcome:?}");
        let events = events(&outcome);
        assert!(all.starts_with(&events), "{length}");
        assert!(events == all || !outcome.err.is_empty(), "{length}");
        counts.push(events.len());
    }
    assert!(counts.is_sorted() && counts.ends_with(&[all.len()]));
    counts.dedup();
    assert!(counts.len() > 4, "{counts:?}");
}

#[test]
fn damage_anywhere_in_a_capture_costs_one_chunk_and_is_shown() {
    let folder = Folder::new();
    let all = events(&folder.ok("sim sense.elf --duration 3100ms -o run.mcap --format jsonl"));
    let (capture, mut losses) = (folder.read("run.mcap"), 0);
    for at in (0..capture.len()).step_by(11) {
        let mut damaged = capture.clone();
        damaged[at] ^= 0x55;
        folder.write("damaged.mcap", damaged);
        let outcome = folder.ok("replay damaged.mcap --from mcap --format jsonl");
        let events = events(&outcome);
        assert!(events.iter().all(|event| all.contains(event)), "{at}");
        // Half a second of the example has at most eight events.
        assert!(events.len() + 8 >= all.len(), "{at}");
        if events != all {
            assert!(outcome.err.contains("warning"), "{at}");
            let counted = outcome.summary()["lost"] == all.len() - events.len();
            assert!(
                counted
                    || outcome.summary()["unknown_gaps"] == 1
                    || outcome.err.contains("cut short"),
                "{at}"
            );
            losses += 1;
        }
    }
    assert!(losses > 50, "{losses}");
}

#[test]
fn raw_bytes_from_a_port_replay_with_the_elf() {
    let folder = Folder::new();
    folder.write("raw.bin", example().run(0, ms(10_000)).unwrap().wire());
    let simulated = events(&folder.ok("sim sense.elf --format jsonl"));
    assert_eq!(events(&folder.ok("replay raw.bin --elf sense.elf --format jsonl")), simulated);
    folder.refuses("replay raw.bin", &["runs firmware", "no ELF file was given", "--elf"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("noise.bin", Vec::from_iter((0..5000u32).map(|n| ((n * n) >> 3) as u8)));
    folder.write("cut.elf", &folder.read("sense.elf")[..900]);
    folder.write("image.hex", ":00000001FF\n");
    folder.refuses("replay missing.mcap", &["cannot read missing.mcap"]);
    folder.refuses("replay .", &["cannot read ."]);
    folder.refuses("replay noise.bin", &["neither motetrace, TinyOS nor text"]);
    folder.refuses("replay sense.elf", &["is an ELF file", "motetrace sim"]);
    folder.refuses("replay noise.bin --pattern (", &["NAME=REGEX"]);
    folder.refuses("sim cut.elf", &["cut.elf is damaged"]);
    folder.refuses("sim image.hex", &["not an ELF file"]);
    folder.write("main.srec", "S0030000FC\nS10500020102F5\nS9030000FC\n");
    folder.refuses("sim main.srec", &["not an ELF file"]);
    folder.refuses("sim sense.elf --board telosb", &["no board `telosb`", "micaz"]);
    folder.refuses("sim sense.elf -o nowhere/run.mcap", &["cannot create nowhere/run.mcap"]);
    folder.refuses("capture noise.bin", &["motetrace replay noise.bin"]);
}
