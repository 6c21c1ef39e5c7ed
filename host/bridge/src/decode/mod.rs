//! Turns entries into items: bytes into frames, frames into each boot's records in their order, and
//! those into one timeline.

mod baud;
mod boot;
mod catalogue;
mod checkpoint;
mod clock;
mod defmt;
mod doubts;
mod enums;
mod link;
mod merge;
mod mote;
mod motes;
mod order;
mod outbox;
mod parts;
mod probes;
mod run;
mod senders;
mod source;
mod stated;
mod steering;
mod story;

pub use catalogue::catalogue;
pub use checkpoint::UnknownCheckpoint;
pub use senders::{RADIO_DELAY, SERIAL_DELAY};
pub use steering::steer_point;

use crate::{Content, Control, Entry, Opened, Options, SourceId};
use motes::Motes;
use motetrace_events::{
    Fact, Node, Output, Progress, Severity, Summary, Vitals, duration, signed_nanos as nanos,
};
use motetrace_protocol::Identity;
use probes::Probes;
use run::Run;
use source::Source;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

/// A time of the run, which for a mote's record can lie before its start, or a duration.
type Nanos = i64;

/// An idle mote on a cable has shown itself by then, and nothing is given out before.
const FIRST_PULSE: Nanos = 1_500_000_000;
/// Frames that wait for a cable's next hello hold all others up for so long at most.
const HELLO_PATIENCE: Nanos = 5_000_000_000;

/// Only a damaged capture has bytes of a source that was never opened.
fn source_of<'a>(
    sources: &'a mut BTreeMap<SourceId, Source>,
    source: SourceId,
    run: &Run,
) -> &'a mut Source {
    sources.entry(source).or_insert_with(|| {
        let name = format!("source {source}");
        Source::new(&Opened { source, name, ..Opened::default() }, run)
    })
}

/// Decodes the entries of one run. It does no I/O and reads no clock.
pub struct Decoder {
    sources: BTreeMap<SourceId, Source>,
    motes: Motes,
    probes: Probes,
    run: Run,
    started: bool,
    /// Whether the nodes' own clocks have been stated.
    has_boards: bool,
}

impl Decoder {
    /// `options` come before those in the run's first entry. The totals are added to `summary`.
    pub fn new(options: &Options, summary: Summary) -> Self {
        let (sources, motes, probes, mut run): (_, _, _, Run) = Default::default();
        run.summary = summary;
        run.add_options(options);
        Self { sources, motes, probes, run, started: false, has_boards: false }
    }

    /// Takes the next entry, and gives what it leads to.
    pub fn push(&mut self, entry: &Entry) -> &[Output] {
        let Self { sources, motes, run, .. } = self;
        run.now = nanos(entry.time);
        match &entry.content {
            Content::Bytes { source, bytes } => {
                source_of(sources, *source, run).receive(bytes, motes, run);
            }
            Content::Relayed(relayed) => {
                run.now = run.now.min(relayed.arrived_ns);
                let source = source_of(sources, relayed.source, run);
                source.set_least_delay(relayed.least_delay_ns);
                source.receive(&relayed.bytes, motes, run);
            }
            Content::Probe(hit) => self.probes.hit(hit, run),
            Content::Tick => self.tick(),
            Content::Table { name, bytes } => match run.catalogue.add(name, bytes) {
                Ok(firmware) => {
                    run.state(Fact::Catalogue(firmware.catalogue().into()));
                    firmware.enums.warning(name).into_iter().for_each(|warning| run.say(warning));
                    // A simulated board may have another clock than its firmware was built for.
                    run.state_clock(firmware.clock_hz.filter(|_| !self.has_boards));
                }
                Err(error) => {
                    run.say(Severity::Error.notice(format!("in the table of {name}, {error}")))
                }
            },
            Content::Hole { offset } => {
                let message = format!("the capture is damaged after byte {offset}; reading on");
                run.say(Severity::Warning.notice(message));
                sources.values_mut().for_each(|source| source.lose_bytes(motes, run));
            }
            Content::Checkpoint(_) => {}
            Content::Control(control) => self.control(control),
        }
        self.run.now = nanos(entry.time);
        self.run.take_output()
    }

    fn tick(&mut self) {
        let Self { sources, motes, run, .. } = self;
        sources.values_mut().for_each(|source| source.tick(motes, run));
        motes.tick(run);
        let is_patient = run.options.wait_ns.is_none();
        if is_patient && run.now < FIRST_PULSE {
            return;
        }
        let recent = |since: &Nanos| is_patient && run.now.saturating_sub(*since) < HELLO_PATIENCE;
        let complete = motes.waiting_since().filter(recent).fold(run.now, Nanos::min);
        let released = run.release(duration(complete.saturating_sub(run.wait())));
        run.output.push(Output::Progress(Progress::Tick { now: duration(run.now), released }));
    }

    fn control(&mut self, control: &Control) {
        let Self { sources, motes, run, started, .. } = self;
        match control {
            Control::Run { start_utc_ns, options } if !*started => {
                *started = true;
                let start =
                    start_utc_ns.map(|ns| SystemTime::UNIX_EPOCH + Duration::from_nanos(ns));
                run.summary.start = run.summary.start.or(start);
                run.add_options(options);
            }
            Control::Opened(opened) => {
                let source =
                    sources.entry(opened.source).or_insert_with(|| Source::new(opened, run));
                source.reopen(opened, motes, run);
                run.timed |= opened.baud.is_some();
                run.source_count = sources.len();
            }
            Control::Closed { source, reason } => {
                sources
                    .get_mut(source)
                    .into_iter()
                    .for_each(|source| source.close(reason, motes, run));
            }
            Control::Probe(definition) => {
                // Their events come at once, and overtake the firmware's own.
                (run.senders, run.timed) = (run.senders.max(2), true);
                run.state_point(self.probes.define(definition));
            }
            Control::Node { id, clock_hz, lossless } => {
                self.has_boards |= clock_hz.is_some();
                run.state_clock(*clock_hz);
                run.state(Fact::Node { node: Node::Id(*id), lossless: *lossless });
            }
            Control::Command(sent) => steering::sent(sent, run),
            Control::Outcome(outcome) => steering::outcome(outcome, run),
            Control::Warning { message } => run.say(Severity::Warning.notice(message)),
            Control::Note { message } => run.output.push(Severity::Note.notice(message).into()),
            Control::Late { time_ns, control } => {
                run.now = run.now.min(*time_ns);
                self.control(control);
            }
            _ => {}
        }
    }

    /// The identities that boots have named since the last call, and that no table has. A table that
    /// comes before the next tick is in time.
    pub fn take_unknown_firmware(&mut self) -> BTreeSet<Identity> {
        std::mem::take(&mut self.run.unknown_firmware)
    }

    /// Looks out for an event with this name.
    pub fn await_event(&mut self, name: &str) {
        self.run.awaited = Some(name.into());
    }

    /// Whether that event has not been decoded yet. Once it has, it may still wait for earlier ones.
    pub fn is_awaiting(&self) -> bool {
        self.run.awaited.is_some()
    }

    /// How long an item waits for earlier ones, by what has come so far.
    pub fn wait(&self) -> Duration {
        duration(self.run.wait())
    }

    /// The totals so far.
    pub fn summary(&self) -> &Summary {
        &self.run.summary
    }

    /// How each node is doing.
    pub fn vitals(&self) -> Vitals {
        let mut nodes = self.motes.vitals();
        for (node, totals) in &self.run.summary.nodes {
            nodes.entry(node.clone()).or_default().totals = *totals;
        }
        Vitals { now: duration(self.run.now), nodes }
    }

    /// Ends the run, and gives what was still held back.
    pub fn finish(self) -> (Vec<Output>, Summary) {
        let Self { mut sources, mut motes, probes, mut run, .. } = self;
        // Firmware that is probed need not send anything.
        sources.retain(|_, source| probes.is_empty() || !source.is_silent());
        sources.values_mut().for_each(|source| source.finish(&mut motes, &mut run));
        motes.finish(&mut run);
        run.release(Duration::MAX);
        probes.finish(&mut run);
        sources.values().for_each(|source| source.complain(&mut run));
        run.finish()
    }
}
