//! Milner's scheduler, searched flat and checked step by step, beside SPIN's search.

use crate::release;
use crate::report::{Limit, OURS, Row, SPEED_UP};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use xtask::{Result, root, setup};

pub const LIMITS: &[Limit] = &[(SPEED_UP, "flat 14", 2.0), (SPEED_UP, "steps 100", 1.0)];

const SPIN: &str = "spin";
const SAMPLES: u32 = 3;
/// Of the model for SPIN.
const CYCLERS: u64 = 14;
const STATES: u64 = 3 * CYCLERS * (1 << (CYCLERS - 1));
const TRANSITIONS: u64 = STATES * (CYCLERS + 1) / 2;

/// SPIN's two searches, of which the faster counts.
const SEARCHES: [(&str, &str); 2] = [("depth 14", "-DSAFETY"), ("breadth 14", "-DBFS")];

struct Runner {
    case: &'static str,
    command: Command,
    output: PathBuf,
    /// The least of its samples.
    cpu_seconds: f64,
}

impl Runner {
    fn new(case: &'static str, command: Command, folder: &Path) -> Self {
        Self { case, command, output: folder.join(format!("{case}.out")), cpu_seconds: f64::MAX }
    }

    fn ours(case: &'static str, options: &str, folder: &Path) -> Result<Self> {
        let mut command = Command::new(motetrace_lab::program("motetrace")?);
        command.args(["lts", "check", "--format", "jsonl"]).args(options.split(' '));
        command.arg(root().join("examples/scheduler/scheduler.lts"));
        Ok(Self::new(case, command, folder))
    }

    /// With no check that we lack, and a hash table that fits: the default's is slower.
    fn spin((case, search): (&'static str, &str), folder: &Path) -> Result<Self> {
        let (mut cc, program) = (Command::new("cc"), folder.join(format!("pan{search}")));
        cc.args(["-O2", "-w", "-DNOREDUCE", "-DNOBOUNDCHECK", "-DNOFAIR", search, "pan.c", "-o"]);
        xtask::output(cc.arg(&program).current_dir(folder))?;
        let mut command = Command::new(program);
        command.args(["-n", "-w20", &format!("-m{}", STATES + 1)]).current_dir(folder);
        Ok(Self::new(case, command, folder))
    }

    /// A fast answer counts only if it is the right one.
    fn must_print(&self, parts: &[String]) -> Result {
        let text = fs::read_to_string(&self.output)?;
        match parts.iter().find(|part| !text.contains(*part)) {
            Some(part) => Err(format!("{}: `{part}` is missing from\n{text}", self.case).into()),
            None => Ok(()),
        }
    }

    fn most_reduced_states(&self) -> Result<f64> {
        let text = fs::read_to_string(&self.output)?;
        let rows =
            text.lines().map(serde_json::from_str).collect::<serde_json::Result<Vec<Value>>>()?;
        let most = rows.iter().filter_map(|row| row["reduced"]["states"].as_u64()).max();
        Ok(most.ok_or("the check was not made step by step")? as f64)
    }
}

fn holds(name: &str) -> String {
    format!(r#"{{"name":"{name}","verdict":"holds"}}"#)
}

pub fn measure() -> Result<Vec<Row>> {
    setup::ensure(&[setup::BENCH])?;
    let scratch = release::scratch()?;
    let (folder, model) = (scratch.path(), root().join("xtask/bench/lts/scheduler.pml"));
    xtask::output(Command::new(SPIN).arg("-a").arg(model).current_dir(folder))?;
    let flat = format!("--set N={CYCLERS} --flat --property deadlock,IN_TURN");
    let mut runners = [
        Runner::ours("flat 14", &flat, folder)?,
        Runner::spin(SEARCHES[0], folder)?,
        Runner::ours("steps 100", "--set N=100", folder)?,
        Runner::spin(SEARCHES[1], folder)?,
    ];
    // In turns, so that a busy minute of the machine does not fall on one program.
    for sample in 1..=SAMPLES {
        eprintln!("timing: {sample} of {SAMPLES}");
        for Runner { command, output, cpu_seconds, .. } in &mut runners {
            *cpu_seconds = cpu_seconds.min(release::sample(command, 0, output)?);
        }
    }

    let [flat, depth, steps, breadth] = &runners;
    let size = format!(r#""states":{STATES},"transitions":{TRANSITIONS}"#);
    flat.must_print(&[size, holds("deadlock"), holds("IN_TURN")])?;
    steps.must_print(&["deadlock", "IN_TURN", "TOKEN"].map(holds))?;
    let row = |subject, metric, case, value| Row { subject, metric, case, value };
    let (mut rows, best) = (Vec::new(), depth.cpu_seconds.min(breadth.cpu_seconds));
    for Runner { case, cpu_seconds, .. } in [flat, steps] {
        rows.extend([
            row(OURS, "cpu_ms", *case, 1000.0 * cpu_seconds),
            row(OURS, SPEED_UP, case, best / cpu_seconds),
        ]);
    }
    for spin in [depth, breadth] {
        // SPIN counts a step into the initial state.
        let counts =
            [format!(" {STATES} states, stored"), format!(" {} transitions", TRANSITIONS + 1)];
        spin.must_print(&[&counts[..], &["errors: 0".into()]].concat())?;
        rows.push(row(SPIN, "cpu_ms", spin.case, 1000.0 * spin.cpu_seconds));
    }
    rows.push(row(OURS, "most_reduced_states", steps.case, steps.most_reduced_states()?));
    Ok(rows)
}
