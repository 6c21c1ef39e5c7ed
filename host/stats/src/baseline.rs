//! Holds a run's times against an earlier one's.

use crate::{Row, Spread};
use motetrace_events::{Node, Verdict};
use serde::Serialize;
use std::collections::BTreeMap;

/// A difference within so many standard errors may be chance.
const STANDARD_ERRORS: f64 = 3.0;
/// A period whose jitter is more than this share of it is none, but an event that comes at random.
const IRREGULAR: f64 = 0.25;

/// A saved baseline cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {cause}\n  help: save it again with `motetrace stats RUN --format jsonl`")]
pub struct Error {
    place: String,
    cause: serde_json::Error,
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
}

/// How a run differs.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// How many of the baseline's means it was held against.
    pub compared: usize,
    /// In the baseline's order.
    pub differences: Vec<Difference>,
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

fn has_regressed(measure: Measure, before: Spread, now: Spread, tolerance: f64) -> bool {
    let longer = now.mean_ns as f64 - before.mean_ns as f64;
    let apart = if measure == Measure::Period { longer.abs() } else { longer };
    let variance = |it: Spread| (it.jitter_ns as f64).powi(2) / it.count.max(1) as f64;
    // Only the baseline's jitter is an excuse. The run's own may be the regression.
    let chance = STANDARD_ERRORS
        * (variance(before) + variance(Spread { count: now.count, ..before })).sqrt();
    apart > (tolerance * before.mean_ns as f64).max(chance)
}

impl Baseline {
    /// Whether a file that begins with this text is the output of `stats`.
    pub fn is_one(start: &str) -> bool {
        let has_kind = |kind| start.contains(&format!("\"{kind}\""));
        start.trim_start().starts_with('{')
            && (has_kind("point") || has_kind("lost_packet"))
            && !has_kind("event")
    }

    /// Reads that output. `name` is for messages.
    pub fn read(name: &str, text: &str) -> Result<Self, Error> {
        let mut rows = Vec::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let bad = |cause| Error { place: format!("{name}:{number}"), cause };
            let object: serde_json::Value = serde_json::from_str(line).map_err(bad)?;
            if object["kind"] == "point" {
                rows.push(serde_json::from_value(object).map_err(bad)?);
            }
        }
        Ok(Self(rows))
    }

    /// `tolerance` is a share of each mean.
    pub fn compare(&self, run: &[Row], tolerance: f64) -> Comparison {
        let run = BTreeMap::from_iter(run.iter().map(|row| ((&row.node, &row.name), row)));
        let mut comparison = Comparison { compared: 0, differences: Vec::new() };
        for Row { node, name, period, duration, .. } in &self.0 {
            let is_regular =
                |it: &Spread| it.count > 1 && it.jitter_ns as f64 <= IRREGULAR * it.mean_ns as f64;
            let row = run.get(&(node, name));
            for (measure, before, now) in [
                (Measure::Period, period.filter(is_regular), row.and_then(|row| row.period)),
                (Measure::Duration, *duration, row.and_then(|row| row.duration)),
            ] {
                let Some(before) = before else { continue };
                comparison.compared += 1;
                if now.is_none_or(|now| has_regressed(measure, before, now, tolerance)) {
                    let (node, name, now_ns) =
                        (node.clone(), name.clone(), now.map(|it| it.mean_ns));
                    let before_ns = before.mean_ns;
                    comparison.differences.push(Difference {
                        node,
                        name,
                        measure,
                        before_ns,
                        now_ns,
                    });
                }
            }
        }
        comparison
    }
}
