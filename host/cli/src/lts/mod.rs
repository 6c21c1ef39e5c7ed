//! `motetrace lts`.

mod check;
mod compare;
mod conform;
mod coverage;
mod findings;
mod model;
mod output;
mod sizes;
mod slice;

use crate::options::OutputFormat;
use crate::printer::notice;
use motetrace_events::{Severity, Verdict};
use motetrace_lts::{Error, Overflow};
use output::Page;
use serde_json::json;
use std::process::ExitCode;

/// Check, reduce and compare transition systems, and hold a run against one
///
/// A MODEL is a file of FSP, as for LTSA, or in Aldebaran's .aut format.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  motetrace lts check oven.lts --process FAULTY\n  \
    motetrace lts conform oven.lts run.mcap --process FIXED")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Stats(sizes::Stats),
    Reduce(sizes::Reduce),
    Compare(compare::Arguments),
    Slice(slice::Arguments),
    Check(check::Arguments),
    Conform(Box<conform::Arguments>),
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (format, outcome) = match arguments.command {
        Command::Stats(arguments) => (arguments.format.format, sizes::stats(arguments)),
        Command::Reduce(arguments) => (arguments.stats.format.format, sizes::reduce(arguments)),
        Command::Compare(arguments) => (arguments.format.format, compare::run(arguments)),
        Command::Slice(arguments) => (arguments.format.format, slice::run(arguments)),
        Command::Check(arguments) => (arguments.format.format, check::run(arguments)),
        Command::Conform(arguments) => (arguments.showing.format, conform::run(*arguments)),
    };
    outcome.or_else(|error| match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Error::Overflow(overflow)), _) | (_, Some(overflow)) => {
            inconclusive(format, overflow)
        }
        _ => Err(error),
    })
}

fn inconclusive(format: OutputFormat, overflow: &Overflow) -> anyhow::Result<ExitCode> {
    let help = "raise --memory-limit, or use smaller ranges";
    notice(&Severity::Warning.notice(overflow.to_string()).help(help));
    let mut page = Page::new(format);
    page.text(format!("inconclusive: {overflow}"));
    page.finish(Some(Verdict::Inconclusive), json!({ "overflow": output::overflow(overflow) }))
}
