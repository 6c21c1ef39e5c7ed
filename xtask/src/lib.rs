//! What the tasks, the tests and the benchmarks share: set-up, and building this repository.
#![forbid(unsafe_code)]

pub mod avr;
pub mod away;
pub mod c;
pub mod node;
pub mod python;
pub mod setup;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A task's errors are only ever printed.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The top of the repository.
pub fn root() -> &'static Path {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    here.parent().unwrap_or(here)
}

/// Where all that is built goes.
pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// One folder of the data from other projects, which is not ours to ship. `MOTETRACE_CORPUS` says
/// where those are, if not beside the repository.
pub fn corpus(name: &str) -> Option<PathBuf> {
    let named = std::env::var_os("MOTETRACE_CORPUS").map(|path| root().join(path));
    let usual = || Some(root().with_file_name("shared").join("corpus")).filter(|it| it.is_dir());
    let corpus = named.or_else(usual);
    if corpus.is_none() {
        // Unlike `eprintln!`, this is shown for a test that passes.
        let _ = writeln!(std::io::stderr(), "skipped `{name}`: MOTETRACE_CORPUS is not set");
    }
    Some(corpus?.join(name))
}

/// Cargo, at the top of the repository.
pub fn cargo<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(arguments).current_dir(root()).env("CARGO_TARGET_DIR", target());
    // These describe the package that runs, and would make build scripts that watch them run again.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|n| n.starts_with("CARGO_PKG") || n.starts_with("CARGO_MANI"))
        {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Builds `motetrace` and `motetrace-sim`, and gives their folder.
pub fn programs() -> Result<PathBuf> {
    output(&mut cargo(["build", "--locked", "--workspace", "--bins"]))?;
    Ok(target().join("debug"))
}

/// Runs a command that shares our terminal.
pub fn run(command: &mut Command) -> Result {
    let status = command.status().map_err(|error| unstarted(command, &error))?;
    if status.success() { Ok(()) } else { Err(format!("`{}` failed", line(command)).into()) }
}

/// Runs a command quietly. Gives its standard output, or an error that holds its standard error.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().map_err(|e| unstarted(command, &e))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`{}` failed:\n{errors}", line(command)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Keeps other threads and programs out of `folder` until the result is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("xtask.lock"))?;
    file.lock()?;
    Ok(file)
}

/// A command as one would type it at the top of the repository.
pub fn line(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = [program].into_iter().chain(command.get_args()).map(Path::new);
    let words = words.map(|word| word.strip_prefix(root()).unwrap_or(word).display().to_string());
    words.collect::<Vec<_>>().join(" ")
}

fn unstarted(command: &Command, error: &std::io::Error) -> String {
    format!("cannot run `{}`: {error}\n  help: `cargo xtask setup` installs it", line(command))
}
