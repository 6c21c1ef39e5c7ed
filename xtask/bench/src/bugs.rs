//! Where the miner ranks the bugs of the paper's three cases, by depth and by round.

use crate::report::{Limit, OURS, Row};
use motetrace_lab::cases::{Case, Run};
use serde_json::Value;
use std::path::Path;
use std::process::Command;
use xtask::Result;

pub const LIMITS: &[Limit] = &[
    ("seeds_missed", "overflow", 0.0),
    ("seeds_missed", "wrong-ack", 0.0),
    ("seeds_missed", "refill", 0.0),
];

const SEEDS: u64 = 10;
const DEPTHS: [&str; 6] = ["depth 0", "depth 1", "depth 2", "depth 3", "depth 4", "depth 5"];
const ROUNDS: [&str; 3] = ["round 1", "round 2", "round 3"];
/// With the defaults, a bug must be among so many.
const FIRST: usize = 3;

pub fn measure(first_seed: u64, keep: Option<&Path>) -> Result<Vec<Row>> {
    let scratch = crate::release::scratch()?;
    let folder = keep.unwrap_or(scratch.path());
    std::fs::create_dir_all(folder)?;
    let mut rows = Vec::<Row>::new();
    for case in Case::ALL {
        for seed in (0..SEEDS).map(|more| first_seed.wrapping_add(more)) {
            eprintln!("mining {} with seed {seed}", case.name());
            let (run, fixed) = (case.run(seed, false, folder)?, case.run(seed, true, folder)?);
            let figures = [defaults(case, &run, &fixed)?, by_depth(case, &run)?];
            figures.into_iter().flatten().for_each(|row| add(&mut rows, row));
        }
    }
    Ok(rows)
}

/// The metric's name says how the seeds' figures make one.
fn add(rows: &mut Vec<Row>, mut new: Row) {
    if !new.metric.starts_with("seeds_") && !new.metric.starts_with("worst_") {
        new.value /= SEEDS as f64;
    }
    let key = |row: &Row| (row.subject, row.metric, row.case);
    match rows.iter_mut().find(|row| key(row) == key(&new)) {
        Some(row) if row.metric.starts_with("worst_") => row.value = row.value.max(new.value),
        Some(row) => row.value += new.value,
        None => rows.push(new),
    }
}

fn mine(run: &Run, options: &[&str]) -> Result<Vec<Value>> {
    let mut command = Command::new(motetrace_lab::program("motetrace")?);
    command.arg("mine").arg(&run.capture).args(["--format", "jsonl"]).args(options);
    let output = xtask::output(command.current_dir(run.capture.with_file_name("")))?;
    Ok(output.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
}

fn of_kind<'a>(rows: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    rows.iter().filter(move |row| row["kind"] == kind)
}

fn first_bug(run: &Run, rows: &[Value]) -> usize {
    of_kind(rows, "sequence").take_while(|it| !run.has_bug_at(it)).count() + 1
}

fn defaults(case: Case, run: &Run, fixed: &Run) -> Result<Vec<Row>> {
    let row = |metric, value: usize| Row {
        subject: OURS,
        metric,
        case: case.name(),
        value: value as f64,
    };
    let found = mine(run, &["--all"])?;
    let mut rows = vec![
        row(
            "sequences",
            found.last().and_then(|it| it["sequences"].as_u64()).unwrap_or(0) as usize,
        ),
        row("bugs", run.bugs.len()),
        row("seeds_fixed_changes", of_kind(&mine(fixed, &[])?, "change").take(1).count()),
    ];
    if case == Case::Overflow {
        // The receiver changes too, but the sender's first change is where it starts.
        let change =
            of_kind(&found, "change").find(|it| run.bugs.iter().any(|bug| it["node"] == bug.node));
        rows.push(row("seeds_missed", usize::from(!change.is_some_and(|it| run.has_bug_at(it)))));
    } else {
        let rank = first_bug(run, &found);
        rows.extend([row("seeds_missed", usize::from(rank > FIRST)), row("worst_rank", rank)]);
    }
    if case == Case::WrongAck {
        // The cut that a person would more likely choose.
        let rank = first_bug(run, &mine(run, &["--all", "--cut", "marker:received,round"])?);
        rows.extend([
            row("seeds_missed_by_round", usize::from(rank > FIRST)),
            row("worst_rank_by_round", rank),
        ]);
    }
    Ok(rows)
}

fn by_depth(case: Case, run: &Run) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for label in DEPTHS {
        let depth = label.trim_start_matches("depth ");
        let row = |subject, metric, value| Row { subject, metric, case: label, value };
        if case == Case::Overflow {
            let [healthy, faulty] = misplaced(run, depth)?;
            rows.extend([
                row(OURS, "healthy_inside_percent", healthy),
                row(OURS, "faulty_outside_percent", faulty),
            ]);
            continue;
        }
        let metrics = match case {
            Case::WrongAck => ["wrong_ack_top_10", "wrong_ack_first_rank"],
            _ => ["refill_top_10", "refill_first_rank"],
        };
        for (round, are_bugs) in ROUNDS.into_iter().zip(rounds(run, depth)?) {
            let top = are_bugs.iter().take(10).filter(|is_bug| **is_bug).count();
            let rank = are_bugs.iter().take_while(|is_bug| !**is_bug).count() + 1;
            rows.extend([row(round, metrics[0], top as f64), row(round, metrics[1], rank as f64)]);
        }
    }
    Ok(rows)
}

/// For each round, which ranks are bugs. The others of the first ten are marked harmless for the next.
fn rounds(run: &Run, depth: &str) -> Result<Vec<Vec<bool>>> {
    let marks = tempfile::NamedTempFile::new()?;
    let (marks, mut rounds) = (marks.path().to_string_lossy(), Vec::<Vec<bool>>::new());
    for _ in ROUNDS {
        let top = (1..=10).zip(rounds.last().into_iter().flatten());
        let harmless =
            top.filter(|(_, is_bug)| !**is_bug).map(|(rank, _)| format!("--harmless={rank}"));
        let harmless = Vec::from_iter(harmless);
        let options = ["--all", "--depth", depth, "--marks", &marks].into_iter();
        let found = mine(run, &Vec::from_iter(options.chain(harmless.iter().map(String::as_str))))?;
        rounds.push(of_kind(&found, "sequence").map(|it| run.has_bug_at(it)).collect());
    }
    Ok(rounds)
}

/// The sender's faulty rounds are the majority, so the SVM's boundary should have those and no
/// others. Gives the percentages of healthy rounds that are not outside it, and of faulty ones that are.
fn misplaced(run: &Run, depth: &str) -> Result<[f64; 2]> {
    let bug = run.bugs.first().ok_or("the overflow has not struck")?;
    let node = bug.node.to_string();
    let found = mine(run, &["--node", &node, "--top", "1000", "--depth", depth])?;
    let mut counts = [[0.0; 2]; 2];
    for sequence in of_kind(&found, "sequence") {
        for place in sequence["occurrences"].as_array().into_iter().flatten() {
            let is_faulty = place["until_ns"].as_u64() >= Some(bug.time.as_nanos() as u64);
            let is_outside = sequence["score"].as_f64() < Some(0.0);
            counts[usize::from(is_faulty)][usize::from(is_faulty == is_outside)] += 1.0;
        }
    }
    Ok(counts.map(|[right, wrong]| 100.0 * wrong / (right + wrong)))
}
