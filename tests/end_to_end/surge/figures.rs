//! Measures what `examples/surge/README.md` states. That takes minutes, so it runs only on request.

use super::run::{Run, network, share_within_bounds, sim};
use crate::built;
use std::collections::BTreeSet;
use std::ops::Range;
use xtask::avr::{Build, SURGE};

const SEEDS: Range<u64> = 0..3;
const SECONDS: u64 = 300;
/// Of each node, those that are made at least 15 s before the end.
const READINGS: u64 = 140;

/// How many of the other nodes' readings reach node 0, over all seeds.
fn delivered(changes: &[(&str, &str)]) -> usize {
    // With no trace points and nothing to trigger it, a flight recorder is silent after its hello.
    let silent = built(Build::new(SURGE, "surge").with("LEVEL", "off").with("MODE", "recorder"));
    let folder = network(changes);
    folder.copy(&silent.path, "silent.elf");
    let count = |seed| {
        let events = sim(&folder, seed, SECONDS).rows("event");
        let arrived = events.iter().filter(|event| event["name"] == "arrive");
        let keys = arrived.map(|event| ["origin", "seq"].map(|key| event["args"][key].as_u64()));
        BTreeSet::from_iter(keys.filter(|&[origin, seq]| origin > Some(0) && seq < Some(READINGS)))
            .len()
    };
    SEEDS.map(count).sum()
}

#[test]
#[ignore = "it takes minutes"]
fn delivery_with_tracing_on_and_off() {
    let made = SEEDS.count() * 8 * READINGS as usize;
    for loss in [0.05, 0.2, 0.4, 0.6] {
        let key = format!("loss = {loss}");
        let changes = [
            ("loss = 0.05", key.as_str()),
            ("surge.elf", "silent.elf"),
            // Node 0 still reports what arrives, which costs the radio nothing.
            ("id = 0,", "id = 0, image = 'surge.elf',"),
        ];
        let (on, off) = (delivered(&changes[..1]), delivered(&changes));
        println!("{key}: of {made} readings, {on} arrive with tracing on and {off} with it off");
        assert!(loss > 0.2 || on * 100 >= made * 99);
    }
}

#[test]
#[ignore = "it takes minutes"]
fn errors_of_times() {
    for loss in ["loss = 0.05", "loss = 0.2"] {
        let drift = "drift_spread_ppm = 0\ndrift_ppm = 100";
        let mut changes = vec![("loss = 0.05", loss), ("drift_spread_ppm = 50", drift)];
        let slow =
            [1, 3, 5, 7].map(|id| [format!("id = {id},"), format!("id = {id}, drift_ppm = -100,")]);
        changes.extend(slow.iter().map(|[from, to]| (from.as_str(), to.as_str())));
        let folder = network(&changes);
        let runs = Vec::from_iter(SEEDS.map(|seed| Run::new(&folder, seed, SECONDS)));
        for nodes in [&[0][..], &[1, 3], &[2, 4, 6], &[5, 7], &[8], &[1, 2, 3, 4, 5, 6, 7, 8]] {
            let errors =
                Vec::from_iter(runs.iter().flat_map(|run| run.errors(nodes.iter().copied())));
            let ms = |column: usize, percent: usize| {
                let mut values = Vec::from_iter(errors.iter().map(|pair| pair[column]));
                *values.select_nth_unstable(errors.len() * percent / 100).1 as f64 / 1e6
            };
            let (median, high, bound) = (ms(0, 50), ms(0, 99), ms(1, 50));
            let (count, share) = (errors.len(), share_within_bounds(&errors));
            println!(
                "{loss}, nodes {nodes:?}: {count} events, median {median:.2} ms, 99% {high:.2} ms, \
                 median bound {bound:.2} ms, within it {share:.5}"
            );
            assert!(share >= 0.999);
        }
    }
}
