//! What tracing over the radio costs Surge, how true its times are, and how fast it is simulated.

use crate::release;
use crate::report::{Limit, OURS, Row};
use motetrace_lab::{Firmware, Placed, program, simulate_network, surge};
use serde_json::Value;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use xtask::Result;
use xtask::avr::{Build, SURGE};

pub const LIMITS: &[Limit] = &[
    ("missed_percent", "5%", 1.0),
    ("missed_percent", "20%", 1.0),
    ("beyond_bound_percent", "0 hops", 0.1),
    ("beyond_bound_percent", "5%", 0.1),
    ("beyond_bound_percent", "20%", 0.1),
    ("cpu_seconds", "300 s", SECONDS as f64 / 20.0),
];

const UNTRACED: &str = "tracing-off";
const SEEDS: Range<u64> = 0..3;
const SECONDS: u64 = 300;
/// Of each node, those that are made at least 20 s before the end.
const READINGS: u64 = 140;
const BY_RADIO: &[u16] = &[1, 2, 3, 4, 5, 6, 7, 8];

/// The share of frames that the radio loses, as a case and as a line of the network file.
const LOSSES: [(&str, &str); 4] =
    [("5%", "loss = 0.05"), ("20%", "loss = 0.2"), ("40%", "loss = 0.4"), ("60%", "loss = 0.6")];
const USUAL_LOSS: &str = LOSSES[0].1;

/// A case, and the nodes that it counts.
type Group = (&'static str, &'static [u16]);

const BY_HOPS: [Group; 6] = [
    ("0 hops", &[0]),
    ("1 hop", &[1, 3]),
    ("2 hops", &[2, 4, 6]),
    ("3 hops", &[5, 7]),
    ("4 hops", &[8]),
    ("5%", BY_RADIO),
];

pub fn measure() -> Result<Vec<Row>> {
    eprintln!("measuring the simulator's speed");
    let mut rows = speed()?;
    for (case, loss) in LOSSES {
        eprintln!("counting readings at {case} loss");
        rows.extend(delivery(case, loss)?);
    }
    eprintln!("holding times against the truth");
    rows.extend(times(USUAL_LOSS, &BY_HOPS)?);
    rows.extend(times(LOSSES[1].1, &[(LOSSES[1].0, BY_RADIO)])?);
    Ok(rows)
}

fn speed() -> Result<Vec<Row>> {
    let (network, mut costs) = (Network::new(&[])?, Vec::new());
    for seed in SEEDS {
        let run = network.sim(seed)?.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        costs.push(release::finish(run, &[])?.cpu_seconds);
    }
    costs.sort_by(f64::total_cmp);
    let median = costs[costs.len() / 2];
    let row = |metric, value| Row { subject: OURS, metric, case: "300 s", value };
    Ok(vec![row("cpu_seconds", median), row("times_real_time", SECONDS as f64 / median)])
}

fn delivery(case: &'static str, loss: &str) -> Result<Vec<Row>> {
    let traced = Network::new(&[(USUAL_LOSS, loss)])?;
    // Node 0 still reports what arrives, which costs the radio nothing.
    let base = ("id = 0,", "id = 0, image = 'surge.elf',");
    let untraced = Network::new(&[(USUAL_LOSS, loss), ("surge.elf", "silent.elf"), base])?;
    // With no trace points and nothing to trigger it, a flight recorder is silent after its hello.
    let silent = Build::new(SURGE, "surge").with("LEVEL", "off").with("MODE", "recorder");
    std::fs::copy(&Firmware::build(&silent)?.path, untraced.path("silent.elf"))?;

    let (made, mut rows) = ((SEEDS.count() * BY_RADIO.len()) as f64 * READINGS as f64, Vec::new());
    for (subject, network) in [(OURS, traced), (UNTRACED, untraced)] {
        let counts = SEEDS.map(|seed| Ok(arrivals(&network.rows(seed)?)));
        let arrived = counts.sum::<Result<usize>>()? as f64;
        let row = |metric, value| Row { subject, metric, case, value };
        rows.extend([
            row("readings", arrived),
            row("missed_percent", 100.0 - 100.0 * arrived / made),
        ]);
    }
    Ok(rows)
}

/// How many of the other nodes' readings have reached node 0.
fn arrivals(rows: &[Value]) -> usize {
    let arrived = rows.iter().filter(|row| row["name"] == "arrive");
    let keys = arrived.map(|event| ["origin", "seq"].map(|key| event["args"][key].as_u64()));
    let counted = keys.filter(|&[origin, seq]| origin > Some(0) && seq < Some(READINGS));
    BTreeSet::from_iter(counted).len()
}

fn times(loss: &str, groups: &[Group]) -> Result<Vec<Row>> {
    let mut changes = vec![(USUAL_LOSS, loss), ("drift_spread_ppm = 50", "drift_ppm = 100")];
    let slow =
        [1, 3, 5, 7].map(|id| [format!("id = {id},"), format!("id = {id}, drift_ppm = -100,")]);
    changes.extend(slow.iter().map(|[from, to]| (from.as_str(), to.as_str())));
    let (network, mut errors) = (Network::new(&changes)?, Vec::new());
    for seed in SEEDS {
        let (shown, file) = (network.rows(seed)?, network.path("net.toml"));
        for (node, truth) in simulate_network(&file, seed, Duration::from_secs(SECONDS))? {
            for placed in Placed::all(&shown, node, &truth)? {
                errors.push((node, placed.error()?));
            }
        }
    }
    let mut rows = Vec::new();
    for &(case, nodes) in groups {
        let own = errors.iter().filter(|(node, _)| nodes.contains(node)).map(|(_, pair)| *pair);
        let ms = |column: usize, percent: usize| {
            let mut values = Vec::from_iter(own.clone().map(|pair| pair[column]));
            values.sort();
            let value = values.get(values.len() * percent / 100);
            value.map(|&ns| ns as f64 / 1e6).ok_or(format!("nodes {nodes:?} showed no event"))
        };
        let count = own.clone().count() as f64;
        let beyond = own.clone().filter(|[error, bound]| error > bound).count() as f64;
        let row = |metric, value| Row { subject: OURS, metric, case, value };
        rows.extend([
            row("events", count),
            row("median_error_ms", ms(0, 50)?),
            row("99%_within_ms", ms(0, 99)?),
            row("median_bound_ms", ms(1, 50)?),
            row("beyond_bound_percent", 100.0 * beyond / count),
        ]);
    }
    Ok(rows)
}

/// A folder with Surge's image, and its network as `net.toml`.
struct Network(tempfile::TempDir);

impl Network {
    fn new(changes: &[(&str, &str)]) -> Result<Self> {
        let network = Self(release::scratch()?);
        std::fs::copy(&surge::firmware()?.path, network.path("surge.elf"))?;
        std::fs::write(network.path("net.toml"), surge::network(changes)?)?;
        Ok(network)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn sim(&self, seed: u64) -> Result<Command> {
        let mut command = Command::new(program("motetrace")?);
        command.arg("sim").arg(self.path("net.toml"));
        command.args([format!("--seed={seed}"), format!("--duration={SECONDS}s")]);
        Ok(command)
    }

    fn rows(&self, seed: u64) -> Result<Vec<Value>> {
        let output = xtask::output(self.sim(seed)?.args(["--format", "jsonl"]))?;
        output.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    }
}
