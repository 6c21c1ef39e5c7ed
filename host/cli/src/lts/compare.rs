//! `lts compare`.

use super::model::Building;
use super::output::{Format, Page};
use super::sizes::{describe, name, row};
use super::slice::Code;
use anyhow::bail;
use motetrace_events::Verdict;
use motetrace_lts::{Comparison, Equivalence, Model};
use serde_json::json;
use std::path::PathBuf;
use std::process::ExitCode;

/// Say whether two processes are equivalent, and give a trace that only one has
///
/// The exit status is 0 if they are, and 1 if they are not.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace lts compare a.aut b.aut --by branching\n  \
    motetrace lts compare oven.lts --process FAULTY --process SP2 --keep von,voff --by slices")]
pub struct Arguments {
    /// A file of FSP or .aut
    #[arg(value_name = "MODEL")]
    first: PathBuf,
    /// Another, unless both processes are in the first
    #[arg(value_name = "OTHER")]
    second: Option<PathBuf>,
    /// Which process: give it twice for two, or once for each file of FSP
    #[arg(long, value_name = "NAME")]
    process: Vec<String>,
    /// What must be the same
    #[arg(long, value_enum, value_name = "EQUIVALENCE", default_value_t = By::Strong)]
    by: By,
    /// For --by slices, how a state becomes bits
    #[arg(long, value_enum, default_value_t = Code::Binary)]
    encoding: Code,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    building: Building,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    /// Strong bisimulation
    Strong,
    /// Branching bisimulation
    Branching,
    /// Weak bisimulation
    Weak,
    /// Traces, with tau as an action
    Trace,
    /// Traces of visible actions
    WeakTrace,
    /// The same, found by comparing slice models
    Slices,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { first, second, process, by, encoding, format, building } = arguments;
    let (model, other) =
        (building.load(&first)?, second.as_deref().map(|it| building.load(it)).transpose()?);
    let models = [&model, other.as_ref().unwrap_or(&model)];
    let has_names = models.map(Model::has_processes);
    let names = match (&process[..], &other) {
        ([a, b], _) => [Some(&**a), Some(&**b)],
        ([one], Some(_)) if has_names.contains(&true) => has_names.map(|has| has.then_some(&**one)),
        ([], Some(_)) => [None, None],
        _ => bail!(
            "a comparison needs two processes\n  help: give two files, or one of FSP and --process twice"
        ),
    };
    let limit = building.memory_limit;
    let mut systems = [models[0].system(names[0], limit)?, models[1].system(names[1], limit)?];
    building.prepare(&mut systems)?;
    let [a, b] = [systems[0].graph()?, systems[1].graph()?];
    let Comparison { is_equivalent, distinction, slice } = match by {
        By::Strong => a.compare(&b, Equivalence::Strong),
        By::Branching => a.compare(&b, Equivalence::Branching),
        By::Weak => a.compare(&b, Equivalence::Weak),
        By::Trace => a.compare(&b, Equivalence::Trace),
        By::WeakTrace => a.compare(&b, Equivalence::WeakTrace),
        By::Slices => a.compare_slices(&b, encoding.into()),
    }?;

    let titles = match second.filter(|_| a.name() == b.name()) {
        Some(second) => [first, second].map(|path| path.display().to_string()),
        None => [a.name(), b.name()],
    };
    let mut page = Page::new(format.format);
    for (title, graph) in titles.iter().zip([&a, &b]) {
        page.text(format!("{title}: {}", describe(graph.size())));
        page.object(row(graph, graph.size()));
    }
    page.text(format!("{}equivalent by {}", if is_equivalent { "" } else { "not " }, name(by)));
    slice.iter().for_each(|slice| {
        page.text(format!("slice {slice} of their minimal deterministic forms differs"))
    });
    let owner = distinction.as_ref().map(|it| &titles[usize::from(!it.is_in_first)]);
    match owner.zip(distinction.as_ref()) {
        Some((owner, it)) => {
            page.text(format!("only {owner} has the trace: {}", it.labels.join(" ")))
        }
        None if !is_equivalent => {
            page.text("no trace tells them apart: they differ in when a choice is made")
        }
        None => {}
    }
    let (verdict, trace) = (
        if is_equivalent { Verdict::Holds } else { Verdict::Violated },
        distinction.map(|it| it.labels),
    );
    page.finish(Some(verdict), json!({ "equivalent": is_equivalent, "by": name(by), "trace": trace, "only_in": owner, "slice": slice }))
}
