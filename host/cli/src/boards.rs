use crate::options::OutputFormat;
use crate::printer;
use motetrace_boards::{Board, Chip};
use serde_json::{Value, json};
use std::process::ExitCode;

/// List the built-in boards, or check a board file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  motetrace boards micaz my-board.toml")]
pub struct Arguments {
    /// Names or files of boards [default: all that are built in]
    #[arg(value_name = "BOARD")]
    boards: Vec<String>,
    /// Print lines for people, or one JSON object a line
    #[arg(long, value_enum, default_value_t = OutputFormat::Text)]
    format: OutputFormat,
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let boards = match &arguments.boards[..] {
        [] => Board::all().collect(),
        names => names.iter().map(|name| Board::find(name)).collect::<Result<Vec<_>, _>>()?,
    };
    let rows = boards.iter().map(row).collect::<anyhow::Result<_>>()?;
    let header = ["BOARD", "MCU", "CLOCK", "BAUD", "PROGRAMMERS", "TITLE"];
    printer::table(arguments.format, header, rows)?;
    Ok(ExitCode::SUCCESS)
}

fn row(board: &Board) -> anyhow::Result<([String; 6], Value)> {
    let Board { name, title, mcu, clock_hz, uart, baud, programmers, .. } = board.clone();
    let chip = Chip::find(&mcu)?;
    let fuses = board.fuses.iter().map(|(byte, value)| (byte.name(), value));
    let object = json!({
        "kind": "board", "name": name, "title": title, "mcu": mcu, "clock_hz": clock_hz,
        "uart": uart, "baud": baud, "programmers": programmers, "fuses": Value::from_iter(fuses),
        "flash_bytes": chip.flash_bytes, "ram_bytes": chip.ram_bytes,
    });
    let clock = format!("{} MHz", f64::from(clock_hz.get()) / 1e6);
    Ok(([name, mcu, clock, baud.to_string(), programmers.join(", "), title], object))
}
