//! The `motetrace` program.
#![forbid(unsafe_code)]

mod boards;
mod capture;
mod check;
mod checking;
mod completions;
mod cut;
mod doctor;
mod export;
mod flash;
mod forwarding;
mod gateways;
mod lts;
mod mine;
mod new;
mod options;
mod ports;
mod printer;
mod replay;
mod report;
mod reporting;
mod run;
mod saving;
mod signals;
mod sim;
mod stats;
mod tui;
mod verify;
mod window;

use clap::Parser;
use motetrace_events::Severity;
use motetrace_pipeline::Error;
use signals::stop_flag;
use std::process::ExitCode;

/// Bad usage, bad input or a failed tool.
const FAILED: u8 = 2;

/// Captures, simulates and replays traces of AVR motes
#[derive(Parser)]
#[command(name = "motetrace", version)]
#[command(after_help = "Examples:\n  motetrace new blink --board micaz\n  \
    motetrace sim sense.elf --duration 2s -o run.mcap\n  \
    motetrace capture /dev/ttyUSB1 --elf sense.elf -o run.mcap\n  \
    motetrace check surge.medl run.mcap")]
enum Command {
    Boards(boards::Arguments),
    Capture(capture::Arguments),
    Flash(flash::Arguments),
    Ports(ports::Arguments),
    Replay(replay::Arguments),
    Check(check::Arguments),
    Stats(stats::Arguments),
    Mine(mine::Arguments),
    Lts(lts::Arguments),
    Verify(verify::Arguments),
    Cut(cut::Arguments),
    Export(export::Arguments),
    Report(report::Arguments),
    Sim(sim::Arguments),
    New(new::Arguments),
    Vendor(new::VendorArguments),
    Run(run::Arguments),
    Doctor(doctor::Arguments),
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Boards(arguments) => boards::run(arguments),
        Command::Capture(arguments) => capture::run(arguments),
        Command::Flash(arguments) => flash::run(arguments),
        Command::Ports(arguments) => ports::run(arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Stats(arguments) => stats::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Mine(arguments) => mine::run(arguments),
        Command::Lts(arguments) => lts::run(arguments),
        Command::Verify(arguments) => verify::run(arguments),
        Command::Cut(arguments) => cut::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Report(arguments) => report::run(arguments),
        Command::Sim(arguments) => sim::run(arguments),
        Command::New(arguments) => new::run(arguments),
        Command::Vendor(arguments) => new::vendor(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Doctor(arguments) => doctor::run(arguments),
        Command::Completions(arguments) => completions::run(arguments),
    };
    outcome.unwrap_or_else(|error| match error.downcast_ref() {
        // Whoever reads the output, such as `head`, has seen enough.
        Some(error) if printer::is_closed(error) => ExitCode::SUCCESS,
        Some(Error::Objections(notices)) => {
            notices.iter().for_each(printer::notice);
            ExitCode::from(FAILED)
        }
        _ => {
            printer::notice(&Severity::Error.notice(error.to_string()));
            ExitCode::from(FAILED)
        }
    })
}
