//! Tests of the crate as a whole, through models in text.

mod conform;
mod equivalences;
mod language;
mod pitfalls;
mod random;
mod reference;
mod refusals;
mod slices;
mod verdicts;

use crate::{Error, Finding, Graph, Memory, Model, Outcome, Report, Settings, Source, System};

/// It can import `cycle.aut`.
fn read(name: &str, text: &str) -> Result<Model, Error> {
    let import = |name: &str| match name {
        "cycle.aut" => {
            Ok(Source { name: name.into(), text: "des (0,2,2)\n(0,a,1)\n(1,b,0)".into() })
        }
        _ => Err(format!("cannot read {name}")),
    };
    Model::read(Source { name: name.into(), text: text.into() }, &[], &import)
}

#[track_caller]
fn system(text: &str, process: Option<&str>) -> System {
    let built =
        read("a.lts", text).and_then(|it| it.system_with_claims(process, Memory::default()));
    built.unwrap_or_else(|error| panic!("{error}\nin\n{text}"))
}

#[track_caller]
fn graph(text: &str) -> Graph {
    system(text, None).graph().unwrap()
}

#[track_caller]
fn checked(text: &str) -> Report {
    crate::check(&system(text, None), &Settings::default()).unwrap()
}

#[track_caller]
fn finding<'a>(report: &'a Report, name: &str) -> &'a Finding {
    report.findings.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no {name}"))
}

/// Each aspect of one finding: `yes`, `no`, or the trace that shows why not.
#[track_caller]
fn answers(text: &str, name: &str) -> Vec<String> {
    let spell = |outcome: &Outcome| match outcome {
        Outcome::Holds => "yes".into(),
        Outcome::Violated(trace) => {
            Vec::from_iter(trace.steps.iter().map(|it| &*it.label)).join(" ")
        }
        Outcome::Lacks(labels) => format!("lacks {}", labels.join(" ")),
        Outcome::FollowsViolation => "no".into(),
        Outcome::Inconclusive(overflow) => overflow.to_string(),
    };
    finding(&checked(text), name).aspects.iter().map(|it| spell(&it.outcome)).collect()
}
