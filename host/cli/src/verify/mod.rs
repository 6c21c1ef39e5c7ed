mod teller;

use crate::options::OutputFormat;
use crate::printer::{notice, status};
use anyhow::{anyhow, ensure};
use motetrace_pipeline::verifying::Outputs;
use motetrace_verify::{Job, Limits, TinyOs};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use teller::Teller;

/// For source that is nested as deeply as it may be.
const STACK_BYTES: usize = 64 << 20;

/// Model-check a nesC application against an intruder and faults
///
/// The exit status is 0 if all holds within the bounds, 1 if anything is violated, and 3 if a search
/// could not be completed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    motetrace verify App.nc --report attack.html\n  \
    motetrace verify BlinkAppC.nc --spec blink.spec\n  \
    motetrace verify App.nc --no-intruder --faults loss=2,reboot=1 --sweep")]
pub struct Arguments {
    /// The top-level configuration
    #[arg(value_name = "APP.nc")]
    application: PathBuf,
    /// Take the annotation from this file, in place of the application's comments
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// Add to the annotation, as in 'bound firings 3'
    #[arg(long = "with", value_name = "TEXT")]
    additions: Vec<String>,
    /// Check only the objective with this name, besides assertions, bounds and pointers
    #[arg(long = "objective", value_name = "NAME")]
    objectives: Vec<String>,

    /// Also look for the application's components and headers here
    #[arg(short = 'I', long = "include", value_name = "FOLDER", help_heading = "Source")]
    includes: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]", value_parser = definition, help_heading = "Source")]
    defines: Vec<String>,
    /// Your own models of the environment, which come before the built-in ones
    #[arg(long, value_name = "FOLDER", help_heading = "Source")]
    models: Vec<PathBuf>,
    /// The generation of TinyOS [default: 1 if the application uses Main, and else 2]
    #[arg(long, value_name = "1|2", value_parser = clap::value_parser!(u8).range(1..=2), help_heading = "Source")]
    tinyos: Option<u8>,

    /// How many of each may happen: loss, duplication, corruption, crash, reboot, capture
    #[arg(long, value_name = "FAULT=N", value_delimiter = ',', help_heading = "Faults")]
    faults: Vec<String>,
    /// Leave the intruder out
    #[arg(long, help_heading = "Faults")]
    no_intruder: bool,
    /// Find the fewest faults that break each objective
    #[arg(long, help_heading = "Faults")]
    sweep: bool,
    /// Let any event come between any two statements, which TinyOS does not
    #[arg(long, help_heading = "Faults")]
    statements: bool,

    /// The longest that one search may take
    #[arg(long, value_name = "DURATION", default_value = "10min", value_parser = humantime::parse_duration, help_heading = "Limits")]
    time: Duration,
    /// The most memory that one search may take
    #[arg(long, value_name = "SIZE", default_value = "2GiB", value_parser = megabytes, help_heading = "Limits")]
    memory: u64,
    /// The most steps that a run may have [default: what the memory allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=100_000_000), help_heading = "Limits")]
    depth: Option<u32>,

    #[command(flatten)]
    telling: Telling,
    /// Write the first counterexample as events, for `motetrace replay`
    #[arg(short, long, value_name = "FILE.jsonl", help_heading = "Showing")]
    output: Option<PathBuf>,
    /// Also write the results as one HTML file
    #[arg(long, value_name = "FILE.html", help_heading = "Showing")]
    report: Option<PathBuf>,
    /// Leave the model, its C and the models of TinyOS in this folder
    #[arg(long, value_name = "FOLDER", help_heading = "Showing")]
    keep: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Showing")]
struct Telling {
    /// Print lines for people, or one JSON object a line
    #[arg(long, value_enum, default_value_t = OutputFormat::Text)]
    format: OutputFormat,
    /// List every statement of a run, and not just those that change something
    #[arg(long)]
    all: bool,
    /// Also show the run that reaches each goal
    #[arg(long)]
    witness: bool,
    /// When to use colours
    #[arg(long, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
}

fn megabytes(text: &str) -> Result<u64, &'static str> {
    let megabytes = parse_size::parse_size(text.trim()).ok().map(|bytes| bytes >> 20);
    megabytes
        .filter(|it| (8..1 << 24).contains(it))
        .ok_or("write a size of 10MB or more, as in 4GB")
}

fn definition(text: &str) -> Result<String, &'static str> {
    let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    (is_name && !text.contains(char::is_control))
        .then(|| text.into())
        .ok_or("write NAME or NAME=VALUE")
}

impl Arguments {
    fn job(&self) -> Job {
        let faults = self.faults.iter().map(|it| ("--faults", format!("faults {it}")));
        let additions = self.additions.iter().map(|it| ("--with", it.clone())).chain(faults);
        let additions =
            additions.chain(self.no_intruder.then(|| ("--no-intruder", "intruder none".into())));
        Job {
            application: self.application.clone(),
            spec: self.spec.clone(),
            additions: additions.map(|(origin, text)| (origin.into(), text)).collect(),
            includes: self.includes.clone(),
            models: self.models.clone(),
            defines: self.defines.clone(),
            tinyos: self.tinyos.map(|it| if it == 1 { TinyOs::One } else { TinyOs::Two }),
            objectives: self.objectives.clone(),
            between_statements: self.statements,
            sweeps: self.sweep,
            keep: self.keep.clone(),
            limits: Limits { time: self.time, memory: self.memory, depth: self.depth },
            spin: spin_program(),
            compiler: compiler(),
        }
    }
}

pub fn spin_program() -> String {
    std::env::var("MOTETRACE_SPIN").unwrap_or("spin".into())
}

pub fn compiler() -> String {
    std::env::var("CC").unwrap_or("cc".into())
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (job, Arguments { telling, output, report, .. }) = (arguments.job(), arguments);
    ensure!(
        output.iter().chain(&report).all(|path| path != Path::new("-")),
        "-o and --report cannot go to standard output\n  help: name a file, or give --format jsonl"
    );
    let (outputs, mut teller) = (Outputs::new(output, report)?, Teller::new(telling)?);
    let verification = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, || motetrace_verify::verify(&job, &mut teller))?;
        anyhow::Ok(thread.join().map_err(|_| anyhow!("the verifier has crashed"))??)
    })?;
    teller.finish(&verification)?;
    outputs.write(&verification)?.iter().for_each(notice);
    Ok(status(verification.verdict()))
}
