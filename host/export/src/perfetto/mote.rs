//! One node's track, and those below it.

use super::packets::{Packets, Track};
use super::proto::{TrackEvent, Type};
use super::spans::Spans;
use crate::fields::Fields;
use motetrace_events::{Event, Gap, Item, Kind, Node, Origin, Phase};
use std::collections::HashMap;
use std::io;
use std::time::Duration;

/// A line of text is named by so many of its characters.
const TITLE: usize = 80;

/// The order of the tracks below a node.
enum Rank {
    Alarms,
    Gaps,
    Probes,
    Counters,
}

/// How many more counters a trace may have.
pub struct Allowance {
    pub left: usize,
    pub is_exceeded: bool,
}

pub struct Mote {
    spans: Spans,
    /// Probes have the simulator's times, which need not nest with the mote's, and lose nothing.
    probes: Option<Spans>,
    gaps: Option<Track>,
    gaps_end: Duration,
    alarms: Option<Track>,
    counters: HashMap<String, Track>,
    /// Up to when its open spans are known to have lasted.
    heard: Duration,
    /// Whether the mote itself has said anything.
    has_spoken: bool,
}

fn lazily<T>(slot: &mut Option<T>, make: impl FnOnce() -> io::Result<T>) -> io::Result<&mut T> {
    match slot {
        Some(made) => Ok(made),
        None => Ok(slot.insert(make()?)),
    }
}

impl Mote {
    pub fn new(packets: &mut Packets, run: Track, node: &Node) -> io::Result<Self> {
        let rank = if let Node::Id(id) = node { i32::from(*id) } else { i32::MAX };
        Ok(Self {
            spans: Spans::new(packets.track(Some(run), &format!("node {node}"), rank)?),
            probes: None,
            gaps: None,
            gaps_end: Duration::ZERO,
            alarms: None,
            counters: HashMap::new(),
            heard: Duration::ZERO,
            has_spoken: false,
        })
    }

    pub fn hear(&mut self, time: Duration) {
        self.heard = self.heard.max(time);
    }

    pub fn alarms(&mut self, packets: &mut Packets) -> io::Result<Track> {
        let node = Some(self.spans.track);
        lazily(&mut self.alarms, || packets.track(node, "alarms", Rank::Alarms as i32)).copied()
    }

    pub fn item(
        &mut self,
        packets: &mut Packets,
        time: Duration,
        item: &Item,
        counters: &mut Allowance,
    ) -> io::Result<()> {
        let fields = Fields::of_item(item);
        let name = match &item.kind {
            Kind::Event(event) => {
                self.event(packets, time, event, item.recovered > 0, &fields)?;
                return self.count(packets, time, &event.point.name, &fields, counters);
            }
            Kind::Gap(gap) => return self.gap(packets, time, gap, &fields),
            Kind::Text(text) => text.text.chars().take(TITLE).collect(),
            Kind::Packet(_) => "packet".into(),
            Kind::Boot(boot) => {
                // What a probe saw before the first boot is that boot's own start.
                if self.has_spoken {
                    self.cut(packets, self.heard.min(time), "boot")?;
                }
                format!("boot {}", boot.number)
            }
        };
        self.has_spoken = true;
        self.hear(time);
        packets.event(self.spans.track, time, Type::Instant, TrackEvent::named(&name, &fields))
    }

    fn event(
        &mut self,
        packets: &mut Packets,
        time: Duration,
        event: &Event,
        is_recovered: bool,
        fields: &Fields,
    ) -> io::Result<()> {
        let (point, node) = (&event.point, Some(self.spans.track));
        let spans = if point.origin == Origin::Probe {
            let make = || packets.track(node, "probes", Rank::Probes as i32).map(Spans::new);
            lazily(&mut self.probes, make)?
        } else {
            self.has_spoken = true;
            self.hear(time);
            &mut self.spans
        };
        let name = match (point.phase, is_recovered) {
            (Some(Phase::Enter), false) => return spans.enter(packets, time, &point.name, fields),
            (Some(Phase::Exit), false) => return spans.exit(packets, time, &point.name, fields),
            // It belongs in an earlier gap, and not among the spans that are open now.
            (Some(Phase::Enter), true) => &format!("{} (enter)", point.name),
            (Some(Phase::Exit), true) => &format!("{} (exit)", point.name),
            (None, _) => &point.name,
        };
        packets.event(spans.track, time, Type::Instant, TrackEvent::named(name, fields))
    }

    fn count(
        &mut self,
        packets: &mut Packets,
        time: Duration,
        event: &str,
        fields: &Fields,
        allowance: &mut Allowance,
    ) -> io::Result<()> {
        for (argument, cell) in &fields.arguments {
            let Some(value) = TrackEvent::count(cell) else { continue };
            let name = format!("{event}.{argument}");
            let track = match self.counters.get(&name) {
                Some(&track) => track,
                None if allowance.left == 0 => {
                    allowance.is_exceeded = true;
                    continue;
                }
                None => {
                    allowance.left -= 1;
                    let rank = Rank::Counters as i32 + self.counters.len() as i32;
                    let track = packets.counter(self.spans.track, &name, rank)?;
                    *self.counters.entry(name).or_insert(track)
                }
            };
            packets.event(track, time, Type::Counter, value)?;
        }
        Ok(())
    }

    fn gap(
        &mut self,
        packets: &mut Packets,
        time: Duration,
        gap: &Gap,
        fields: &Fields,
    ) -> io::Result<()> {
        self.has_spoken = true;
        self.spans.cut(packets, time, "gap")?;
        let node = Some(self.spans.track);
        let track = *lazily(&mut self.gaps, || packets.track(node, "gaps", Rank::Gaps as i32))?;
        let name = gap.lost.map_or("gap".into(), |lost| format!("gap: {lost} lost"));
        let event = TrackEvent::named(&name, fields);
        // Of a gap that overlaps the one before, only the rest can be a slice.
        let start = time.max(self.gaps_end);
        let Some(until) = gap.until.filter(|&until| until > start) else {
            return packets.event(track, time, Type::Instant, event);
        };
        self.gaps_end = until;
        packets.event(track, start, Type::SliceBegin, event)?;
        packets.event(track, until, Type::SliceEnd, TrackEvent::default())
    }

    fn cut(&mut self, packets: &mut Packets, time: Duration, cause: &str) -> io::Result<()> {
        self.spans.cut(packets, time, cause)?;
        self.probes.iter_mut().try_for_each(|probes| probes.cut(packets, time, cause))
    }

    /// The run is over, or its window, beyond which the mote may have been heard.
    pub fn finish(mut self, packets: &mut Packets, end: Duration) -> io::Result<()> {
        self.cut(packets, self.heard.min(end), "end")
    }
}
