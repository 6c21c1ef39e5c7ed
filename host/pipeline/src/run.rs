//! What all runs do: decode entries, and show what comes of them.

use crate::notes::Notes;
use crate::{Error, Onlooker, View};
use motetrace_bridge::{Content, Control, Decoder, Entry, Options};
use motetrace_events::{Beginning, Fact, Gauge, Notice, Output, Severity, Summary};
use motetrace_image::Image;
use std::path::PathBuf;
use std::time::Duration;

/// How often a live or simulated run notes that time has passed.
pub const TICK: Duration = Duration::from_millis(100);

/// The decoder gives nearly all items sooner than this after their time, even those from a radio.
const PROMPT: Duration = Duration::from_secs(20);

pub struct Run<'a> {
    pub decoder: Decoder,
    pub view: &'a mut dyn View,
    /// The earliest time of the items since this was last taken.
    oldest: Option<Duration>,
    gauge: Option<Gauge>,
    notes: Notes,
}

impl<'a> Run<'a> {
    pub fn new(options: &Options, so_far: Summary, view: &'a mut dyn View) -> Self {
        let (decoder, notes) = (Decoder::new(options, so_far), Notes::new(options));
        Self { decoder, gauge: view.gauge(), view, oldest: None, notes }
    }

    pub fn push(&mut self, entry: &Entry) -> Result<(), Error> {
        if let Content::Control(Control::Run { options, .. }) = &entry.content {
            self.notes = Notes::new(options);
        }
        let first = beginning(entry).map(|beginning| Output::Fact(Fact::Run(beginning)));
        let first = first.or(remark(entry).map(Output::from));
        let mut outputs = first.iter().chain(self.decoder.push(entry));
        let shown = outputs.try_for_each(|output| {
            self.oldest = self.oldest.into_iter().chain(time(output)).min();
            self.notes.take(output);
            self.view.show(output)
        });
        // The last ones stay until they have been read, so a slow view costs nothing.
        if entry.content == Content::Tick
            && let Some(Ok(mut vitals)) = self.gauge.as_ref().map(|gauge| gauge.try_lock())
        {
            vitals.get_or_insert_with(|| self.decoder.vitals());
        }
        shown.map_err(Error::View)
    }

    pub fn pause(&mut self) -> Result<(), Error> {
        self.view.pause().map_err(Error::View)
    }

    pub fn take_oldest(&mut self) -> Option<Duration> {
        self.oldest.take()
    }

    /// Gives the totals, and the earliest time of the items that were still held back.
    pub fn finish(mut self) -> (Result<Summary, Error>, Option<Duration>) {
        let (outputs, summary) = self.decoder.finish();
        outputs.iter().for_each(|output| self.notes.take(output));
        let shown = outputs.iter().try_for_each(|output| self.view.show(output));
        let summary =
            shown.map_err(Error::View).and_then(|()| self.notes.finish(summary, self.view));
        (summary, outputs.iter().filter_map(time).min())
    }
}

/// Real motes may have been running before the capture.
pub fn beginning(entry: &Entry) -> Option<Beginning> {
    let Content::Control(Control::Run { start_utc_ns, .. }) = entry.content else { return None };
    let (time, midway) = (entry.time, start_utc_ns.is_some() || !entry.time.is_zero());
    Some(Beginning { name: "the run".into(), time, midway, ..Beginning::default() })
}

fn time(output: &Output) -> Option<Duration> {
    if let Output::Item(item) = output { item.time } else { None }
}

/// An item that comes later than this after its time is overdue, in the run with this preamble.
pub fn promptness(preamble: &[Entry]) -> Duration {
    let wait_ns = preamble.iter().find_map(|entry| match &entry.content {
        Content::Control(Control::Run { options, .. }) => options.wait_ns,
        _ => None,
    });
    PROMPT + Duration::from_nanos(wait_ns.unwrap_or(0))
}

/// What there is to say of an entry that is about the host, and so nothing to the decoder.
pub fn remark(entry: &Entry) -> Option<Notice> {
    let Content::Control(Control::Clock { step_ns, .. }) = entry.content else { return None };
    let way = if step_ns < 0 { "back" } else { "forward" };
    let (step, time) = (step_ns.unsigned_abs() as f64 / 1e9, entry.time.as_secs_f64());
    let message =
        format!("the host's clock was set {way} by {step:.3} s, at {time:.1} s of the run");
    Some(Severity::Warning.notice(message).help("the run's own times go on evenly"))
}

/// Says that a stored run has nothing from `start` to `end`.
pub fn missing(reason: &str, start: Duration, end: Duration) -> Notice {
    let [start, end] = [start, end].map(|time| time.as_secs_f64());
    Severity::Warning.notice(format!("{reason}, so the run lacks {start:.1} s to {end:.1} s"))
}

/// Loads the files given with `--elf`.
pub fn load_images(paths: &[PathBuf]) -> Result<Vec<Image>, Error> {
    let load = |path: &PathBuf| match Image::load(path)? {
        Image { table: None, name, .. } => Err(Error::NoTable(name)),
        image => Ok(image),
    };
    paths.iter().map(load).collect()
}

/// The entries that begin a run.
pub fn preamble(
    start_utc_ns: Option<u64>,
    options: &Options,
    sources: impl Iterator<Item = Control>,
    images: &[Image],
) -> Vec<Entry> {
    let run = Control::Run { start_utc_ns, options: options.clone() };
    let controls = [run].into_iter().chain(sources).map(|control| control.at(Duration::ZERO));
    controls.chain(tables(images)).collect()
}

/// An entry for each different table.
pub fn tables(images: &[Image]) -> Vec<Entry> {
    let mut seen = std::collections::HashSet::new();
    let entries = images.iter().filter_map(|image| {
        let table = image.table.as_ref().filter(|table| seen.insert(table.identity()))?;
        // The file's folders would only tell a colleague about this machine.
        let name = std::path::Path::new(&image.name).file_name()?.to_string_lossy().into();
        Some(Entry {
            time: Duration::ZERO,
            content: Content::Table { name, bytes: table.bytes().into() },
        })
    });
    entries.collect()
}
