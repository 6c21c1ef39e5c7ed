//! Turns a formula into a never claim.
//!
//! SPIN translates only the formula itself, since its time for that grows quickly with each operator.
//! The wait for the boot, and fairness, are added to the automaton that it gives.

use crate::annotation::{Connective, Form, Formula};

/// In the syntax of `spin -f`.
pub fn negation(formula: &Formula<usize>) -> String {
    format!("! {}", text(formula))
}

fn text(it: &Formula<usize>) -> String {
    match &it.form {
        Form::Atom(fact) => format!("fact_{fact}"),
        Form::Not(inner) => format!("(! {})", text(inner)),
        Form::Always(inner) => format!("([] {})", text(inner)),
        Form::Eventually(inner) => format!("(<> {})", text(inner)),
        Form::Binary(by, both) => {
            let [left, right] = both.each_ref().map(text);
            match by {
                Connective::Equivalent => format!("({left} <-> {right})"),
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

#[derive(Default)]
struct State<'a> {
    labels: Vec<&'a str>,
    /// Each with its condition. One that leads nowhere is a violation.
    edges: Vec<(&'a str, Option<&'a str>)>,
}

/// Reads what `spin -f` prints. Any line that is not known makes that fail.
fn states(printed: &str) -> Option<Vec<State<'_>>> {
    let (mut states, mut open) = (Vec::new(), State::default());
    for line in printed.lines().map(str::trim).skip_while(|it| !it.starts_with("never")).skip(1) {
        if let Some(edge) = line.strip_prefix(":: atomic { ") {
            open.edges.push((edge.split_once(" -> assert")?.0, None));
        } else if let Some((condition, target)) =
            line.strip_prefix(":: ").and_then(|it| it.split_once(" -> goto "))
        {
            open.edges.push((condition, Some(target)));
        } else if let Some(label) = line.strip_suffix(':') {
            open.labels.push(label);
        } else if ["od;", "fi;", "skip"].contains(&line) {
            open.edges.extend((line == "skip").then_some(("1", None)));
            states.push(std::mem::take(&mut open));
        } else if !["do", "if", "}", "", ":: false", "false;"].contains(&line) {
            return None;
        }
    }
    states.extend((!open.labels.is_empty()).then_some(open));
    Some(states).filter(|it| !it.is_empty())
}

/// Whether the claim follows every run to its end. Most stop once a run can no longer violate them.
pub fn follows_all(printed: &str) -> bool {
    let stays = |state: &State| {
        state.labels.iter().any(|label| state.edges.contains(&("(1)", Some(label))))
    };
    states(printed).is_some_and(|states| stays(&states[0]))
}

/// The body of the claim. With `is_fair`, each state has a twin that waits for a round of fairness.
pub fn body(printed: &str, is_fair: bool) -> Option<String> {
    let states = states(printed)?;
    let accepts = |state: &State| is_fair && state.labels.iter().any(|it| it.starts_with("accept"));
    let label = |number: usize, waits: bool| match waits {
        true => format!("waits_{number}"),
        false => format!("{}_{number}", if accepts(&states[number]) { "accept" } else { "state" }),
    };
    let edges = |state: &State, guard: &str, waits: bool| {
        let lines = state.edges.iter().map(|&(condition, target)| {
            let condition = format!("{guard}({condition})");
            let Some(target) = target else {
                return Some(format!("    :: atomic {{ {condition} -> assert(false) }}\n"));
            };
            let target = states.iter().position(|it| it.labels.contains(&target))?;
            let edge = |more: &str, waits: bool| {
                format!("    :: {condition}{more} -> goto {}\n", label(target, waits))
            };
            Some(if waits {
                edge(" && FAIR", false) + &edge(" && !FAIR", true)
            } else {
                edge("", accepts(state))
            })
        });
        lines.collect::<Option<String>>()
    };
    let mut body = format!(
        "    do\n    :: !BOOTED\n{}    od;\n",
        edges(states.first()?, "BOOTED && ", false)?
    );
    for (number, state) in states.iter().enumerate() {
        for waits in [false].into_iter().chain(is_fair.then_some(true)) {
            body += &format!(
                "{}:\n    do\n    :: false\n{}    od;\n",
                label(number, waits),
                edges(state, "", waits)?
            );
        }
    }
    Some(body)
}
