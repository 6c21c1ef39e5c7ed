//! The example Surge, to be run with changes.

use crate::Firmware;
use std::sync::Arc;
use xtask::Result;
use xtask::avr::{Build, SURGE};

/// The image that all nodes run.
pub fn firmware() -> Result<Arc<Firmware>> {
    Firmware::build(&Build::new(SURGE, "surge"))
}

/// Its network file with these parts replaced, for a folder that has the image as `surge.elf`.
pub fn network(changes: &[(&str, &str)]) -> Result<String> {
    let mut text = String::from(include_str!("../../../examples/surge/network.toml"));
    for (from, to) in [("../../target/avr/", "")].iter().chain(changes) {
        if !text.contains(from) {
            return Err(format!("examples/surge/network.toml has no `{from}` to replace").into());
        }
        text = text.replace(from, to);
    }
    Ok(text)
}
