//! Runs the optimised `motetrace`, and says what it cost. The figures come from Linux's `/proc`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use xtask::{Result, cargo, target};

/// The unit of the times in `/proc`.
const TICKS_A_SECOND: f64 = 100.0;
/// So a quick program is run until it has used this much.
const SAMPLE_SECONDS: f64 = 1.0;

/// Builds this program and `motetrace` for release, and does there what it was asked to do here.
pub fn start_again() -> Result {
    eprintln!("building for release; the first time takes a few minutes");
    let packages = ["-p", "motetrace-cli", "-p", "motetrace-bench"];
    xtask::output(cargo(["build", "--locked", "--release"]).args(packages))?;
    xtask::run(Command::new(program("motetrace-bench")).args(std::env::args_os().skip(1)))
}

fn program(name: &str) -> PathBuf {
    target().join("release").join(name)
}

/// It prints to nowhere, and its notices can be read.
pub fn motetrace() -> Command {
    let mut command = Command::new(program("motetrace"));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// Room for large files, which `/tmp` may not have.
pub fn scratch() -> Result<tempfile::TempDir> {
    Ok(tempfile::tempdir_in(target())?)
}

/// From now on, this program and those that it starts share one core.
pub fn keep_to_one_core() -> Result {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let cores = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    let core = cores.and_then(|cores| cores.trim().split([',', '-']).next()).unwrap_or("0");
    let id = std::process::id().to_string();
    xtask::output(Command::new("taskset").args(["--cpu-list", "--pid", core, &id])).map(drop)
}

pub struct Cost {
    pub cpu_seconds: f64,
    pub peak_mb: f64,
}

/// Waits for its end. A warning is a failure, unless it has one of the `expected` phrases.
pub fn finish(child: Child, expected: &[&str]) -> Result<Cost> {
    finish_with(0, child, expected)
}

/// The same for a run that must end with this status.
pub fn finish_with(code: i32, mut child: Child, expected: &[&str]) -> Result<Cost> {
    let (before, mut peak_kb) = (cpu_seconds_of_children()?, 0.0);
    let notices =
        child.stderr.take().map(|pipe| std::thread::spawn(|| std::io::read_to_string(pipe)));
    let status = loop {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak_kb = peak.map_or(Ok(peak_kb), |peak| peak.trim().parse())?;
        match child.try_wait()? {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    let notices = notices.and_then(|reader| reader.join().ok()).transpose()?.unwrap_or_default();
    let mut warnings = notices.lines().filter(|line| line.starts_with("warning"));
    if status.code() != Some(code)
        || warnings.any(|line| !expected.iter().any(|phrase| line.contains(phrase)))
    {
        return Err(format!("motetrace ended with {status}:\n{notices}").into());
    }
    Ok(Cost { cpu_seconds: cpu_seconds_of_children()? - before, peak_mb: peak_kb * 1.024e-3 })
}

/// The CPU seconds of one run, which must end with `status`. What it prints is left in `output`.
pub fn sample(command: &mut Command, status: i32, output: &Path) -> Result<f64> {
    let before = cpu_seconds_of_children()?;
    let (mut runs, mut used) = (0.0, 0.0);
    while used < SAMPLE_SECONDS {
        let ended = command.stdout(File::create(output)?).output()?;
        if ended.status.code() != Some(status) {
            let (line, errors) = (xtask::line(command), String::from_utf8_lossy(&ended.stderr));
            return Err(format!("`{line}` ended with {}:\n{errors}", ended.status).into());
        }
        (runs, used) = (runs + 1.0, cpu_seconds_of_children()? - before);
    }
    Ok(used / runs)
}

/// In the program and in the kernel, of all that have been waited for.
pub fn cpu_seconds_of_children() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    let ticks =
        fields.skip(13).take(2).map(str::parse::<f64>).sum::<std::result::Result<f64, _>>()?;
    Ok(ticks / TICKS_A_SECOND)
}
