//! Whether a run that is ten times as long takes ten times as long to read, and no more memory.

use crate::capture;
use crate::release::{self, Cost};
use crate::report::{Limit, OURS, Row};
use std::path::Path;
use std::time::Duration;
use xtask::{Result, root};

/// A case, its arguments and its exit status. Each is run in a folder that has `run.mcap`.
const CASES: [(&str, &str, i32); 9] = [
    ("replay", "replay run.mcap", 0),
    ("replay jsonl", "replay run.mcap --format jsonl", 0),
    ("check", "check ../send.medl run.mcap", 1),
    ("export perfetto", "export run.mcap -o run.pftrace --force", 0),
    ("export parquet", "export run.mcap -o run.parquet --force", 0),
    ("export jsonl", "export run.mcap -o run.jsonl --force", 0),
    ("export csv", "export run.mcap -o run.csv --force", 0),
    ("replay of csv", "replay run.csv", 0),
    ("check of csv", "check ../send.medl run.csv", 1),
];

/// The shorter has about half a million events.
const LENGTHS: [Duration; 2] = [Duration::from_secs(60), Duration::from_secs(600)];
const SHORT_SAMPLES: usize = 3;

/// The limits leave room for the noise of a machine, and of an allocator.
pub fn limits() -> Vec<Limit> {
    let limits = |case| [("times_as_long", case, 12.5), ("times_the_memory", case, 1.1)];
    CASES.iter().flat_map(|case| limits(case.0)).collect()
}

pub fn measure(keep: Option<&Path>) -> Result<Vec<Row>> {
    let scratch = release::scratch()?;
    let folder = keep.unwrap_or(scratch.path());
    let [short, long] = LENGTHS.map(|length| folder.join(length.as_secs().to_string()));
    for (folder, length) in [&short, &long].into_iter().zip(LENGTHS) {
        eprintln!("making a capture of {length:?}");
        std::fs::create_dir_all(folder)?;
        capture::make(&folder.join("run.mcap"), |so_far, _| so_far >= length)?;
    }
    std::fs::copy(root().join("xtask/bench/scale/send.medl"), folder.join("send.medl"))?;
    let mut rows = Vec::new();
    for (case, arguments, status) in CASES {
        eprintln!("timing: {case}");
        let run = |folder: &Path| -> Result<Cost> {
            let child =
                release::motetrace().args(arguments.split(' ')).current_dir(folder).spawn()?;
            release::finish_with(status, child, &[])
        };
        let samples = (0..SHORT_SAMPLES).map(|_| run(&short)).collect::<Result<Vec<_>>>()?;
        let mean = |figure: fn(&Cost) -> f64| {
            samples.iter().map(figure).sum::<f64>() / SHORT_SAMPLES as f64
        };
        let (seconds, megabytes, long) =
            (mean(|it| it.cpu_seconds), mean(|it| it.peak_mb), run(&long)?);
        if long.cpu_seconds < 5.0 * seconds {
            return Err(
                format!("{case}: the long run was too quick to have been read whole").into()
            );
        }
        let figures = [
            ("cpu_seconds", long.cpu_seconds),
            ("times_as_long", long.cpu_seconds / seconds),
            ("peak_mb", long.peak_mb),
            ("times_the_memory", long.peak_mb / megabytes),
        ];
        rows.extend(figures.map(|(metric, value)| Row { subject: OURS, metric, case, value }));
    }
    Ok(rows)
}
