//! Runs a network for its capture, or for what probes see.

use motetrace_bridge::Options;
use motetrace_events::{Event, Kind, Node, Origin, Output, Phase, Value};
use motetrace_pipeline::{Destination, Network, Pace, Simulation, View};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use xtask::Result;

use crate::firmware::RECORD_ROUTINES;

/// One pass of a probe.
pub struct Hit {
    pub node: u16,
    /// How many records that node had emitted. Unlike times, this is the same on mote and host.
    pub records_before: usize,
    event: Event,
}

impl Hit {
    /// The probe's name, and for a function which end of it this is.
    pub fn place(&self) -> (&str, Option<Phase>) {
        (&self.event.point.name, self.event.point.phase)
    }

    pub fn number(&self, argument: &str) -> Result<i128> {
        match self.event.arguments().find(|(name, _)| *name == argument) {
            Some((_, &Value::Integer(number))) => Ok(number),
            Some((_, &Value::Bool(truth))) => Ok(truth.into()),
            _ => Err(format!("the probe `{}` has no `{argument}`", self.event.point.name).into()),
        }
    }
}

/// Saves a run with no probes, and gives the times of each node's events.
pub fn capture(
    network: &Network,
    seed: u64,
    duration: Duration,
    path: &Path,
) -> Result<BTreeMap<u16, Vec<Duration>>> {
    let destination = Destination { path: path.into(), overwrite: true, rotation: None };
    let mut times = BTreeMap::<_, Vec<_>>::new();
    for (node, time, _) in simulate(network.clone(), seed, duration, Some(destination))? {
        times.entry(node).or_default().push(time);
    }
    Ok(times)
}

/// Gives the hits of these probes, in the order in which they happened.
pub fn probe(network: &Network, seed: u64, duration: Duration, names: &[&str]) -> Result<Vec<Hit>> {
    let symbols = network.firmware().flat_map(|(_, image)| image.symbols.iter());
    let routines = symbols.map(|(name, _)| name).filter(|name| name.starts_with(RECORD_ROUTINES));
    let routines = BTreeSet::from_iter(routines.map(|name| name.to_string()));
    let names = names.iter().map(|name| name.to_string()).chain(routines.iter().cloned());
    let mut network = network.clone();
    network.probe(&Vec::from_iter(names))?;

    let mut events = simulate(network, seed, duration, None)?;
    events.retain(|(_, _, event)| event.point.origin == Origin::Probe);
    events.sort_by_key(|&(_, time, _)| time);
    let (mut hits, mut records) = (Vec::new(), BTreeMap::new());
    for (node, _, event) in events {
        let count = records.entry(node).or_insert(0);
        if !routines.contains(&event.point.name) {
            hits.push(Hit { node, records_before: *count, event });
        } else if event.point.phase == Some(Phase::Enter) {
            *count += 1;
        }
    }
    Ok(hits)
}

/// A lost record is an error, since the events after it could not be found by counting.
fn simulate(
    network: Network,
    seed: u64,
    duration: Duration,
    destination: Option<Destination>,
) -> Result<Vec<(u16, Duration, Event)>> {
    let (duration, options) = (Some(duration), Options::default());
    let simulation = Simulation {
        network,
        duration,
        seed,
        pace: Pace::Fast,
        destination,
        options,
        steer: false,
    };
    let mut events = Events::default();
    simulation.run_on(&crate::program("motetrace-sim")?, &mut events, &AtomicBool::new(false))?;
    if events.has_gap { Err("records were lost".into()) } else { Ok(events.all) }
}

#[derive(Default)]
struct Events {
    all: Vec<(u16, Duration, Event)>,
    has_gap: bool,
}

impl View for Events {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        let Output::Item(item) = output else { return Ok(()) };
        self.has_gap |= matches!(item.kind, Kind::Gap(_));
        if let (Node::Id(node), Some(time), Kind::Event(event)) =
            (&item.node, item.time, &item.kind)
        {
            self.all.push((*node, time, event.clone()));
        }
        Ok(())
    }
}
