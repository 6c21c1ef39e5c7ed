//! `--forward`, for the subcommands that show a run.

use crate::printer::notice;
use motetrace_bridge::Options;
use motetrace_pipeline::Error;
use motetrace_pipeline::forward::{Forwarder, Language, Target};

#[derive(clap::Args)]
#[command(next_help_heading = "Forwarding")]
pub struct Forwarding {
    /// Also send the run as JSONL to exec:COMMAND or to the clients of tcp:PORT, or its TinyOS
    /// packets to those of sf:PORT (2.x) or sf1:PORT (1.x), which imply --packets; may be given several times
    #[arg(long = "forward", value_name = "TARGET")]
    targets: Vec<Target>,
}

/// What the run can wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Nothing, since it is live.
    None,
    /// A first client, after which it keeps to the clock.
    Start,
    /// That, and each consumer.
    All,
}

impl Forwarding {
    /// TinyOS's tools also need the packets that would otherwise become only lines or events.
    pub fn adapt(&self, mut options: Options) -> Options {
        options.packets |=
            self.targets.iter().any(|it| matches!(it, Target::Server(Language::Packets(_), _)));
        options
    }

    pub fn open(&self, patience: Patience) -> Result<Option<Forwarder>, Error> {
        if self.targets.is_empty() {
            return Ok(None);
        }
        let mut forwarder = Forwarder::open(&self.targets, patience == Patience::All, notice)?;
        if patience != Patience::None {
            forwarder.wait_for_client(notice);
        }
        Ok(Some(forwarder))
    }
}
