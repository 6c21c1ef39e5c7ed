//! The process that SPIN runs, and the claims.

use super::fill;
use crate::annotation::{Connective, Form, Formula};
use crate::model::{Kind, Model};

fn formula(it: &Formula<usize>) -> String {
    match &it.form {
        Form::Atom(fact) => format!("(facts & {})", 1 << fact),
        Form::Not(inner) => format!("(! {})", formula(inner)),
        Form::Always(inner) => format!("([] {})", formula(inner)),
        Form::Eventually(inner) => format!("(<> {})", formula(inner)),
        Form::Binary(by, both) => {
            let [left, right] = both.each_ref().map(formula);
            match by {
                Connective::Equivalent => {
                    format!("(({left} && {right}) || (! {left} && ! {right}))")
                }
                Connective::Implies => format!("((! {left}) || {right})"),
                Connective::Or => format!("({left} || {right})"),
                Connective::And => format!("({left} && {right})"),
                Connective::Until => format!("({left} U {right})"),
                // In this form, SPIN sees that a finite run can violate it.
                Connective::WeakUntil => format!("(! ((! {right}) U ((! {left}) && (! {right}))))"),
            }
        }
    }
}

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
    let claims = model.claims.iter().enumerate().map(|(number, claim)| {
        // An objective speaks of the states from the boot on.
        let text = claim.formula.as_ref().map_or("[] !FAILED".into(), |it| {
            format!("! ((! BOOTED) U (BOOTED && (! {})))", formula(it))
        });
        let fairly = if claim.kind == Kind::Liveness { "([] <> FAIR) -> " } else { "" };
        format!("ltl objective_{number} {{ {fairly}({text}) }}\n")
    });
    let slots = [
        ("page", page.to_string()),
        (
            "guards",
            (0..=page).map(|step| format!("\\#define MT_HAS_{step} MT_HAS({step})\n")).collect(),
        ),
        ("options", (0..page).map(option).collect()),
        ("claims", claims.collect()),
    ];
    fill(include_str!("../../templates/model.pml"), &slots)
}
