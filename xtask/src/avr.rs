//! Builds the firmware in this repository, all into one folder so that `core` is compiled once.

use crate::{Result, cargo, line, lock, output, root, target};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// The folder in which the example is built.
pub const EXAMPLE: &str = "examples/sense/firmware";

/// The folder in which Surge is built. With the example's versions, it shares all dependencies.
pub const SURGE: &str = "examples/surge/firmware";

/// The workspaces that are built for the AVR.
pub const WORKSPACES: [&str; 4] = [EXAMPLE, SURGE, "tests/firmware", "xtask/bench/firmware"];

/// One program of an AVR workspace, and how to build it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Build {
    workspace: &'static str,
    program: String,
    settings: Vec<(String, String)>,
    opt_level: Option<String>,
    board: Option<String>,
    features: Option<String>,
}

impl Build {
    /// With the workspace's own settings.
    pub fn new(workspace: &'static str, program: &str) -> Self {
        let (opt_level, board, features) = (None, None, None);
        Self {
            workspace,
            program: program.into(),
            settings: Vec::new(),
            opt_level,
            board,
            features,
        }
    }

    /// The example, for a board and its chip.
    pub fn example_on(board: &str) -> Result<Self> {
        let (build, mcu) = (Self::new(EXAMPLE, "sense").board(board), mcu(board)?);
        // Naming the default feature would build the same program again.
        Ok(if mcu == "atmega128" { build } else { build.features(&mcu) })
    }

    /// Sets `MOTETRACE_<name>`.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.settings.push((name.into(), value.to_string()));
        self
    }

    /// Builds the program and the library at this level. Building `core` too would take half a minute.
    #[must_use]
    pub fn opt_level(self, level: &str) -> Self {
        Self { opt_level: Some(level.into()), ..self }
    }

    /// Builds it for a board and its chip. `board` is a name, or the full path of a `.toml` file.
    #[must_use]
    pub fn board(self, board: &str) -> Self {
        Self { board: Some(board.into()), ..self }
    }

    /// Builds it with these Cargo features, which commas separate, in place of the default ones.
    #[must_use]
    pub fn features(self, features: &str) -> Self {
        Self { features: Some(features.into()), ..self }
    }

    /// Builds it, and gives a copy of the ELF file that builds with other settings leave alone.
    pub fn run(&self) -> Result<PathBuf> {
        Ok(self.run_with_log()?.0)
    }

    /// Like [`Build::run`], and also gives what Cargo printed, with any warnings.
    pub fn run_with_log(&self) -> Result<(PathBuf, String)> {
        self.run_by(cargo_in(self.workspace, "build"))
    }

    /// Builds it with Clippy as the workspace's compiler. Unlike `cargo clippy`, that shares `core`
    /// and avr-device with the other builds for its chip.
    pub fn lint(&self) -> Result {
        let mut command = cargo_in(self.workspace, "build");
        command.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings");
        self.run_by(command).map(drop)
    }

    fn run_by(&self, mut command: Command) -> Result<(PathBuf, String)> {
        command.args(["--bin", &self.program]);
        let mut name = self.program.clone();
        if let Some(board) = &self.board {
            let (mcu, config) =
                (mcu(board)?, root().join(self.workspace).join(".cargo/config.toml"));
            // Cargo adds this to the workspace's flags, and the last `target-cpu` counts. Any
            // change of flags builds `core` again, so the workspace's own chip is not repeated.
            let flag = format!("\"-Ctarget-cpu={mcu}\"");
            if !fs::read_to_string(config)?.contains(&flag) {
                command.args(["--config", &format!("target.avr-none.rustflags=[{flag}]")]);
            }
            command.env("MOTETRACE_BOARD", board);
            name += &format!("-{}", in_name(board));
        }
        if let Some(features) = &self.features {
            command.args(["--no-default-features", "--features", features]);
            name += &format!("+{}", in_name(features));
        }
        for (setting, value) in &self.settings {
            command.env(format!("MOTETRACE_{setting}"), value);
            name += &format!("-{setting}-{}", in_name(value)).to_lowercase();
        }
        if let Some(level) = &self.opt_level {
            let manifest = root().join(self.workspace).join("Cargo.toml");
            let value = if level.parse::<u8>().is_ok() { level } else { &format!("'{level}'") };
            for package in [&fact(&manifest.to_string_lossy(), "name")?, "motetrace"] {
                command
                    .arg(format!("--config=profile.release.package.{package}.opt-level={value}"));
            }
            name += &format!("-O{level}");
        }
        let folder = target().join("avr");
        let _lock = lock(&folder)?;
        let outcome = command.output()?;
        let log = String::from_utf8_lossy(&outcome.stderr).into_owned();
        if !outcome.status.success() {
            return Err(format!("`{}` failed:\n{log}", line(&command)).into());
        }
        let (partial, copy) = (folder.join("partial"), folder.join(format!("{name}.elf")));
        fs::copy(folder.join(format!("avr-none/release/{}.elf", self.program)), &partial)?;
        fs::rename(partial, &copy)?;
        Ok((copy, log))
    }
}

/// Runs the host tests of an example's logic, and gives what they printed.
pub fn test_logic(example: &str) -> Result<String> {
    let mut command = cargo_in(&format!("examples/{example}"), "test");
    // Otherwise the firmware's LTO would optimise all of `std`.
    command.arg(format!("--config=profile.release.package.{example}-logic.opt-level=0"));
    let _lock = lock(&target().join("avr"))?;
    output(command.arg("--lib"))
}

/// The chip of a board.
pub fn mcu(board: &str) -> Result<String> {
    fact(board, "mcu")
}

/// One value in a board's file or another such, which is simple enough to read without a parser.
pub fn fact(board: &str, name: &str) -> Result<String> {
    let built_in = root().join(format!("boards/boards/{board}.toml"));
    let path = if board.ends_with(".toml") { board.into() } else { built_in };
    let text = fs::read_to_string(&path).map_err(|e| format!("{}: {e}", path.display()))?;
    let mut pairs = text.lines().filter_map(|line| line.split('#').next()?.split_once('='));
    let (_, value) = (pairs.find(|(key, _)| key.trim() == name))
        .ok_or_else(|| format!("{} has no `{name}`", path.display()))?;
    Ok(value.trim_matches([' ', '"', '\'']).into())
}

fn in_name(value: &str) -> String {
    value.replace(['/', '\\'], "_")
}

/// A Cargo subcommand in an AVR workspace, with none of the caller's settings.
pub fn cargo_in(workspace: &str, subcommand: &str) -> Command {
    let mut command = cargo([subcommand, "--release", "--locked"]);
    command.current_dir(root().join(workspace)).env("CARGO_TARGET_DIR", target().join("avr"));
    // No `core` comes built for the AVR, and building it is not stable yet.
    command.env("RUSTC_BOOTSTRAP", "1");
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|n| n.starts_with("MOTETRACE_") || n.ends_with("RUSTFLAGS")) {
            command.env_remove(name);
        }
    }
    command
}
