//! Builds a project with its own tool, and finds the firmware that comes of it.

use crate::{Error, facts, tool};
use motetrace_image::Image;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const MAKEFILES: [&str; 3] = ["GNUmakefile", "Makefile", "makefile"];

/// What to build in a Rust project.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Without one, the project must have only one program.
    pub bin: Option<String>,
    /// Without one, `release`.
    pub profile: Option<String>,
}

/// Builds the project that `folder` is in, and gives its ELF file.
///
/// All that the tool prints goes to standard error. A Makefile's default goal must leave one file
/// named `*.elf`, beside it or in `build`.
pub fn build(folder: &Path, selection: &Selection) -> Result<PathBuf, Error> {
    let has_makefile = MAKEFILES.iter().any(|name| folder.join(name).is_file());
    // Cargo looks for its manifest in the folders above too, and make does not.
    let mut searched = folder.ancestors().take(if has_makefile { 1 } else { usize::MAX });
    let in_crate = searched.find(|folder| folder.join("Cargo.toml").is_file());
    match (in_crate, has_makefile) {
        (Some(_), _) if targets_avr(folder) => with_cargo(folder, selection),
        (Some(top), false) => Err(Error::NotForAvr(top.into())),
        (None, false) => Err(Error::NoProject(folder.into())),
        (_, true) if selection.bin.is_some() || selection.profile.is_some() => Err(Error::NotCargo),
        (_, true) => with_make(folder),
    }
}

/// The project's own file for the board that this firmware was built for, if it has one.
pub fn board_file(elf: &Path, folder: &Path) -> Option<String> {
    let image = Image::load(elf).ok()?;
    let file = facts::board_file(image.build()?.board);
    let elf = folder.join(elf);
    let mut places = elf.ancestors().chain(folder.ancestors()).map(|place| place.join(&file));
    places.find(|path| path.is_file())?.to_str().map(String::from)
}

/// This saves building a host program, only to find that it is no firmware.
fn targets_avr(folder: &Path) -> bool {
    let files = folder
        .ancestors()
        .flat_map(|f| ["config.toml", "config"].map(|n| f.join(".cargo").join(n)));
    let mut settings = files.filter_map(|file| std::fs::read_to_string(file).ok());
    settings.any(|text| text.contains("avr")) || std::env::var_os("CARGO_BUILD_TARGET").is_some()
}

fn with_cargo(folder: &Path, selection: &Selection) -> Result<PathBuf, Error> {
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--message-format=json-render-diagnostics", "--profile"]);
    cargo.arg(selection.profile.as_deref().unwrap_or("release"));
    cargo.args(selection.bin.iter().map(|bin| format!("--bin={bin}")));
    let version = tool::answer(Command::new("rustc").arg("--version").current_dir(folder));
    // No `core` comes built for the AVR, and building it is not stable yet.
    if !version.is_some_and(|version| version.contains("nightly")) {
        cargo.env("RUSTC_BOOTSTRAP", "1");
    }
    let messages = run("cargo", cargo.current_dir(folder))?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let programs = messages.filter_map(|message| Some(message["executable"].as_str()?.into()));
    only(folder, programs.collect(), "choose one with --bin")
}

fn with_make(folder: &Path) -> Result<PathBuf, Error> {
    run("make", Command::new("make").current_dir(folder).stdout(std::io::stderr()))?;
    let listings = [folder.into(), folder.join("build")].map(std::fs::read_dir::<PathBuf>);
    let files = listings.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
    let elfs = files.filter(|path| path.extension().is_some_and(|extension| extension == "elf"));
    only(folder, elfs.collect(), "name one, as in `motetrace run FILE.elf`, or run `make clean`")
}

fn run(tool: &'static str, command: &mut Command) -> Result<String, Error> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| Error::NoTool(tool, error))?;
    if !output.status.success() {
        return Err(Error::Failed(tool));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn only(folder: &Path, mut files: Vec<PathBuf>, help: &'static str) -> Result<PathBuf, Error> {
    if files.len() > 1 {
        files.sort();
        let names = files.iter().map(|file| file.strip_prefix(folder).unwrap_or(file).display());
        let names = Vec::from_iter(names.map(|name| name.to_string())).join(", ");
        return Err(Error::Several { names, help });
    }
    files.pop().ok_or_else(|| Error::NoFirmware(folder.into()))
}
