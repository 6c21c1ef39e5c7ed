//! The states and the time that the verifier's examples take.

use crate::release::cpu_seconds_of_children;
use crate::report::{Limit, OURS, Row};
use std::process::Command;
use xtask::Result;

/// Each example, and the verdict that it must come to.
const EXAMPLES: [(&str, &str); 4] = [
    ("needham-schroeder", "violated"),
    ("needham-schroeder-lowe", "holds"),
    ("hop-by-hop", "holds"),
    ("dissemination", "holds"),
];

pub const LIMITS: &[Limit] =
    &[("seconds", "needham-schroeder", 30.0), ("seconds", "needham-schroeder-lowe", 30.0)];

pub fn measure() -> Result<Vec<Row>> {
    let (program, mut rows) = (motetrace_lab::program("motetrace")?, Vec::new());
    for (case, verdict) in EXAMPLES {
        let (mut command, start) = (Command::new(&program), cpu_seconds_of_children()?);
        command
            .args(["verify", "App.nc", "--format", "jsonl"])
            .current_dir(xtask::root().join("examples").join(case));
        let (ended, seconds) = (command.output()?, cpu_seconds_of_children()? - start);
        let printed = String::from_utf8_lossy(&ended.stdout);
        let printed = printed
            .lines()
            .map(serde_json::from_str)
            .collect::<serde_json::Result<Vec<serde_json::Value>>>()?;
        let summary = printed.last().filter(|it| it["verdict"] == verdict);
        let summary = summary.ok_or_else(|| {
            format!("{case} is not {verdict}: {}", String::from_utf8_lossy(&ended.stderr))
        })?;
        let figures = [
            ("lines", &summary["lines"]),
            ("states", &summary["states"]),
            ("vector_bytes", &printed[0]["vector_bytes"]),
        ];
        let figures = figures.map(|(metric, value)| (metric, value.as_f64().unwrap_or(f64::NAN)));
        rows.extend(figures.into_iter().chain([("seconds", seconds)]).map(|(metric, value)| Row {
            subject: OURS,
            metric,
            case,
            value,
        }));
    }
    Ok(rows)
}
