//! Our own JSONL as input.

use super::piped;
use crate::program::Folder;

const ROWS: &str = r#"{"kind":"boot","node":2,"time_ns":1000,"boot":1,"inferred":true,"firmware":"0a1ef001","reset":["power-on","JTAG"],"error_ns":900}
{"kind":"event","node":2,"time_ns":2000,"name":"f","args":{"z":-170141183460469231731687303715884105728,"a":0.30000000000000004,"n":"NaN","b":[0,255],"e":"Say \"é\"","t":true},"phase":"enter","boot":1,"cycles":16,"file":"a.c","line":3,"level":"warn","group":"radio","error_ns":900}
{"kind":"text","node":1,"time_ns":2000,"text":"cut","file":"a.rs","line":9,"level":"debug"}
{"kind":"gap","node":2,"time_ns":2000,"until_ns":5000,"lost":3,"where":"link","error_ns":900}
{"kind":"packet","node":"sink","time_ns":6000,"hex":"00ffff00010122060a","dest":65535,"src":1,"length":1,"group":34,"type":6,"error_ns":1}
{"kind":"event","node":2,"time_ns":3000,"name":"f","args":{},"phase":"exit","boot":1,"error_ns":900,"late":true,"recovered":1}
{"kind":"gap","node":1,"time_ns":null,"until_ns":null,"lost":null,"where":"mote"}
"#;

#[test]
fn each_field_comes_back() {
    let folder = Folder::empty();
    let summary =
        r#"{"kind":"summary","start_utc":"2026-12-25T14:05:00.250000Z","damaged_frames":2}"#;
    folder.write("rows", format!("{ROWS}{summary}"));
    let outcome = piped(&folder, "replay - --format jsonl", "rows");
    assert_eq!((&outcome.out[..ROWS.len()], &*outcome.err), (ROWS, ""));
    let summary = outcome.summary();
    assert_eq!(summary["start_utc"], "2026-12-25T14:05:00.250000Z");
    assert_eq!(["damaged_frames", "lost", "late"].map(|key| &summary[key]), [2, 2, 1]);
}

#[test]
fn a_capture_and_a_table_come_back_byte_for_byte() {
    let folder = Folder::empty();
    folder.copy(&xtask::root().join("tests/end_to_end/long/stored/checkpoint-1.mcap"), "run.mcap");
    folder.write("wide.csv", "time,p,q\n2026-12-25 14:05:00,True,1.5\n2026-12-25 14:05:02,no,\n");
    for input in ["run.mcap", "wide.csv"] {
        let first = folder.ok(&format!("replay {input} --format jsonl")).out;
        folder.write("rows", &first);
        assert_eq!(piped(&folder, "replay - --format jsonl", "rows").out, first);
    }
}

/// Each step is a node, a second and a name. `more` are the fields that show where it is from.
fn rows(steps: &[(u16, u64, &str)], more: &str) -> String {
    String::from_iter(steps.iter().map(|(node, second, name)| {
        let kind = if *name == "boot" { name } else { "event" };
        let place = format!(r#""node":{node},"time_ns":{second}000000000"#);
        format!("{{\"kind\":\"{kind}\",{place},\"name\":\"{name}\",{more}}}\n")
    }))
}

#[test]
fn a_captures_silence_is_proven_only_by_the_nodes_next_item() {
    const CAPTURED: &str = r#""boot":1,"error_ns":1000000"#;
    let folder = Folder::empty();
    folder.write("a.medl", "alarm open[i] = deadline(a[i], b[i], 2s);\n");
    let verdict = |steps: &[_], more| {
        folder.write("rows", rows(steps, more));
        folder.run("check a.medl rows --format jsonl").summary()["verdict"].clone()
    };
    let silent = [(1, 1, "a"), (2, 2, "b"), (2, 9, "b")];
    assert_eq!(verdict(&silent, r#""error_ns":0"#), "violated");
    assert_eq!(
        verdict(&[&[(1, 0, "boot"), (2, 0, "boot")], &silent[..]].concat(), CAPTURED),
        "inconclusive"
    );
    assert_eq!(verdict(&[(1, 0, "boot"), (1, 1, "a"), (1, 9, "b")], CAPTURED), "violated");
    assert_eq!(
        verdict(&[(1, 0, "boot"), (1, 1, "a"), (1, 2, "b"), (1, 9, "b")], CAPTURED),
        "holds"
    );
    // What was in the ring is lost in a reset.
    assert_eq!(
        verdict(&[(1, 0, "boot"), (1, 1, "a"), (1, 8, "boot"), (1, 9, "b")], CAPTURED),
        "inconclusive"
    );
}

#[test]
fn the_time_before_a_window_is_no_silence() {
    let folder = Folder::empty();
    folder.write("a.medl", "alarm mute = silent(a, 2s);\n");
    let steps = [(1, 0, "boot"), (1, 8, "a"), (1, 9, "a")];
    for (steps, verdict) in [(&steps[..], "violated"), (&steps[1..], "holds")] {
        folder.write("rows", rows(steps, r#""boot":1,"error_ns":1000000"#));
        assert_eq!(folder.run("check a.medl rows --format jsonl").summary()["verdict"], verdict);
    }
}

#[test]
fn a_scripts_cycles_need_the_clock() {
    let folder = Folder::empty();
    folder.write("a.medl", "alarm open[i] = deadline(a[i], b[i], 2000);\n");
    folder.write("rows", rows(&[(1, 1, "a"), (1, 9, "b")], r#""error_ns":0"#));
    folder.refuses("check a.medl rows", &["clock is not known", "--clock"]);
    let outcome = folder.run("check a.medl rows --clock 1kHz --format jsonl");
    assert_eq!(outcome.column("alarm", "time_ns"), ["3000000000"]);
}

#[test]
fn what_a_run_prints_has_its_clock_and_its_end() {
    let folder = Folder::new();
    let live = folder.ok("sim sense.elf --duration 2s --format jsonl");
    assert_eq!(
        ["clock_hz", "end_ns"].map(|key| live.summary()[key].clone()),
        [7_372_800, 2_000_000_000]
    );
    folder.write("rows", &live.out);
    folder.write("a.medl", "alarm a = sample + 73728;");
    assert_eq!(folder.run("check a.medl rows").status, Some(1));
}
