//! The process that SPIN runs.

use super::fill;
use crate::model::Model;

/// How many steps the process offers at a time. The intruder's choices make for many.
pub fn page(model: &Model) -> usize {
    if model.bounds.has_intruder && !model.tables.messages.is_empty() { 64 } else { 16 }
}

pub fn print(model: &Model) -> String {
    let page = page(model);
    let option = |step: usize| {
        fill(
            include_str!("../../templates/option.pml"),
            &[("step", step.to_string()), ("page", page.to_string())],
        )
    };
    let facts = 0..model.claims.iter().map(|claim| claim.facts.len()).max().unwrap_or(0);
    let slots = [
        ("page", page.to_string()),
        (
            "guards",
            (0..=page).map(|step| format!("\\#define MT_HAS_{step} MT_HAS({step})\n")).collect(),
        ),
        ("options", (0..page).map(option).collect()),
        (
            "facts",
            facts.map(|bit| format!("#define fact_{bit} (facts & {})\n", 1 << bit)).collect(),
        ),
    ];
    fill(include_str!("../../templates/model.pml"), &slots)
}
