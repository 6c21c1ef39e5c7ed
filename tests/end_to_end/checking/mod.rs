//! The checker, on simulated motes, on ports and on captures.

mod doubt;
mod live;
mod narrowing;
mod pedl;
mod recover;
mod refusals;
mod surge;
mod verdicts;

use crate::program::{Folder, Outcome};
use serde_json::Value;
use xtask::c::Build;

/// Three beats that are left out give one alarm, 250 ms after beat 3.
const PAUSE: &str = "const LIMIT = 250ms;\nalarm pause[i] = beat[i] + LIMIT;\n";

fn add(folder: &Folder, name: &str, build: Build) {
    folder.copy(&build.run().unwrap_or_else(|error| panic!("{error}")), name);
}

/// `beats.c`, with these macros defined.
fn beats(macros: &[&str]) -> Build {
    let build = Build::new("tests/end_to_end/checking/beats.c");
    macros.iter().fold(build, |build, name| build.flag(&format!("-D{name}")))
}

/// A folder that has that program as `a.elf`, and `PAUSE` as `a.medl`.
fn folder(macros: &[&str]) -> Folder {
    let folder = Folder::empty();
    add(&folder, "a.elf", beats(macros));
    folder.write("a.medl", PAUSE);
    folder
}

/// Copies the files of one of the repository's folders to the same path.
pub fn mirror(folder: &Folder, path: &str) {
    std::fs::create_dir_all(folder.path(path)).unwrap();
    for entry in xtask::root().join(path).read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            folder.copy(&entry.path(), &format!("{path}/{}", entry.file_name().display()));
        }
    }
}

/// Runs a command with JSONL for its output. Its verdict and its exit status must be this one.
#[track_caller]
pub fn expect(folder: &Folder, verdict: &str, line: &str) -> Outcome {
    let outcome = folder.run(&format!("{line} --format jsonl"));
    let statuses = [("holds", 0), ("violated", 1), ("inconclusive", 3)];
    let status = statuses.iter().find(|(name, _)| *name == verdict).unwrap().1;
    let last = outcome.out.lines().last().unwrap_or_default();
    assert_eq!(outcome.status, Some(status), "{line}: {last}\n{}", outcome.err);
    assert_eq!(outcome.summary()["verdict"], verdict, "{line}");
    outcome
}

/// Each alarm's name and node, as in `pause 1`. One that is uncertain ends with `?`.
pub fn alarms(outcome: &Outcome) -> Vec<String> {
    let spell = |alarm: &Value| {
        let doubt = if alarm["certain"] == true { "" } else { "?" };
        format!("{} {}{doubt}", alarm["name"].as_str().unwrap(), alarm["node"])
    };
    outcome.rows("alarm").iter().map(spell).collect()
}

/// The summary's entry for one alarm or property.
fn result(outcome: &Outcome, name: &str) -> Value {
    let summary = outcome.summary();
    let checks = summary["checks"].as_array().unwrap();
    checks.iter().find(|check| check["name"] == name).unwrap().clone()
}

fn milliseconds(row: &Value) -> u64 {
    row["time_ns"].as_u64().unwrap() / 1_000_000
}
