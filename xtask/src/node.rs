//! The npm packages that the linters need.

use crate::{Result, lock, output, root, target};
use std::fs;
use std::process::Command;

const FOLDER: &str = "xtask/node";
const FILES: [&str; 2] = ["package.json", "package-lock.json"];

/// A program of one of those packages, which are installed into the target folder if need be.
pub fn program(name: &str) -> Result<Command> {
    let folder = target().join("node");
    let _lock = lock(&folder)?;
    let (wanted, installed) = (root().join(FOLDER).join(FILES[1]), folder.join("installed"));
    if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        eprintln!("installing {FOLDER}/{} into {}", FILES[0], folder.display());
        for file in FILES {
            fs::copy(root().join(FOLDER).join(file), folder.join(file))?;
        }
        let options = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
        output(Command::new("npm").args(options).current_dir(&folder))?;
        fs::copy(wanted, installed)?;
    }
    let mut command = Command::new(folder.join("node_modules/.bin").join(name));
    command.current_dir(root());
    Ok(command)
}
