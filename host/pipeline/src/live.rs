//! A run from serial ports.

use crate::back_end::consult;
use crate::clock::{Clock, Ticker};
use crate::listen::{Listener, Shared};
use crate::recall::Recall;
use crate::recorder::{Feeder, Recorder};
use crate::sources::Sources;
use crate::steering::Steering;
use crate::store::Store;
use crate::{BackEnd, Destination, Error, View, run};
use motetrace_bridge::port::Reset;
use motetrace_bridge::{Control, Options};
use motetrace_events::{Notice, Severity, Summary};
use motetrace_flash::Remembered;
use motetrace_gateways::{Collecting, Gateway, Publishing};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

/// What a capture is to others.
#[derive(Clone, Debug, Default)]
pub enum Role {
    /// Nothing.
    #[default]
    Alone,
    /// It also publishes what its ports give.
    Gateway(Publishing),
    /// It has no ports, and merges what gateways publish.
    Collector(Collecting),
}

/// What to capture.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    /// Serial ports, `tcp://HOST:PORT`, `sf://HOST:PORT`, and deployment files.
    pub ports: Vec<String>,
    /// The firmware that the motes may run. Without any, what has been flashed is looked up.
    pub elfs: Vec<PathBuf>,
    /// Without one, that of the firmware.
    pub baud: Option<u32>,
    /// What opening a port does to an Arduino.
    pub reset: Reset,
    /// Whether a source that is gone is waited for.
    pub reconnect: bool,
    /// The quickest bytes take no longer than this to arrive. Without it, as the kind of source has.
    pub least_delay: Option<Duration>,
    /// Without one, until all ports have closed and none is waited for.
    pub duration: Option<Duration>,
    /// Where to save it.
    pub destination: Option<Destination>,
    /// How to decode it.
    pub options: Options,
    /// Whether a back end's requests go to the motes.
    pub steer: bool,
    /// Whether TinyOS's packets that ask for an ack get one. With neither, nothing is written to a port.
    pub acks: bool,
    /// Its part in a testbed.
    pub role: Role,
}

impl Capture {
    /// Captures until the run is over or `stop` is set.
    pub fn run(&self, view: &mut (dyn View + Send), stop: &AtomicBool) -> Result<Summary, Error> {
        self.run_through(None, view, stop)
    }

    /// The same, with a back end that misses nothing even if the view is too slow.
    pub fn run_through(
        &self,
        back_end: Option<&mut dyn BackEnd>,
        view: &mut (dyn View + Send),
        stop: &AtomicBool,
    ) -> Result<Summary, Error> {
        self.destination.iter().try_for_each(Destination::check)?;
        let publishing = match &self.role {
            Role::Collector(collecting) => return self.collect(collecting, back_end, view, stop),
            Role::Gateway(publishing) => Some(publishing),
            Role::Alone => None,
        };
        let remembered = Remembered::of_user();
        let mut sources = Sources::of(self, &remembered)?;
        let gateway = publishing.map(Gateway::open).transpose()?;
        let clock = Clock::start();
        let mut listeners = sources.open(self)?;
        let opened = sources.present().cloned().map(Control::Opened);
        let node = |&id: &u16| Control::Node { id, clock_hz: None, lossless: false };
        let opened = opened.chain(sources.nodes.iter().map(node));
        let preamble =
            run::preamble(Some(clock.start_utc_ns), &self.options, opened, &sources.images);
        if let Some(back_end) = &back_end {
            consult(&preamble, |facts| back_end.objections(facts))?;
        }
        let store = Store::create(self.destination.as_ref(), &preamble)?;
        let announcement = self.announcement(&sources.describe());
        let writers = listeners.iter_mut().filter(|_| self.steer).map(Listener::take_commands);
        let recorder = Recorder {
            store,
            preamble: &preamble,
            notices: sources.notices.iter().cloned().chain([announcement]).collect(),
            // Whoever names the firmware wants to be told if a mote runs another.
            recall: self.elfs.is_empty().then(|| Recall::new(remembered, &sources.images)),
            absent: sources.absent().cloned().collect(),
            // The start in microseconds keeps this run's numbers apart from the last one's.
            steering: Steering::new(self.steer, (clock.start_utc_ns / 1000) as u32),
            writers: writers.collect(),
            tap: gateway.map(|gateway| gateway.start(&preamble, move || clock.now())),
            stored: &AtomicU64::new(0),
        };

        let is_over =
            || stop.load(Ordering::Relaxed) || self.duration.is_some_and(|end| clock.now() >= end);
        let ticker = Ticker::new(clock.start_utc_ns, clock.now()).into();
        let shared = &Shared { clock, ticker, is_over: &is_over };
        let feeders = listeners.into_iter().map(|listener| -> Feeder<'_> {
            Box::new(move |arrivals| listener.run(shared, arrivals))
        });
        recorder.run(feeders.collect(), back_end, view, stop)
    }

    pub(crate) fn announcement(&self, sources: &str) -> Notice {
        let file = self.destination.as_ref().map(|to| format!(" into {}", to.path.display()));
        let file = file.unwrap_or_default();
        Severity::Note.notice(format!("capturing {sources}{file}; Ctrl-C ends it"))
    }
}

/// Delivers what a gateway's earlier runs have left in its spool, and says whether that is done.
pub fn deliver(
    publishing: &Publishing,
    duration: Option<Duration>,
    tell: &dyn Fn(Notice),
    stop: &AtomicBool,
) -> Result<bool, Error> {
    let clock = Clock::start();
    let is_over = || stop.load(Ordering::Relaxed) || duration.is_some_and(|end| clock.now() >= end);
    let gateway = Gateway::open(publishing)?;
    Ok(gateway.deliver(clock.start_utc_ns, &|| clock.now(), &is_over, tell))
}
