//! Records that never reach the host.

use super::{PAUSE, alarms, expect, folder};

#[test]
fn beats_that_a_full_ring_dropped_give_an_uncertain_alarm_that_names_the_gap() {
    let folder = folder(&["FLOODS"]);
    let line = "sim a.elf --duration 2s --check a.medl";
    let outcome = expect(&folder, "inconclusive", &format!("{line} -o run.mcap"));
    assert_eq!(outcome.column("gap", "where"), ["mote"; 3]);
    assert_eq!(alarms(&outcome), ["pause 0?"]);
    let shown = folder.run("check a.medl run.mcap");
    assert_eq!(shown.status, Some(3));
    assert!(shown.out.contains("ALARM (uncertain) pause"), "{}", shown.out);
    assert!(shown.out.contains("but node 0 lost"), "{}", shown.out);
}

#[test]
fn a_pause_after_the_gaps_is_certain_again() {
    let outcome =
        expect(&folder(&["FLOODS", "HALTS"]), "violated", "sim a.elf --duration 3s --check a.medl");
    assert_eq!(alarms(&outcome), ["pause 0?", "pause 0"]);
}

#[test]
fn noise_puts_only_its_own_node_in_doubt() {
    let folder = folder(&[]);
    folder.write("a.medl", PAUSE.replace("250ms", "150ms"));
    folder.write("net.toml", "image = 'a.elf'\nnode = [{ id = 1 }, { id = 2, noise = 0.01 }]");
    let line = "sim net.toml --duration 6s --check a.medl -o run.mcap";
    let mut found = alarms(&expect(&folder, "inconclusive", line));
    found.dedup();
    assert_eq!(found, ["pause 2?"]);
    expect(&folder, "holds", "check a.medl run.mcap --node 1");
}
