//! The options that say where a run is saved.

use clap::Args;
use motetrace_pipeline::Destination;
use std::path::PathBuf;

#[derive(Args)]
pub struct Saving {
    /// Save the run in this capture file
    #[arg(short, long, value_name = "RUN.mcap")]
    output: Option<PathBuf>,
    /// Overwrite that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

impl Saving {
    pub fn destination(self) -> Option<Destination> {
        Some(Destination { path: self.output?, overwrite: self.force })
    }
}
