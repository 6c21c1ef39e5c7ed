//! Feeds arbitrary bytes to each parser, and what it makes of them to all that comes after it.
//!
//! A refusal is fine. A panic, a hang and a great appetite for memory are findings.
#![forbid(unsafe_code)]

mod back_ends;
mod entries;
mod files;
mod languages;
mod mutation;
mod nesc;
mod seeds;

pub use mutation::{mutate, rounds};

use xtask::Result;

/// One kind of input.
pub struct Target {
    /// What `cargo xtask fuzz` calls it.
    pub name: &'static str,
    /// Reads an input, and says whether that was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Inputs to start from, which are all accepted.
    pub seeds: fn() -> Result<Vec<Vec<u8>>>,
}

/// All of them.
pub const TARGETS: &[Target] = &[
    Target { name: "frames", run: entries::decode, seeds: seeds::entries },
    Target { name: "captures", run: entries::store_and_replay, seeds: seeds::entries },
    Target { name: "streams", run: files::replay, seeds: seeds::streams },
    Target { name: "logs", run: files::replay, seeds: || seeds::written("logs") },
    Target { name: "images", run: files::image, seeds: seeds::images },
    Target { name: "networks", run: files::network, seeds: seeds::networks },
    Target { name: "boards", run: files::board, seeds: || seeds::kept("boards/boards", "toml") },
    Target { name: "scripts", run: languages::script, seeds: seeds::scripts },
    Target { name: "lts", run: languages::transition_system, seeds: seeds::transition_systems },
    Target { name: "options", run: languages::options, seeds: || seeds::written("options") },
    Target { name: "sequences", run: files::sequences, seeds: || seeds::written("sequences") },
    Target { name: "models", run: languages::model, seeds: || seeds::kept("host/mine", "json") },
    Target { name: "marks", run: languages::marks, seeds: seeds::marks },
    Target { name: "baselines", run: languages::baseline, seeds: seeds::baselines },
    Target { name: "nesc", run: nesc::application, seeds: nesc::seeds },
    Target { name: "plain-nesc", run: nesc::plain_application, seeds: || seeds::written("nesc") },
];

impl Target {
    /// The inputs that once broke it.
    pub fn findings(&self) -> Result<Vec<Vec<u8>>> {
        seeds::kept(&format!("xtask/fuzz/findings/{}", self.name), "bin")
    }
}

/// Words the error, since that can go wrong too.
fn accepted<T>(result: std::result::Result<T, impl ToString>) -> Option<T> {
    result.map_err(|error| assert!(!error.to_string().is_empty())).ok()
}
