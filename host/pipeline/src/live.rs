//! A run from serial ports.
//!
//! One thread reads the ports, the caller's stores and decodes, and one shows. So a slow disk does
//! not move the times of arrival, and a slow terminal delays neither the ports nor the file.

use crate::back_end::consult;
use crate::backlog::{self, Backlog};
use crate::clock::{Clock, Ticker};
use crate::listen::{Listener, Shared};
use crate::queue::{Receiver, queue};
use crate::recall::Recall;
use crate::run::{self, Run, View};
use crate::sources::Sources;
use crate::steering::{Outgoing, Steering};
use crate::store::Store;
use crate::{BackEnd, Destination, Error, Through};
use motetrace_bridge::port::Reset;
use motetrace_bridge::{Content, Control, Entry, Opened, Options};
use motetrace_events::{Notice, Output, Severity, Summary};
use motetrace_flash::Remembered;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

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
    /// Whether a back end's requests go to the motes. If not, nothing is written to a port.
    pub steer: bool,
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
        let remembered = Remembered::of_user();
        let mut sources = Sources::of(self, &remembered)?;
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
        let notices = self.notices(&sources);
        // Whoever names the firmware wants to be told if a mote runs another.
        let recall = self.elfs.is_empty().then(|| Recall::new(remembered, &sources.images));
        let writers = listeners.iter_mut().filter(|_| self.steer).map(Listener::take_commands);
        let recorder = Recorder {
            store,
            recall,
            absent: sources.absent().cloned().collect(),
            // The start in microseconds keeps this run's numbers apart from the last one's.
            steering: Steering::new(self.steer, (clock.start_utc_ns / 1000) as u32),
            writers: writers.collect(),
        };

        let is_over =
            || stop.load(Ordering::Relaxed) || self.duration.is_some_and(|end| clock.now() >= end);
        let ticker = Ticker::new(clock.start_utc_ns, clock.now()).into();
        let shared = &Shared { clock, ticker, is_over: &is_over };
        let ((arrive, arrivals), (pass_on, outputs)) = (queue(), queue());
        std::thread::scope(|scope| {
            // Even a panic must end the other threads, or it would wait for them for ever.
            let (_stopper, arrivals) = (Stopper(stop), arrivals);
            let mut backlog = Backlog::new(pass_on, backlog::MAX_BYTES, self.destination.is_some());
            for listener in listeners {
                let arrive = arrive.clone();
                scope.spawn(move || listener.run(shared, &arrive));
            }
            drop(arrive);
            let showing = scope.spawn(move || {
                let shown = show(notices, &outputs, view).map_err(Error::View);
                stop.store(true, Ordering::Relaxed);
                shown
            });
            let record = |view: &mut dyn View| recorder.run(&preamble, &arrivals, view, stop);
            let outcome = match back_end {
                Some(back_end) => record(&mut Through::new(back_end, &mut backlog)),
                None => record(&mut backlog),
            };
            stop.store(true, Ordering::Relaxed);
            drop((arrivals, backlog));
            let shown = showing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let summary = outcome?;
            shown.map(|()| summary)
        })
    }

    fn notices(&self, sources: &Sources) -> Vec<Notice> {
        let file = self.destination.as_ref().map(|to| format!(" into {}", to.path.display()));
        let (ports, file) = (sources.describe(), file.unwrap_or_default());
        let announcement =
            Severity::Note.notice(format!("capturing {ports}{file}; Ctrl-C ends it"));
        sources.notices.iter().cloned().chain([announcement]).collect()
    }
}

struct Stopper<'a>(&'a AtomicBool);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct Recorder {
    store: Store,
    recall: Option<Recall>,
    /// The sources that have not been open yet.
    absent: Vec<Opened>,
    steering: Steering,
    /// The way to each listener, in a run that steers.
    writers: Vec<mpsc::Sender<Outgoing>>,
}

impl Recorder {
    /// Stores and decodes all arrivals, until each listener has ended.
    fn run(
        mut self,
        preamble: &[Entry],
        arrivals: &Receiver<Entry>,
        view: &mut dyn View,
        stop: &AtomicBool,
    ) -> Result<Summary, Error> {
        let mut run = Run::new(&Options::default(), Summary::default(), view);
        preamble.iter().try_for_each(|entry| run.push(entry))?;
        let mut outcome = Ok(());
        while outcome.is_ok()
            && let Some(mut burst) = arrivals.burst()
        {
            outcome = burst.try_for_each(|entry| self.take(entry, &mut run)).and(run.pause());
            stop.fetch_or(run.view.is_done(), Ordering::Relaxed);
        }
        let outcome = outcome.and_then(|()| self.steering.finish(&mut self.store, &mut run));
        let summary = outcome.and(self.store.finish(run))?;
        for Opened { name, .. } in self.absent {
            let error = Severity::Error.notice(format!("{name} was missing for the whole run"));
            view.show(&error.into()).map_err(Error::View)?;
        }
        Ok(summary)
    }

    fn take(&mut self, entry: Entry, run: &mut Run<'_>) -> Result<(), Error> {
        if let Content::Control(Control::Opened(opened)) = &entry.content {
            self.absent.retain(|absent| absent.source != opened.source);
        }
        let time = entry.time;
        for command in self.steering.record(entry, &mut self.store, run)? {
            // A listener that has ended has no port left.
            self.writers.iter().for_each(|writer| _ = writer.send(command.clone()));
        }
        let tables = self.recall.as_mut().map(|recall| recall.after(time, &mut run.decoder));
        tables.into_iter().flatten().try_for_each(|entry| self.store.record(entry, run))
    }
}

fn show(notices: Vec<Notice>, outputs: &Receiver<Output>, view: &mut dyn View) -> io::Result<()> {
    notices.into_iter().try_for_each(|notice| view.show(&notice.into()))?;
    while let Some(mut burst) = outputs.burst() {
        burst.try_for_each(|output| view.show(&output))?;
        view.pause()?;
    }
    Ok(())
}
