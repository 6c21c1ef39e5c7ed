//! Keeps what a page needs of a run's stream. The totals are of all of it, and the rest is limited.

use crate::rows::{Rows, Stamp, Tables, nanos};
use motetrace_events::{
    Alarm, Fact, Item, Kind, Node, Notice, Origin, Output, Progress, Standing, Summary, Unit,
};
use serde::Serialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// How many items a timeline holds, unless the user says otherwise.
pub const DEFAULT_LIMIT: u64 = 2_000_000;
/// Long texts and wide rows reach this first. A browser cannot load a string of any length.
const MAX_BYTES: usize = 64 << 20;
/// Of one name. Those that are certain and those that are not are counted apart.
pub(crate) const MAX_ALARMS: u64 = 500;
const MAX_NOTICES: usize = 100;
/// How far apart items with no time stand, as in `page/trace.js`.
const STEP_NANOS: i64 = 1_000_000;

/// When something was.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub time: Option<Duration>,
    /// That of the run's latest item, from 1.
    pub number: u64,
}

/// A stretch of the timeline.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Spot {
    /// None if it is about the whole network.
    pub lane: Option<usize>,
    pub from: i64,
    pub to: i64,
    /// Which of the rows at `from` is meant, since several can have one time.
    pub name: Option<String>,
}

impl Spot {
    pub fn naming(self, item: &Item) -> Self {
        Self { name: Some(crate::rows::name_of(item)), ..self }
    }
}

/// How often something happened, and the first time.
#[derive(Default)]
pub(crate) struct Tally {
    pub count: u64,
    pub first: Option<(Moment, Item)>,
}

/// One node in one run.
#[derive(Default)]
pub(crate) struct Lane {
    pub rows: Rows,
    pub heard: u64,
    pub gaps: Tally,
    /// Boots that came after something else.
    pub restarts: Tally,
    /// Items of the level `error`, such as panics.
    pub errors: Tally,
    /// When it last gave an item, or said that it had none.
    pub last: Option<Duration>,
    pub longest_silence: Duration,
    pub greatest_error: Duration,
    has_spoken: bool,
}

#[derive(Default)]
pub(crate) struct Run {
    pub name: String,
    pub lanes: BTreeMap<Node, Lane>,
    pub totals: Summary,
    /// From its earliest item to its end.
    pub times: Option<(Duration, Duration)>,
    /// The first item for which the page had no room.
    pub full_at: Option<Moment>,
    items: u64,
    clocks: Vec<u32>,
}

/// Takes the streams of one or more runs.
#[derive(Default)]
pub struct Recording {
    pub(crate) runs: Vec<Run>,
    pub(crate) tables: Tables,
    /// Each with its run.
    pub(crate) alarms: Vec<(usize, Moment, Alarm)>,
    /// By name, and by whether they are certain.
    pub(crate) alarm_counts: BTreeMap<(String, bool), u64>,
    pub(crate) notices: Vec<Notice>,
    pub(crate) more_notices: u64,
    pub(crate) kept: u64,
    pub(crate) left_out: u64,
    pub(crate) inputs: Vec<String>,
    limit: u64,
    /// A checker gives a run's last alarms as the next one begins, so that waits for more than alarms.
    is_between_runs: bool,
}

impl Tally {
    fn add(&mut self, moment: Moment, item: &Item) {
        self.count += 1;
        self.first.get_or_insert_with(|| (moment, item.clone()));
    }
}

impl Lane {
    fn hear(&mut self, time: Duration) {
        let silence = time.saturating_sub(self.last.unwrap_or(time));
        self.longest_silence = self.longest_silence.max(silence);
        self.last = self.last.max(Some(time));
    }

    fn count(&mut self, item: &Item, moment: Moment) {
        self.heard += 1;
        item.time.into_iter().for_each(|time| self.hear(time));
        self.greatest_error = self.greatest_error.max(item.error.unwrap_or_default());
        let level = match &item.kind {
            Kind::Gap(_) => return self.gaps.add(moment, item),
            Kind::Boot(_) if self.has_spoken => return self.restarts.add(moment, item),
            Kind::Event(event) => event.point.level,
            Kind::Text(text) => text.level,
            Kind::Boot(_) | Kind::Packet(_) => None,
        };
        if level == Some("error") {
            self.errors.add(moment, item);
        }
        // A probe can fire before tracing has begun.
        self.has_spoken |=
            !matches!(&item.kind, Kind::Event(it) if it.point.origin == Origin::Probe);
    }
}

impl Run {
    /// A window's stream also says how far a node is heard outside it.
    pub fn last_heard(&self, lane: &Lane) -> Option<Duration> {
        let (start, end) = self.times?;
        Some(lane.last.filter(|last| *last >= start)?.min(end))
    }
}

impl Recording {
    /// The timeline gets at most `limit` items.
    pub fn new(limit: u64) -> Self {
        Self { limit, is_between_runs: true, ..Self::default() }
    }

    /// What follows is from the file with this name.
    pub fn begin_input(&mut self, name: &str) {
        self.inputs.push(name.into());
    }

    /// An item that is not shown is only counted.
    pub fn take(&mut self, output: &Output, is_shown: bool) {
        match output {
            Output::Item(item) => self.item(item, is_shown),
            Output::Fact(Fact::Run(_)) => self.is_between_runs = true,
            Output::Fact(Fact::Node { node, .. }) => {
                self.run().lanes.entry(node.clone()).or_default();
            }
            Output::Fact(Fact::Unit(Unit::Cycle { hz })) if !self.run().clocks.contains(hz) => {
                self.run().clocks.push(*hz);
            }
            Output::Progress(Progress::Heard { node, time, .. }) => {
                self.run().lanes.get_mut(node).into_iter().for_each(|lane| lane.hear(*time));
            }
            Output::Progress(Progress::Tick { now, .. }) => {
                self.run().times.iter_mut().for_each(|(_, last)| *last = (*last).max(*now));
            }
            Output::Fact(_) | Output::Progress(_) => _ = self.run(),
            Output::Alarm(alarm) => self.alarm(alarm),
            Output::Notice(notice) if self.notices.len() < MAX_NOTICES => {
                self.notices.push(notice.clone());
            }
            Output::Notice(_) => self.more_notices += 1,
            // Only a live run has these.
            Output::Anomaly(_) => {}
        }
    }

    /// How many items the timeline has, and for how many more it had no room.
    pub fn size(&self) -> (u64, u64) {
        (self.kept, self.left_out)
    }

    fn run(&mut self) -> &mut Run {
        if std::mem::take(&mut self.is_between_runs) || self.runs.is_empty() {
            let name = self.inputs.last().cloned().unwrap_or_default();
            self.runs.push(Run { name, ..Run::default() });
        }
        let last = self.runs.len() - 1;
        &mut self.runs[last]
    }

    fn item(&mut self, item: &Item, is_shown: bool) {
        self.run();
        let Some(run) = self.runs.last_mut() else { return };
        run.items += 1;
        run.totals.add(item);
        if let Some(time) = item.time {
            let (first, last) = run.times.unwrap_or((time, time));
            run.times = Some((first.min(time), last.max(time)));
        }
        let moment = Moment { time: item.time, number: run.items };
        let lane = run.lanes.entry(item.node.clone()).or_default();
        lane.count(item, moment);
        if is_shown && self.kept < self.limit && self.tables.bytes < MAX_BYTES {
            let hz = run.clocks.first().copied().filter(|_| run.clocks.len() == 1);
            lane.rows.push(item, Stamp { number: run.items, hz }, &mut self.tables);
            self.kept += 1;
        } else if is_shown {
            run.full_at.get_or_insert(moment);
            self.left_out += 1;
        }
    }

    fn alarm(&mut self, alarm: &Alarm) {
        // Only a live run gives one twice.
        if alarm.standing != Standing::New {
            return;
        } else if self.runs.is_empty() {
            self.run();
        }
        let kind = (alarm.name.clone(), alarm.doubt.is_none());
        let count = self.alarm_counts.entry(kind).or_default();
        *count += 1;
        if *count <= MAX_ALARMS {
            let run = self.runs.len() - 1;
            let moment = Moment { time: alarm.time, number: self.runs[run].items };
            self.alarms.push((run, moment, alarm.clone()));
        }
    }

    /// Every lane with its run, in the order of the timeline.
    pub(crate) fn lanes(&self) -> impl Iterator<Item = (usize, &Node, &Lane)> {
        let runs = self.runs.iter().enumerate();
        runs.flat_map(|(index, run)| run.lanes.iter().map(move |(node, lane)| (index, node, lane)))
    }

    pub(crate) fn lane_of(&self, run: usize, node: &Node) -> Option<usize> {
        let above: usize = self.runs.iter().take(run).map(|run| run.lanes.len()).sum();
        Some(above + self.runs.get(run)?.lanes.keys().position(|it| it == node)?)
    }

    /// Nothing, if the timeline does not reach so far.
    pub(crate) fn spot(&self, run: usize, node: Option<&Node>, moment: Moment) -> Option<Spot> {
        let Run { times, full_at, .. } = self.runs.get(run)?;
        let is_beyond = full_at.is_some_and(|full| match moment.time.zip(full.time) {
            Some((time, full)) => time > full,
            None => moment.number >= full.number,
        });
        let from = match (moment.time, times) {
            _ if is_beyond => return None,
            (Some(time), _) => nanos(time),
            (None, None) => (moment.number as i64).saturating_mul(STEP_NANOS),
            (None, Some(_)) => return None,
        };
        Some(Spot {
            lane: node.and_then(|node| self.lane_of(run, node)),
            from,
            to: from,
            name: None,
        })
    }

    /// As in `node 4 at 12.004318 s`.
    pub(crate) fn describe(&self, run: usize, node: Option<&Node>, moment: Moment) -> String {
        let node = node.map_or("the network".into(), |node| format!("node {node}"));
        let when = moment.time.map_or(format!("item {}", moment.number), crate::words::time);
        match self.runs.get(run).filter(|_| self.runs.len() > 1) {
            Some(run) => format!("{node} at {when} of {}", run.name),
            None => format!("{node} at {when}"),
        }
    }
}
