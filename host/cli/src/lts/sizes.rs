//! `lts stats` and `lts reduce`.

use super::model::Choice;
use super::output::{self, Format, Notation, Page, Writing, counted, joined};
use crate::printer::notice;
use clap::ValueEnum;
use motetrace_events::Severity;
use motetrace_lts::{Equivalence, Graph, Size};
use serde_json::{Value, json};
use std::process::ExitCode;

/// Count a process's states and transitions, and write it as .aut or as a picture
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  motetrace lts stats oven.lts --process CONTROLLER --to dot | dot -Tsvg > controller.svg"
)]
pub struct Stats {
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    writing: Writing,
}

/// Find the smallest system that is equivalent to a process
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  motetrace lts reduce oven.lts --keep von,voff --by weak-trace -o valve.aut"
)]
pub struct Reduce {
    /// What must stay the same
    #[arg(long, value_enum, value_name = "EQUIVALENCE", default_value_t = By::Strong)]
    by: By,
    #[command(flatten)]
    pub stats: Stats,
}

#[derive(Clone, Copy, ValueEnum)]
enum By {
    /// Strong bisimulation
    Strong,
    /// Branching bisimulation
    Branching,
    /// Weak bisimulation
    Weak,
    /// As LTSA minimises: weak bisimulation, after bypassing states that have only silent steps
    Ltsa,
    /// Traces, with tau as an action
    Trace,
    /// Traces of visible actions
    WeakTrace,
}

pub fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|it| it.get_name().to_owned()).unwrap_or_default()
}

pub fn describe(size: Size) -> String {
    format!("{}, {}", counted(size.states, "state"), counted(size.transitions, "transition"))
}

pub fn row(graph: &Graph, size: Size) -> Value {
    let facts = json!({ "alphabet": graph.alphabet(), "deadlocks": graph.deadlocks(), "error": graph.reaches_error() });
    joined(joined(json!({ "kind": "lts", "process": graph.name() }), output::size(size)), facts)
}

impl Stats {
    /// Nothing if the graph itself has been printed.
    fn page(&self, graph: &Graph, notation: Option<Notation>) -> anyhow::Result<Option<Page>> {
        let text =
            notation.map(|it| if it == Notation::Aut { graph.to_aut() } else { graph.to_dot() });
        let is_printed = text.map(|text| self.writing.write(&text)).transpose()? == Some(true);
        Ok((!is_printed).then(|| Page::new(self.format.format)))
    }
}

pub fn stats(arguments: Stats) -> anyhow::Result<ExitCode> {
    const LISTED: usize = 40;
    let (notation, system) = (arguments.writing.notation()?, arguments.choice.system()?);
    let graph = system.graph()?;
    let Some(mut page) = arguments.page(&graph, notation)? else { return Ok(ExitCode::SUCCESS) };
    if system.repeats() > 0 {
        let message = format!(
            "the count includes {} of an earlier line",
            counted(system.repeats(), "repeat")
        );
        notice(&Severity::Note.notice(message));
    }
    let size = Size { transitions: graph.size().transitions + system.repeats(), ..graph.size() };
    page.text(format!("{}: {}", graph.name(), describe(size)));
    let alphabet = graph.alphabet();
    let more = if alphabet.len() > LISTED { " ..." } else { "" };
    let listed = String::from_iter(alphabet.iter().take(LISTED).map(|name| format!(" {name}")));
    page.text(format!(
        "{}{}{listed}{more}",
        counted(alphabet.len(), "visible action"),
        if listed.is_empty() { "" } else { ":" }
    ));
    if graph.deadlocks() > 0 {
        page.text(counted(graph.deadlocks(), "deadlock"));
    }
    if graph.reaches_error() {
        page.text("ERROR can be reached, and is not counted as a state");
    }
    page.object(row(&graph, size));
    page.finish(None, output::size(size))
}

pub fn reduce(Reduce { by, stats }: Reduce) -> anyhow::Result<ExitCode> {
    let (notation, graph) = (stats.writing.notation()?, stats.choice.system()?.graph()?);
    let reduced = match by {
        By::Strong => graph.reduce(Equivalence::Strong),
        By::Branching => graph.reduce(Equivalence::Branching),
        By::Weak => graph.reduce(Equivalence::Weak),
        By::Ltsa => graph.minimise(),
        By::Trace => graph.reduce(Equivalence::Trace),
        By::WeakTrace => graph.reduce(Equivalence::WeakTrace),
    }?;
    let Some(mut page) = stats.page(&reduced, notation)? else { return Ok(ExitCode::SUCCESS) };
    page.text(format!("{}: {}", graph.name(), describe(graph.size())));
    page.text(format!("reduced by {}: {}", name(by), describe(reduced.size())));
    page.object(joined(
        row(&reduced, reduced.size()),
        json!({ "by": name(by), "before": output::size(graph.size()) }),
    ));
    page.finish(None, output::size(reduced.size()))
}
