use crate::checking::{Alarms, Pace};
use crate::options::{Choosing, Decoding, Stored};
use crate::printer::{is_closed, notice, status};
use crate::window::Narrowing;
use anyhow::Context;
use motetrace_events::{Report, Severity, Verdict};
use motetrace_export::Format;
use motetrace_formats::listing::counted;
use motetrace_pipeline::export::{Export, Exported};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Write a capture or a log for Perfetto, or as CSV, JSONL or Parquet
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace export run.mcap --check surge.medl -o run.pftrace")]
pub struct Arguments {
    #[command(flatten)]
    stored: Stored,
    /// The file to write (.pftrace, .csv, .jsonl or .parquet), or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to write [default: what the file's extension says]
    #[arg(long, value_enum)]
    format: Option<To>,
    /// Overwrite that file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    alarms: Alarms,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    decoding: Decoding,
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

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { stored, output, force, choosing, narrowing, decoding, .. } = arguments;
    let (format, filter) = (format(arguments.format, &output)?, choosing.filter()?);
    let loaded = arguments.alarms.load()?;
    let scripts = loaded.files.clone();
    let back_ends = loaded.back_ends(Pace::Stored { nodes: choosing.nodes });
    let replay = stored.replay(&narrowing, &decoding);
    let (name, is_checked) = (output.display().to_string(), back_ends.checker.is_some());
    let export = Export { replay, filter, back_ends, scripts, format, output, overwrite: force };
    match export.run(&mut |given| notice(&given), &*crate::stop_flag()?) {
        Ok(exported) => Ok(conclude(&name, &exported)),
        // If the output is closed, the check has not passed.
        Err(error) if is_checked && is_closed(&error) => Ok(status(Verdict::Inconclusive)),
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
