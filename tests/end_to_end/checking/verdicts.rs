//! Verdicts, and what CI reads of them.

use super::{PAUSE, alarms, expect, folder, milliseconds, result};
use serde_json::{Value, json};

const SIM: &str = "sim a.elf --duration 2s --check a.medl";

#[test]
fn a_pause_violates_the_script_until_its_limit_is_raised() {
    let folder = folder(&["SKIPS"]);
    let outcome = expect(&folder, "violated", SIM);
    assert_eq!(alarms(&outcome), ["pause 0"]);
    let alarm = &outcome.rows("alarm")[0];
    assert_eq!(alarm["events"][0]["args"], json!({ "seq": 3 }));
    assert!((650..655).contains(&milliseconds(alarm)), "{alarm}");
    assert_eq!(json!([alarm["file"], alarm["line"]]), json!(["a.medl", 2]));

    assert!(alarms(&expect(&folder, "holds", &format!("{SIM} --set LIMIT=410ms"))).is_empty());
    folder.refuses(&format!("{SIM} --set LIMT=1s"), &["LIMT", "LIMIT"]);
}

#[test]
fn run_checks_the_firmware_that_it_simulates() {
    let folder = folder(&["SKIPS"]);
    let line = "run a.elf --sim --duration 2s --check a.medl";
    assert_eq!(alarms(&expect(&folder, "violated", line)), ["pause 0"]);
    expect(&folder, "holds", &format!("{line} --set LIMIT=410ms"));
}

#[test]
fn a_check_that_was_never_exercised_is_inconclusive_unless_that_is_allowed() {
    let folder = folder(&[]);
    folder.write("a.medl", "alarm slow[i] = deadline(beat[i](seq = 999), beat[i], 1s);");
    assert_eq!(result(&expect(&folder, "inconclusive", SIM), "slow")["exercised"], false);
    expect(&folder, "holds", &format!("{SIM} --allow-unexercised"));
}

#[test]
fn fail_fast_ends_the_run_at_the_first_alarm_and_leaves_a_whole_capture() {
    let folder = folder(&["SKIPS"]);
    folder.write("a.medl", format!("{PAUSE}alarm later[i] = beat[i](seq = 100);"));
    let line = "sim a.elf --duration 20s --check a.medl";
    assert_eq!(alarms(&expect(&folder, "violated", line)), ["pause 0", "later 0"]);

    let fast = expect(&folder, "violated", &format!("{line} --fail-fast -o run.mcap"));
    assert_eq!(alarms(&fast), ["pause 0"]);
    assert_eq!(result(&fast, "later")["verdict"], "inconclusive");
    let replay = folder.ok("replay run.mcap --format jsonl");
    assert!(replay.rows("event").len() < 50 && replay.err.is_empty(), "{replay:?}");
    assert_eq!(alarms(&expect(&folder, "violated", "check a.medl run.mcap")), ["pause 0"]);
}

#[test]
fn pythons_xml_parser_reads_the_junit_report() {
    let folder = folder(&["SKIPS"]);
    let others = "alarm odd[i] = beat[i] when beat.seq < 0;
                  alarm idle[i] = beat[i](seq = 999) + 1s;
                  alarm `a<b&\"c\"`[i] = beat[i] when beat.seq < 1 && true;";
    folder.write("a.medl", format!("{PAUSE}{others}"));
    expect(&folder, "violated", &format!("{SIM} --junit report.xml"));

    let mut python = xtask::python::with("tests/requirements.txt").unwrap();
    let read = xtask::output(python.arg("tests/read_junit.py").arg(folder.path("report.xml")));
    let read: Value = serde_json::from_str(&read.unwrap_or_else(|e| panic!("{e}"))).unwrap();
    let totals = json!({ "name": "a.medl", "tests": "4", "failures": "2", "errors": "1" });
    assert_eq!(read["suite"], totals);
    let cases = read["cases"].as_array().unwrap();
    let outcomes = Value::from_iter(cases.iter().map(|case| json!([case["name"], case["tags"]])));
    let expected = json!([
        ["pause", ["failure"]],
        ["odd", []],
        ["idle", ["error"]],
        ["a<b&\"c\"", ["failure"]]
    ]);
    assert_eq!(outcomes, expected);
    assert!(cases[0]["text"].as_str().unwrap().contains("beat  seq=3"), "{read}");
}
