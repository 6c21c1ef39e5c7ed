//! What all sources and motes of a run share, and the way out for their items.

use super::catalogue::Catalogue;
use super::clock::Estimate;
use super::merge::Merge;
use super::motes::Hellos;
use super::outbox::Outbox;
use super::{Nanos, duration, nanos};
use crate::Options;
use crate::steer::Contacts;
use motetrace_events::{
    self as events, Event, Fact, Item, Kind, Node, Notice, Output, Point, Progress, Severity,
    Summary, Unit,
};
use motetrace_formats::lines::Line;
use motetrace_formats::patterns::{self, Pattern};
use motetrace_formats::tinyos::{Layout, Message};
use motetrace_protocol::Identity;
use std::collections::{BTreeSet, HashSet};
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

/// More than a cable's frames wait in the ring, on the wire and in the adapter.
const CABLE_WAIT: Nanos = 500_000_000;
/// By radio, records also wait for a fuller packet and for the budget.
const RADIO_WAIT: Nanos = 12_000_000_000;

/// So many notices are kept from being said again.
const MAX_SAID: usize = 1 << 16;
/// Far more frames than come between two hellos. Older ones then count as lost.
const MAX_WAITING: usize = 4096;
/// All senders share so many, since frames with wrong node ids make ever more of those.
const MAX_WAITING_IN_ALL: usize = 1 << 18;

#[derive(Default)]
pub struct Run {
    pub options: Options,
    patterns: Vec<Pattern>,
    layouts: Vec<Layout>,
    pub catalogue: Catalogue,
    pub hellos: Hellos,
    pub contacts: Contacts,
    /// The time of the entry at hand.
    pub now: Nanos,
    /// Whether entries have times, which those from a raw file do not.
    pub timed: bool,
    pub source_count: usize,
    /// Motes, other senders and probes: each has its items in order.
    pub senders: usize,
    /// So many records that a gap has counted go into the next item.
    pub recovered: u32,
    /// The name of an event to look out for, until it has come.
    pub awaited: Option<String>,
    pub merge: Merge,
    pub summary: Summary,
    pub said: HashSet<String>,
    pub output: Outbox,
    pub unknown_firmware: BTreeSet<Identity>,
}

fn items(outputs: &[Output]) -> impl Iterator<Item = &Item> {
    outputs
        .iter()
        .filter_map(|output| if let Output::Item(item) = output { Some(item) } else { None })
}

impl Run {
    /// How long an item waits for earlier ones.
    #[inline]
    pub fn wait(&self) -> Nanos {
        match self.options.wait_ns {
            Some(wait) => nanos(Duration::from_nanos(wait)),
            None if self.options.radio => RADIO_WAIT,
            None if self.source_count.max(self.senders) > 1 => CABLE_WAIT,
            None => 0,
        }
    }

    /// How many frames of one boot may wait.
    pub fn room(&self) -> usize {
        (MAX_WAITING_IN_ALL / self.senders.max(1)).clamp(1, MAX_WAITING)
    }

    pub fn emit(&mut self, node: &Node, time: Option<Estimate>, kind: Kind) {
        if let Kind::Event(event) = &kind {
            self.awaited.take_if(|name| *name == event.point.name);
        }
        let error = time.and_then(|estimate| estimate.error).map(duration);
        let (time, recovered) = (time.map(|it| duration(it.time)), take(&mut self.recovered));
        let item = |late| Item { node: node.clone(), time, error, late, recovered, kind };
        if self.merges() {
            self.merge.push(item(false), &mut self.output);
        } else {
            self.output.push(Output::Item(item(self.timed && self.merge.pass(time))));
        }
    }

    #[inline]
    fn merges(&self) -> bool {
        self.timed && self.wait() > 0
    }

    /// Emits an event of this point, unless `fill` fails. That must set all other fields, since it may
    /// be given an old event.
    #[inline(always)]
    pub fn emit_event(
        &mut self,
        node: &Node,
        Estimate { time, error }: Estimate,
        point: &Arc<Point>,
        fill: impl Fn(&mut Event) -> Option<()>,
    ) -> Option<()> {
        let is_plain = !self.merges() && self.awaited.is_none();
        let Some(item) = self.output.used_event().filter(|_| is_plain) else {
            let mut event =
                Event { point: point.clone(), values: Vec::new(), boot: None, cycles: None };
            fill(&mut event)?;
            self.emit(node, Some(Estimate { time, error }), Kind::Event(event));
            return Some(());
        };
        let Kind::Event(event) = &mut item.kind else { return None };
        event.point = point.clone();
        fill(event)?;
        if item.node != *node {
            item.node = node.clone();
        }
        let (time, error) = (Some(duration(time)), error.map(duration));
        (item.time, item.error, item.recovered) = (time, error, take(&mut self.recovered));
        item.late = self.timed && self.merge.pass(time);
        self.output.keep();
        Some(())
    }

    pub fn emit_line(&mut self, node: &Node, line: Option<Line>, time: Option<Estimate>) {
        let Some(line) = line else { return };
        // The parts of a line at a damaged frame have their gap.
        let is_torn = line.began && line.ended && patterns::is_torn(&line.text);
        self.emit(node, time, patterns::classify(line, &self.patterns));
        if is_torn {
            let until = time.map(|it| super::duration(it.time));
            self.emit(
                node,
                time,
                Kind::Gap(events::Gap { until, lost: None, place: events::Place::Mote }),
            );
            self.say(patterns::torn_warning(node));
        }
    }

    /// The event of the first layout that fits.
    pub fn lay_out(&mut self, message: &Message) -> Option<Event> {
        let mut meant = self.layouts.iter().filter(|layout| layout.is_for(message)).peekable();
        let name = meant.peek()?.point().name.clone();
        let event = meant.find_map(|layout| layout.read(message));
        if event.is_none() {
            let message =
                format!("a packet is too short for the layout `{name}`, and stays a packet");
            self.say(Severity::Warning.notice(message).help("see its bytes with --packets"));
        }
        event
    }

    /// Gives out the items from before about this time, and says before which.
    pub fn release(&mut self, horizon: Duration) -> Duration {
        self.merge.release(horizon, &mut self.output)
    }

    /// What has been given out since the last call. Its items are counted now.
    pub fn take_output(&mut self) -> &[Output] {
        let outputs = self.output.take();
        self.summary.add_all(items(outputs));
        outputs
    }

    pub fn finish(mut self) -> (Vec<Output>, Summary) {
        let outputs = self.output.into_filled();
        self.summary.add_all(items(&outputs));
        (outputs, self.summary)
    }

    pub fn state(&mut self, fact: Fact) {
        self.output.push(Output::Fact(fact));
    }

    /// One that is in no table.
    pub fn state_point(&mut self, point: Arc<Point>) {
        let catalogue = events::Catalogue { points: vec![point], ..Default::default() };
        self.state(Fact::Catalogue(catalogue.into()));
    }

    /// The user's word counts before a mote's.
    pub fn state_clock(&mut self, hz: Option<u32>) {
        self.options
            .clock_hz
            .or(hz)
            .into_iter()
            .for_each(|hz| self.state(Fact::Unit(Unit::Cycle { hz })));
    }

    /// A node has no more records from before this time.
    pub fn vouch(&mut self, node: &Node, Estimate { time, error }: Estimate) {
        let (time, error) = (duration(time), duration(error.unwrap_or(0)));
        self.output.push(Output::Progress(Progress::Heard { node: node.clone(), time, error }));
    }

    /// Gives a notice, unless the same has been given before.
    pub fn say(&mut self, notice: Notice) {
        if self.said.len() >= MAX_SAID {
            self.said.clear();
        }
        if self.said.insert(notice.message.clone()) {
            self.output.push(notice.into());
        }
    }

    /// Those that were added first come first.
    pub fn add_options(&mut self, options: &Options) {
        let own = &mut self.options;
        own.format = own.format.or(options.format);
        own.packets |= options.packets;
        own.wait_ns = own.wait_ns.or(options.wait_ns);
        own.radio_delay_ns = own.radio_delay_ns.or(options.radio_delay_ns);
        own.radio |= options.radio;
        own.clock_hz = own.clock_hz.or(options.clock_hz);
        self.state_clock(None);
        for text in &options.layouts {
            match text.parse::<Layout>() {
                Ok(layout) => {
                    self.state_point(layout.point());
                    self.layouts.push(layout);
                }
                Err(error) => self.say(Severity::Error.notice(format!("layout `{text}`: {error}"))),
            }
        }
        for text in &options.patterns {
            match text.parse::<Pattern>() {
                Ok(pattern) => {
                    self.state_point(pattern.point());
                    self.patterns.push(pattern);
                }
                Err(error) => {
                    self.say(Severity::Error.notice(format!("pattern `{text}`: {error}")))
                }
            }
        }
    }
}
