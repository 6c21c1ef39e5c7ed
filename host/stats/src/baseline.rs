//! Holds a run's times against an earlier one's.

use crate::{Row, Spread};
use motetrace_events::{Node, Notice, Severity, Verdict};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// A difference within so many standard errors may be chance.
const STANDARD_ERRORS: f64 = 3.0;
/// A period whose jitter is more than this share of it comes at random, and may be absent by chance.
const IRREGULAR: f64 = 0.25;
/// So many names are offered in place of one that matches nothing.
const SHOWN_NAMES: usize = 12;
const SAVE_AGAIN: &str = "save it again with `motetrace stats RUN --format jsonl`";

/// A baseline cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}\n  help: {help}")]
pub struct Error {
    place: String,
    cause: String,
    help: String,
}

impl Error {
    fn new(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { place: place.into(), cause: cause.into(), help: SAVE_AGAIN.into() }
    }
}

/// What is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// It may be neither longer nor shorter.
    Period,
    /// It may be shorter.
    Duration,
}

/// A mean that has regressed, or that the run lacks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename = "regression")]
pub struct Difference {
    /// Where it is.
    #[serde(with = "crate::node")]
    pub node: Node,
    /// Of the trace point.
    pub name: String,
    /// Which of its times.
    pub measure: Measure,
    /// In the baseline.
    pub before_ns: u64,
    /// In the run.
    pub now_ns: Option<u64>,
    /// When it stopped coming, if it did not in the baseline.
    pub stopped_ns: Option<u64>,
}

/// How a run differs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// How many of the baseline's means it was held against.
    pub compared: usize,
    /// In the baseline's order.
    pub differences: Vec<Difference>,
    /// Those beyond the tolerance that the baseline's jitter explains.
    pub by_chance: Vec<Difference>,
}

impl Comparison {
    /// It holds only if there was something to compare, and the run has all of that.
    pub fn verdict(&self) -> Verdict {
        match &self.differences[..] {
            all if all.iter().any(|it| it.now_ns.is_some()) => Verdict::Violated,
            [] if self.compared > 0 => Verdict::Holds,
            _ => Verdict::Inconclusive,
        }
    }
}

/// The rows of an earlier run.
pub struct Baseline(pub Vec<Row>);

/// Whether it is beyond the tolerance, and whether it is beyond chance too.
fn judge(measure: Measure, before: Spread, now: Spread, tolerance: f64) -> (bool, bool) {
    let longer = now.mean_ns as f64 - before.mean_ns as f64;
    let apart = if measure == Measure::Period { longer.abs() } else { longer };
    // Only the baseline's jitter is an excuse. The run's own may be the regression.
    let variance = |count: u64| (before.jitter_ns as f64).powi(2) / count.max(1) as f64;
    let chance = STANDARD_ERRORS * (variance(before.count) + variance(now.count)).sqrt();
    (apart > tolerance * before.mean_ns as f64, apart > chance)
}

/// Blanks the comments and Markdown's fences, so that the other lines keep their numbers.
fn without_remarks(text: &str) -> String {
    let is_remark = |line: &str| ["#", "//", "```"].iter().any(|sign| line.starts_with(sign));
    let lines = text.lines().map(str::trim);
    lines.flat_map(|line| [if is_remark(line) { "" } else { line }, "\n"]).collect()
}

/// pandas writes `4.0` in a column that has nulls.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(all) => all.iter_mut().for_each(make_whole),
        Value::Object(all) => all.values_mut().for_each(make_whole),
        _ => {
            let float = value.as_f64().filter(|it| value.is_f64() && *it == (*it as u64) as f64);
            float.into_iter().for_each(|float| *value = (float as u64).into());
        }
    }
}

impl Baseline {
    /// Whether a file that begins with this text is the output of `stats`.
    pub fn is_one(start: &str) -> bool {
        const KINDS: [&str; 3] = ["point", "flow", "lost_packet"];
        let start = without_remarks(start);
        // Only the start of an array or of indented objects may be here, and a run is neither.
        if start.trim_start().starts_with('[') || start.trim_start().starts_with("{\n") {
            let compact = start.replace(char::is_whitespace, "");
            return KINDS.iter().any(|kind| compact.contains(&format!(r#""kind":"{kind}""#)));
        }
        let mut objects = start.lines().filter_map(|it| serde_json::from_str::<Value>(it).ok());
        objects.any(|it| KINDS.iter().any(|kind| it["kind"] == *kind))
    }

    /// Reads that output, also as `jq` or pandas has written it again. `name` is for messages.
    /// It comes with a warning if its end is missing.
    pub fn read(name: &str, text: &str) -> Result<(Self, Option<Notice>), Error> {
        let (text, mut rows, mut has_end) = (without_remarks(text), Vec::new(), false);
        let bad = |line, cause: serde_json::Error| {
            let cause = cause.to_string();
            Error::new(
                format!("{name}:{line}"),
                cause.split(" at line ").next().unwrap_or_default(),
            )
        };
        let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
        while let Some(value) = values.next() {
            let mut value = value.map_err(|cause| bad(cause.line(), cause))?;
            make_whole(&mut value);
            let objects = if let Value::Array(all) = value { all } else { vec![value] };
            has_end |= objects.iter().any(|it| it["kind"] == "summary");
            let is_row = |it: &Value| it["kind"] == "point" || it.get("share").is_some();
            for object in objects.into_iter().filter(is_row) {
                let line = || text[..values.byte_offset()].lines().count();
                // To pass it over as a later release's would take its times out of the test.
                if object["kind"] != "point" {
                    let cause =
                        format!("this row's `kind` is {}, and not \"point\"", object["kind"]);
                    return Err(Error::new(format!("{name}:{}", line()), cause));
                }
                rows.push(serde_json::from_value(object).map_err(|cause| bad(line(), cause))?);
            }
        }
        let warning = (!has_end && !rows.is_empty()).then(|| {
            let message = format!(
                "{name} has no `summary` row, so it may be cut off; what it lacks is not compared"
            );
            let help = format!("{SAVE_AGAIN}, and keep that row if you take others out");
            Severity::Warning.notice(message).help(help)
        });
        Ok((Self(rows), warning))
    }

    /// What a pipe gives that holds something other than that output.
    pub fn piped_run(name: &str) -> Error {
        let cause =
            "this is not the output of `stats`, and only that can be a baseline from a pipe";
        let help = "name the run's file, or pipe `motetrace stats RUN --format jsonl`".into();
        Error { help, ..Error::new(name, cause) }
    }

    /// Keeps the rows that are wanted, of which there must be one.
    pub fn narrowed(self, name: &str, is_wanted: impl Fn(&Row) -> bool) -> Result<Self, Error> {
        let (wanted, others): (Vec<_>, Vec<_>) = self.0.into_iter().partition(is_wanted);
        if !wanted.is_empty() {
            return Ok(Self(wanted));
        } else if others.is_empty() {
            return Err(Error::new(name, "the baseline has no trace points"));
        }
        let list = |part: fn(&Row) -> String| {
            let all = BTreeSet::from_iter(others.iter().map(part));
            let more = (all.len() > SHOWN_NAMES).then(|| "...".to_owned());
            Vec::from_iter(all.into_iter().take(SHOWN_NAMES).chain(more)).join(", ")
        };
        let (names, nodes) = (list(|row| row.name.to_string()), list(|row| row.node.to_string()));
        let cause = format!(
            "the baseline has none of the trace points asked for; its names: {names}; its nodes: {nodes}"
        );
        Err(Error { help: "correct --name or --node".into(), ..Error::new(name, cause) })
    }

    /// `tolerance` is a share of each mean.
    pub fn compare(&self, run: &[Row], tolerance: f64) -> Comparison {
        let run = BTreeMap::from_iter(run.iter().map(|row| ((&row.node, &row.name), row)));
        let mut comparison = Comparison::default();
        for Row { node, name, period, duration, stopped_ns, .. } in &self.0 {
            let row = run.get(&(node, name));
            let stopped_ns = row.and_then(|row| row.stopped_ns).filter(|_| stopped_ns.is_none());
            for (measure, before, now, stopped_ns) in [
                (
                    Measure::Period,
                    period.filter(|it| it.count > 1),
                    row.and_then(|it| it.period),
                    stopped_ns,
                ),
                (Measure::Duration, *duration, row.and_then(|row| row.duration), None),
            ] {
                let Some(before) = before else { continue };
                let is_regular = measure == Measure::Duration
                    || before.jitter_ns as f64 <= IRREGULAR * before.mean_ns as f64;
                comparison.compared += usize::from(is_regular || now.is_some());
                let (node, name, before_ns, now_ns) =
                    (node.clone(), name.clone(), before.mean_ns, now.map(|it| it.mean_ns));
                let difference = Difference { node, name, measure, before_ns, now_ns, stopped_ns };
                match now.map(|now| judge(measure, before, now, tolerance)) {
                    Some((true, true)) => comparison.differences.push(difference),
                    _ if is_regular && (now.is_none() || stopped_ns.is_some()) => {
                        comparison.differences.push(Difference { now_ns: None, ..difference })
                    }
                    Some((true, false)) => comparison.by_chance.push(difference),
                    _ => {}
                }
            }
        }
        comparison
    }
}
