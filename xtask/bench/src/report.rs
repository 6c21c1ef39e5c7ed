//! Prints figures, and holds ours against their limits.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

pub const OURS: &str = "motetrace";
pub const OURS_IN_C: &str = "motetrace-c";
pub const RATE: &str = "records_a_second";
pub const SPEED_UP: &str = "times_as_fast";
/// Of all other metrics, less is better.
const MORE_IS_BETTER: [&str; 4] = [RATE, SPEED_UP, "events_a_second", "times_real_time"];

pub struct Row {
    pub subject: &'static str,
    pub metric: &'static str,
    pub case: &'static str,
    pub value: f64,
}

/// A metric, a case, and the worst that our figure may be.
pub type Limit = (&'static str, &'static str, f64);

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// As a table has it.
fn shown(value: f64) -> f64 {
    if value < 100.0 { rounded(value) } else { value.round() }
}

fn is_worse(metric: &str, value: f64, than: f64) -> bool {
    value.is_nan() || if MORE_IS_BETTER.contains(&metric) { value < than } else { value > than }
}

pub fn jsonl(output: &mut impl Write, benchmark: &str, rows: &[Row]) -> io::Result<()> {
    rows.iter().try_for_each(|&Row { subject, metric, case, value }| {
        let value = rounded(value);
        let row = serde_json::json!({
            "benchmark": benchmark, "subject": subject, "metric": metric, "case": case, "value": value
        });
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
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

/// Says which limits our figures miss.
pub fn misses(rows: &[Row], limits: &[Limit]) -> Vec<String> {
    let in_c = rows.iter().any(|row| row.subject == OURS_IN_C).then_some(OURS_IN_C);
    let miss = |subject, &(metric, case, limit): &Limit| {
        let figure = format!("{subject}'s {metric} of `{case}`");
        match rows.iter().find(|r| (r.subject, r.metric, r.case) == (subject, metric, case)) {
            None => Some(format!("{figure} was not measured")),
            Some(&Row { value, .. }) => is_worse(metric, value, limit)
                .then(|| format!("{figure} is {value}, and its limit is {limit}")),
        }
    };
    let subjects = [OURS].into_iter().chain(in_c);
    subjects.flat_map(|subject| limits.iter().filter_map(move |it| miss(subject, it))).collect()
}

/// Says which of our figures are worse than in a Markdown page that has their table.
pub fn setbacks(rows: &[Row], page: &str) -> Vec<String> {
    let (mut titles, mut stated) = (Vec::new(), BTreeMap::new());
    for line in page.lines() {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        match cells[..] {
            ["", "metric", "case", ..] => titles = cells,
            ["", metric, case, ..] => stated.extend(
                titles.iter().zip(cells).map(|(&subject, cell)| ((subject, metric, case), cell)),
            ),
            _ => titles.clear(),
        }
    }
    let is_ours = |subject| [OURS, OURS_IN_C].contains(&subject);
    let ours = rows.iter().filter(|row| is_ours(row.subject));
    let setbacks = ours.filter_map(|&Row { subject, metric, case, value }| {
        let (figure, value) = (format!("{subject}'s {metric} of `{case}`"), shown(value));
        match stated.get(&(subject, metric, case)).and_then(|cell| cell.parse().ok()) {
            None => Some(format!("{figure} is {value}, and the baseline lacks it")),
            Some(before) => is_worse(metric, value, before)
                .then(|| format!("{figure} is {value}, and the baseline has {before}")),
        }
    });
    // The page has other benchmarks' tables too.
    let is_measured =
        |it: &(&str, &str, &str)| rows.iter().any(|r| (r.subject, r.metric, r.case) == *it);
    let is_own = |metric| rows.iter().any(|row| row.metric == metric);
    let gone = stated
        .iter()
        .filter(|(it, cell)| is_ours(it.0) && !cell.is_empty() && is_own(it.1) && !is_measured(it));
    let gone = gone.map(|((subject, metric, case), _)| {
        format!("{subject}'s {metric} of `{case}` was not measured")
    });
    setbacks.chain(gone).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(cycles: f64, rate: f64) -> [Row; 3] {
        [(OURS, "cycles", cycles), ("peer", "cycles", 10.0 * cycles), (OURS, RATE, rate)]
            .map(|(subject, metric, value)| Row { subject, metric, case: "none", value })
    }

    #[test]
    fn each_missed_limit_is_named() {
        let limits = [("cycles", "none", 35.0), (RATE, "none", 1650.0)];
        assert_eq!(misses(&rows(35.0, 1650.0), &limits), [""; 0]);
        assert_eq!(misses(&rows(35.5, 1649.0), &limits).len(), 2);
        assert_eq!(misses(&rows(f64::NAN, 1650.0), &limits).len(), 1);
        assert_eq!(misses(&[], &limits[..1]), ["motetrace's cycles of `none` was not measured"]);
    }

    #[test]
    fn a_printed_table_is_a_baseline() {
        let mut page = Vec::new();
        tables(&mut page, &rows(32.0, 1707.3), &[("cycles", "none", 35.0)]).unwrap();
        let page = String::from_utf8(page).unwrap();
        assert_eq!(setbacks(&rows(32.0, 1707.3), &page), [""; 0]);
        assert_eq!(setbacks(&rows(31.0, 1800.0), &page), [""; 0]);
        assert_eq!(
            setbacks(&rows(33.0, 1700.0), &page),
            [
                "motetrace's cycles of `none` is 33, and the baseline has 32",
                "motetrace's records_a_second of `none` is 1700, and the baseline has 1707"
            ]
        );
        assert_eq!(setbacks(&rows(32.0, 1707.3), "No table.").len(), 2);
        let longer = page + "| cycles | u16 | | 36 | |";
        assert_eq!(
            setbacks(&rows(32.0, 1707.3), &longer),
            ["motetrace's cycles of `u16` was not measured"]
        );
    }
}
