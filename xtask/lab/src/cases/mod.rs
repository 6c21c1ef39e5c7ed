//! The three bugs of Lu, Cao and Thomason's paper on sequence mining, with the truth of where each
//! strikes in a capture.

mod truth;
mod watch;

use motetrace_pipeline::Network;
use serde_json::Value;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;
use watch::Hit;
use xtask::Result;
use xtask::c::Build;

/// An example with a bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    /// A sender misreads an acknowledgement's number, and repeats one packet for ever.
    Overflow,
    /// Two threads race, and an acknowledgement goes to the wrong sender.
    WrongAck,
    /// A task reads a buffer that an interrupt has refilled.
    Refill,
}

/// One simulation of a case.
#[derive(Clone, Debug)]
pub struct Run {
    /// It has only the trace points' events, and none is lost.
    pub capture: PathBuf,
    /// In the order of their times.
    pub bugs: Vec<Bug>,
}

/// A place in a capture at which the firmware did the wrong thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bug {
    /// The mote that did it.
    pub node: u16,
    /// The capture's time of that mote's last event before it did.
    pub time: Duration,
    /// The same, but for a lost batch that of the last event before the batch was filled.
    pub since: Duration,
}

impl Run {
    /// Whether a bug struck in the sequence at which a row of `mine` points.
    pub fn has_bug_at(&self, row: &Value) -> bool {
        let time = |key: &str| row[key].as_u64().map(Duration::from_nanos);
        let (Some(from), Some(until)) = (time("time_ns"), time("until_ns")) else { return false };
        self.bugs
            .iter()
            .any(|bug| row["node"] == bug.node && from <= bug.time && bug.since <= until)
    }
}

impl Case {
    /// In the paper's order.
    pub const ALL: [Self; 3] = [Self::Overflow, Self::WrongAck, Self::Refill];

    /// Its folder in `examples`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overflow => "overflow",
            Self::WrongAck => "wrong-ack",
            Self::Refill => "refill",
        }
    }

    /// How long it takes to make about as many rounds as the paper has sequences.
    pub fn duration(self) -> Duration {
        Duration::from_secs(match self {
            Self::Overflow => 10,
            Self::WrongAck => 34,
            Self::Refill => 16,
        })
    }

    /// Simulates it, and leaves `NAME-SEED.mcap` or `NAME-SEED-fixed.mcap` in `folder`, beside the
    /// image and the network file.
    pub fn run(self, seed: u64, fixed: bool, folder: &Path) -> Result<Run> {
        let stem = format!("{}-{seed}{}", self.name(), if fixed { "-fixed" } else { "" });
        let network = self.network(fixed, folder, &stem)?;
        let capture = folder.join(format!("{stem}.mcap"));
        let times = watch::capture(&network, seed, self.duration(), &capture)?;
        // Probes do not change a run, so this is the same one.
        let hits = watch::probe(&network, seed, self.duration(), truth::probes(self))?;
        // The records of a run's last moments are still on the mote when it ends.
        let time = |hit: &Hit| times.get(&hit.node)?.get(hit.records_before.checked_sub(1)?);
        let bugs = truth::wrong_steps(self, &hits)?.into_iter().filter_map(|[first, last]| {
            Some(Bug { node: last.node, time: *time(last)?, since: *time(first)? })
        });
        Ok(Run { capture, bugs: bugs.collect() })
    }

    fn network(self, fixed: bool, folder: &Path, stem: &str) -> Result<Network> {
        let (name, image) = (self.name(), format!("{stem}.elf"));
        let (file, suffix) = if fixed { ("fixed.toml", "-fixed") } else { ("network.toml", "") };
        let text = std::fs::read_to_string(xtask::root().join("examples").join(name).join(file))?;
        let path = folder.join(format!("{stem}.toml"));
        std::fs::write(folder.join(&image), self.image(fixed)?)?;
        std::fs::write(
            &path,
            text.replace(&format!("../../target/avr/{name}{suffix}.elf"), &image),
        )?;
        Ok(Network::load(&path, None)?)
    }

    /// Builds each version once, however many seeds are run.
    fn image(self, fixed: bool) -> Result<Vec<u8>> {
        static BUILT: LazyLock<Mutex<HashMap<Build, Vec<u8>>>> = LazyLock::new(Mutex::default);
        let build = Build::case(self.name(), fixed)?;
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        if !built.contains_key(&build) {
            built.insert(build.clone(), std::fs::read(build.run()?)?);
        }
        Ok(built[&build].clone())
    }
}
