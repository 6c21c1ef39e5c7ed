//! Runs firmware under the simulator's instruments, so that what the host decodes can be held
//! against what the CPU really did.
#![forbid(unsafe_code)]

mod browser;
pub mod cases;
mod firmware;
pub mod libsvm;
mod placed;
mod recording;
pub mod surge;
mod talker;
mod trace;

pub use browser::Browser;
pub use firmware::Firmware;
pub use placed::Placed;
pub use recording::{Recording, simulate, simulate_network};
pub use talker::Talker;
pub use trace::Trace;

use std::path::PathBuf;
use std::sync::OnceLock;
use xtask::Result;

/// The path of `motetrace` or `motetrace-sim`, freshly built.
pub fn program(name: &str) -> Result<PathBuf> {
    static FOLDER: OnceLock<std::result::Result<PathBuf, String>> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| xtask::programs().map_err(|error| error.to_string()));
    Ok(folder.clone()?.join(name))
}
