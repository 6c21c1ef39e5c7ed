//! Nothing that a reader passes over lets a check hold.

use crate::program::Folder;

const AVRORA: &str = "Node          Time   Event\n";
const END: &str = "Simulated time: 737280000 cycles\n";

fn status(folder: &Folder, script: &str, input: &str) -> i32 {
    folder.write("a.medl", script);
    folder.run(&format!("check a.medl {input}")).status.unwrap()
}

#[test]
fn an_event_is_seen_whatever_lines_are_around_it() {
    let folder = Folder::empty();
    for contents in [
        "bad\n{\"time\":5,\"temp\":3}\n",
        "boot\n2026-12-25 14:05:00,temp1,23\nbad\n",
        "Booting\nRandom seed: 42\nbad\n",
        &format!("{AVRORA}   1       7372800  ok\n==============\n   1       7372900  bad\n{END}"),
    ] {
        folder.write("file", contents);
        assert_eq!(status(&folder, "alarm a = bad;", "file"), 1, "{contents}");
    }
}

#[test]
fn a_garbled_line_of_a_testbed_may_hide_an_event() {
    let folder = Folder::empty();
    let line = |second, text| format!("172987076{second}.25;m3-1;{text}Tracepoint reached ID 1\n");
    for (torn, expected) in [("", 0), ("Tracepoi", 3)] {
        folder.write("file", line(1, "") + &line(2, torn) + &line(3, ""));
        assert_eq!(status(&folder, "alarm a = tp2;", "file"), expected);
    }
}

#[test]
fn an_export_keeps_a_logs_end_and_clock_and_its_runs_apart() {
    let (folder, script) = (Folder::empty(), "alarm a = deadline(ask, answer, 5s);");
    folder.write("a.log", format!("{AVRORA}   1       7372800  ask\n{END}"));
    folder.ok("export a.log -o a.jsonl");
    folder.ok("export a.log -o a.csv");
    for script in [script, "alarm a = deadline(ask, answer, 36864000);"] {
        assert_eq!(["a.log", "a.jsonl", "a.csv"].map(|it| status(&folder, script, it)), [1; 3]);
    }
    folder.ok("export a.log a.log -o b.jsonl");
    folder.refuses("replay b.jsonl", &["a second run begins here"]);
}
