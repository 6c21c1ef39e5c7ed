//! Prints which of a model's transitions a run has taken.

use super::output::{Page, counted};
use motetrace_lts::{Conformance, Covered, Transition};
use serde_json::json;

/// Of the transitions that were missed, unless all are asked for.
const LISTED: usize = 20;

fn word(covered: Covered) -> &'static str {
    match covered {
        Covered::Yes => "yes",
        Covered::Perhaps => "perhaps",
        Covered::No => "no",
    }
}

pub fn print(page: &mut Page, conformance: &Conformance, lists_all: bool) {
    let Conformance { followed, ignored, coverage, .. } = conformance;
    let (all, count) = (&coverage.transitions, |covered| {
        coverage.transitions.iter().filter(|it| it.covered == covered).count()
    });
    let (yes, perhaps) = (count(Covered::Yes), count(Covered::Perhaps));
    page.text(format!(
        "followed {}, and passed over {ignored} that the model lacks",
        counted(*followed as usize, "event")
    ));
    let doubt = if perhaps > 0 { format!(", and perhaps {perhaps} more") } else { String::new() };
    let product = match all.iter().all(|it| it.component == all[0].component) {
        true => String::new(),
        false => format!(
            " of the components{doubt}; {} of {} of their product",
            coverage.product_covered, coverage.product
        ),
    };
    let rest = if product.is_empty() { doubt } else { product };
    page.text(format!("covered {yes} of {}{rest}", counted(all.len(), "transition")));
    let shown = Vec::from_iter(all.iter().filter(|it| lists_all || it.covered != Covered::Yes));
    let most = if lists_all { shown.len() } else { LISTED };
    let rows = shown.iter().take(most).map(|Transition { component, from, label, to, covered }| {
        let status = match covered {
            Covered::Yes => "covered",
            Covered::Perhaps => "perhaps",
            Covered::No => "missed",
        };
        [status.into(), component.clone(), format!("{from} -{label}-> {to}")]
    });
    page.table("  ", &[], &Vec::from_iter(rows));
    if shown.len() > most {
        page.text(format!("  and {} more, which --coverage lists", shown.len() - most));
    }
    for Transition { component, from, label, to, covered } in all {
        page.object(json!({ "kind": "transition", "component": component, "from": from, "label": label, "to": to, "covered": word(*covered) }));
    }
    page.object(json!({
        "kind": "coverage", "transitions": all.len(), "covered": yes, "perhaps": perhaps, "product_transitions": coverage.product,
        "product_covered": coverage.product_covered, "followed": followed, "ignored": ignored,
    }));
}
