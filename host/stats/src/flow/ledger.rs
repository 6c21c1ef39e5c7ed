//! What became of each origin's packets, over time.

use crate::spread::{Spread, Sums};
use motetrace_events::Node;
use serde::Serialize;
use std::collections::BTreeMap;

/// A run is shown in at most so many stretches.
const STRETCHES: usize = 10;
/// Their length goes through these factors in turn, from one second: 2 s, 10 s, 20 s and so on.
const GROWTH: [usize; 2] = [2, 5];

/// What became of one packet.
#[derive(Clone, Copy)]
pub enum Fate {
    /// With its latency and the error bound of that, if its start is known.
    Delivered(Option<(u64, u64)>),
    Lost,
    Unknown,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    delivered: u64,
    lost: u64,
    unknown: u64,
    latency: Sums,
    error: u64,
}

/// Of the packets that began in some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Delivery {
    /// When that begins.
    pub time_ns: u64,
    /// When it ends.
    pub until_ns: u64,
    /// They reached the sink.
    pub delivered: u64,
    /// They did not.
    pub lost: u64,
    /// A gap of the sink's may hide their arrival, or the run ended too soon.
    pub unknown: u64,
    /// Of those that were delivered, and whose start was seen.
    pub latency: Option<Spread>,
    /// No latency is further than this from the true one.
    pub error_ns: u64,
}

/// The packets of one origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename = "flow")]
pub struct Origin {
    /// The value of the first field, or with only one field the node where they were first seen.
    #[serde(with = "crate::node")]
    pub origin: Node,
    /// Of the whole run.
    #[serde(flatten)]
    pub all: Delivery,
    /// All origins have the same stretches.
    pub over_time: Vec<Delivery>,
}

pub struct Ledger {
    stretch_ns: u64,
    growths: usize,
    origins: BTreeMap<Node, Vec<Tally>>,
}

impl Tally {
    fn sum(all: &[Self]) -> Self {
        all.iter().fold(Self::default(), |mut sum, it| {
            (sum.delivered, sum.lost) = (sum.delivered + it.delivered, sum.lost + it.lost);
            sum.unknown += it.unknown;
            sum.error = sum.error.max(it.error);
            sum.latency.join(it.latency);
            sum
        })
    }

    fn between(self, time_ns: u64, until_ns: u64) -> Delivery {
        let Self { delivered, lost, unknown, latency, error } = self;
        Delivery {
            time_ns,
            until_ns,
            delivered,
            lost,
            unknown,
            latency: latency.spread(),
            error_ns: error,
        }
    }
}

impl Default for Ledger {
    fn default() -> Self {
        Self { stretch_ns: 1_000_000_000, growths: 0, origins: BTreeMap::new() }
    }
}

impl Ledger {
    pub fn add(&mut self, origin: Node, time_ns: u64, fate: Fate) {
        while time_ns / self.stretch_ns >= STRETCHES as u64 {
            let factor = GROWTH[self.growths % GROWTH.len()];
            (self.stretch_ns, self.growths) = (self.stretch_ns * factor as u64, self.growths + 1);
            for tallies in self.origins.values_mut() {
                *tallies = tallies.chunks(factor).map(Tally::sum).collect();
            }
        }
        let (tallies, place) =
            (self.origins.entry(origin).or_default(), (time_ns / self.stretch_ns) as usize);
        tallies.resize(tallies.len().max(place + 1), Tally::default());
        let tally = &mut tallies[place];
        match fate {
            Fate::Delivered(latency) => {
                tally.delivered += 1;
                if let Some((ns, error)) = latency {
                    tally.latency.add(ns);
                    tally.error = tally.error.max(error);
                }
            }
            Fate::Lost => tally.lost += 1,
            Fate::Unknown => tally.unknown += 1,
        }
    }

    pub fn origins(&self) -> Vec<Origin> {
        let length = self.origins.values().map(Vec::len).max().unwrap_or(0);
        let time = |place: usize| self.stretch_ns.saturating_mul(place as u64);
        let origin = |(origin, tallies): (&Node, &Vec<Tally>)| {
            let stretch = |at: usize| {
                tallies.get(at).copied().unwrap_or_default().between(time(at), time(at + 1))
            };
            let all = Tally::sum(tallies).between(0, time(length));
            Origin { origin: origin.clone(), all, over_time: (0..length).map(stretch).collect() }
        };
        self.origins.iter().map(origin).collect()
    }
}
