//! `capture --check` on pseudo-terminals.

use super::{alarms, expect, folder};
use crate::program::Outcome;
use rustix::process::Signal;
use serde_json::{Value, json};

#[test]
fn one_script_gives_the_same_alarms_in_the_simulator_on_a_port_and_on_their_captures() {
    let folder = folder(&["SKIPS"]);
    let script = "alarm pause[i] = beat[i] + 250ms;\nalarm ninth[i] = beat[i](seq = 9);";
    folder.write("a.medl", script);
    let simulated = expect(&folder, "violated", "sim a.elf --duration 2s --check a.medl -o s.mcap");
    let mut mote = folder.start("sim a.elf --pty --wait --duration 2s");
    let line = format!("capture {} --elf a.elf --check a.medl -o live.mcap", mote.port());
    let live = expect(&folder, "violated", &format!("{line} --no-reconnect"));

    // The times of a port are the host's, but the events are the mote's.
    let causes = |outcome: &Outcome| {
        let cause = |alarm: &Value| json!([alarm["name"], alarm["events"][0]["args"]["seq"]]);
        Value::from_iter(outcome.rows("alarm").iter().map(cause))
    };
    for (run, file) in [(simulated, "s.mcap"), (live, "live.mcap")] {
        assert_eq!(alarms(&run), ["pause 0", "ninth 0"], "{file}");
        assert_eq!(causes(&run), json!([["pause", 3], ["ninth", 9]]), "{file}");
        let stored = expect(&folder, "violated", &format!("check a.medl {file}"));
        assert_eq!(stored.rows("alarm"), run.rows("alarm"), "{file}");
        assert_eq!(stored.summary(), run.summary(), "{file}");
    }
}

#[test]
fn a_timer_fires_while_the_mote_is_quiet() {
    let folder = folder(&["HALTS"]);
    let mut mote = folder.start("sim a.elf --pty --wait");
    let line = format!("capture {} --elf a.elf --check a.medl --format jsonl", mote.port());
    let mut capture = folder.start(&format!("{line} --duration 60s -o run.mcap"));
    let started = std::time::Instant::now();
    let alarm: Value = serde_json::from_str(&capture.line_with(r#""kind":"alarm""#)).unwrap();
    assert!(started.elapsed().as_secs() < 30, "it came only with the run's end");
    assert_eq!(alarm["events"][0]["args"]["seq"], 11);
    capture.signal(Signal::INT);

    // A port cannot tell a dead mote from a broken cable.
    let live = capture.finish();
    assert_eq!((live.status, alarms(&live)), (Some(3), vec!["pause 0?".into()]), "{live:?}");
    assert_eq!(alarms(&expect(&folder, "inconclusive", "check a.medl run.mcap")), ["pause 0?"]);
}

#[test]
fn fail_fast_ends_a_capture() {
    let folder = folder(&["SKIPS"]);
    let mut mote = folder.start("sim a.elf --pty --wait");
    let line = format!("capture {} --elf a.elf --check a.medl --no-save", mote.port());
    let live = expect(&folder, "violated", &format!("{line} --fail-fast --duration 30s"));
    assert!(live.rows("event").len() < 100, "{}", live.summary());
}
