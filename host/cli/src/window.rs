//! The options that narrow a stored run to a window of time.

use motetrace_pipeline::{Bound, Bounds};

#[derive(clap::Args)]
#[command(next_help_heading = "Window")]
pub struct Narrowing {
    /// Begin at a time in UTC (2026-12-25T14:05:00Z), after the run's start (90s, 2d4h) or before
    /// its end (-10m)
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    since: Option<Bound>,
    /// End just before this time, which is written likewise
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    until: Option<Bound>,
}

impl Narrowing {
    pub fn bounds(&self) -> Bounds {
        Bounds { since: self.since, until: self.until }
    }
}
