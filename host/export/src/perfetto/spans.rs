//! Makes slices of spans. On one track they must nest, and each must end.

use super::packets::{Packets, Track};
use super::proto::{TrackEvent, Type};
use crate::cell::Cell;
use crate::fields::Fields;
use std::io;
use std::time::Duration;

/// Deeper than a mote's stack goes, so these are spans that are never left.
const MAX_DEPTH: usize = 128;

/// The spans that are open on one track.
pub struct Spans {
    pub track: Track,
    /// Each one's name and beginning, outermost first.
    open: Vec<(String, TrackEvent)>,
    /// Perfetto sorts by time, so no beginning or end may be earlier than the one before.
    latest: Duration,
}

impl Spans {
    pub fn new(track: Track) -> Self {
        Self { track, open: Vec::new(), latest: Duration::ZERO }
    }

    fn edge(
        &mut self,
        packets: &mut Packets,
        time: Duration,
        kind: Type,
        event: TrackEvent,
    ) -> io::Result<()> {
        self.latest = self.latest.max(time);
        packets.event(self.track, self.latest, kind, event)
    }

    pub fn enter(
        &mut self,
        packets: &mut Packets,
        time: Duration,
        name: &str,
        fields: &Fields,
    ) -> io::Result<()> {
        if self.open.len() == MAX_DEPTH {
            self.cut(packets, time, "depth")?;
        }
        let beginning = TrackEvent::named(name, fields);
        self.open.push((name.into(), beginning.clone()));
        self.edge(packets, time, Type::SliceBegin, beginning)
    }

    /// Spans that began inside this one and outlast it go on as new slices.
    pub fn exit(
        &mut self,
        packets: &mut Packets,
        time: Duration,
        name: &str,
        fields: &Fields,
    ) -> io::Result<()> {
        let Some(depth) = self.open.iter().rposition(|(open, _)| open == name) else {
            let event = TrackEvent::named(&format!("{name} (exit)"), fields);
            return packets.event(self.track, time, Type::Instant, event);
        };
        self.open.remove(depth);
        for _ in depth..self.open.len() {
            self.edge(packets, time, Type::SliceEnd, cut_by("overlap"))?;
        }
        self.edge(packets, time, Type::SliceEnd, TrackEvent::exit(fields))?;
        for inner in depth..self.open.len() {
            let beginning = self.open[inner].1.clone().with("continued", &Cell::Bool(true));
            self.edge(packets, time, Type::SliceBegin, beginning)?;
        }
        Ok(())
    }

    /// Ends all that are open, since a later exit might belong to another entry.
    pub fn cut(&mut self, packets: &mut Packets, time: Duration, cause: &str) -> io::Result<()> {
        while self.open.pop().is_some() {
            self.edge(packets, time, Type::SliceEnd, cut_by(cause))?;
        }
        Ok(())
    }
}

fn cut_by(cause: &str) -> TrackEvent {
    TrackEvent::default().with("cut", &Cell::text(cause))
}
