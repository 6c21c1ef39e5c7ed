use crate::checking::Scripting;
use crate::mine::ReportMining;
use crate::options::Decoding;
use crate::printer::{is_closed, notice, status};
use crate::reporting::{self, Contents};
use crate::window::Narrowing;
use motetrace_check::{Checker, Settings};
use motetrace_events::{Node, Output, Report, Severity, Verdict};
use motetrace_formats::filter::Filter;
use motetrace_pipeline::report::{PageFile, Results};
use motetrace_pipeline::{BackEnds, Error, Onlooker, Through, View};
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

/// Write a capture or a log as one HTML file: what is wrong, a timeline, histograms and plots
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace report run.mcap -o run.html\n  \
    motetrace report run.mcap --check surge.medl --mine -o run.html")]
pub struct Arguments {
    /// Files, gzipped or not, or - for standard input; a long run's name stands for all its parts
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The file to write, or - for standard output; an earlier report is replaced
    #[arg(short = 'o', long = "output", value_name = "FILE.html")]
    report: PathBuf,
    /// Overwrite that file even if it is no report
    #[arg(long)]
    force: bool,
    /// Firmware whose table the input does not hold
    #[arg(long = "elf", value_name = "ELF")]
    elfs: Vec<PathBuf>,
    /// Show, check and mine only these nodes
    #[arg(long = "node", value_name = "NODE", value_delimiter = ',')]
    nodes: Vec<Node>,
    /// Show only events with these names, in which * stands for anything; gaps, boots and alarms stay
    #[arg(long = "name", value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
    /// Also show the alarms of a MEDL script; the exit status is then its verdict
    #[arg(long, value_name = "SPEC", help_heading = "Checking")]
    check: Option<PathBuf>,
    #[command(flatten)]
    scripting: Scripting,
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
    let Arguments { inputs, report, elfs, nodes, names, check, scripting, mining, .. } = arguments;
    let replay = arguments.decoding.replay(inputs, elfs, arguments.narrowing.bounds());
    let scripts = check.as_deref().map(|medl| scripting.files(medl)).unwrap_or_default();
    let advice = "choose another name, or pass --force to overwrite it";
    let read = [&scripts[..], &mining.files()].concat();
    let file = PageFile::new(report, &replay, &read, (!arguments.force).then_some(advice))?;
    let filter = Filter::new(&nodes, &names)?;
    let mut recorder = arguments.contents.recorder(file, &replay, filter, &scripts)?;

    let allow_unexercised = scripting.allow_unexercised;
    let settings = Settings { nodes: nodes.clone(), allow_unexercised, ..Settings::default() };
    let checker = scripting.load(check)?.map(|script| Checker::new(script, settings));
    let (mut back_ends, mut teller) =
        (BackEnds { checker, ..BackEnds::default() }, Teller::default());
    let view = &mut recorder.beside(&mut teller);
    let (summary, mined, told) =
        mining.run(replay, nodes, &mut Through::new(&mut back_ends, view))?;
    let mut found = Vec::new();
    let checked = back_ends.checker.map(|mut checker| checker.finish(&mut found));
    found.iter().try_for_each(|output| view.show(output)).map_err(Error::View)?;
    // The checker has said why it has no result.
    let Some(checked) = checked.map_or(Some(None), |report| report.map(Some)) else {
        return Ok(crate::FAILED.into());
    };
    told.into_iter().for_each(|told| recorder.take(&told.into()));
    for warning in recorder.unmatched() {
        recorder.beside(&mut teller).show(&warning.into()).map_err(Error::View)?;
    }

    let results = Results { summary: &summary, check: checked.as_ref(), mining: mined.as_ref() };
    let verdict = checked.as_ref().map(Report::verdict).unwrap_or_default();
    match reporting::write(recorder, results) {
        // A closed pipe must not pass a run that has failed its check.
        Err(error) if verdict != Verdict::Holds && error.downcast_ref().is_some_and(is_closed) => {
            return Ok(status(verdict));
        }
        other => other?,
    }
    if let Some(report) = &checked {
        notice(&Severity::Note.notice(format!("{}: {}", report.script, verdict.name())));
    }
    Ok(if teller.has_failed { crate::FAILED.into() } else { status(verdict) })
}
