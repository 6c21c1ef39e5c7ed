//! Logs that state their own times: Avrora's, the testbeds', CSV and JSONL. `docs/inputs.md` describes them.
//!
//! A format's decoder turns lines into compact rows. The timeline holds those back until they are
//! in order, and the presenter fills them into outputs that it uses again, so a row allocates nothing.

mod avrora;
mod cells;
mod csv;
mod detect;
mod hearing;
mod jsonl;
pub(crate) mod line;
mod names;
mod order;
mod outline;
mod points;
mod present;
mod printed;
mod testbed;
#[cfg(test)]
mod tests;
mod time;
mod timeline;
pub(crate) mod unreadable;

pub use csv::FIRST as EXPORTED_COLUMNS;
pub use detect::{Detection, detect};

use crate::patterns::Pattern;
use crate::tinyos::Layout;
use motetrace_events::{Notice, Output, Summary};
use present::Presenter;
use std::ops::{ControlFlow, Range};
use std::time::Duration;
use timeline::Timeline;

/// The clock of a Mica2 or a MicaZ, and Avrora's default.
pub const DEFAULT_CLOCK_HZ: u32 = 7_372_800;
/// A cycle of a faster clock could not be told from the next in whole nanoseconds.
pub const MAX_CLOCK_HZ: u32 = 1_000_000_000;

/// A kind of log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// What Avrora's monitors print.
    Avrora,
    /// A table, long or wide.
    Csv,
    /// Our own output, or other JSON objects with times.
    Jsonl,
    /// What a testbed's motes have printed.
    Testbed(Testbed),
}

/// What has collected the motes' lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Testbed {
    /// FIT IoT-LAB's `serial_aggregator`.
    IotLab,
    /// FlockLab's `serial.csv`.
    FlockLab,
    /// Cooja's Log Listener, or a script.
    Cooja,
}

/// Why no more bytes follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The file has no more.
    Whole,
    /// The rest is lost. So the last line is not trusted, and each node ends with a gap.
    Cut,
    /// The rest is of no interest.
    Unwanted,
}

/// How to read a log.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// What messages call it.
    pub name: String,
    /// What its cycles count, if not [`DEFAULT_CLOCK_HZ`].
    pub clock_hz: Option<u32>,
    /// A row waits only until one has come that is so much later.
    pub max_wait: Option<Duration>,
    /// For lines of text.
    pub patterns: Vec<Pattern>,
    /// For the packets in our own rows.
    pub layouts: Vec<Layout>,
    /// Whether a packet stays beside the event that a layout makes of it.
    pub keeps_packets: bool,
}

/// Why none of the rest of a log can be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}\n  help: {help}")]
pub struct Error {
    message: String,
    help: String,
}

/// How a log begins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Start {
    /// The Unix time of the run's start, if it has one.
    pub utc: Option<Duration>,
    /// Later than zero if it lacks the first part of its run.
    pub time: Duration,
    /// Whether it says that the motes may have been running before.
    pub midway: bool,
    /// Whether its items are a capture's, and so come with their progress.
    pub is_captured: bool,
    /// The nodes that it says it was narrowed to.
    pub only: Vec<motetrace_events::Node>,
}

/// Takes what a log gives. It ends the reading with `Break`.
pub trait Sink {
    /// Comes before all else. It answers with the times whose items are wanted.
    fn begin(&mut self, start: Start) -> ControlFlow<(), Range<Duration>>;
    /// Takes the next output.
    fn show(&mut self, output: &Output) -> ControlFlow<()>;
}

trait Decoder {
    /// Reads whole lines until the timeline is full, and says how many bytes they took. With
    /// `is_last`, no more bytes will follow.
    fn read(&mut self, bytes: &[u8], is_last: bool, into: &mut Timeline) -> Result<usize, Error>;
    /// There are no more lines.
    fn finish(&mut self, into: &mut Timeline) -> Result<(), Error>;
}

/// Takes a log's UTF-8 in any pieces, and gives its items by time, then node, then line.
pub struct Log {
    decoder: Box<dyn Decoder>,
    unread: Vec<u8>,
    timeline: Timeline,
    presenter: Presenter,
}

impl Log {
    /// The totals are added to `so_far`.
    pub fn new(format: Format, settings: Settings, so_far: Summary) -> Self {
        let given = settings.clock_hz.map(|hz| hz.clamp(1, MAX_CLOCK_HZ));
        let hz = given.unwrap_or(DEFAULT_CLOCK_HZ);
        let decoder: Box<dyn Decoder> = match format {
            Format::Avrora => Box::new(avrora::Avrora::new(hz, settings.patterns)),
            Format::Csv => Box::new(csv::Csv::new(hz, jsonl::Jsonl::new(given, &settings))),
            Format::Jsonl => Box::new(jsonl::Jsonl::new(given, &settings)),
            Format::Testbed(it) => Box::new(testbed::Serial::new(it, given, settings.patterns)),
        };
        let timeline = Timeline::new(settings.name, settings.max_wait);
        Self { decoder, unread: Vec::new(), timeline, presenter: Presenter::new(so_far) }
    }

    /// Takes the next bytes.
    pub fn push(&mut self, bytes: &[u8], sink: &mut impl Sink) -> Result<ControlFlow<()>, Error> {
        self.unread.extend_from_slice(bytes);
        self.read(false, sink)
    }

    fn read(&mut self, is_last: bool, sink: &mut impl Sink) -> Result<ControlFlow<()>, Error> {
        let mut at = 0;
        loop {
            at += self.decoder.read(&self.unread[at..], is_last, &mut self.timeline)?;
            let (was_full, due) = (self.timeline.is_full(), self.timeline.due());
            let flow = match due {
                0 => ControlFlow::Continue(()),
                _ => self.presenter.show(&mut self.timeline, due, sink),
            };
            if flow.is_break() || !was_full {
                self.unread.drain(..at);
                return Ok(flow);
            }
        }
    }

    /// Gives a notice with the next rows.
    pub fn tell(&mut self, notice: Notice) {
        self.timeline.tell(notice);
    }

    /// Ends the log, and gives what was held back.
    pub fn finish(&mut self, ending: Ending, sink: &mut impl Sink) -> Result<(), Error> {
        match ending {
            Ending::Whole => match self.read(true, sink)? {
                ControlFlow::Break(()) => return Ok(()),
                ControlFlow::Continue(()) => self.decoder.finish(&mut self.timeline)?,
            },
            Ending::Cut => self.timeline.lose(None),
            Ending::Unwanted => {}
        }
        let rest = self.timeline.close();
        if self.presenter.show(&mut self.timeline, rest, sink).is_continue() {
            let _ = self.presenter.finish(&mut self.timeline, sink);
        }
        Ok(())
    }

    /// How long the run has lasted, by the rows that have had their turn.
    pub fn length(&self) -> Duration {
        self.presenter.length(&self.timeline)
    }

    /// Whether any item was among those wanted.
    pub fn has_shown(&self) -> bool {
        self.presenter.has_shown()
    }

    /// The totals of what was shown.
    pub fn summary(self) -> Summary {
        self.presenter.summary(&self.timeline)
    }
}
