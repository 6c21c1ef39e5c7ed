//! `cargo xtask bench`. `docs/benchmarks.md` has the method.
#![forbid(unsafe_code)]

mod bugs;
mod check;
mod firmware;
mod footprint;
mod lts;
mod mine;
mod page;
mod ports;
mod power;
mod release;
mod report;
mod surge;
mod traffic;
mod verify;
mod window;

use clap::{Parser, ValueEnum};
use std::path::PathBuf;
use std::process::ExitCode;

/// Measures motetrace beside its peers, and fails if it misses a limit
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// Which benchmark [default: those that take seconds]
    name: Option<Name>,
    /// Print tables, or one JSON object a line
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The size of the capture for `window`
    #[arg(long, default_value_t = 5.0)]
    gigabytes: f64,
    /// The first of the ten seeds for `bugs`
    #[arg(long, default_value_t = 300)]
    seed: u64,
    /// Leave the inputs and outputs of `check`, `mine`, `bugs` or `report` in this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    Firmware,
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

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Jsonl,
}

fn main() -> ExitCode {
    run(&Arguments::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(arguments: &Arguments) -> xtask::Result {
    let (rows, limits) = match arguments.name {
        None | Some(Name::Firmware) => (firmware::measure()?, firmware::LIMITS),
        Some(Name::Ports | Name::Window | Name::Check | Name::Mine) if cfg!(debug_assertions) => {
            return release::start_again();
        }
        Some(Name::Ports) => (ports::measure()?, ports::LIMITS),
        Some(Name::Window) => (window::measure(arguments.gigabytes)?, window::LIMITS),
        Some(Name::Surge) => (surge::measure()?, surge::LIMITS),
        Some(Name::Check) => (check::measure(arguments.keep.as_deref())?, check::LIMITS),
        Some(Name::Mine) => mine::measure(arguments.keep.as_deref())?,
        Some(Name::Lts) => (lts::measure()?, lts::LIMITS),
        Some(Name::Report) => (page::measure(arguments.keep.as_deref())?, page::LIMITS),
        Some(Name::Verify) => (verify::measure()?, verify::LIMITS),
        Some(Name::Bugs) => {
            (bugs::measure(arguments.seed, arguments.keep.as_deref())?, bugs::LIMITS)
        }
    };
    let output = &mut std::io::stdout();
    match arguments.format {
        Format::Text => report::tables(output, &rows, limits)?,
        Format::Jsonl => report::jsonl(output, &rows)?,
    }
    report::check(&rows, limits)
}
