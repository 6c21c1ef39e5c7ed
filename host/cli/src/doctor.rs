use crate::options::OutputFormat;
use motetrace_pipeline::Simulator;
use motetrace_project::doctor;
use std::io::Write;
use std::process::ExitCode;

/// Say which tools are missing, and how to get them
///
/// The exit status is 1 if any is missing that is not optional.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace doctor --format jsonl")]
pub struct Arguments {
    /// Print lines for people, or one JSON object a line
    #[arg(long, value_enum, default_value_t = OutputFormat::Text)]
    format: OutputFormat,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let (avrdude, spin) = (motetrace_flash::avrdude_program(), crate::verify::spin_program());
    let checks =
        doctor::examine(&Simulator::program(), &avrdude, &spin, &crate::verify::compiler());
    let missing = checks.iter().filter(|check| !check.found && !check.optional).count();
    let mut lines = Vec::new();
    match arguments.format {
        OutputFormat::Text => checks.iter().try_for_each(|check| writeln!(lines, "{check}"))?,
        OutputFormat::Jsonl => {
            for check in &checks {
                writeln!(lines, "{}", serde_json::to_string(check)?)?;
            }
            writeln!(lines, r#"{{"kind":"summary","missing":{missing}}}"#)?;
        }
    }
    std::io::stdout().write_all(&lines).map_err(motetrace_pipeline::Error::View)?;
    Ok(ExitCode::from(u8::from(missing > 0)))
}
