//! `lts conform`.

use super::coverage;
use super::model::Choice;
use super::output::Page;
use crate::options::{Decoding, OutputFormat, Showing};
use crate::printer::{Printer, is_closed, status};
use crate::window::Narrowing;
use anyhow::ensure;
use motetrace_events::{Summary, Verdict};
use motetrace_gateways::Address;
use motetrace_lts::{Follower, Following};
use motetrace_pipeline::{Capture, Error, Through, View, conform};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

/// Follow a run in a model, and report the first event that the model forbids
///
/// The exit status is 0 if the run conforms, 1 if it does not, and 3 if records were lost.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace lts conform oven.lts run.mcap --process FIXED\n  \
    motetrace lts conform oven.lts /dev/ttyUSB1 --elf oven.elf --fail-fast")]
#[command(mut_arg("nodes", |nodes| nodes.help("Follow only these nodes")))]
#[command(mut_arg("names", |names| names.help("Beside the alarms, show the events with these names; '*' is all")))]
pub struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Captures or logs, or - for standard input; or for a live run ports, tcp://HOST:PORT or sf://HOST:PORT
    #[arg(value_name = "INPUT", required = true, help_heading = None)]
    inputs: Vec<String>,
    #[command(flatten)]
    manner: Manner,
    /// End at the first forbidden event
    #[arg(long)]
    fail_fast: bool,
    /// Firmware whose table the input does not hold
    #[arg(long = "elf", value_name = "ELF")]
    elfs: Vec<PathBuf>,
    /// The ports' baud rate [default: the firmware's, or 57600]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    /// End a live run after this long [default: at Ctrl-C, or when its sources close]
    #[arg(long, value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    pub showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Following")]
struct Manner {
    /// Follow all nodes in one copy of the model, and not each in its own
    #[arg(long)]
    whole: bool,
    /// Let a run hold although records were lost
    #[arg(long)]
    allow_gaps: bool,
    /// List each transition, and not only the first that were missed
    #[arg(long)]
    coverage: bool,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments {
        choice,
        inputs,
        manner,
        fail_fast,
        elfs,
        baud,
        duration,
        narrowing,
        showing,
        decoding,
    } = arguments;
    // A collector that saves nothing must not empty the gateways' spools.
    ensure!(
        !inputs.iter().any(|input| Address::is_meant(input)),
        "only `capture` connects to a broker\n  help: `motetrace capture BROKER --format jsonl | \
         motetrace lts conform MODEL - --max-wait 0s`"
    );
    let live = inputs.iter().filter(|input| conform::is_live(input)).count();
    ensure!(
        live == 0 || live == inputs.len(),
        "files and ports cannot be followed together\n  help: follow each by itself"
    );
    ensure!(
        live > 0 || baud.is_none() && duration.is_none(),
        "--baud and --duration are for a live run\n  help: narrow a file with --until"
    );
    ensure!(
        live == 0 || narrowing.bounds().is_all(),
        "--since and --until are for files\n  help: end a live run with --duration"
    );
    ensure!(
        choice.path != Path::new("-") || !inputs.contains(&"-".into()),
        "the model and the run cannot both come from standard input\n  help: save the model to a file"
    );
    let following = Following {
        as_whole: manner.whole,
        nodes: showing.nodes.clone(),
        allows_gaps: manner.allow_gaps,
        fail_fast,
    };
    let mut follower = Follower::new(&choice.system()?, following)?;
    let mut printer = Printer::new(&showing)?;
    printer.hush(true);
    let run = if live > 0 {
        let capture = Capture {
            ports: inputs,
            elfs,
            baud,
            duration,
            options: decoding.live_options()?,
            ..Capture::default()
        };
        capture.run_through(Some(&mut follower), &mut printer, &*crate::stop_flag()?)
    } else {
        let replay = decoding.replay(
            inputs.into_iter().map(PathBuf::from).collect(),
            elfs,
            narrowing.bounds(),
        );
        replay.run(&mut Through::new(&mut follower, &mut printer))
    };
    match run.and_then(|summary| {
        finish(&mut follower, printer, summary, showing.format, manner.coverage)
    }) {
        // If the output is closed, the run has not been seen to conform.
        Err(error) if is_closed(&error) => Ok(status(if follower.is_violated() {
            Verdict::Violated
        } else {
            Verdict::Inconclusive
        })),
        outcome => Ok(outcome?),
    }
}

fn finish(
    follower: &mut Follower,
    mut printer: Printer,
    summary: Summary,
    format: OutputFormat,
    lists_all: bool,
) -> Result<ExitCode, Error> {
    let mut found = Vec::new();
    let conformance = follower.finish(&mut found);
    found
        .iter()
        .try_for_each(|output| printer.show(output))
        .and_then(|()| printer.pause())
        .map_err(Error::View)?;
    let mut page = Page::new(format);
    coverage::print(&mut page, &conformance, lists_all);
    page.flush()?;
    printer.finish(summary, Some(&conformance.report))
}
