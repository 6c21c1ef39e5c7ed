//! Input that is damaged, endless or too large, and output that fails.

mod fuzzing;
mod limits;
mod outputs;

use crate::program::{Folder, Outcome, Running};
use std::process::{Command, Stdio};

/// A folder with a run, and something for each command to read.
fn stocked() -> Folder {
    let folder = Folder::new();
    folder.ok("sim sense.elf --duration 20s -o run.mcap");
    folder.write("a.medl", "alarm a = sample;");
    folder.write("a.lts", "P = (sample -> report -> P).");
    folder
}

/// Runs the program after these commands of the shell, which set its limits.
fn confined(folder: &Folder, limits: &str, line: &str) -> Outcome {
    let (plain, mut command) = (folder.command(line), Command::new("sh"));
    command.args(["-c", &format!("{limits} && exec \"$@\""), "sh"]);
    command.arg(plain.get_program()).args(plain.get_args()).stdin(Stdio::null());
    command.current_dir(folder.path(".")).env("MOTETRACE_DATA_DIR", folder.path("data"));
    Running::new(&mut command).finish()
}
