//! Network files, and the motes that they describe.

mod clocks;
mod file;
mod inputs;
mod radio;
mod times;

use crate::program::Folder;
use motetrace_lab::{Recording, simulate_network};
use std::collections::BTreeMap;
use xtask::c::Build;

/// A folder with a C file of this one as `mote.elf`, and a `net.toml` of MicaZs that run it.
fn network(file: &str, keys: &str) -> Folder {
    let folder = built(Build::new(&format!("tests/end_to_end/network/{file}")));
    describe(&folder, keys);
    folder
}

fn built(build: Build) -> Folder {
    let (folder, elf) = (Folder::empty(), build.without_library().run());
    folder.copy(&elf.unwrap_or_else(|error| panic!("{error}")), "mote.elf");
    folder
}

fn describe(folder: &Folder, keys: &str) {
    folder.write("net.toml", format!("board = 'micaz'\nimage = 'mote.elf'\n{keys}"));
}

fn record(folder: &Folder, seed: u64, milliseconds: u64) -> BTreeMap<u16, Recording> {
    let run = simulate_network(&folder.path("net.toml"), seed, crate::ms(milliseconds));
    run.unwrap_or_else(|error| panic!("{error}"))
}
