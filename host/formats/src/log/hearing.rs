//! Tells the back ends how far each node has been heard, where a file holds a capture's items.
//!
//! In a log, a node that is silent has done nothing. But a capture's link may have failed, and the
//! frames by which a mote vouches for its silence are no items. So only its next item proves it.

use super::Sink;
use motetrace_events::{Item, Kind, Node, Origin, Output, Progress};
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::Duration;

/// A tick costs a back end some time for each node.
const TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Hearing {
    heard: HashMap<Node, Duration>,
    ticked: Duration,
}

impl Hearing {
    /// Gives an item, with the progress that it proves.
    pub fn show(&mut self, item: Item, sink: &mut impl Sink) -> ControlFlow<()> {
        let Some(time) = item.time else { return sink.show(&Output::Item(item)) };
        let (node, error) = (item.node.clone(), item.error.unwrap_or_default());
        let is_proof = match &item.kind {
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
            let heard = self.heard.entry(node.clone()).or_default();
            *heard = time.max(*heard);
            sink.show(&Output::Progress(Progress::Heard { node, time, error }))?;
        }
        if time >= self.ticked + TICK {
            self.ticked = time;
            sink.show(&Output::Progress(Progress::Tick { now: time, released: time }))?;
        }
        ControlFlow::Continue(())
    }
}
