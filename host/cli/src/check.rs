use crate::checking::{Checking, Pace};
use crate::options::{Decoding, Showing, Stored};
use crate::printer::Printer;
use crate::reporting::Reporting;
use crate::window::Narrowing;
use motetrace_formats::filter::Filter;
use std::path::PathBuf;
use std::process::ExitCode;

/// Check a capture or a log against a MEDL script
///
/// Each run is checked afresh. The exit status is 0 if the script holds,
/// 1 if it is violated, and 3 if the trace cannot tell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace check surge.medl run.mcap --junit report.xml")]
#[command(mut_arg("nodes", |nodes| nodes.help("Check only these nodes")))]
#[command(mut_arg("names", |names| names.help("Beside the alarms, show the events with these names; '*' is all")))]
pub struct Arguments {
    /// The script
    #[arg(value_name = "SPEC")]
    check: PathBuf,
    #[command(flatten)]
    stored: Stored,
    #[command(flatten)]
    checking: Checking,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { check, stored, checking, reporting, narrowing, showing, decoding } = arguments;
    let loaded = checking.load(Some(check))?;
    let mut printer = Printer::new(&showing)?;
    printer.hush(true);
    let replay = stored.replay(&narrowing, &decoding);
    // Here `--name` only adds to what is printed, so the page has all names.
    let recorder = reporting.open(&replay, Filter::of_nodes(&showing.nodes), &loaded.files)?;
    let mut check = loaded.begin(Pace::Stored { nodes: showing.nodes }).reporting(recorder);
    if check.has_file() {
        printer.outlast_reader();
    }
    let summary = check.around(&mut printer, |view| replay.run(view));
    check.finish(printer, summary)
}
