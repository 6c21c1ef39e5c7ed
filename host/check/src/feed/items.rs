//! Makes records and losses of items.

use super::{Feed, OpenGap, Proof};
use crate::engine::{LossKind, Stamp};
use crate::scale::Ticks;
use crate::shapes;
use motetrace_events::{Event, Gap, Item, Kind, Node, Origin, Place, Value};
use std::rc::Rc;

/// An error is allowed for in all steps so long before its item, since the next may be larger.
const ERROR_LASTS: std::time::Duration = std::time::Duration::from_secs(1);

impl Feed {
    #[inline]
    pub fn item(&mut self, item: &Item) {
        if self.plain_event(item).is_none() {
            self.any_item(item);
        }
    }

    #[inline]
    pub(super) fn is_exact_log(&self) -> bool {
        self.beginning.is_log && !self.is_inexact && !self.engine.is_troubled()
    }

    /// Takes the item if it is like nearly all of an exact log, and so needs none of the care below.
    #[inline]
    fn plain_event(&mut self, item: &Item) -> Option<()> {
        let (Kind::Event(event), Node::Id(id)) = (&item.kind, &item.node) else { return None };
        let is_plain = self.is_exact_log()
            && item.error.is_none_or(|it| it.is_zero())
            && self.graph.patterns.is_empty();
        let node = (*self.begun.get(usize::from(*id))?).filter(|_| is_plain)?;
        let (time, serial) = (self.graph.scale.ticks(item.time?), self.serial());
        let shape = self.shapes.of(&self.graph, &event.point);
        if shape.taps.iter().any(|tap| tap.fits(&event.values)) {
            let mut shared = self.engine.blank(shape);
            let record = Rc::make_mut(&mut shared);
            copy_values(&mut record.values, &event.values);
            (record.node, record.stamp, record.is_first) =
                (node, Stamp::exact(time, serial), false);
            (record.time, record.error, record.boot, record.cycles) =
                (item.time, item.error, event.boot, event.cycles);
            self.engine.run_exact(&self.graph, shared);
        }
        self.follow_log(time);
        Some(())
    }

    #[inline(never)]
    fn any_item(&mut self, item: &Item) {
        let (number, scale) = (self.sender(&item.node), self.graph.scale);
        let time = item.time.map_or(self.now, |time| scale.ticks(time));
        let mut stamp = Stamp::exact(time, self.serial());
        let error = item.error.filter(|it| !it.is_zero()).map_or(0, |it| scale.ticks(it).max(1));
        (stamp.earliest, stamp.latest, stamp.is_exact) =
            ((time - error).max(0), time + error, error == 0);
        if !matches!(&item.kind, Kind::Event(event) if event.point.origin == Origin::Probe) {
            if self.sources[number].open_gap.is_some()
                && !matches!(item.kind, Kind::Gap(Gap { until: None, .. }))
            {
                self.close_gap(number, stamp.latest, true);
            }
            if self.ahead.is_some() {
                self.hear_of(number);
            }
            if matches!(item.kind, Kind::Boot(_)) {
                self.lose_the_ring(number, &mut stamp);
            }
            if !self.beginning.is_log {
                self.take_as_proof(number, &item.kind, time);
            }
            let sender = &mut self.sources[number];
            // What comes out of its node's order has no place in it.
            if time >= sender.last && item.recovered == 0 {
                (stamp.thread, sender.last) = (number as u32 + 1, time);
                let counted = match &item.kind {
                    Kind::Event(event) => {
                        event.boot.zip(event.cycles).filter(|_| scale.cycles(0).is_some())
                    }
                    Kind::Boot(boot) => {
                        scale.cycles(0).filter(|_| time > 0).map(|zero| (boot.number, zero))
                    }
                    _ => None,
                };
                sender.pace.steady(&mut stamp, counted);
            }
            sender.error = error;
        }
        if error > 0 {
            self.expect_error(stamp.error(), time + scale.ticks(ERROR_LASTS));
        }
        match &item.kind {
            Kind::Gap(gap) => self.gap(number, gap, stamp),
            _ => self.record(number, item, stamp),
        }
        // A table may have a row in the middle of a gap, which then goes on after it.
        if let Some((until, kind)) =
            self.sources[number].gap_end.take().filter(|it| time + error < it.0)
        {
            self.sources[number].gap_end = Some((until, kind));
            if !matches!(item.kind, Kind::Gap(_)) {
                let rest = Stamp { latest: until + error, serial: self.serial(), ..stamp };
                self.lose(number, (time, kind), rest, [true; 2]);
            }
        }
        if self.beginning.is_log {
            self.follow_log(time);
        }
    }

    /// An item of a node that does not vouch for itself shows that it was still being heard.
    fn take_as_proof(&mut self, number: usize, kind: &Kind, time: Ticks) {
        let sender = &mut self.sources[number];
        match kind {
            // If its firmware is not known, it will never be heard.
            Kind::Boot(_) => sender.proof = Proof::Frames,
            _ if sender.proof == Proof::Frames || sender.is_lossless => {}
            // The link may have failed before that was noticed, and no later item can tell.
            Kind::Gap(_) => {
                let heard = sender.heard.filter(|heard| *heard < time);
                if let Some(heard) = heard.filter(|_| sender.open_gap.is_none()) {
                    let from = sender.given_up.unwrap_or(heard).min(time);
                    self.fall_silent(number, from..time, false, [true; 2]);
                    self.sources[number].heard = Some(time);
                }
            }
            _ => (sender.proof, sender.heard) = (Proof::Items, sender.heard.max(Some(time))),
        }
    }

    /// Gives the boot a place after that loss.
    fn lose_the_ring(&mut self, number: usize, boot: &mut Stamp) {
        let sender = &mut self.sources[number];
        if let Some(since) = sender.resets.pop_front_if(|since| *since <= boot.time) {
            let (earliest, thread) = ((since - sender.error).max(0), number as u32 + 1);
            sender.error = boot.latest - boot.time;
            self.lose(
                number,
                (since, LossKind::Reset),
                Stamp { time: since, earliest, thread, ..*boot },
                [true; 2],
            );
            boot.serial = self.serial();
        }
    }

    /// What the copy took for silence was none.
    pub(super) fn hear_of(&mut self, number: usize) {
        self.ahead.take_if(|ahead| ahead.silences.contains_key(&number));
    }

    fn gap(&mut self, number: usize, gap: &Gap, stamp: Stamp) {
        let is_before = gap.place == Place::BeforeFirstFrame
            && self.beginning.midway
            && stamp.earliest <= self.graph.scale.ticks(self.beginning.time);
        let kind = if is_before { LossKind::Before } else { LossKind::Gap(gap.lost, gap.place) };
        match gap.until.map(|until| self.graph.scale.ticks(until).max(stamp.time)) {
            _ if gap.lost == Some(0) => {}
            Some(until) => {
                let sender = &mut self.sources[number];
                let (latest, longer) =
                    (until + sender.error, sender.gap_end.filter(|it| it.0 > until));
                sender.gap_end = longer.or(self.beginning.is_log.then_some((until, kind)));
                self.lose(number, (stamp.time, kind), Stamp { latest, ..stamp }, [true; 2]);
            }
            None => {
                self.is_inexact = true;
                self.sources[number]
                    .open_gap
                    .get_or_insert(OpenGap { stamp, kind, end: None }.into());
            }
        }
    }

    /// The gap of unknown length ends by this time.
    pub(super) fn close_gap(&mut self, number: usize, latest: Ticks, is_inside: bool) {
        if let Some(OpenGap { stamp, kind, .. }) =
            self.sources[number].open_gap.take().map(|gap| *gap)
        {
            let kind = if is_inside { kind } else { LossKind::After };
            self.lose(
                number,
                (stamp.time, kind),
                Stamp { latest: latest.max(stamp.latest), ..stamp },
                [true; 2],
            );
        }
    }

    #[inline]
    fn record(&mut self, number: usize, item: &Item, stamp: Stamp) {
        let (graph, sender) = (&self.graph, &mut self.sources[number]);
        let is_first = !std::mem::replace(&mut sender.has_had_record, true);
        if let (Node::Id(id), true) = (&item.node, is_first) {
            self.begun.resize(self.begun.len().max(usize::from(*id) + 1), None);
            self.begun[usize::from(*id)] = Some(sender.instance);
        }
        let made = match &item.kind {
            Kind::Event(event) if graph.patterns.is_empty() || !is_a_line(event) => None,
            Kind::Event(event) => {
                let taps = self.shapes.of(graph, &event.point).taps.clone();
                Some(shapes::text(graph, &event.point.name, None, taps))
            }
            Kind::Boot(boot) => Some(shapes::boot(graph, boot.number)),
            Kind::Text(line) => {
                Some(shapes::text(graph, &line.text, line.location.clone(), Vec::new()))
            }
            Kind::Packet(_) | Kind::Gap(_) => Some(Default::default()),
        };
        let (shape, values, boot, cycles) = match (&made, &item.kind) {
            (Some((shape, values)), _) => (shape, values, None, None),
            (None, Kind::Event(event)) => {
                (self.shapes.of(graph, &event.point), &event.values, event.boot, event.cycles)
            }
            (None, _) => return,
        };
        if shape.taps.is_empty() && !is_first {
            return;
        }
        let mut shared = self.engine.blank(shape);
        let record = Rc::make_mut(&mut shared);
        copy_values(&mut record.values, values);
        (record.node, record.stamp, record.is_first) = (sender.instance, stamp, is_first);
        (record.time, record.error, record.boot, record.cycles) =
            (item.time, item.error, boot, cycles);
        if self.is_exact_log() {
            return self.engine.run_exact(graph, shared);
        }
        if let Some(ahead) = &mut self.ahead {
            ahead.engine.enqueue(shared.clone());
        }
        self.engine.enqueue(shared);
    }
}

/// `clone_from` takes several times as long for the values that are usual.
#[inline]
fn copy_values(to: &mut Vec<Value>, from: &[Value]) {
    if to.len() != from.len() {
        to.resize(from.len(), Value::Bool(false));
    }
    for pair in to.iter_mut().zip(from) {
        match pair {
            (Value::Bool(to), Value::Bool(from)) => *to = *from,
            (Value::Integer(to), Value::Integer(from)) => *to = *from,
            (to, from) => *to = from.clone(),
        }
    }
}

/// A printed line that is one identifier has become an event, but a pattern may be meant for it.
fn is_a_line(event: &Event) -> bool {
    let point = &event.point;
    let is_plain =
        point.arguments.is_empty() && point.phase.is_none() && point.origin == Origin::Trace;
    is_plain && event.boot.is_none() && event.cycles.is_none()
}
