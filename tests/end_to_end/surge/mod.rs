//! Surge on nine motes, whose traces all come through node 0.

mod run;

pub use run::firmware;

use run::{Run, network, share_within_bounds, sim};
use std::collections::BTreeSet;
use std::sync::LazyLock;
use xtask::avr;

static USUAL: LazyLock<Run> = LazyLock::new(|| Run::new(&network(&[]), 1, 40));

/// Node 1 dies, which leaves node 2 a longer way, and node 8 is cut off for 20 s.
static TROUBLED: LazyLock<Run> = LazyLock::new(|| {
    let changes = [
        ("id = 0,", "id = 0, drift_ppm = 100,"),
        ("id = 1,", "id = 1, dies_at = '45s',"),
        ("id = 8,", "id = 8, cut_off = [{ from = '10s', until = '30s' }],"),
    ];
    Run::new(&network(&changes), 2, 75)
});

#[test]
fn the_tree_takes_the_shortest_ways_and_each_reading_arrives_once() {
    for node in 1..9 {
        let [parent, depth] = *USUAL.arguments(node, "join", ["parent", "depth"]).last().unwrap();
        assert_eq!(depth, u64::from(node / 3 + node % 3), "node {node}");
        assert_eq!(parent / 3 + parent % 3, depth - 1, "node {node}");
        USUAL.assert_all_readings(node);
    }
    // That is 2.2 V of the supply's 3 V.
    assert_eq!(USUAL.arguments(8, "send", ["reading"])[0], [750]);
}

#[test]
fn each_nodes_trace_comes_over_the_radio_as_it_happened() {
    assert!((1..9).all(|node| USUAL.truth[&node].arrivals.is_empty()));
    (0..9).for_each(|node| USUAL.assert_whole_trace(node));
}

#[test]
fn each_node_sends_every_two_seconds_of_its_own_clock() {
    for node in 0..9 {
        let sends = USUAL.events(node).into_iter().filter(|placed| placed.event["name"] == "send");
        let cycles = Vec::from_iter(sends.map(|placed| placed.cycle));
        for (period, cycle) in (0..).zip(&cycles) {
            // Other work can hold one up, but not the later ones.
            assert!((cycle - cycles[0]).abs_diff(period * 14_745_600) < 20_000, "node {node}");
        }
    }
}

#[test]
fn one_seed_gives_the_same_events_and_another_gives_others() {
    let folder = network(&[]);
    assert_eq!(sim(&folder, 1, 40).out, USUAL.out);
    let [one, other] = [1, 2].map(|seed| sim(&folder, seed, 6).column("event", "cycles"));
    assert_ne!(one, other);
}

#[test]
fn a_node_that_was_cut_off_delivers_its_flight_recording() {
    let events = TROUBLED.events(8);
    let meanwhile = events.iter().filter(|placed| (10..30).contains(&placed.time.as_secs()));
    let names = BTreeSet::from_iter(meanwhile.map(|placed| placed.event["name"].as_str().unwrap()));
    assert!(names.is_superset(&["leave", "send"].into()), "{names:?}");
    TROUBLED.assert_whole_trace(8);
    TROUBLED.assert_all_readings(8);
}

#[test]
fn the_tree_repairs_itself_when_a_parent_dies() {
    let parents = TROUBLED.arguments(2, "join", ["parent", "depth"]);
    assert!(parents.contains(&[1, 2]) && parents.ends_with(&[[5, 4]]), "{parents:?}");
    TROUBLED.assert_whole_trace(2);
    (2..9).for_each(|node| TROUBLED.assert_all_readings(node));
}

#[test]
fn times_are_within_their_stated_bounds() {
    let errors = [USUAL.errors(0..9), TROUBLED.errors(0..9)].concat();
    assert!(errors.len() > 1000 && share_within_bounds(&errors) >= 0.999);
}

#[test]
fn a_missing_image_comes_with_the_command_that_builds_it() {
    let folder = network(&[("surge.elf", "missing.elf")]);
    folder.refuses("sim net.toml", &["cannot read", "run `cargo xtask demo`"]);
}

#[test]
fn its_logic_is_tested_on_the_host() {
    let results = avr::test_logic("surge").unwrap();
    assert!(results.contains("each_period_a_reading_goes_to_the_parent ... ok"), "{results}");
}

/// Otherwise `core` and avr-device would be compiled once more, which takes minutes.
#[test]
fn it_has_the_other_examples_versions() {
    let sense = include_str!("../../../examples/sense/Cargo.lock");
    let mut sums = include_str!("../../../examples/surge/Cargo.lock").lines();
    let other = sums.find(|line| line.starts_with("checksum") && !sense.contains(line));
    assert_eq!(other, None, "copy sense's Cargo.lock to examples/surge, and build there");
}
