//! Warns of an objective that holds without saying anything.

use crate::annotation::{Connective, Form, Formula};
use crate::model::{Claim, Kind, Model};
use crate::spin::Search;
use motetrace_events::{Notice, Severity};

fn warning(claim: &Claim, cause: String, help: &str) -> Notice {
    Severity::Warning.notice(format!("`{}` {cause}", claim.name)).help(help)
}

/// The formula and all that is in it.
fn all(formula: &Formula<usize>) -> Vec<&Formula<usize>> {
    std::iter::once(formula).chain(formula.parts().iter().flat_map(all)).collect()
}

/// What can be told without a search.
pub fn by_form(model: &Model, claim: &Claim) -> Vec<Notice> {
    let Some(formula) = &claim.formula else { return Vec::new() };
    let text = |it: &Formula<usize>| model.files.quote(&it.span);
    let is_known =
        |it: &Formula<usize>| matches!(it.form, Form::Atom(fact) if claim.facts[fact].is_knowledge);
    let is_ignorance =
        |it: &Formula<usize>| matches!(&it.form, Form::Not(inner) if is_known(inner));
    let once = all(formula).into_iter().find_map(|it| match &it.form {
        Form::Eventually(inner) if is_ignorance(inner) => {
            let cause = format!(
                "can hold although the secret leaks: `{}` needs only one state in which it has not",
                text(it)
            );
            Some(warning(
                claim,
                cause,
                &format!("for a secret that stays one, write `[] (... -> [] {})`", text(inner)),
            ))
        }
        _ => None,
    });
    let first = untimed(formula).map(|it| {
        warning(
            claim,
            format!("asks about `{}` only right after the boot", text(it)),
            "for every state, put it in `[] (...)`",
        )
    });
    let dead = claim.facts.iter().filter(|fact| fact.is_dead).map(|fact| {
        warning(
            claim,
            format!("is vacuous: no code can come to `{}`", fact.text),
            "check the name, and the wiring",
        )
    });
    once.into_iter().chain(first).chain(dead).collect()
}

/// A part that is in no temporal operator.
fn untimed(formula: &Formula<usize>) -> Option<&Formula<usize>> {
    match &formula.form {
        _ if !formula.is_temporal() => Some(formula),
        Form::Always(_)
        | Form::Eventually(_)
        | Form::Binary(Connective::Until | Connective::WeakUntil, _) => None,
        _ => formula.parts().iter().find_map(untimed),
    }
}

/// The condition that the rest depends on, if the formula has one and it is about one state.
fn premise(formula: &Formula<usize>) -> Option<&Formula<usize>> {
    let found = match &formula.form {
        Form::Binary(Connective::Implies, both) => &both[0],
        Form::Not(inner) => match &inner.form {
            Form::Binary(Connective::And, both) => &both[0],
            _ => return None,
        },
        _ => return None,
    };
    Some(found).filter(|it| !it.is_temporal())
}

fn is_true(formula: &Formula<usize>, facts: u32) -> bool {
    match &formula.form {
        Form::Atom(fact) => facts >> fact & 1 == 1,
        Form::Binary(by, both) => match (by, both.each_ref().map(|it| is_true(it, facts))) {
            (Connective::And, [left, right]) => left && right,
            (Connective::Or, [left, right]) => left || right,
            (Connective::Implies, [left, right]) => !left || right,
            (_, [left, right]) => left == right,
        },
        Form::Not(inner) | Form::Always(inner) | Form::Eventually(inner) => !is_true(inner, facts),
    }
}

/// What a complete search that found no violation tells.
pub fn by_search(model: &Model, claim: &Claim, search: &Search) -> Vec<Notice> {
    let is_known = claim.kind != Kind::Goal && !search.has_remark("varied");
    let premises = claim.formula.iter().filter(|_| is_known).flat_map(all).filter_map(premise);
    let idle = premises.filter(|it| !search.combinations.iter().any(|&facts| is_true(it, facts)));
    let warnings = idle.map(|it| {
        let cause = format!(
            "is vacuous: `{}` is true in no state that was searched",
            model.files.quote(&it.span)
        );
        warning(
            claim,
            cause,
            "check the topology and the bounds; `reachable` shows whether something can happen",
        )
    });
    let is_unset = claim.facts.iter().any(|it| it.is_knowledge) && !search.has_remark("set");
    let help = "name a variable that holds it from one step to the next, or a field that is sent";
    let unset = is_unset.then(|| {
        warning(
            claim,
            "is vacuous: the secret has a value in no state that was searched".into(),
            help,
        )
    });
    warnings.chain(unset).collect()
}
