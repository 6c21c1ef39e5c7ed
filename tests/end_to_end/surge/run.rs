//! Runs the example's network, and holds what the host shows against what the motes did.

use crate::program::{Folder, Outcome};
use motetrace_lab::{Firmware, Placed, Recording, simulate_network, surge};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

/// By the end of a run, all that is older than this has reached the host.
const SETTLING: Duration = Duration::from_secs(8);

pub fn firmware() -> Arc<Firmware> {
    surge::firmware().unwrap_or_else(|error| panic!("{error}"))
}

/// The example's network, with these parts of its file replaced.
pub fn network(changes: &[(&str, &str)]) -> Folder {
    let folder = Folder::empty();
    folder.copy(&firmware().path, "surge.elf");
    folder.write("net.toml", surge::network(changes).unwrap());
    folder
}

pub fn sim(folder: &Folder, seed: u64, seconds: u64) -> Outcome {
    folder.ok(&format!("sim net.toml --seed {seed} --duration {seconds}s --format jsonl"))
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// What the host showed, and what the motes did.
pub struct Run {
    pub out: String,
    rows: Vec<Value>,
    pub truth: BTreeMap<u16, Recording>,
    settled: Duration,
}

impl Run {
    pub fn new(folder: &Folder, seed: u64, seconds: u64) -> Self {
        let (out, duration) = (sim(folder, seed, seconds).out, Duration::from_secs(seconds));
        let rows = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let truth = simulate_network(&folder.path("net.toml"), seed, duration).unwrap();
        Self { out, rows, truth, settled: duration - SETTLING }
    }

    /// A node's events, each with its place in the truth.
    pub fn events(&self, node: u16) -> Vec<Placed<'_>> {
        Placed::all(&self.rows, node, &self.truth[&node]).unwrap()
    }

    /// These arguments of each of a node's events of this name.
    pub fn arguments<const N: usize>(
        &self,
        node: u16,
        name: &str,
        keys: [&str; N],
    ) -> Vec<[u64; N]> {
        let rows = self.rows.iter().filter(|row| row["node"] == node && row["name"] == name);
        rows.map(|row| keys.map(|key| number(&row["args"][key]))).collect()
    }

    /// Checks that the host has each settled record of this node, in order and at its cycle.
    #[track_caller]
    pub fn assert_whole_trace(&self, node: u16) {
        let events = self.events(node);
        let settled = self.truth[&node].emitted_at.iter().filter(|&&time| time < self.settled);
        let shown = events.iter().map(|placed| &placed.time).filter(|&&time| time < self.settled);
        assert_eq!(Vec::from_iter(shown), Vec::from_iter(settled), "node {node}");
        let start = |placed: &Placed| placed.cycle - number(&placed.event["cycles"]);
        // A tick is 8 cycles, and a trace point reads the timer soon after its hit.
        assert!(events.iter().all(|e| start(e).abs_diff(start(&events[0])) < 24), "node {node}");
    }

    /// Checks that each settled reading of this node has arrived once, with its value.
    #[track_caller]
    pub fn assert_all_readings(&self, node: u16) {
        let keys = ["origin", "seq", "reading"];
        let arrived = self.arguments(0, "arrive", keys);
        let sent = self.arguments(node, "send", keys);
        assert!(sent.len() as u64 >= self.settled.as_secs() / 2 - 1, "node {node}");
        for reading in &sent[..self.settled.as_secs() as usize / 2 - 1] {
            assert_eq!(arrived.iter().filter(|&other| other == reading).count(), 1, "{reading:?}");
        }
    }

    /// The true error of each event's time and its stated bound, in nanoseconds.
    pub fn errors(&self, nodes: impl IntoIterator<Item = u16>) -> Vec<[u64; 2]> {
        let events = nodes.into_iter().flat_map(|node| self.events(node));
        events.map(|placed| placed.error().unwrap()).collect()
    }
}

pub fn share_within_bounds(errors: &[[u64; 2]]) -> f64 {
    errors.iter().filter(|[error, bound]| error <= bound).count() as f64 / errors.len() as f64
}
