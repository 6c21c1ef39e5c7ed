//! `cargo xtask`.
#![forbid(unsafe_code)]

mod demo;
mod fuzz;
mod lint;
mod package;

use std::process::ExitCode;
use xtask::setup::{self, BUILD, FUZZ, LINT, TEST};
use xtask::{Result, cargo, run};

const USAGE: &str = "\
Usage: cargo xtask TASK

Each task first installs what it needs.

  demo                            Build Surge, simulate and capture nine motes, replay that and draw it
  test [ARGUMENT]...              Run every test; the arguments go to `cargo test`
  lint                            Check the format, and run the linters
  bench [NAME] [--format jsonl]   Run one benchmark, or all; `bench --help` lists them
  fuzz [TARGET]... [SECONDS]      Fuzz these parsers, or all, for a minute each
  package                         Package the crates, and try new projects with their programs
  install [OPTION]...             Install motetrace and motetrace-sim, by `cargo install`
  setup                           Only install what `demo` and `test` need";

fn main() -> ExitCode {
    let arguments: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match task(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn task(arguments: &[&str]) -> Result {
    match arguments {
        ["demo"] => {
            setup::ensure(&[BUILD])?;
            demo::run()
        }
        ["test", rest @ ..] => {
            setup::ensure(&[BUILD, TEST])?;
            xtask::python::with("tests/requirements.txt")?;
            run(cargo(["test", "--locked", "--workspace"]).args(rest))
        }
        ["lint"] => {
            setup::ensure(&[BUILD, TEST, LINT])?;
            lint::run()
        }
        ["bench", rest @ ..] => {
            setup::ensure(&[BUILD])?;
            eprintln!("building the benchmarks");
            run(std::process::Command::new(xtask::programs()?.join("motetrace-bench")).args(rest))
        }
        ["fuzz", rest @ ..] => {
            setup::ensure(&[BUILD, FUZZ])?;
            fuzz::run(rest)
        }
        ["package"] => {
            setup::ensure(&[BUILD, &[setup::SPIN]])?;
            package::run()
        }
        ["install", options @ ..] => {
            setup::ensure(&[BUILD])?;
            package::install(options)
        }
        ["setup"] => setup::ensure(&[BUILD, TEST]),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(format!("there is no task `{}`\n\n{USAGE}", arguments.join(" ")).into()),
    }
}
