//! Turns the board and the `MOTETRACE_*` settings into constants for Rust and for assembly.

mod constants;
mod settings;

use settings::{Settings, Transport};
use std::path::PathBuf;
use std::{env, fs};

fn main() -> std::io::Result<()> {
    // For `motetrace-project`, which must hear of it if these sources move.
    println!("cargo::metadata=sources={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed={}", env!("CARGO_MANIFEST_PATH"));
    let settings = match Settings::from_environment() {
        Ok(settings) => settings,
        Err(message) => {
            message.lines().for_each(|line| println!("cargo::error={line}"));
            return Ok(());
        }
    };
    println!("cargo::rustc-check-cfg=cfg(polled, radio, steering)");
    if settings::on_avr() {
        if settings.transport != Transport::Interrupt {
            println!("cargo::rustc-cfg=polled");
        }
        if settings.transport == Transport::Radio {
            println!("cargo::rustc-cfg=radio");
        }
        if settings.steering {
            println!("cargo::rustc-cfg=steering");
        }
        if settings.defmt {
            // Named as a library, the script adds to the chip's own.
            println!("cargo::rustc-link-lib=dylib:+verbatim=defmt.x");
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("config.rs"), constants::rust(&settings))?;
    fs::write(out.join("config.S"), constants::assembly(&settings))?;
    fs::write(out.join("peripherals.rs"), constants::peripherals(&settings))
}
