//! A disk that fills, a capture that is killed, and a terminal that takes nothing.

use super::{cramped, in_python, items, talker};
use crate::flashing::mock::Cable;
use crate::ms;
use crate::program::Folder;
use motetrace_bridge::Content;
use motetrace_bridge::capture::Reader;
use rustix::process::Signal;

/// All that `run.mcap` holds of its port so far.
fn stored(folder: &Folder) -> Vec<u8> {
    let file = std::fs::File::open(folder.path("run.mcap")).unwrap();
    let bytes = Reader::new(file).unwrap().flat_map(|entry| match entry.unwrap().content {
        Content::Bytes { bytes, .. } => bytes,
        _ => Vec::new(),
    });
    bytes.collect()
}

#[test]
fn a_full_disk_ends_the_run_with_its_cause_and_what_was_saved_is_readable() {
    let folder = Folder::new();
    let mut mote = folder.start("sim sense.elf --pty --wait");
    let line = format!("capture {} --elf sense.elf -o run.mcap --format jsonl", mote.port());
    for line in [&line, "sim sense.elf --duration 60s -o run.mcap --format jsonl --force"] {
        let run = cramped(&folder, line).finish();
        assert_eq!(run.status, Some(2));
        assert!(run.err.contains("cannot write to run.mcap: File too large"), "{}", run.err);
        let replay = folder.ok("replay run.mcap --format jsonl");
        let [shown, saved] = [&run, &replay].map(|outcome| items(&outcome.out));
        // Half a second of the example has at most eight events.
        assert!(shown.starts_with(&saved) && saved.len() + 8 >= shown.len() && saved.len() > 8);
        assert!(replay.err.contains("cut short"));
    }
}

#[test]
fn a_killed_capture_is_read_as_it_is_and_cut_finishes_it_for_other_tools() {
    let (folder, cable, mut mote) = (Folder::new(), Cable::new(), talker(1));
    let mut capture = folder.start(&format!("capture {} --elf sense.elf -o run.mcap", cable.port));
    let sent = [mote.hello(), mote.frames([ms(1), ms(2), ms(3)], ms(3))].concat();
    cable.send(&sent);
    capture.line_with("sample");
    // Nothing more comes, so only the passing of time can bring these bytes to the disk.
    while stored(&folder) != sent {
        std::thread::sleep(ms(50));
    }
    capture.signal(Signal::KILL);
    capture.finish();
    let killed = folder.ok("replay run.mcap --format jsonl");
    assert_eq!(killed.rows("event").len(), 3);
    assert!(in_python(&folder, "run.mcap").is_err());

    assert!(folder.ok("cut run.mcap -o whole.mcap").err.contains("run.mcap is cut short"));
    let finished = folder.ok("replay whole.mcap --format jsonl");
    assert_eq!((finished.out, &*finished.err), (killed.out, ""));
    let messages = in_python(&folder, "whole.mcap").unwrap();
    let bytes = messages.iter().filter(|message| message["topic"] == "/motetrace/bytes/0");
    let bytes =
        bytes.flat_map(|row| serde_json::from_value::<Vec<u8>>(row["data"].clone()).unwrap());
    assert_eq!(Vec::from_iter(bytes), sent);
}

#[test]
fn a_terminal_that_takes_nothing_holds_up_neither_port_nor_file() {
    // Far more than a pipe or a port holds.
    const LINES: usize = 20_000;
    let (folder, cable) = (Folder::empty(), Cable::new());
    let mut capture = folder.start(&format!("capture {} -o run.mcap --from text", cable.port));
    capture.notice_with("Ctrl-C");
    let sent = b"some words\n".repeat(LINES);
    cable.send(&sent);
    while stored(&folder) != sent {
        std::thread::sleep(ms(200));
    }
    capture.signal(Signal::INT);
    let live = capture.finish();
    assert_eq!(live.out.lines().filter(|line| line.ends_with("some words")).count(), LINES);
}
