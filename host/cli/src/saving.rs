//! The options that say where a run is saved.

use clap::Args;
use motetrace_pipeline::{Destination, Rotation};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Saving {
    /// Save the run in this capture file, or a long one in RUN.part0001.mcap and so on
    #[arg(short, long, value_name = "RUN.mcap")]
    output: Option<PathBuf>,
    /// Overwrite that file if it exists, and remove its old parts
    #[arg(long, requires = "output")]
    force: bool,
    /// Begin a new part at about this size, as in 100MB [default: 1GB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    rotate_size: Option<u64>,
    /// Begin a new part this often, as in 1h [default: 24h]
    #[arg(long, value_name = "DURATION", value_parser = period)]
    rotate_every: Option<Duration>,
    /// Keep the run in one file, whose index then takes ever more memory
    #[arg(long, conflicts_with_all = ["rotate_size", "rotate_every"])]
    no_rotate: bool,
}

impl Saving {
    pub fn destination(&self) -> Option<Destination> {
        let (path, rotation) = (self.output.clone()?, self.rotation());
        Some(Destination { path, overwrite: self.force, rotation })
    }

    pub fn rotation(&self) -> Option<Rotation> {
        let usual = Rotation::default();
        let bytes = self.rotate_size.unwrap_or(usual.bytes);
        (!self.no_rotate)
            .then_some(Rotation { bytes, period: self.rotate_every.unwrap_or(usual.period) })
    }
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    match parse_size::parse_size(text.trim()) {
        Ok(bytes @ 1000..) => Ok(bytes),
        _ => Err("write a size of 1kB or more, as in 100MB or 2GiB"),
    }
}

fn period(text: &str) -> Result<Duration, &'static str> {
    let period = humantime::parse_duration(text).ok().filter(|period| period.as_secs() > 0);
    period.ok_or("write a duration of 1s or more, as in 30min or 1h")
}
