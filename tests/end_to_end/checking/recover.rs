//! The example of a node that is brought back from a fault.

use super::{add, alarms, expect, milliseconds, mirror};
use crate::program::{Folder, Outcome};
use xtask::c::Build;

const SCRIPT: &str = "examples/recover/recover.medl";

fn folder() -> Folder {
    let folder = Folder::empty();
    mirror(&folder, "examples/recover");
    std::fs::create_dir_all(folder.path("target/avr")).unwrap();
    add(&folder, "target/avr/recover.elf", Build::recover());
    folder
}

fn sim(folder: &Folder, verdict: &str, options: &str) -> Outcome {
    let line = "sim examples/recover/network.toml --duration 6s -o run.mcap";
    expect(folder, verdict, &format!("{line} --check {SCRIPT} {options}"))
}

fn last_reading_of_node_2(outcome: &Outcome) -> u64 {
    let mut events = outcome.rows("event").into_iter();
    milliseconds(&events.rfind(|row| row["node"] == 2 && row["name"] == "reading").unwrap())
}

fn steering(outcome: &Outcome) -> Vec<String> {
    let events = outcome.rows("event").into_iter().filter(|row| row["name"] == "steer");
    let spell = |row: serde_json::Value| {
        format!("{} {}", row["node"], row["args"]["status"].as_str().unwrap())
    };
    events.map(spell).collect()
}

#[test]
fn steering_brings_the_node_back_and_the_capture_shows_it() {
    let folder = folder();
    let live = sim(&folder, "holds", "--steer");
    assert_eq!(steering(&live), ["2 sent", "2 done"]);
    assert!(last_reading_of_node_2(&live) > 5800);

    let stored = expect(&folder, "holds", &format!("check {SCRIPT} run.mcap --name *"));
    assert_eq!(stored.rows("event"), live.rows("event"));
    assert_eq!(stored.summary(), live.summary());
    folder.refuses(&format!("check {SCRIPT} run.mcap --steer"), &["--steer"]);
}

#[test]
fn without_steering_it_stays_stuck_and_check_sends_nothing() {
    let folder = folder();
    let live = sim(&folder, "violated", "");
    assert_eq!(alarms(&live), ["stays_stuck 2"]);
    assert!(last_reading_of_node_2(&live) < 2100);
    assert!(live.err.contains("with --steer"), "{}", live.err);

    let stored = expect(&folder, "violated", &format!("check {SCRIPT} run.mcap --name *"));
    assert_eq!(stored.rows("alarm"), live.rows("alarm"));
    assert!(steering(&live).is_empty() && steering(&stored).is_empty());
}
