//! A check of an export agrees with one of its capture.

use super::story;
use crate::program::Folder;
use serde_json::{Value, json};

fn result(folder: &Folder, input: &str) -> Value {
    let outcome = folder.run(&format!("check a.medl {input} --format jsonl"));
    assert_ne!(outcome.status, Some(2), "{input}: {}", outcome.err);
    let alarms = ["name", "node", "time_ns", "certain"].map(|it| outcome.column("alarm", it));
    let summary = outcome.summary();
    json!([summary["verdict"], alarms, summary["pending"], summary["vars"]])
}

/// Each script has its verdict on `run.mcap`, within a window.
#[track_caller]
fn agree(folder: &Folder, window: &str, cases: &[(&str, &str)]) {
    let exports = ["run.jsonl", "run.csv"];
    for export in exports {
        folder.ok(&format!("export run.mcap {window} --force -o {export}"));
    }
    for (script, verdict) in cases {
        folder.write("a.medl", script);
        let expected = result(folder, &format!("run.mcap {window}"));
        assert_eq!(expected[0], *verdict, "{script}");
        for export in exports {
            assert_eq!(result(folder, export), expected, "{export}: {script}");
        }
    }
}

#[test]
fn the_time_after_the_last_row_the_clock_spans_and_boots_are_kept() {
    let cases = [
        ("alarm a = endless + 2s;", "violated"),
        ("alarm a = endless + 14745600;", "violated"),
        ("alarm a = boot;", "violated"),
        (
            "var int n = 0; outer -> { n = n + value(outer, 0); } alarm a = start(n == 3);",
            "violated",
        ),
        ("alarm a = deadline(first, second, 1s);", "inconclusive"),
    ];
    agree(&story(), "", &cases);
}

#[test]
fn a_mote_that_is_idle_differs_from_one_that_has_died() {
    let folder = Folder::new();
    let nodes = "node = [{ id = 1 }, { id = 2, dies_at = \"1.1s\" }]";
    folder.write("net.toml", format!("image = \"sense.elf\"\nnoise = 1e-9\n{nodes}"));
    folder.ok("sim net.toml --duration 4.2s -o run.mcap");
    let script = "alarm a[i] = deadline(sample[i], sample[i], 1s);";
    agree(&folder, "", &[(script, "inconclusive")]);
    agree(&folder, "--node 1", &[(script, "holds")]);
    agree(&folder, "--node 1 --since 0.6s --until 3.6s", &[(script, "holds")]);
    agree(&folder, "--since 1.6s --until 3.6s", &[(script, "inconclusive")]);
}

#[test]
fn an_export_that_is_cut_off_proves_no_silence() {
    let folder = story();
    folder.write("a.medl", "alarm a = endless + 2s;\nalarm b = stuck;");
    for export in ["run.jsonl", "run.csv"] {
        folder.ok(&format!("export run.mcap -o {export}"));
        let text = String::from_utf8(folder.read(export)).unwrap();
        folder.write(export, String::from_iter(text.split_inclusive('\n').take(6)));
        let outcome = folder.run(&format!("check a.medl {export}"));
        assert!(outcome.status == Some(3) && outcome.err.contains("may be cut off"), "{outcome:?}");
    }
}

#[test]
fn arguments_keep_their_positions_in_a_table() {
    let folder = Folder::empty();
    let rows = [
        r#"{"kind":"run","time_ns":0,"clock_hz":1000}"#,
        r#"{"kind":"event","node":1,"time_ns":1,"name":"a","args":{"x":1,"y":2,"about":3}}"#,
        r#"{"kind":"event","node":1,"time_ns":2,"name":"b","args":{"y":4,"about":5,"x":6}}"#,
        r#"{"kind":"packet","node":3,"time_ns":3,"hex":"7e00067d0109","dest":126,"length":1,"group":125,"type":6}"#,
        r#"{"kind":"summary"}"#,
    ];
    folder.write("a.jsonl", rows.join("\n"));
    folder.ok("export a.jsonl -o a.csv");
    let back = folder.ok("replay a.csv --format jsonl").out;
    assert!(back.lines().take(3).eq(rows[1..4].iter().copied()), "{back}");
}

#[test]
fn an_edited_table_loses_neither_an_event_nor_its_outline_unnoticed() {
    let folder = Folder::empty();
    folder.write("a.medl", "alarm a = bad;");
    let table = "kind,time_ns,node,event,until_ns,lost,where,error_ns,about\n\
                 run,0,,,9,,,,clock_hz=1000\nevent,1,4,good,,,,,\nalarm,2,4,bad,,,,,\n\
                 summary,,,,,,,,events=1\n";
    let moved = String::from_iter(table.lines().map(|line| {
        let (first, rest) = line.split_once(',').unwrap();
        format!("{rest},{first}\n")
    }));
    for (text, status, warning) in [
        (format!("```csv\n{}```\n", table.replace(',', ";")), 0, "`bad` never occurred"),
        (table.replace("alarm,", "event.,"), 3, "a.csv:4: cannot read this line, as its kind is"),
        (moved, 0, "a.csv:2: the run's outline is not used"),
    ] {
        folder.write("a.csv", &text);
        let outcome = folder.run("check a.medl a.csv --allow-unexercised");
        assert!(outcome.status == Some(status) && outcome.err.contains(warning), "{outcome:?}");
    }
}

#[test]
fn a_clock_that_is_heard_later_is_not_taken_for_the_first() {
    let folder = Folder::empty();
    let rows = [
        r#"{"kind":"run","time_ns":0,"clock_hz":1000}"#,
        r#"{"kind":"event","node":1,"time_ns":1,"name":"a","args":{}}"#,
        r#"{"kind":"clock","clock_hz":2000}"#,
        r#"{"kind":"summary"}"#,
    ];
    folder.write("a.jsonl", rows.join("\n"));
    folder.write("a.medl", "alarm late = a + 5;");
    assert_eq!(
        folder.ok("export a.jsonl -o - --format jsonl").column("clock", "clock_hz"),
        ["2000"]
    );
    folder.refuses("check a.medl a.jsonl", &["--clock"]);
}

#[test]
fn a_heard_row_has_the_last_tick_before_its_frame() {
    let folder = Folder::new();
    folder.ok("sim sense.elf --duration 2.29s -o run.mcap");
    let export = folder.ok("export run.mcap -o - --format jsonl");
    let [heard] = &export.rows("heard")[..] else { panic!("{}", export.out) };
    let [time, tick] = ["time_ns", "arrived_ns"].map(|key| heard[key].as_u64().unwrap());
    assert!(tick == 2_200_000_000 && (tick..2_290_000_000).contains(&time), "{heard}");
}
