//! Makes outputs of rows that are in order, and counts them.

use super::hearing::Hearing;
use super::order::Row;
use super::time::{Scale, UNIX_FROM, ns_to_cycles};
use super::timeline::Timeline;
use super::{Sink, Start};
use motetrace_events::{
    Event, Fact, Item, Kind, Node, Output, Progress, Severity, Summary, Value, nanos,
};
use std::ops::{ControlFlow, Range};
use std::time::{Duration, UNIX_EPOCH};

#[derive(Default)]
pub struct Presenter {
    has_begun: bool,
    /// The log's time at the run's start.
    origin: u64,
    window: Range<u64>,
    /// The latest time of the run so far.
    reached: u64,
    /// One for each name, so that a row changes no reference count.
    outputs: Vec<Output>,
    /// By the number of the node. The summary has all other totals.
    events: Vec<u64>,
    summary: Summary,
    others: u64,
    late: u64,
    /// Only a capture's items need it.
    hearing: Option<Hearing>,
}

fn item(node: Node, kind: Kind) -> Item {
    Item::new(node, None, kind)
}

impl Presenter {
    pub fn new(summary: Summary) -> Self {
        Self { summary, ..Self::default() }
    }

    fn begin(&mut self, timeline: &Timeline, sink: &mut impl Sink) -> ControlFlow<()> {
        let is_time = matches!(timeline.scale, Scale::Decimal(_));
        let outline = timeline.outline.as_ref();
        let origin =
            timeline.earliest.filter(|&at| is_time && at >= UNIX_FROM && outline.is_none());
        (self.has_begun, self.origin) = (true, origin.unwrap_or(0));
        let stated = timeline.stated.start.and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        let start = origin.map(Duration::from_nanos).or(stated);
        self.summary.start = self.summary.start.or(start.map(|at| UNIX_EPOCH + at));
        let first = timeline.earliest.filter(|_| timeline.is_midway).unwrap_or(0);
        let (first, midway) = outline.map_or((first, false), |it| (it.start, it.midway));
        let time = Duration::from_nanos(first.saturating_sub(self.origin));
        let is_captured = timeline.is_from_motes;
        let only = outline.map(|it| it.only.clone()).unwrap_or_default();
        let window = sink.begin(Start { utc: start, time, midway, is_captured, only })?;
        self.window = nanos(window.start)..nanos(window.end);
        self.hearing = is_captured.then(|| Hearing::new(timeline));
        let members = match outline {
            Some(outline) => outline.members.clone(),
            None if is_captured => (0..timeline.nodes.len() as u16).map(|it| (it, false)).collect(),
            None => Vec::new(),
        };
        let nodes = members.into_iter().map(|(node, lossless)| Fact::Node {
            node: timeline.nodes[usize::from(node)].clone(),
            lossless,
        });
        let mut facts = timeline.unit.map(Fact::Unit).into_iter().chain(nodes);
        facts.try_for_each(|fact| sink.show(&Output::Fact(fact)))
    }

    /// Gives the timeline's news, and its first `count` rows.
    pub fn show(
        &mut self,
        timeline: &mut Timeline,
        count: usize,
        sink: &mut impl Sink,
    ) -> ControlFlow<()> {
        if !self.has_begun {
            self.begin(timeline, sink)?;
        }
        timeline.news.drain(..).try_for_each(|output| sink.show(&output))?;
        self.events.resize(timeline.nodes.len(), 0);
        for point in &timeline.points[self.outputs.len()..] {
            let values = vec![Value::Bool(false); point.arguments.len()];
            let event = Event { point: point.clone(), values, boot: None, cycles: None };
            self.outputs.push(Output::Item(item(Node::Id(0), Kind::Event(event))));
        }
        for _ in 0..count {
            let Some(row) = timeline.order.pop() else { break };
            let time = row.time.saturating_sub(self.origin);
            let late = time < self.reached;
            self.reached = self.reached.max(time);
            match row.point {
                Row::OTHER => self.other(row, time, late, timeline, sink)?,
                _ => self.event(row, time, late, timeline, sink)?,
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn event(
        &mut self,
        row: Row,
        time: u64,
        late: bool,
        timeline: &mut Timeline,
        sink: &mut impl Sink,
    ) -> ControlFlow<()> {
        let output = &mut self.outputs[usize::from(row.point)];
        let Output::Item(item) = output else { return ControlFlow::Continue(()) };
        if let Kind::Event(event) = &mut item.kind {
            timeline.cells.take(row.slot, &mut event.values);
            if let Scale::Cycles(hz) = timeline.scale {
                event.cycles = Some(ns_to_cycles(time, hz));
            }
        }
        if !self.window.contains(&time) {
            return ControlFlow::Continue(());
        }
        match (&mut item.node, &timeline.nodes[usize::from(row.node)]) {
            (Node::Id(old), Node::Id(new)) => *old = *new,
            (old, new) => *old = new.clone(),
        }
        item.time = Some(Duration::from_nanos(time));
        item.error = Some(Duration::from_nanos(row.error));
        item.late = late;
        if late {
            self.late += 1;
            self.summary.add(item);
        } else {
            self.events[usize::from(row.node)] += 1;
        }
        sink.show(output)
    }

    fn other(
        &mut self,
        row: Row,
        time: u64,
        late: bool,
        timeline: &mut Timeline,
        sink: &mut impl Sink,
    ) -> ControlFlow<()> {
        let Some((mut kind, stated)) = timeline.cells.take_kind(row.slot) else {
            return ControlFlow::Continue(());
        };
        let mut until = time;
        if let Kind::Gap(gap) = &mut kind {
            let origin = Duration::from_nanos(self.origin);
            gap.until = gap.until.map(|until| until.saturating_sub(origin));
            until = gap.until.map_or(u64::MAX, nanos);
        }
        let is_in_none = !stated.has_time && self.window != (0..u64::MAX);
        if until < self.window.start || time >= self.window.end || is_in_none {
            return ControlFlow::Continue(());
        }
        self.others += 1;
        self.late += u64::from(late && !stated.late && !matches!(kind, Kind::Gap(_)));
        let item = Item {
            node: timeline.nodes[usize::from(row.node)].clone(),
            time: stated.has_time.then(|| Duration::from_nanos(time)),
            error: stated.has_error.then(|| Duration::from_nanos(row.error)),
            late: late || stated.late,
            recovered: stated.recovered,
            kind,
        };
        self.summary.add(&item);
        match &mut self.hearing {
            Some(hearing) => {
                hearing.redeem(timeline, time, self.window.end - 1, sink)?;
                hearing.show(item, sink)
            }
            None => sink.show(&Output::Item(item)),
        }
    }

    /// Says what was amiss, and last of all when the run ended, if the rows do not show that.
    pub fn finish(&mut self, timeline: &mut Timeline, sink: &mut impl Sink) -> ControlFlow<()> {
        let Timeline { name, unreadable, held, .. } = &*timeline;
        let lines = |count| format!("{count} line{} of {name}", if count == 1 { "" } else { "s" });
        if *unreadable > 0 {
            let notice = match timeline.earliest {
                Some(_) => super::unreadable::total(name, *unreadable),
                None => Severity::Error.notice(format!(
                    "{} could not be read, and it has no others",
                    lines(*unreadable)
                )),
            };
            sink.show(&notice.into())?;
        }
        if self.late > 0 {
            let message = format!("{} came after later ones, marked as late", lines(self.late));
            let help = match held {
                0 => "sort the lines by time".into(),
                _ => format!(
                    "sort the lines by time. A node's own lines keep their order, and a line \
                     waits for {held} more at most, or for --max-wait"
                ),
            };
            sink.show(&Severity::Warning.notice(message).help(help).into())?;
        }
        let length = nanos(self.length(timeline));
        let end = length.min(self.window.end.saturating_sub(1));
        let now = Duration::from_nanos(end);
        if let Some(hearing) = &mut self.hearing {
            hearing.redeem(timeline, u64::MAX, end, sink)?;
            hearing.tick(now, now, sink)?;
        } else if timeline.end.is_some() || length >= self.window.end {
            sink.show(&Output::Progress(Progress::Tick { now, released: now }))?;
        }
        ControlFlow::Continue(())
    }

    pub fn length(&self, timeline: &Timeline) -> Duration {
        Duration::from_nanos(self.reached.max(timeline.end.unwrap_or(0)))
    }

    pub fn has_shown(&self) -> bool {
        self.others + self.late > 0 || self.events.iter().any(|&count| count > 0)
    }

    pub fn summary(mut self, timeline: &Timeline) -> Summary {
        self.summary.end = timeline.end.map(|end| Duration::from_nanos(end.min(self.window.end)));
        for (node, count) in timeline.nodes.iter().zip(self.events).filter(|(_, count)| *count > 0)
        {
            self.summary.nodes.entry(node.clone()).or_default().events += count;
        }
        let (sum, stated) = (&mut self.summary, &timeline.stated);
        sum.start = sum.start.or(stated.start);
        sum.damaged_frames = sum.damaged_frames.saturating_add(stated.damaged_frames);
        sum.undecoded_frames = sum.undecoded_frames.saturating_add(stated.undecoded_frames);
        sum.duplicate_frames = sum.duplicate_frames.saturating_add(stated.duplicate_frames);
        self.summary
    }
}
