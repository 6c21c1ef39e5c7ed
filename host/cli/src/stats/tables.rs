//! Prints statistics.

use crate::options::OutputFormat;
use crate::printer::{row, table};
use motetrace_pipeline::Error;
use motetrace_stats::{Delivery, Difference, Lost, Measure, Origin, Row, Spread};
use serde_json::json;

/// Four digits, in the unit that fits.
fn time(ns: u64) -> String {
    if ns == 0 {
        return "0".into();
    }
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "us")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| ns as f64 >= *size).unwrap_or((1e3, "us"));
    let number = ns as f64 / size;
    format!("{number:.*} {unit}", (3.0 - number.max(1.0).log10().floor()).max(0.0) as usize)
}

fn part(spread: Option<Spread>, of: fn(Spread) -> u64) -> String {
    spread.map(|it| time(of(it))).unwrap_or_default()
}

pub fn points(format: OutputFormat, rows: &[Row]) -> Result<(), Error> {
    let cells = |row: &Row| {
        let cells = [
            row.node.to_string(),
            row.name.clone(),
            row.count.to_string(),
            format!("{:.1}%", 100.0 * row.share),
            part(row.period, |it| it.mean_ns),
            part(row.period.filter(|it| it.count > 1), |it| it.jitter_ns),
            part(row.duration, |it| it.mean_ns),
            part(row.duration, |it| it.max_ns),
        ];
        (cells, json!(row))
    };
    let header = ["node", "name", "count", "share", "period", "jitter", "duration", "longest"];
    table(format, header, rows.iter().map(cells).collect())
}

pub fn lost(format: OutputFormat, fields: &[String], lost: &Lost) -> Result<(), Error> {
    let Lost { key, node, time_ns, name } = lost;
    let key =
        String::from_iter(fields.iter().zip(key).map(|(field, value)| format!("{field}={value} ")));
    let text = format!("{:>11.6}  node {node}  LOST {key}after {name}", *time_ns as f64 / 1e9);
    row(format, &text, &json!(lost))
}

fn percent(Delivery { delivered, lost, .. }: &Delivery) -> Option<u64> {
    // Rounded down, so that 100 means all.
    (100 * delivered).checked_div(delivered + lost)
}

pub fn origins(format: OutputFormat, origins: &[Origin]) -> Result<(), Error> {
    let cells = |origin: &Origin| {
        let Delivery { delivered, lost, unknown, latency, error_ns, .. } = origin.all;
        let share = percent(&origin.all).map(|it| format!(" ({it}%)")).unwrap_or_default();
        let cells = [
            origin.origin.to_string(),
            format!("{delivered}{share}"),
            lost.to_string(),
            unknown.to_string(),
            part(latency, |it| it.mean_ns),
            part(latency, |it| it.max_ns),
            latency.map(|_| time(error_ns)).unwrap_or_default(),
        ];
        (cells, json!(origin))
    };
    let header = ["origin", "delivered", "lost", "unknown", "latency", "longest", "error"];
    table(format, header, origins.iter().map(cells).collect())?;
    if format == OutputFormat::Text {
        over_time("% delivered", origins, percent)?;
        over_time("latency, ms", origins, |it| Some((it.latency?.mean_ns / 500_000).div_ceil(2)))?;
    }
    Ok(())
}

fn over_time(
    title: &str,
    origins: &[Origin],
    of: fn(&Delivery) -> Option<u64>,
) -> Result<(), Error> {
    let Some(first) = origins.first().filter(|it| it.over_time.len() > 1) else { return Ok(()) };
    let line = |label: &str, origin: &Origin, cell: &dyn Fn(&Delivery) -> String| {
        let cells =
            String::from_iter(origin.over_time.iter().map(|it| format!(" {:>7}", cell(it))));
        row(OutputFormat::Text, &format!("{label:11}{cells}"), &json!(null))
    };
    row(OutputFormat::Text, "", &json!(null))?;
    line(title, first, &|it| format!("{} s", it.time_ns / 1_000_000_000))?;
    let cell = |it: &Delivery| of(it).map_or("-".into(), |number| number.to_string());
    origins.iter().try_for_each(|it| line(&it.origin.to_string(), it, &cell))
}

pub fn describe(difference: &Difference) -> String {
    let Difference { node, name, measure, before_ns, now_ns, stopped_ns } = difference;
    let measure = if *measure == Measure::Period { "period" } else { "duration" };
    let now = match (*now_ns, stopped_ns) {
        (Some(now), _) => {
            let percent = 100.0 * (now as f64 / (*before_ns).max(1) as f64 - 1.0);
            format!("is {} ({percent:+.1}%)", time(now))
        }
        (None, Some(last)) => format!("this run has none after {:.6}", *last as f64 / 1e9),
        (None, None) => "this run has none".into(),
    };
    format!("node {node}  {name}: the {measure} was {}, and {now}", time(*before_ns))
}

pub fn difference(format: OutputFormat, difference: &Difference) -> Result<(), Error> {
    let word = if difference.now_ns.is_some() { "REGRESSED" } else { "MISSING" };
    row(format, &format!("{word:9}  {}", describe(difference)), &json!(difference))
}
