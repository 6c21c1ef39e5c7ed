//! The count, the period, the duration and the bytes of each trace point on each node.

use crate::spread::{Spread, Sums};
use foldhash::HashMap;
use motetrace_events::{
    Event, Fact, Item, Kind, Node, Origin, Output, Phase, Progress, Unit, nanos,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// So many entries of one span may wait for their exits.
const MAX_OPEN: usize = 256;
/// A name has stopped if it is absent for so many times its longest period,
const STOPPED_FACTOR: u64 = 3;
/// and for as long as its records may be under way,
const CABLE_BACKLOG: u64 = 500_000_000;
const RADIO_BACKLOG: u64 = 15_000_000_000;
/// which by radio shows in an error bound above this.
const CABLE_ERROR: Duration = Duration::from_millis(50);

/// All trace points of one name on one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename = "point")]
pub struct Row {
    /// Where they are.
    #[serde(with = "crate::node")]
    pub node: Node,
    /// What they are called.
    pub name: String,
    /// A span counts once.
    pub count: u64,
    /// Of their records, without framing, if the source has such.
    pub bytes: Option<u64>,
    /// Of the bytes of all that node's records, or if there are none of its events.
    pub share: f64,
    /// From one to the next.
    pub period: Option<Spread>,
    /// From a span's entry to its exit.
    pub duration: Option<Spread>,
    /// When the last one was, if the run went on for far longer than their period.
    pub stopped_ns: Option<u64>,
}

/// When an event was, by both clocks.
#[derive(Clone, Copy)]
struct Moment {
    ns: Option<u64>,
    cycles: Option<u64>,
    /// How many gaps and boots its node had had.
    era: u64,
}

#[derive(Default)]
struct Tally {
    count: u64,
    events: u64,
    bytes: u64,
    last: Option<Moment>,
    open: Vec<Moment>,
    period: Sums,
    duration: Sums,
    stopped: Option<u64>,
}

#[derive(Default)]
struct Mote {
    era: u64,
    is_by_radio: bool,
    tallies: HashMap<String, Tally>,
}

/// Takes runs, and gives a row for each name on each node.
#[derive(Default)]
pub struct Points {
    motes: BTreeMap<Node, Mote>,
    /// All that this run's cycles count.
    clocks: Vec<u32>,
    now: Duration,
}

impl Moment {
    /// The host's fit of a clock moves, so the mote's own count is better where its rate is known.
    fn since(self, earlier: Self, clocks: &[u32]) -> Option<u64> {
        match (self.cycles.zip(earlier.cycles), clocks) {
            _ if self.era != earlier.era => None,
            (Some((now, then)), &[hz]) if hz > 0 => {
                let (cycles, hz) = (u128::from(now.checked_sub(then)?), u128::from(hz));
                ((cycles * 1_000_000_000 + hz / 2) / hz).try_into().ok()
            }
            _ => self.ns?.checked_sub(earlier.ns?),
        }
    }
}

impl Points {
    /// Nothing is measured from one run to the next.
    pub fn end_run(&mut self) {
        let end = nanos(self.now);
        for mote in self.motes.values_mut() {
            mote.era += 1;
            let backlog =
                if std::mem::take(&mut mote.is_by_radio) { RADIO_BACKLOG } else { CABLE_BACKLOG };
            for tally in mote.tallies.values_mut() {
                let longest =
                    tally.period.spread().map(|it| it.max_ns.saturating_mul(STOPPED_FACTOR));
                let is_long_ago = |last: &u64| {
                    longest.is_some_and(|it| end.saturating_sub(*last) > it.saturating_add(backlog))
                };
                tally.stopped =
                    tally.stopped.or(tally.last.take().and_then(|it| it.ns).filter(is_long_ago));
            }
        }
        (self.clocks, self.now) = Default::default();
    }

    /// Takes the next output.
    pub fn take(&mut self, output: &Output) {
        if let Output::Item(Item { time: Some(time), .. })
        | Output::Progress(Progress::Tick { released: time, .. }) = output
        {
            self.now = self.now.max(*time);
        }
        match output {
            Output::Fact(Fact::Unit(Unit::Cycle { hz })) if !self.clocks.contains(hz) => {
                self.clocks.push(*hz)
            }
            Output::Item(Item { node, kind: Kind::Gap(_) | Kind::Boot(_), .. }) => {
                self.motes.entry(node.clone()).or_default().era += 1
            }
            Output::Item(item @ Item { kind: Kind::Event(event), .. }) => {
                match event.point.origin {
                    Origin::Row => {
                        event.true_columns().for_each(|name| self.event(name, item, event))
                    }
                    _ => self.event(&event.point.name, item, event),
                }
            }
            _ => {}
        }
    }

    fn event(&mut self, name: &str, item: &Item, event: &Event) {
        let Mote { era, is_by_radio, tallies } = self.motes.entry(item.node.clone()).or_default();
        *is_by_radio |= item.error > Some(CABLE_ERROR);
        let tally = match tallies.get_mut(name) {
            Some(tally) => tally,
            None => tallies.entry(name.into()).or_default(),
        };
        let is_exit = event.point.phase == Some(Phase::Exit);
        tally.count += u64::from(!is_exit);
        tally.events += 1;
        tally.bytes += u64::from(event.point.record_bytes);
        // It is out of its node's order.
        if item.recovered > 0 {
            return;
        }
        let ns = item.time.map(nanos);
        let now = Moment { ns, cycles: event.cycles, era: *era };
        let (earlier, sums) = match is_exit {
            true => (tally.open.pop(), &mut tally.duration),
            false => (tally.last.replace(now), &mut tally.period),
        };
        earlier.and_then(|it| now.since(it, &self.clocks)).into_iter().for_each(|ns| sums.add(ns));
        if event.point.phase == Some(Phase::Enter) {
            tally.open.drain(..usize::from(tally.open.len() == MAX_OPEN));
            tally.open.push(now);
        }
    }

    /// By node, and there the greatest share first.
    pub fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for (node, Mote { tallies, .. }) in &self.motes {
            let has_bytes = tallies.values().any(|tally| tally.bytes > 0);
            let weight = |tally: &Tally| if has_bytes { tally.bytes } else { tally.events };
            let all: u64 = tallies.values().map(weight).sum();
            let mut sorted = Vec::from_iter(tallies);
            sorted.sort_by_key(|(name, tally)| (std::cmp::Reverse(weight(tally)), *name));
            rows.extend(sorted.into_iter().map(|(name, tally)| Row {
                node: node.clone(),
                name: name.clone(),
                count: tally.count,
                bytes: has_bytes.then_some(tally.bytes),
                share: weight(tally) as f64 / all as f64,
                period: tally.period.spread(),
                duration: tally.duration.spread(),
                stopped_ns: tally.stopped,
            }));
        }
        rows
    }
}
