//! `cargo xtask bench`. `docs/benchmarks.md` has the method.
#![forbid(unsafe_code)]

mod bugs;
mod capture;
mod check;
mod decode;
mod firmware;
mod footprint;
mod lts;
mod mine;
mod page;
mod ports;
mod power;
mod release;
mod report;
mod scale;
mod surge;
mod traffic;
mod verify;
mod window;
mod workload;

use clap::{Parser, ValueEnum};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

/// Measures motetrace beside its peers, and fails if it misses a limit
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// Which benchmark [default: all, which takes most of an hour]
    name: Option<Name>,
    /// Print tables, or one JSON object a line
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also fail if a figure is worse than in this page's table, as in docs/benchmarks.md
    #[arg(long, value_name = "FILE", requires = "name")]
    baseline: Option<PathBuf>,
    /// The size of the capture for `window`
    #[arg(long, default_value_t = 5.0)]
    gigabytes: f64,
    /// The first of the ten seeds for `bugs`
    #[arg(long, default_value_t = 300)]
    seed: u64,
    /// Leave the inputs and outputs of `scale`, `check`, `mine`, `bugs` or `report` in this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    /// Cycles and bytes beside defmt, postcard, ufmt and printf, for a minute
    Firmware,
    /// The decoder beside defmt-decoder, for a minute
    Decode,
    /// `replay`, `check` and `export` at ten times the size, for some minutes
    Scale,
    /// 250 full ports, for some minutes
    Ports,
    /// One minute of a large capture, for a quarter of an hour
    Window,
    /// Delivery, times and speed of nine simulated motes, for some minutes
    Surge,
    /// The checker beside rtlola-cli, for some minutes
    Check,
    /// The miner beside svm-train, for some minutes
    Mine,
    /// Where the miner ranks the bugs of three examples, for some minutes
    Bugs,
    /// Transition systems beside SPIN, for half a minute
    Lts,
    /// A report of a million events in Chromium, for a minute or two
    Report,
    /// The verifier's examples, for a minute
    Verify,
}

impl Name {
    fn word(&self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Jsonl,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let faults = arguments.name.map_or_else(run_all, |name| run(name, &arguments));
    let faults = faults.unwrap_or_else(|error| vec![error.to_string()]);
    faults.iter().for_each(|fault| eprintln!("error: {fault}"));
    if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Each has a process of its own, since some keep to one core, and one that fails stops no other.
fn run_all() -> xtask::Result<Vec<String>> {
    let mut faults = Vec::new();
    for name in Name::value_variants().iter().map(Name::word) {
        let mut command = Command::new(std::env::current_exe()?);
        if !command.arg(&name).args(std::env::args_os().skip(1)).status()?.success() {
            faults.push(format!("the benchmark `{name}` has failed"));
        }
    }
    Ok(faults)
}

/// Gives the limits that were missed.
fn run(name: Name, arguments: &Arguments) -> xtask::Result<Vec<String>> {
    let read = |path: &PathBuf| {
        std::fs::read_to_string(path).map_err(|e| format!("cannot read {}: {e}", path.display()))
    };
    let (baseline, keep) =
        (arguments.baseline.as_ref().map(read).transpose()?, arguments.keep.as_deref());
    let (rows, limits) = match name {
        Name::Decode | Name::Scale | Name::Ports | Name::Window | Name::Check | Name::Mine
            if cfg!(debug_assertions) =>
        {
            return release::start_again().map(|()| Vec::new());
        }
        Name::Firmware => (firmware::measure()?, firmware::LIMITS),
        Name::Decode => (decode::measure()?, decode::LIMITS),
        Name::Scale => (scale::measure(keep)?, &scale::limits()[..]),
        Name::Ports => (ports::measure()?, ports::LIMITS),
        Name::Window => (window::measure(arguments.gigabytes)?, window::LIMITS),
        Name::Surge => (surge::measure()?, surge::LIMITS),
        Name::Check => (check::measure(keep)?, check::LIMITS),
        Name::Mine => mine::measure(keep)?,
        Name::Lts => (lts::measure()?, lts::LIMITS),
        Name::Report => (page::measure(keep)?, page::LIMITS),
        Name::Verify => (verify::measure()?, verify::LIMITS),
        Name::Bugs => (bugs::measure(arguments.seed, keep)?, bugs::LIMITS),
    };
    let output = &mut std::io::stdout();
    match arguments.format {
        Format::Text => {
            writeln!(output, "\n## {}\n", name.word())?;
            report::tables(output, &rows, limits)?;
        }
        Format::Jsonl => report::jsonl(output, &name.word(), &rows)?,
    }
    let setbacks = baseline.iter().flat_map(|page| report::setbacks(&rows, page));
    Ok(report::misses(&rows, limits).into_iter().chain(setbacks).collect())
}
