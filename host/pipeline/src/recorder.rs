//! The middle of a live run, between those who make its entries and its view.
//!
//! Other threads make the entries, the caller's stores and decodes, and one shows. So a slow disk does
//! not move the times of arrival, and a slow terminal delays neither the sources nor the file.

use crate::backlog::{self, Backlog};
use crate::queue::{Receiver, Sender, queue};
use crate::recall::Recall;
use crate::run::Run;
use crate::steering::{Outgoing, Steering};
use crate::store::Store;
use crate::{BackEnd, Error, Through, View};
use motetrace_bridge::{Content, Control, Entry, Opened, Options};
use motetrace_events::{Notice, Output, Severity, Summary, nanos};
use motetrace_gateways::Tap;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc;

/// Makes entries until its part of the run is over.
pub type Feeder<'a> = Box<dyn FnOnce(&Sender<Entry>) + Send + 'a>;

pub struct Recorder<'a> {
    pub store: Store,
    pub preamble: &'a [Entry],
    /// To be shown first.
    pub notices: Vec<Notice>,
    pub recall: Option<Recall>,
    /// The sources that have not been open yet.
    pub absent: Vec<Opened>,
    pub steering: Steering,
    /// The way to each listener, in a run that steers.
    pub writers: Vec<mpsc::Sender<Outgoing>>,
    /// Of a gateway.
    pub tap: Option<Tap>,
    /// The time of the last entry that was stored, in nanoseconds.
    pub stored: &'a AtomicU64,
}

struct Stopper<'a>(&'a AtomicBool);

impl Drop for Stopper<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Recorder<'_> {
    /// Stores, decodes and shows all that the feeders make. They must end once `stop` is set.
    pub fn run(
        mut self,
        feeders: Vec<Feeder<'_>>,
        back_end: Option<&mut dyn BackEnd>,
        view: &mut (dyn View + Send),
        stop: &AtomicBool,
    ) -> Result<Summary, Error> {
        let ((arrive, arrivals), (pass_on, outputs)) = (queue(), queue());
        let notices = std::mem::take(&mut self.notices);
        std::thread::scope(|scope| {
            // Even a panic must end the other threads, or it would wait for them for ever.
            let (_stopper, arrivals) = (Stopper(stop), arrivals);
            let mut backlog = Backlog::new(pass_on, backlog::MAX_BYTES, self.store.is_saving());
            backlog.gauge = view.gauge();
            for feeder in feeders {
                let arrive = arrive.clone();
                scope.spawn(move || feeder(&arrive));
            }
            drop(arrive);
            let showing = scope.spawn(move || {
                let shown = show(notices, &outputs, view).map_err(Error::View);
                stop.store(true, Ordering::Relaxed);
                shown
            });
            let outcome = match back_end {
                Some(it) => self.record(&arrivals, &mut Through::new(it, &mut backlog), stop),
                None => self.record(&arrivals, &mut backlog, stop),
            };
            stop.store(true, Ordering::Relaxed);
            drop((arrivals, backlog));
            let shown = showing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let summary = outcome?;
            shown.map(|()| summary)
        })
    }

    /// Stores and decodes all arrivals, until each feeder has ended.
    fn record(
        mut self,
        arrivals: &Receiver<Entry>,
        view: &mut dyn View,
        stop: &AtomicBool,
    ) -> Result<Summary, Error> {
        let mut run = Run::new(&Options::default(), Summary::default(), view);
        self.preamble.iter().try_for_each(|entry| run.push(entry))?;
        let mut outcome = Ok(());
        while outcome.is_ok()
            && let Some(mut burst) = arrivals.burst()
        {
            outcome = burst.try_for_each(|entry| self.take(entry, &mut run)).and(run.pause());
            stop.fetch_or(run.view.is_done(), Ordering::Relaxed);
        }
        stop.store(true, Ordering::Relaxed);
        let outcome = outcome.and_then(|()| self.steering.finish(&mut self.store, &mut run));
        let summary = outcome.and(self.store.finish(run));
        if summary.is_ok() {
            self.stored.store(u64::MAX, Ordering::Relaxed);
        }
        let absent =
            self.absent.iter().filter(|_| summary.is_ok()).map(|Opened { name, .. }| {
                Severity::Error.notice(format!("{name} was missing for the whole run"))
            });
        for notice in absent.chain(self.tap.into_iter().flat_map(Tap::finish)) {
            view.show(&notice.into()).and_then(|()| view.pause()).map_err(Error::View)?;
        }
        summary
    }

    fn take(&mut self, entry: Entry, run: &mut Run<'_>) -> Result<(), Error> {
        if let Content::Control(Control::Opened(opened)) = &entry.content {
            self.absent.retain(|absent| absent.source != opened.source);
        }
        let time = entry.time;
        self.publish(&entry, run)?;
        for command in self.steering.record(entry, &mut self.store, run)? {
            // A listener that has ended has no port left.
            self.writers.iter().for_each(|writer| _ = writer.send(command.clone()));
        }
        self.stored.store(nanos(time), Ordering::Relaxed);
        let tables = self.recall.as_mut().map(|recall| recall.after(time, &mut run.decoder));
        tables.into_iter().flatten().try_for_each(|entry| {
            self.publish(&entry, run).and_then(|()| self.store.record(entry, run))
        })
    }

    fn publish(&mut self, entry: &Entry, run: &mut Run<'_>) -> Result<(), Error> {
        let Some(tap) = &mut self.tap else { return Ok(()) };
        tap.take(entry);
        tap.notices().try_for_each(|notice| run.view.show(&notice.into())).map_err(Error::View)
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
