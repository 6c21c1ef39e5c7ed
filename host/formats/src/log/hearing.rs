//! Tells the back ends how far each node has been heard, where a file holds a capture's items.
//!
//! In a log, a node that is silent has done nothing. But a capture's link may have failed, and the
//! frames by which a mote vouches for its silence are no items. So only its next item proves it,
//! or in an export a voucher.

use super::Sink;
use super::timeline::Timeline;
use motetrace_events::{Item, Kind, Node, Origin, Output, Progress};
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::Duration;

/// A tick costs a back end some time for each node.
const TICK: Duration = Duration::from_millis(10);

pub struct Hearing {
    heard: HashMap<Node, Duration>,
    ticked: Duration,
    /// Known if the file has an outline, and so has vouchers for all nodes that can vouch.
    settled: Option<Duration>,
}

impl Hearing {
    pub fn new(timeline: &Timeline) -> Self {
        let settled = timeline.outline.as_ref().map(|it| Duration::from_nanos(it.settled));
        Self { heard: HashMap::new(), ticked: Duration::ZERO, settled }
    }

    /// The run has lasted until `now`, and the items before `shown` have been given.
    pub fn tick(&self, now: Duration, shown: Duration, sink: &mut impl Sink) -> ControlFlow<()> {
        let released = self.settled.map_or(shown, |settled| settled.min(shown));
        sink.show(&Output::Progress(Progress::Tick { now, released }))
    }

    fn hear(
        &mut self,
        node: Node,
        time: Duration,
        error: Duration,
        sink: &mut impl Sink,
    ) -> ControlFlow<()> {
        let heard = self.heard.entry(node.clone()).or_default();
        *heard = time.max(*heard);
        sink.show(&Output::Progress(Progress::Heard { node, time, error }))
    }

    /// Gives the vouchers for the times up to `until`, in a run that lasts no longer than `end`.
    pub fn redeem(
        &mut self,
        timeline: &mut Timeline,
        until: u64,
        end: u64,
        sink: &mut impl Sink,
    ) -> ControlFlow<()> {
        // The row that says so comes last.
        self.settled = timeline.outline.as_ref().map(|it| Duration::from_nanos(it.settled));
        while let Some(voucher) = timeline.outline.as_mut().and_then(|it| it.voucher(until)) {
            let times =
                [voucher.time, voucher.error, voucher.arrival.min(end), voucher.time.min(end)];
            let [time, error, arrival, shown] = times.map(Duration::from_nanos);
            self.tick(arrival, shown, sink)?;
            self.hear(timeline.nodes[usize::from(voucher.node)].clone(), time, error, sink)?;
        }
        ControlFlow::Continue(())
    }

    /// Gives an item, with the progress that it proves.
    pub fn show(&mut self, item: Item, sink: &mut impl Sink) -> ControlFlow<()> {
        let Some(time) = item.time else { return sink.show(&Output::Item(item)) };
        let (node, error) = (item.node.clone(), item.error.unwrap_or_default());
        let is_proof = match &item.kind {
            // Text and packets may be from a node that cannot vouch, which a check judges otherwise.
            kind if self.settled.is_some() => matches!(kind, Kind::Event(it) if it.boot.is_some()),
            Kind::Event(event) => event.point.origin != Origin::Probe,
            Kind::Gap(_) => false,
            _ => true,
        };
        if let (Kind::Boot(_), Some(&since)) = (&item.kind, self.heard.get(&node)) {
            let (node, since) = (node.clone(), since.min(time));
            sink.show(&Output::Progress(Progress::Reset { node, since }))?;
        }
        sink.show(&Output::Item(item))?;
        if is_proof {
            self.hear(node, time, error, sink)?;
        }
        if time >= self.ticked + TICK {
            self.ticked = time;
            self.tick(time, time, sink)?;
        }
        ControlFlow::Continue(())
    }
}
