//! Perfetto's own trace: a track for each run, and below it one for each node.

mod mote;
mod packets;
mod proto;
mod spans;

use crate::fields::Fields;
use crate::{Error, Sink, Writer};
use mote::{Allowance, Mote};
use motetrace_events::{Alarm, Item, Node, Notice, Progress, Report, Severity, Summary};
use packets::{Packets, Track};
use proto::{TrackEvent, Type};
use std::collections::btree_map::{BTreeMap, Entry};
use std::io;
use std::time::Duration;

/// Nobody scrolls through more, and each takes memory here.
const MAX_COUNTERS: usize = 10_000;
/// What has no time is put so long after what came before it.
const STEP: Duration = Duration::from_millis(1);

pub struct Perfetto<'a> {
    packets: Packets<'a>,
    run: Option<Track>,
    motes: BTreeMap<Node, Mote>,
    counters: Allowance,
    /// That of the last item.
    time: Duration,
    /// How long the run is known to have lasted.
    end: Duration,
    untimed: u64,
}

impl<'a> Perfetto<'a> {
    pub fn new(output: Sink<'a>) -> Self {
        Self {
            packets: Packets::new(output),
            run: None,
            motes: BTreeMap::new(),
            counters: Allowance { left: MAX_COUNTERS, is_exceeded: false },
            time: Duration::ZERO,
            end: Duration::ZERO,
            untimed: 0,
        }
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.time = Duration::ZERO;
        let (motes, end) = (std::mem::take(&mut self.motes), std::mem::take(&mut self.end));
        motes.into_values().try_for_each(|mote| mote.finish(&mut self.packets, end))
    }

    fn run_track(&mut self) -> io::Result<Track> {
        match self.run {
            Some(track) => Ok(track),
            None => Ok(*self.run.insert(self.packets.track(None, "run", 0)?)),
        }
    }

    fn mote(&mut self, node: &Node) -> io::Result<(&mut Mote, &mut Packets<'a>, &mut Allowance)> {
        let run = self.run_track()?;
        let mote = match self.motes.entry(node.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Mote::new(&mut self.packets, run, node)?),
        };
        Ok((mote, &mut self.packets, &mut self.counters))
    }
}

impl Writer for Perfetto<'_> {
    fn run(&mut self, name: &str) -> Result<(), Error> {
        self.end_run()?;
        self.run = Some(self.packets.track(None, name, 0)?);
        Ok(())
    }

    fn progress(&mut self, progress: &Progress) {
        match progress {
            Progress::Heard { node, time, .. } | Progress::Reset { node, since: time } => {
                if let Some(mote) = self.motes.get_mut(node) {
                    mote.hear(*time);
                }
            }
            Progress::Tick { now, .. } => self.end = self.end.max(*now),
        }
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        let time = item.time.unwrap_or(self.time.saturating_add(STEP));
        self.untimed += u64::from(item.time.is_none());
        (self.time, self.end) = (time, self.end.max(time));
        let (mote, packets, counters) = self.mote(&item.node)?;
        Ok(mote.item(packets, time, item, counters)?)
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        let track = match &alarm.node {
            Some(node) => self.mote(node).and_then(|(mote, packets, _)| mote.alarms(packets))?,
            None => self.run_track()?,
        };
        let event = TrackEvent::named(&alarm.name, &Fields::of_alarm(alarm));
        Ok(self.packets.event(track, alarm.time.unwrap_or(self.time), Type::Instant, event)?)
    }

    fn finish(mut self: Box<Self>, _: &Summary, _: Option<&Report>) -> Result<Vec<Notice>, Error> {
        // An empty file would be no trace.
        self.run_track()?;
        self.end_run()?;
        let untimed = (self.untimed > 0).then(|| {
            let message = format!("{} items have no time, and are put 1 ms apart", self.untimed);
            Severity::Warning
                .notice(message)
                .help("record with `motetrace capture`, which adds times")
        });
        let crowded = self.counters.is_exceeded.then(|| {
            let message = format!("only the first {MAX_COUNTERS} counters have a track");
            Severity::Warning.notice(message).help("choose some with --node or --name")
        });
        Ok(untimed.into_iter().chain(crowded).collect())
    }
}
