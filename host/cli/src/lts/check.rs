//! `lts check`.

use super::findings;
use super::model::{Choice, split};
use super::output::{self, Format, Page, joined};
use super::sizes::describe;
use crate::printer::notice;
use anyhow::ensure;
use motetrace_events::{Severity, Verdict};
use motetrace_formats::jsonl;
use motetrace_lts::{Method, Report, Settings};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Check a process for deadlock, and against the model's properties
///
/// The exit status is 0 if all hold, 1 if one is violated, and 3 if a state space is too large.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  motetrace lts check oven.lts --process FAULTY -o violations.jsonl"
)]
pub struct Arguments {
    /// Check only these; `deadlock` and `error` are two
    #[arg(long = "property", value_name = "NAME")]
    only: Vec<String>,
    /// Let a positive property hold only if the system also has each of its traces
    #[arg(long)]
    require_covered: bool,
    /// Also check that each visible action always stays possible
    #[arg(long)]
    progress: bool,
    /// Compose these components first, in this order [default: so that most actions can be hidden]
    #[arg(long, value_name = "COMPONENT,...", conflicts_with = "flat")]
    order: Vec<String>,
    /// Search the product of all components, with no reduction
    #[arg(long)]
    flat: bool,
    /// Compose step by step even where the flat product is smaller, as --order does
    #[arg(long, conflicts_with = "flat")]
    steps: bool,
    /// Count the tables' flat sizes up to so many states
    #[arg(long, value_name = "STATES", default_value_t = Settings::default().counted_states)]
    count_flat: usize,
    /// Print no tables
    #[arg(long, short)]
    quiet: bool,
    /// Write the traces of violations as events, in JSONL that `replay` and `report` read
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Overwrite that file
    #[arg(long, requires = "output")]
    force: bool,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    choice: Choice,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments {
        only,
        require_covered,
        progress,
        order,
        flat,
        steps,
        count_flat,
        quiet,
        output,
        force,
        format,
        choice,
    } = arguments;
    if let Some(path) = &output {
        ensure!(
            path != Path::new("-"),
            "-o needs a file\n  help: --format jsonl prints the same events"
        );
        output::vacant(path, force)?;
    }
    let model = choice.building.load(&choice.path)?;
    let mut system =
        model.system_with_claims(choice.process.as_deref(), choice.building.memory_limit)?;
    choice.building.prepare(std::slice::from_mut(&mut system))?;
    let method = match (flat, order.is_empty() && !steps) {
        (true, _) => Method::Flat,
        (_, true) => Method::Automatic,
        (_, false) => Method::Steps,
    };
    let settings = Settings {
        method,
        order: split(&order),
        only: split(&only),
        needs_cover: require_covered,
        all_progress: progress,
        counted_states: if quiet { 0 } else { count_flat },
        ..Settings::default()
    };
    let report = motetrace_lts::check(&system, &settings)?;
    report.notices.iter().for_each(notice);
    if report.findings.iter().any(|it| it.verdict() == Verdict::Inconclusive) {
        let help = if flat {
            "leave out --flat, or raise --memory-limit"
        } else {
            "try another --order, constrain that step with an `interface`, or raise --memory-limit"
        };
        notice(&Severity::Warning.notice("a state space has passed the memory limit").help(help));
    }
    output.iter().try_for_each(|path| save(path, &report))?;

    let mut page = Page::new(format.format);
    page.text(format!("{}: {}", system.name(), output::counted(report.order.len(), "component")));
    if let Some(size) = report.flat.filter(|_| report.findings.iter().all(|it| it.rows.is_empty()))
    {
        page.text(format!("flat product: {}", describe(size)));
        page.object(joined(json!({ "kind": "lts", "process": system.name() }), output::size(size)));
    }
    report.findings.iter().for_each(|finding| findings::print(&mut page, finding, quiet));
    page.text("");
    page.text(format!("verdict: {}", report.verdict().name()));
    let verdicts =
        report.findings.iter().map(|it| json!({ "name": it.name, "verdict": it.verdict().name() }));
    let fields = json!({ "process": system.name(), "order": report.order, "checks": Vec::from_iter(verdicts) });
    page.finish(Some(report.verdict()), fields)
}

/// With no violation the file is empty, so that it never shows an earlier run's.
fn save(path: &Path, report: &Report) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    for finding in &report.findings {
        let mut items = findings::trace(finding).into_iter().flat_map(|it| it.items(&finding.name));
        items.try_for_each(|item| jsonl::item(&mut bytes, &item))?;
    }
    Ok(output::save(path, &bytes)?)
}
