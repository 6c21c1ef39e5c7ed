//! Prints figures, and holds ours against their limits.

use std::io::{self, Write};

pub const OURS: &str = "motetrace";
pub const OURS_IN_C: &str = "motetrace-c";
/// The metric whose limit is the least that it may be.
pub const RATE: &str = "records_a_second";

pub struct Row {
    pub subject: &'static str,
    pub metric: &'static str,
    pub case: &'static str,
    pub value: f64,
}

/// A metric, a case, and the most that our figure may be.
pub type Limit = (&'static str, &'static str, f64);

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

pub fn jsonl(output: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    rows.iter().try_for_each(|&Row { subject, metric, case, value }| {
        let value = rounded(value);
        let row = serde_json::json!({ "subject": subject, "metric": metric, "case": case, "value": value });
        writeln!(output, "{row}")
    })
}

/// One Markdown table, with a column for each subject.
pub fn tables(output: &mut impl Write, rows: &[Row], limits: &[Limit]) -> io::Result<()> {
    let subjects = distinct(rows.iter().map(|row| row.subject));
    let mut line = |metric: &str, case: &str, cells: Vec<String>| {
        let cells = String::from_iter(cells.iter().map(|cell| format!(" {cell:>11} |")));
        writeln!(output, "| {metric:22} | {case:12} |{cells}")
    };
    let titles = ["limit"].iter().chain(&subjects);
    line("metric", "case", titles.clone().map(|title| title.to_string()).collect())?;
    line("---", "---", titles.map(|_| "---:".into()).collect())?;
    for metric in distinct(rows.iter().map(|row| row.metric)) {
        let rows: Vec<&Row> = rows.iter().filter(|row| row.metric == metric).collect();
        for case in distinct(rows.iter().map(|row| row.case)) {
            let limit = limits.iter().find(|l| (l.0, l.1) == (metric, case)).map(|limit| limit.2);
            let values = subjects.iter().map(|&subject| {
                rows.iter().find(|row| (row.subject, row.case) == (subject, case)).map(|r| r.value)
            });
            let shown = |value: f64| if value < 100.0 { rounded(value) } else { value.round() };
            let cells = [limit].into_iter().chain(values);
            line(
                metric,
                case,
                cells.map(|v| v.map_or("".into(), |v| shown(v).to_string())).collect(),
            )?;
        }
    }
    Ok(())
}

fn distinct(names: impl Iterator<Item = &'static str>) -> Vec<&'static str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

pub fn check(rows: &[Row], limits: &[Limit]) -> xtask::Result {
    let in_c = rows.iter().any(|row| row.subject == OURS_IN_C).then_some(OURS_IN_C);
    for subject in [OURS].into_iter().chain(in_c) {
        for &(metric, case, limit) in limits {
            let row =
                rows.iter().find(|r| (r.subject, r.metric, r.case) == (subject, metric, case));
            let figure = format!("{subject}'s {metric} of `{case}`");
            let value = row.ok_or_else(|| format!("{figure} was not measured"))?.value;
            if if metric == RATE { value < limit } else { value > limit } {
                return Err(format!("{figure} is {value}, and its limit is {limit}").into());
            }
        }
    }
    Ok(())
}
