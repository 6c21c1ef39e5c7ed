use crate::options::{Decoding, Showing};
use crate::printer::Printer;
use crate::window::Narrowing;
use motetrace_pipeline::Replay;
use std::path::PathBuf;
use std::process::ExitCode;

/// Show a capture, a log, a CSV or JSONL file, or the bytes that another tool saved from a port
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace replay run.mcap --node 4 --name 'radio_*'")]
pub struct Arguments {
    /// Files, gzipped or not, or - for standard input; a long run's name stands for all its parts
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Firmware whose table the input does not hold
    #[arg(long = "elf", value_name = "ELF")]
    elfs: Vec<PathBuf>,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { inputs, elfs, narrowing, showing, decoding } = arguments;
    let (as_captures, options) = (decoding.as_captures(), decoding.options());
    let replay = Replay { inputs, elfs, as_captures, options, bounds: narrowing.bounds() };
    let mut printer = Printer::new(&showing)?;
    let summary = replay.run(&mut printer)?;
    Ok(printer.finish(summary, None)?)
}
