//! A run from serial ports.
//!
//! Each port has a thread, and one more stores what they read. Decoding and showing come after
//! that, so a slow terminal delays neither the ports nor the file.

use crate::Error;
use crate::recall::Recall;
use crate::run::{self, Run, TICK, View};
use crate::sources::Sources;
use crate::store::{Destination, Store};
use motetrace_bridge::port::{Port, Reset};
use motetrace_bridge::{Content, Control, Entry, Opened, Options, SourceId};
use motetrace_events::{Notice, Severity, Summary};
use motetrace_flash::Remembered;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};

/// What to capture.
#[derive(Clone, Debug, Default)]
pub struct Capture {
    /// Serial ports, `tcp://HOST:PORT`, and deployment files.
    pub ports: Vec<String>,
    /// The firmware that the motes may run. Without any, what has been flashed is looked up.
    pub elfs: Vec<PathBuf>,
    /// Without one, that of the firmware.
    pub baud: Option<u32>,
    /// What opening a port does to an Arduino.
    pub reset: Reset,
    /// Without one, until all ports have closed.
    pub duration: Option<Duration>,
    /// Where to save it.
    pub destination: Option<Destination>,
    /// How to decode it.
    pub options: Options,
}

impl Capture {
    /// Captures until the run is over or `stop` is set.
    pub fn run(&self, view: &mut dyn View, stop: &AtomicBool) -> Result<Summary, Error> {
        self.destination.iter().try_for_each(Destination::check)?;
        let remembered = Remembered::of_user();
        let mut sources = Sources::of(self, &remembered)?;
        let (start, utc) = (Instant::now(), SystemTime::now());
        let ports = sources.open(self.reset)?;
        let preamble = self.preamble(&sources, utc);
        let store = Store::create(self.destination.as_ref(), &preamble)?;
        let notices = self.notices(&sources);
        // Whoever names the firmware wants to be told if a mote runs another.
        let recall =
            self.elfs.is_empty().then(|| Recall::new(remembered, &preamble, &sources.images));

        let over = || {
            stop.load(Ordering::Relaxed) || self.duration.is_some_and(|end| start.elapsed() >= end)
        };
        let mut run = Run::new(&Options::default(), Summary::default(), view);
        std::thread::scope(|scope| {
            let (arrive, arrivals) = mpsc::channel();
            let (pass_on, stored) = mpsc::channel();
            for (source, port) in (0..).zip(ports) {
                let arrive = arrive.clone();
                scope.spawn(move || listen(source, port, start, &over, &arrive));
            }
            drop(arrive);
            let recorder = scope.spawn(move || record(store, recall, start, &arrivals, &pass_on));
            let shown = show(&mut run, notices, &preamble, &stored);
            stop.store(true, Ordering::Relaxed);
            recorder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(shown)
        })?;
        run.finish()
    }

    fn preamble(&self, sources: &Sources, utc: SystemTime) -> Vec<Entry> {
        let since_epoch = utc.duration_since(SystemTime::UNIX_EPOCH).ok();
        let start_utc_ns = since_epoch.map(|time| time.as_nanos() as u64);
        let opened = (0..).zip(&sources.ports).map(|(source, port)| {
            Control::Opened(Opened {
                source,
                name: port.name.clone(),
                baud: Some(port.baud),
                node: port.node,
                least_delay_ns: None,
            })
        });
        run::preamble(start_utc_ns, &self.options, opened, &sources.images)
    }

    fn notices(&self, sources: &Sources) -> Vec<Notice> {
        let file = self.destination.as_ref().map(|to| format!(" into {}", to.path.display()));
        let (ports, file) = (sources.describe(), file.unwrap_or_default());
        let announcement =
            Severity::Note.notice(format!("capturing {ports}{file}; Ctrl-C ends it"));
        sources.notices.iter().cloned().chain([announcement]).collect()
    }
}

fn listen(
    source: SourceId,
    mut port: Port,
    start: Instant,
    over: &dyn Fn() -> bool,
    to: &Sender<Entry>,
) {
    while !over() {
        // If nobody listens any more, the run is about to be over.
        match port.read() {
            Ok(bytes) if bytes.is_empty() => {}
            Ok(bytes) => {
                let _ = to.send(Entry {
                    time: start.elapsed(),
                    content: Content::Bytes { source, bytes },
                });
            }
            Err(error) => {
                let _ = to.send(
                    Control::Closed { source, reason: error.to_string() }.at(start.elapsed()),
                );
                return;
            }
        }
    }
}

/// Stores all arrivals, and ticks, until each port's thread has ended.
fn record(
    mut store: Store,
    mut recall: Option<Recall>,
    start: Instant,
    arrivals: &Receiver<Entry>,
    stored: &Sender<Entry>,
) -> Result<(), Error> {
    let mut next_tick = TICK;
    loop {
        let now = start.elapsed();
        let next = match next_tick.checked_sub(now) {
            Some(wait) => arrivals.recv_timeout(wait),
            None => {
                next_tick = now + TICK;
                Ok(Entry { time: now, content: Content::Tick })
            }
        };
        match next {
            Ok(entry) => {
                let tables = recall.as_mut().map(|recall| recall.before(&entry));
                for mut entry in tables.into_iter().flatten().chain([entry]) {
                    store.write(&mut entry)?;
                    // The file is completed even if the view has failed.
                    let _ = stored.send(entry);
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return store.finish(),
        }
    }
}

fn show(
    run: &mut Run<'_>,
    notices: Vec<Notice>,
    preamble: &[Entry],
    stored: &Receiver<Entry>,
) -> Result<(), Error> {
    notices
        .into_iter()
        .try_for_each(|notice| run.view.show(&notice.into()))
        .map_err(Error::View)?;
    preamble.iter().try_for_each(|entry| run.push(entry))?;
    while let Ok(entry) = stored.recv() {
        [entry].into_iter().chain(stored.try_iter()).try_for_each(|entry| run.push(&entry))?;
        run.pause()?;
    }
    Ok(())
}
