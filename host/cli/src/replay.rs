use crate::checking::Check;
use crate::forwarding::{Forwarding, Patience};
use crate::options::{Decoding, Showing, Stored};
use crate::printer::Printer;
use crate::window::Narrowing;
use motetrace_pipeline::Paced;
use std::process::ExitCode;

/// Show a capture, a log, a CSV or JSONL file, or the bytes that another tool saved from a port
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace replay run.mcap --node 4 --name 'radio_*'")]
pub struct Arguments {
    #[command(flatten)]
    stored: Stored,
    /// Play at the recorded speed, or at so many times that
    #[arg(long, value_name = "FACTOR", value_parser = factor)]
    speed: Option<f64>,
    /// Show no events, but only the totals
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    forwarding: Forwarding,
    #[command(flatten)]
    narrowing: Narrowing,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    decoding: Decoding,
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let factor = text.trim_end_matches('x').parse().ok().filter(|it| (1e-6..=1e9).contains(it));
    factor.ok_or("write a number above 0, as in 1 or 0.5")
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { stored, speed, quiet, forwarding, narrowing, showing, decoding } = arguments;
    let mut replay = stored.replay(&narrowing, &decoding);
    replay.options = forwarding.adapt(replay.options);
    let mut printer = Printer::new(&showing)?;
    printer.hush(quiet);
    let patience = if speed.is_some() { Patience::Start } else { Patience::All };
    let mut check = Check::default().forwarding(forwarding.open(patience)?);
    let summary = check.around(&mut printer, |view| match speed {
        Some(speed) => replay.run(&mut Paced::new(view, speed)),
        None => replay.run(view),
    });
    check.finish(printer, summary)
}
