//! How much sooner one minute of a large capture is read than all of it.

use crate::report::{Limit, OURS, Row, SPEED_UP};
use crate::{capture, release};
use std::time::Instant;
use xtask::Result;

pub const LIMITS: &[Limit] = &[(SPEED_UP, "minute", 100.0), (SPEED_UP, "killed", 100.0)];

pub fn measure(gigabytes: f64) -> Result<Vec<Row>> {
    let folder = release::scratch()?;
    let path = folder.path().join("run.mcap");
    eprintln!("making a capture of {gigabytes} GB");
    let length = capture::make(&path, |_, size| size as f64 >= gigabytes * 1e9)?;
    let size = path.metadata()?.len();
    let row = |metric, case, value| Row { subject: OURS, metric, case, value };
    let mut rows = vec![
        row("gigabytes", "all", size as f64 / 1e9),
        row("hours", "all", length.as_secs_f64() / 3600.0),
    ];
    let [since, until] = [0, 60].map(|seconds| (length.as_secs() * 2 / 3 + seconds).to_string());
    let window = ["--since", &since, "--until", &until];
    let mut all = None;
    for (case, options) in [("all", &[][..]), ("minute", &window), ("killed", &window)] {
        eprintln!("replaying: {case}");
        if case == "killed" {
            std::fs::File::options().write(true).open(&path)?.set_len(size / 10 * 9)?;
        }
        // Nothing is printed, which favours reading all. A killed capture has its warning.
        let mut command = release::motetrace();
        command.arg("replay").arg(&path).args(options).args(["--node", "0", "--name", "tick"]);
        let start = Instant::now();
        let cost = release::finish(command.spawn()?, &["cut short", "no event matched"])?;
        let seconds = start.elapsed().as_secs_f64();
        rows.extend([
            row("seconds", case, seconds),
            row("cpu_seconds", case, cost.cpu_seconds),
            row("peak_mb", case, cost.peak_mb),
            row(SPEED_UP, case, *all.get_or_insert(seconds) / seconds),
        ]);
    }
    Ok(rows)
}
