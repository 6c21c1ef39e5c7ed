//! The miner's speed beside svm-train's, and its memory for a million sequences.

mod inputs;

use crate::release;
use crate::report::{Limit, OURS, Row, SPEED_UP};
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::process::Command;
use xtask::{Result, setup};

/// Those of the corpus come first.
const LIMITS: &[Limit] = &[
    (SPEED_UP, "hdfs", 100.0),
    (SPEED_UP, "distinct", 2.0),
    (SPEED_UP, "gamma 0.1", 2.0),
    ("peak_mb", "million", 2000.0),
];

const SVM_TRAIN: &str = "svm-train";
const SEQUENCES: usize = 20_000;
/// LIBSVM's default, for its gradients. A score is one of those less rho, which is as inexact.
const TOLERANCE: f64 = 0.001;

pub fn measure(keep: Option<&Path>) -> Result<(Vec<Row>, &'static [Limit])> {
    setup::ensure(&[setup::BENCH])?;
    let scratch = release::scratch()?;
    let folder = keep.unwrap_or(scratch.path());
    fs::create_dir_all(folder)?;
    let (corpus, mut rows) = (xtask::corpus("hdfs"), Vec::new());
    if let Some(corpus) = &corpus {
        rows.extend(race("hdfs", &inputs::hdfs(corpus, SEQUENCES)?, None, folder)?);
    }
    let distinct = inputs::distinct(SEQUENCES);
    rows.extend(race("distinct", &distinct, None, folder)?);
    rows.extend(race("gamma 0.1", &distinct, Some("0.1"), folder)?);
    rows.extend(million(folder)?);
    Ok((rows, &LIMITS[usize::from(corpus.is_none())..]))
}

fn mine(input: &Path, depth: &str) -> Command {
    let mut command = release::motetrace();
    command.arg("mine").arg(input).args(["--no-marks", "--format", "jsonl", "--depth", depth]);
    command
}

/// We start from the sequences and end with the explanations. svm-train is given the vectors, and only fits.
fn race(case: &'static str, text: &str, gamma: Option<&str>, folder: &Path) -> Result<Vec<Row>> {
    eprintln!("timing: {case}");
    let file = |extension: &str| folder.join(format!("{}.{extension}", case.replace(' ', "-")));
    fs::write(file("txt"), text)?;
    let (mut ours, mut theirs) = (mine(&file("txt"), "2"), Command::new(SVM_TRAIN));
    ours.args(gamma.iter().flat_map(|gamma| ["--gamma", gamma]));
    theirs.args(["-s", "2"]).args(gamma.iter().flat_map(|gamma| ["-g", gamma]));
    let our_seconds = release::sample(&mut ours, 0, &file("jsonl"))?;
    release::sample(ours.arg("--all").arg("--vectors").arg(file("svm")), 0, &file("jsonl"))?;
    let their_seconds =
        release::sample(theirs.args([file("svm"), file("model")]), 0, &file("log"))?;

    let listed = fs::read_to_string(file("jsonl"))?;
    let mut listed =
        listed.lines().map(serde_json::from_str).collect::<serde_json::Result<Vec<Value>>>()?;
    listed.retain(|row| row["kind"] == "sequence");
    let scores = motetrace_lab::libsvm::scores(&listed, &file("svm"), &file("model"))?;
    let apart = scores.iter().map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f64::max);
    if apart > 2.0 * TOLERANCE {
        return Err(format!("{case}: a score differs from {SVM_TRAIN}'s by {apart}").into());
    }
    let row = |subject, metric, value| Row { subject, metric, case, value };
    Ok(vec![
        row(OURS, "cpu_seconds", our_seconds),
        row(SVM_TRAIN, "cpu_seconds", their_seconds),
        row(OURS, SPEED_UP, their_seconds / our_seconds),
        row(OURS, "distinct_sequences", listed.len() as f64),
        row(OURS, "score_error_millionths", 1e6 * apart),
    ])
}

fn million(folder: &Path) -> Result<Vec<Row>> {
    eprintln!("timing: million");
    let path = folder.join("million.txt");
    fs::write(&path, inputs::distinct(1_000_000))?;
    let cost = release::finish(mine(&path, "5").spawn()?, &[])?;
    let row = |metric, value| Row { subject: OURS, metric, case: "million", value };
    Ok(vec![row("cpu_seconds", cost.cpu_seconds), row("peak_mb", cost.peak_mb)])
}
