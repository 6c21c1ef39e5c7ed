//! One program on one file: what it costs, and which alarms it raises.

use crate::release;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use xtask::{Result, root};

const PROPERTIES: [&str; 3] = ["response", "absence", "recurrence"];

pub struct Timed {
    command: Command,
    /// Its exit status when it has raised alarms.
    status: i32,
    output: PathBuf,
    /// The least of the samples so far.
    pub cpu_seconds: f64,
}

fn script(name: &str) -> PathBuf {
    root().join("xtask/bench/check").join(name)
}

impl Timed {
    pub fn ours(name: &str, bound: u32, table: &Path) -> Self {
        let mut command = release::motetrace();
        command.arg("check").arg(script(&format!("{name}.medl"))).arg(table);
        command.args(["--format", "jsonl", "--set", &format!("BOUND={bound}")]);
        let output = table.with_file_name(format!("{name}-{bound}.jsonl"));
        Self { command, status: 1, output, cpu_seconds: f64::INFINITY }
    }

    pub fn rtlola(program: &Path, bound: u32, table: &Path) -> Result<Self> {
        let spec = table.with_file_name(format!("wide-{bound}.lola"));
        let text = fs::read_to_string(script("wide.lola"))?;
        fs::write(&spec, text.replace("BOUND", &bound.to_string()))?;
        let mut command = Command::new(program);
        command.args(["monitor", "--offline", "relative-nanos", "--verbosity", "violations"]);
        command.arg("--csv-in").arg(table).arg(&spec).stdin(Stdio::null());
        let output = spec.with_extension("log");
        Ok(Self { command, status: 0, output, cpu_seconds: f64::INFINITY })
    }

    pub fn sample(&mut self) -> Result {
        let seconds = release::sample(&mut self.command, self.status, &self.output)?;
        self.cpu_seconds = self.cpu_seconds.min(seconds);
        Ok(())
    }

    /// How often each property was violated in the last run. None may have held.
    pub fn alarms(&self) -> Result<[usize; 3]> {
        let output = fs::read_to_string(&self.output)?;
        let names = Vec::from_iter(output.lines().filter_map(alarm));
        let counts = PROPERTIES.map(|property| names.iter().filter(|n| *n == property).count());
        if counts.contains(&0) {
            let line = xtask::line(&self.command);
            return Err(format!("`{line}` raised {counts:?} alarms of {PROPERTIES:?}").into());
        }
        Ok(counts)
    }
}

/// Ours is an object of JSON. RTLola's line ends with the message of its trigger.
fn alarm(line: &str) -> Option<String> {
    let name = match serde_json::from_str::<serde_json::Value>(line) {
        Ok(object) if object["kind"] == "alarm" => object["name"].as_str()?.into(),
        Ok(_) => return None,
        Err(_) => line.rsplit(' ').next()?.trim_matches('"').into(),
    };
    Some(name)
}
