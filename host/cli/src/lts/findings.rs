//! Prints the result for one property: its verdict, its table and its trace.

use super::output::{self, Page, counted};
use crate::options::OutputFormat;
use motetrace_formats::jsonl;
use motetrace_lts::{Aspect, Finding, Outcome, Row, Size, Subject, Trace};
use serde_json::{Value, json};

pub fn trace(finding: &Finding) -> Option<&Trace> {
    finding.aspects.iter().find_map(|aspect| match &aspect.outcome {
        Outcome::Violated(trace) => Some(trace),
        _ => None,
    })
}

pub fn print(page: &mut Page, finding: &Finding, is_quiet: bool) {
    let Finding { subject, name, aspects, rows, .. } = finding;
    let title = match subject {
        Subject::Deadlock => "no deadlock".into(),
        Subject::Error => "no ERROR".into(),
        _ => format!("{} {name}", subject.name()),
    };
    page.text("");
    page.text(format!("{title}: {}", finding.verdict().name()));
    page.object(object(finding));
    if aspects.len() > 1 {
        page.table(
            "  ",
            &[],
            &Vec::from_iter(aspects.iter().map(|it| [it.name.into(), answer(it)])),
        );
    } else if let [Aspect { outcome: Outcome::Inconclusive(overflow), .. }] = &aspects[..] {
        page.text(format!("  {overflow}"));
    }
    if !is_quiet && !rows.is_empty() {
        table(page, name, rows);
    }
    if let Some(trace) = trace(finding) {
        steps(page, finding, trace);
        trace
            .items(name)
            .for_each(|item| page.write(OutputFormat::Jsonl, |it| jsonl::item(it, &item)));
    }
}

fn answer(aspect: &Aspect) -> String {
    match &aspect.outcome {
        Outcome::Holds => "yes".into(),
        Outcome::Violated(_) => "no".into(),
        Outcome::FollowsViolation => "no, since it is not safe".into(),
        Outcome::Lacks(labels) => format!("no: the system never does {}", labels.join(" ")),
        Outcome::Inconclusive(overflow) => format!("unknown: {overflow}"),
    }
}

fn object(finding: &Finding) -> Value {
    let Finding { subject, name, line, aspects, .. } = finding;
    let mut object = json!({ "kind": "property", "type": subject.name(), "name": name, "line": line, "verdict": finding.verdict().name() });
    for Aspect { name, outcome, .. } in aspects {
        object[name] = match outcome {
            Outcome::Inconclusive(_) => Value::Null,
            _ => matches!(outcome, Outcome::Holds).into(),
        };
        match outcome {
            Outcome::Violated(trace) => {
                object["trace"] = trace.steps.iter().map(|step| &*step.label).collect();
                object["shortest"] = trace.is_shortest.into();
            }
            Outcome::Lacks(labels) => object["lacks"] = json!(labels),
            Outcome::Inconclusive(overflow) => object["overflow"] = output::overflow(overflow),
            Outcome::Holds | Outcome::FollowsViolation => {}
        }
    }
    object
}

fn table(page: &mut Page, name: &str, rows: &[Row]) {
    let add = |a: Size, b: Size| Size {
        states: a.states + b.states,
        transitions: a.transitions + b.transitions,
    };
    let cells = |step: String, row: &Row| {
        let saved = |before: usize, after: usize| {
            100.0 * (before as f64 - after as f64) / before.max(1) as f64
        };
        let (before, after) = (row.composed, row.reduced);
        let rates = format!(
            "{:.1} ({:.1})",
            saved(before.states, after.states),
            saved(before.transitions, after.transitions)
        );
        [
            step,
            row.flat.map_or("-".into(), |it| it.to_string()),
            before.to_string(),
            after.to_string(),
            rates,
        ]
    };
    let mut lines = vec![["step", "flat", "composed", "reduced", "% saved"].map(String::from)];
    let mut sum = Row {
        added: Vec::new(),
        flat: Some(Size::default()),
        composed: Size::default(),
        reduced: Size::default(),
    };
    for (done, row) in rows.iter().enumerate() {
        let parts = Vec::from_iter(
            (done > 0).then(|| format!("C{done}")).into_iter().chain(row.added.iter().cloned()),
        );
        lines.push(cells(format!("C{} = {}", done + 1, parts.join(" || ")), row));
        page.object(json!({
            "kind": "step", "property": name, "step": done + 1, "added": row.added, "flat": row.flat.map(output::size),
            "composed": output::size(row.composed), "reduced": output::size(row.reduced),
        }));
        sum.flat = sum.flat.zip(row.flat).map(|(a, b)| add(a, b));
        (sum.composed, sum.reduced) =
            (add(sum.composed, row.composed), add(sum.reduced, row.reduced));
    }
    lines.extend((rows.len() > 1).then(|| cells("sum".into(), &sum)));
    page.table("  ", &[1, 2, 3, 4], &lines);
}

fn steps(page: &mut Page, finding: &Finding, trace: &Trace) {
    let is_safe =
        finding.aspects.iter().any(|it| it.name == "safe" && matches!(it.outcome, Outcome::Holds));
    let end = match finding.subject {
        Subject::Deadlock => "to a deadlock",
        Subject::Error => "to ERROR",
        Subject::Progress => "into states that are never left and lack its actions",
        _ if is_safe => "after which it can never come to accept",
        _ => "that violates it",
    };
    let (kind, length) = (
        if trace.is_shortest { "a shortest trace" } else { "a trace" },
        counted(trace.steps.len(), "step"),
    );
    let caveat = if trace.is_shortest {
        ""
    } else {
        " (the flat product is too large to rule out a shorter one)"
    };
    page.text(format!(
        "  {kind} {end}, of {length}{caveat}{}",
        if trace.steps.is_empty() { "" } else { ":" }
    ));
    let rows = (1..).zip(&trace.steps).map(|(number, step): (usize, _)| {
        let moves = step.moves.iter().map(|it| match it.from == it.to {
            true => format!("{} stays in {}", it.component, it.to),
            false => format!("{} {} -> {}", it.component, it.from, it.to),
        });
        let mark = if step.is_hidden && step.label != "tau" { " (hidden)" } else { "" };
        [number.to_string(), format!("{}{mark}", step.label), Vec::from_iter(moves).join(", ")]
    });
    page.table("    ", &[0], &Vec::from_iter(rows));
}
