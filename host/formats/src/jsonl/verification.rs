//! The rows of `verify`.

use super::line;
use motetrace_events::{Objective, Verification};
use serde_json::json;
use std::io::{self, Write};

/// Writes the verdict on one objective.
pub fn objective(output: &mut impl Write, it: &Objective) -> io::Result<()> {
    let (file, number) = it.location.clone().unzip();
    let row = json!({
        "kind": "objective", "name": it.name, "formula": it.formula, "file": file, "line": number,
        "verdict": it.verdict.name(), "reason": it.reason, "fewest_faults": it.fewest_faults,
        "states": it.effort.states, "transitions": it.effort.transitions,
        "vector_bytes": it.effort.vector_bytes, "seconds": it.effort.time.as_secs_f64(),
        "steps": it.scenario.as_ref().and_then(|it| it.moves.last()).map(|it| it.number),
        "cycle": it.scenario.as_ref().and_then(|it| it.cycle),
        "warnings": Vec::from_iter(it.notices.iter().map(|it| &it.message)),
    });
    line(output, &row)
}

/// Writes the last line of `verify`.
pub fn verification(output: &mut impl Write, it: &Verification) -> io::Result<()> {
    let efforts = || it.objectives.iter().map(|it| it.effort);
    let row = json!({
        "kind": "summary", "verdict": it.verdict().name(), "application": it.application,
        "lines": it.lines, "bounds": it.bounds, "objectives": it.objectives.len(),
        "states": efforts().map(|it| it.states).max(),
    });
    line(output, &row)
}
