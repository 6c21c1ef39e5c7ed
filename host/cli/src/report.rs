use crate::checking::{Alarms, Pace};
use crate::mine::ReportMining;
use crate::options::{Choosing, Decoding, Stored};
use crate::printer::{is_closed, notice, status};
use crate::reporting::{self, Contents};
use crate::window::Narrowing;
use motetrace_events::{Output, Report, Severity};
use motetrace_pipeline::report::{PageFile, Results};
use motetrace_pipeline::{Error, Onlooker, View};
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

/// Write a capture or a log as one HTML file: what is wrong, a timeline, histograms and plots
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace report run.mcap -o run.html\n  \
    motetrace report run.mcap --check surge.medl --mine -o run.html")]
pub struct Arguments {
    #[command(flatten)]
    stored: Stored,
    /// The file to write, or - for standard output; an earlier report is replaced
    #[arg(short = 'o', long = "output", value_name = "FILE.html")]
    report: PathBuf,
    /// Overwrite that file even if it is no report
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    alarms: Alarms,
    #[command(flatten)]
    mining: ReportMining,
    #[command(flatten)]
    contents: Contents,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    decoding: Decoding,
}

/// Prints the notices, and nothing else.
#[derive(Default)]
struct Teller {
    has_failed: bool,
}

impl View for Teller {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        if let Output::Notice(given) = output {
            self.has_failed |= given.severity == Severity::Error;
            notice(given);
        }
        Ok(())
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { stored, report, choosing, mining, .. } = arguments;
    let replay = stored.replay(&arguments.narrowing, &arguments.decoding);
    let loaded = arguments.alarms.load()?;
    let advice = "choose another name, or pass --force to overwrite it";
    let read = [&loaded.files[..], &mining.files()].concat();
    let file = PageFile::new(report, &replay, &read, (!arguments.force).then_some(advice))?;
    let mut recorder =
        arguments.contents.recorder(file, &replay, choosing.filter()?, &loaded.files)?;

    let mut back_ends = loaded.back_ends(Pace::Stored { nodes: choosing.nodes.clone() });
    let mut teller = Teller::default();
    let view = &mut recorder.beside(&mut teller);
    let (summary, mined, told) =
        back_ends.around(view, |view| mining.run(replay, choosing.nodes, view))?;
    let checked = back_ends.end_check(view)?;
    if back_ends.checker.is_some() && checked.is_none() {
        return Ok(crate::FAILED.into());
    }
    told.into_iter().for_each(|told| recorder.take(&told.into()));
    for warning in recorder.unmatched() {
        recorder.beside(&mut teller).show(&warning.into()).map_err(Error::View)?;
    }

    let results = Results { summary: &summary, check: checked.as_ref(), mining: mined.as_ref() };
    let verdict = checked.as_ref().map(Report::verdict).unwrap_or_default();
    match reporting::write(recorder, results) {
        // The run is over, so a closed pipe does not change its status.
        Err(error) if is_closed(&error) => {}
        other => other?,
    }
    if let Some(report) = &checked {
        notice(&Severity::Note.notice(format!("{}: {}", report.script, verdict.name())));
    }
    Ok(if teller.has_failed { crate::FAILED.into() } else { status(verdict) })
}
