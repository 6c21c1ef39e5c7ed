//! Builds the fuzzer, and runs it.

use std::process::Command;
use xtask::{Result, cargo, root, target};

/// Only our own crates are built again, so that they report their coverage.
pub fn run(arguments: &[&str]) -> Result {
    let mut build = cargo(["build", "--locked", "--workspace", "--bin", "motetrace-fuzz"]);
    build.args(["--features", "motetrace-fuzz/libfuzzer-sys"]);
    xtask::run(build.env("RUSTC_WORKSPACE_WRAPPER", root().join("xtask/fuzz/instrument")))?;
    xtask::run(Command::new(target().join("debug/motetrace-fuzz")).args(arguments))
}
