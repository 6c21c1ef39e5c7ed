//! The logs of FIT IoT-LAB, FlockLab and Cooja.

use super::{gzipped, piped};
use crate::program::Folder;
use flate2::read::GzDecoder;
use std::io::Read;

/// Nodes 1 and 2 each print `open` and `close` 20 times, a second apart, but for one `close`.
fn log(line: fn(u32, u32, &str) -> String) -> String {
    let steps = (1..=2).flat_map(|node| (0..40).map(move |second| (node, second)));
    let steps = steps.filter(|step| *step != (2, 21));
    String::from_iter(steps.map(|(node, at)| line(at, node, ["open", "close"][at as usize % 2])))
}

#[test]
fn each_testbeds_log_is_replayed_checked_and_mined() {
    let folder = Folder::empty();
    folder.write("a.medl", "alarm stuck[i] = deadline(open[i], close[i], 1500ms);\n");
    for (format, text) in [
        ("iotlab", log(|at, node, text| format!("17000000{at:02}.5;m3-{node};{text}\n"))),
        ("flocklab", log(|at, node, text| format!("17000000{at:02}.5,9,{node},r,{text}\n"))),
        ("cooja", log(|at, node, text| format!("00:{at:02}.000\tID:{node}\t{text}\n"))),
    ] {
        folder.write("log", &text);
        let utf16 = format!("\u{feff}Run 4\n\n{text}").replace('\n', "\r\n");
        let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
        folder.write("packed", gzipped(&utf16));
        let plain = folder.ok(&format!("replay log --from {format} --format jsonl"));
        assert_eq!(plain.summary()["events"], 79, "{format}");
        let saved = piped(&folder, "replay - --format jsonl", "packed");
        assert_eq!((saved.out, &*saved.err), (plain.out, ""), "{format}");

        let checked = folder.run("check a.medl log --format jsonl");
        assert_eq!(checked.column("alarm", "time_ns"), ["21500000000"], "{}", checked.err);
        assert_eq!(checked.status, Some(1), "{format}");
        let mined = folder.ok("mine log --all --format jsonl");
        assert_eq!(mined.summary()["events"], 79, "{format}");
        folder.refuses(&format!("replay a.medl --from {format}"), &["no line with a time"]);
    }
}

#[test]
fn coojas_bare_times_are_milliseconds_unless_the_clock_says_otherwise() {
    let folder = Folder::empty();
    folder.write("log", "1500\tID:4\tT: 21\n");
    let usual = folder.ok("replay log --format jsonl");
    assert_eq!(usual.column("text", "time_ns"), ["1500000000"]);
    assert!(usual.err.contains("--clock 1MHz"), "{}", usual.err);
    let told = folder.ok(r"replay log --format jsonl --clock 1MHz --pattern temp=T:.(?<c>\d+)");
    assert_eq!(told.column("event", "time_ns"), ["1500000"]);
    assert_eq!((&*told.column("event", "args")[0], &*told.err), (r#"{"c":21}"#, ""));
}

#[test]
fn the_real_logs_lose_no_line() {
    let Some(corpus) = xtask::corpus("testbeds") else { return };
    let folder = Folder::empty();
    folder.copy(&corpus.join("cooja-loglistener.txt"), "cooja");
    let cooja = folder.ok("replay cooja --format jsonl");
    assert_eq!((cooja.rows("text").len(), &*cooja.err), (159, ""));
    let spelt = |row: serde_json::Value| {
        let (ms, text) =
            (row["time_ns"].as_u64().unwrap() / 1_000_000, row["text"].as_str().unwrap());
        format!(
            "{:02}:{:02}.{:03}\tID:{}\t{text}",
            ms / 60_000,
            ms / 1000 % 60,
            ms % 1000,
            row["node"]
        )
    };
    let text = String::from_utf8(folder.read("cooja")).unwrap();
    let mut read = Vec::from_iter(cooja.rows("text").into_iter().map(spelt));
    let mut written = Vec::from_iter(text.lines());
    read.sort();
    written.sort_unstable();
    assert_eq!(read, written);

    folder.copy(&corpus.join("iotlab-serial.txt.gz"), "iotlab");
    let mut text = String::new();
    GzDecoder::new(&folder.read("iotlab")[..]).read_to_string(&mut text).unwrap();
    let iotlab = folder.ok("replay iotlab --format jsonl");
    let spelt = |row: serde_json::Value| {
        let us = 1_729_870_760_265_868 + row["time_ns"].as_u64().unwrap() / 1000;
        let [node, text] = ["node", "text"].map(|key| row[key].as_str().unwrap());
        format!("{}.{:06};{node};{text}", us / 1_000_000, us % 1_000_000)
    };
    let mut read = Vec::from_iter(iotlab.rows("text").into_iter().map(spelt));
    let mut written = Vec::from_iter(text.lines());
    read.sort();
    written.sort_unstable();
    assert_eq!((read.len(), &*iotlab.err), (16_502, ""));
    assert_eq!(read.iter().zip(written).find(|(read, written)| read != written), None);
}
