//! The experiments in `examples/surge/checks`, in brief.

use super::{alarms, expect, mirror, result};
use crate::program::{Folder, Outcome};
use serde_json::json;

const CHECKS: &str = "examples/surge/checks";

fn scripts() -> Folder {
    let folder = Folder::empty();
    ["examples/surge", CHECKS].into_iter().for_each(|path| mirror(&folder, path));
    folder
}

fn folder() -> Folder {
    let folder = scripts();
    std::fs::create_dir_all(folder.path("target/avr")).unwrap();
    folder.copy(&crate::surge::firmware().path, "target/avr/surge.elf");
    folder
}

/// In `line`, `@` stands for the folder of the checks.
#[track_caller]
fn run(folder: &Folder, verdict: &str, line: &str) -> Outcome {
    expect(folder, verdict, &line.replace('@', CHECKS))
}

fn change(folder: &Folder, name: &str, from: &str, to: &str) {
    let path = format!("{CHECKS}/{name}");
    let text = String::from_utf8(folder.read(&path)).unwrap();
    assert!(text.contains(from), "{name} has no `{from}`");
    folder.write(&path, text.replace(from, to));
}

fn variable(outcome: &Outcome, name: &str) -> u64 {
    outcome.summary()["vars"][name].as_u64().unwrap()
}

fn distinct_alarms(outcome: &Outcome) -> Vec<String> {
    let mut found = alarms(outcome);
    found.sort();
    found.dedup();
    found
}

#[test]
fn one_script_checks_the_period_by_probe_and_by_radio_and_each_reading_arrives() {
    let folder = folder();
    let sim = "sim examples/surge/network.toml --duration 20s -o run.mcap";
    let exact = run(&folder, "holds", &format!("{sim} --check @/period.medl --pedl @/probe.pedl"));
    for name in ["avg", "shortest", "longest"] {
        assert!(variable(&exact, name).abs_diff(14_745_600) < 10_000, "{}", exact.summary());
    }

    let check = "check @/period.medl run.mcap";
    let short = run(&folder, "violated", &format!("{check} --pedl @/probe.pedl --set ABS=1.5s"));
    assert_eq!(distinct_alarms(&short), Vec::from_iter((0..9).map(|n| format!("missAbs {n}"))));
    for pedl in ["--pedl @/probe.pedl", ""] {
        let late = run(&folder, "violated", &format!("{check} {pedl} --set REL=1.99s"));
        assert!(result(&late, "missRel")["certain"].as_u64() > Some(60), "{}", late.summary());
    }
    // By radio, the clocks place a send too loosely to tell which absolute period it is in.
    let by_radio = run(&folder, "inconclusive", &format!("{check} --set REL=2.01s"));
    assert_eq!(result(&by_radio, "missRel")["verdict"], "holds");
    run(&folder, "holds", "check @/delivery.medl run.mcap");
}

#[test]
fn the_readings_of_a_node_that_is_cut_off_are_late() {
    let outcome =
        run(&folder(), "violated", "sim @/outage.toml --duration 30s --check @/delivery.medl");
    assert_eq!(alarms(&outcome), ["lost 8"; 4]);
    let keys = Vec::from_iter(outcome.rows("alarm").iter().map(|row| row["keys"]["seq"].clone()));
    assert_eq!(keys, [5, 6, 7, 8]);
}

#[test]
fn faulty_nodes_and_a_dead_one_are_found() {
    let folder = folder();
    // A shorter run needs a shorter window, and so plainer faults.
    change(&folder, "faulty.medl", "send[i]);\nalarm dead", "send[i], window = 12);\nalarm dead");
    change(&folder, "faulty.medl", "> 0.1", "> 0.2");
    change(&folder, "faulty.toml", "= 900", "= 1500");
    change(&folder, "faulty.toml", "= 600", "= 0");
    change(&folder, "faulty.toml", "250s", "30s");
    let line = "sim @/faulty.toml --duration 60s --check @/faulty.medl --pedl @/probe.pedl";
    assert_eq!(distinct_alarms(&run(&folder, "violated", line)), ["dead 6", "faulty 4"]);
}

#[test]
fn forwarding_on_a_line_moves_no_send_by_3_ms() {
    let line = "sim @/line.toml --duration 12s --check @/period.medl --pedl @/probe.pedl";
    let outcome = run(&folder(), "holds", line);
    assert!(outcome.column("event", "name").contains(&"forward".into()));
    assert!(variable(&outcome, "shortest") > 14_745_600 - 22_400);
}

#[test]
fn the_papers_scripts_find_the_late_periods_in_avroras_log_of_the_real_surge() {
    let Some(corpus) = xtask::corpus("avrora") else { return };
    let folder = scripts();
    folder.copy(&corpus.join("surge9-functions.log"), "surge.log");
    for (bound, late) in [(14_745_000, 1777), (14_746_000, 26), (14_768_000, 0)] {
        let verdict = if late == 0 { "holds" } else { "violated" };
        let outcome =
            run(&folder, verdict, &format!("check @/paper.medl surge.log --set REL={bound}"));
        let counts = result(&outcome, "missRel");
        assert_eq!([&counts["certain"], &counts["uncertain"]], [late, 0], "{bound}");
        assert_eq!(variable(&outcome, "avg"), 14_745_559);
        let summary = outcome.summary();
        let sends = Vec::from_iter(summary["vars"]["sends"].as_object().unwrap().values());
        assert_eq!(sends, [&json!(201); 9]);
    }
}
