//! The page of what the verifier has found.

use crate::page::embed;
use crate::sections::section;
use crate::{Page, Section};
use motetrace_events::{Objective, Scenario, Verification};
use serde_json::{Value, json};

impl Page {
    /// Each objective with its verdict, and each run as a chart and as statements.
    pub fn of_verification(verification: &Verification) -> Self {
        let Verification { application, lines, bounds, objectives } = verification;
        let data = json!({
            "verdict": verification.verdict().name(), "headline": verification.headline(), "lines": lines,
            "bounds": bounds, "objectives": Vec::from_iter(objectives.iter().map(objective)),
        });
        let plain = objectives
            .iter()
            .map(|it| format!("{}: {}, {}", it.name, it.verdict.name(), it.reason));
        Self {
            sections: vec![section!(
                "objectives",
                "Objectives",
                ["objectives.js", "chart.js"],
                data
            )],
            missing_sources: Vec::new(),
            title: application.clone(),
            plain: [verification.headline()].into_iter().chain(plain).collect(),
            shared: Vec::new(),
        }
    }
}

fn objective(it: &Objective) -> Value {
    let notices = it.notices.iter().map(|it| [Some(&it.message), it.help.as_ref()]);
    json!({
        "name": it.name, "formula": it.formula, "location": it.location, "verdict": it.verdict.name(),
        "reason": it.reason, "faults": it.fewest_faults, "notices": Vec::from_iter(notices),
        "states": it.effort.states, "bytes": it.effort.vector_bytes, "seconds": it.effort.time.as_secs_f64(),
        "scenario": it.scenario.as_ref().map(scenario),
    })
}

fn scenario(Scenario { actors, moves, cycle, .. }: &Scenario) -> Value {
    let moves = moves.iter().filter(|step| !step.marks.is_empty()).map(|step| {
        let marks = step.marks.iter().map(|it| json!({ "from": it.from, "to": it.to, "stroke": it.stroke.name(), "text": it.text }));
        let statements = step.statements.iter().map(|it| {
            json!({ "location": it.location, "text": it.text, "effects": it.summary(), "depth": it.depth, "matters": it.matters })
        });
        json!({ "number": step.number, "marks": Vec::from_iter(marks), "statements": Vec::from_iter(statements) })
    });
    json!({ "actors": actors, "cycle": cycle, "moves": Vec::from_iter(moves) })
}
