//! Turns entries into items: bytes into frames, frames into boots and records, and those into events.

mod baud;
mod boot;
mod catalogue;
mod clock;
mod defmt;
mod link;
mod mote;
mod probes;
mod source;

use crate::{Content, Control, Entry, Opened, Options, SourceId};
use catalogue::Catalogue;
use motetrace_events::{Item, Kind, Node, Notice, Output, Severity, Summary};
use motetrace_formats::patterns::Pattern;
use motetrace_protocol::Identity;
use probes::Probes;
use source::Source;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, SystemTime};

/// Decodes the entries of one run. It does no I/O and reads no clock.
pub struct Decoder {
    sources: BTreeMap<SourceId, Source>,
    probes: Probes,
    run: Run,
    started: bool,
}

/// What all sources and motes of a run share.
#[derive(Default)]
struct Run {
    options: Options,
    patterns: Vec<Pattern>,
    catalogue: Catalogue,
    source_count: usize,
    /// The source on which each node id was first heard.
    owners: HashMap<u16, SourceId>,
    summary: Summary,
    said: HashSet<String>,
    output: Vec<Output>,
    unknown_firmware: BTreeSet<Identity>,
}

impl Run {
    fn emit(&mut self, node: &Node, time: Option<Duration>, kind: Kind) {
        let item = Item { node: node.clone(), time, kind };
        self.summary.add(&item);
        self.output.push(Output::Item(item));
    }

    /// Gives a notice, unless the same has been given before.
    fn say(&mut self, notice: Notice) {
        if self.said.insert(notice.message.clone()) {
            self.output.push(notice.into());
        }
    }

    fn add_options(&mut self, options: &Options) {
        self.options.format = self.options.format.or(options.format);
        self.options.packets |= options.packets;
        for text in &options.patterns {
            match text.parse() {
                Ok(pattern) => self.patterns.push(pattern),
                Err(error) => {
                    self.say(Severity::Error.notice(format!("pattern `{text}`: {error}")))
                }
            }
        }
    }
}

impl Decoder {
    /// `options` come before those in the run's first entry. The totals are added to `summary`.
    pub fn new(options: &Options, summary: Summary) -> Self {
        let mut run = Run { summary, ..Run::default() };
        run.add_options(options);
        Self { sources: BTreeMap::new(), probes: Probes::default(), run, started: false }
    }

    /// Takes the next entry, and gives what it leads to.
    pub fn push(&mut self, entry: &Entry) -> impl Iterator<Item = Output> + use<'_> {
        let Self { sources, run, .. } = self;
        match &entry.content {
            Content::Bytes { source, bytes } => {
                // Only a damaged capture has bytes of a source that was never opened.
                let unopened = || Source::new(*source, format!("source {source}"), None, None, run);
                sources.entry(*source).or_insert_with(unopened).receive(bytes, entry.time, run);
            }
            Content::Probe(hit) => self.probes.hit(hit, run),
            Content::Tick => sources.values_mut().for_each(|source| source.tick(entry.time, run)),
            Content::Table { name, bytes } => {
                if let Err(error) = run.catalogue.add(name, bytes) {
                    run.say(Severity::Error.notice(format!("in the table of {name}, {error}")));
                }
            }
            Content::Hole { offset } => {
                let message = format!("the capture is damaged after byte {offset}; reading on");
                run.say(Severity::Warning.notice(message));
                sources.values_mut().for_each(|source| source.lose_bytes(entry.time, run));
            }
            Content::Checkpoint(_) => {}
            Content::Control(control) => self.control(control),
        }
        self.run.output.drain(..)
    }

    fn control(&mut self, control: &Control) {
        let Self { sources, run, started, .. } = self;
        match control {
            Control::Run { start_utc_ns, options } if !*started => {
                *started = true;
                let start =
                    start_utc_ns.map(|ns| SystemTime::UNIX_EPOCH + Duration::from_nanos(ns));
                run.summary.start = run.summary.start.or(start);
                run.add_options(options);
            }
            Control::Opened(Opened { source, name, baud, node, .. }) => {
                let opened = || Source::new(*source, name.clone(), *baud, *node, run);
                sources.entry(*source).or_insert_with(opened);
                run.source_count = sources.len();
            }
            Control::Closed { source, reason } => {
                if let Some(source) = sources.remove(source) {
                    run.say(Severity::Note.notice(format!("{} has closed: {reason}", source.name)));
                    source.finish(run);
                }
            }
            Control::Probe(definition) => self.probes.define(definition),
            Control::Warning { message } => run.say(Severity::Warning.notice(message)),
            _ => {}
        }
    }

    /// The identities that boots have named since the last call, and that no table has.
    pub fn take_unknown_firmware(&mut self) -> BTreeSet<Identity> {
        std::mem::take(&mut self.run.unknown_firmware)
    }

    /// Ends the run, and gives what was still held back.
    pub fn finish(mut self) -> (Vec<Output>, Summary) {
        // Firmware that is probed need not send anything.
        self.sources.retain(|_, source| self.probes.is_empty() || !source.is_silent());
        self.probes.finish(&mut self.run);
        self.sources.into_values().for_each(|source| source.finish(&mut self.run));
        (self.run.output, self.run.summary)
    }
}
