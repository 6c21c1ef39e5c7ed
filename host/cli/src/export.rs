use crate::checking::Scripting;
use crate::options::Decoding;
use crate::printer::{notice, status};
use crate::window::Narrowing;
use anyhow::Context;
use motetrace_check::{Checker, Settings};
use motetrace_events::{Node, Report, Severity, Verdict};
use motetrace_export::Format;
use motetrace_formats::filter::Filter;
use motetrace_formats::listing::counted;
use motetrace_pipeline::Error;
use motetrace_pipeline::export::{self, Export, Exported};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Write a capture or a log for Perfetto, or as CSV, JSONL or Parquet
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace export run.mcap --check surge.medl -o run.pftrace")]
pub struct Arguments {
    /// Files, gzipped or not, or - for standard input; a long run's name stands for all its parts
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The file to write (.pftrace, .csv, .jsonl or .parquet), or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to write [default: what the file's extension says]
    #[arg(long, value_enum)]
    format: Option<To>,
    /// Overwrite that file if it exists
    #[arg(long)]
    force: bool,
    /// Firmware whose table the input does not hold
    #[arg(long = "elf", value_name = "ELF")]
    elfs: Vec<PathBuf>,
    /// Export and check only these nodes
    #[arg(long = "node", value_name = "NODE", value_delimiter = ',')]
    nodes: Vec<Node>,
    /// Export only events with these names, in which * stands for anything; gaps, boots and alarms stay
    #[arg(long = "name", value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
    #[command(flatten)]
    alarms: Alarms,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    decoding: Decoding,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
struct Alarms {
    /// Also export the alarms of a MEDL script; the exit status is then its verdict
    #[arg(long, value_name = "SPEC")]
    check: Option<PathBuf>,
    #[command(flatten)]
    scripting: Scripting,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum To {
    Perfetto,
    Csv,
    Jsonl,
    Parquet,
}

fn format(asked: Option<To>, output: &Path) -> anyhow::Result<Format> {
    let asked = asked.map(|asked| match asked {
        To::Perfetto => Format::Perfetto,
        To::Csv => Format::Csv,
        To::Jsonl => Format::Jsonl,
        To::Parquet => Format::Parquet,
    });
    asked.or(Format::of(output)).with_context(|| {
        format!(
            "`-o {}` does not say which format to write\n  help: end the name with .pftrace, .csv, \
             .jsonl or .parquet, or pass --format perfetto, csv, jsonl or parquet",
            output.display()
        )
    })
}

impl Alarms {
    /// The checker, and the files that it may have read.
    fn load(self, nodes: Vec<Node>) -> Result<(Option<Checker>, Vec<PathBuf>), Error> {
        let Self { check, scripting } = self;
        let files = check.as_deref().map(|medl| scripting.files(medl)).unwrap_or_default();
        let allow_unexercised = scripting.allow_unexercised;
        let settings = Settings { nodes, allow_unexercised, ..Settings::default() };
        Ok((scripting.load(check)?.map(|script| Checker::new(script, settings)), files))
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { inputs, output, force, elfs, nodes, names, narrowing, decoding, .. } =
        arguments;
    let (format, filter) = (format(arguments.format, &output)?, Filter::new(&nodes, &names)?);
    let (checker, scripts) = arguments.alarms.load(nodes)?;
    let replay = decoding.replay(inputs, elfs, narrowing.bounds());
    let (name, is_checked) = (output.display().to_string(), checker.is_some());
    let export = Export { replay, filter, checker, scripts, format, output, overwrite: force };
    match export.run(&mut |given| notice(&given), &*crate::stop_flag()?) {
        Ok(exported) => Ok(conclude(&name, &exported)),
        // If the output is closed, the check has not passed.
        Err(export::Error::Run(Error::View(_))) if is_checked => Ok(status(Verdict::Inconclusive)),
        Err(export::Error::Run(error)) => Err(error.into()),
        Err(error) => Err(error.into()),
    }
}

fn conclude(name: &str, exported: &Exported) -> ExitCode {
    let Exported { bytes, items, alarms, ref report, has_failed } = *exported;
    if let Some(size) = bytes.map(indicatif::DecimalBytes) {
        notice(&Severity::Note.notice(format!("wrote {name}, {}, {size}", counted(items, "item"))));
    }
    if let Some(report) = report {
        let (verdict, alarms) = (report.verdict().name(), counted(alarms, "alarm"));
        notice(&Severity::Note.notice(format!("{}: {verdict}, {alarms}", report.script)));
    }
    let verdict = report.as_ref().map(Report::verdict).unwrap_or_default();
    if has_failed { crate::FAILED.into() } else { status(verdict) }
}
