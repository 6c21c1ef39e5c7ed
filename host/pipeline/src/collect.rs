//! A run whose entries come from gateways, through a broker.

use crate::back_end::consult;
use crate::clock::{Clock, Ticker};
use crate::queue::Sender;
use crate::recall::Recall;
use crate::recorder::Recorder;
use crate::steering::Steering;
use crate::store::Store;
use crate::{BackEnd, Capture, Error, View, run};
use motetrace_bridge::{Content, Entry};
use motetrace_events::{Notice, Severity, Summary};
use motetrace_flash::Remembered;
use motetrace_gateways::{Collecting, Collector};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

/// While so many entries wait for the file, the rest stays in the gateways' spools.
const MAX_WAITING: usize = 8192;

impl Capture {
    pub(crate) fn collect(
        &self,
        collecting: &Collecting,
        back_end: Option<&mut dyn BackEnd>,
        view: &mut (dyn View + Send),
        stop: &AtomicBool,
    ) -> Result<Summary, Error> {
        let (images, address, clock) =
            (run::load_images(&self.elfs)?, &collecting.address, Clock::start());
        let mut collector = Collector::open(collecting, move || clock.now())?;
        let is_over =
            || stop.load(Ordering::Relaxed) || self.duration.is_some_and(|end| clock.now() >= end);
        tell(view, Severity::Note.notice(format!("waiting for gateways on {address}")))?;
        while !collector.is_ready() && !is_over() {
            collector.exchange(Duration::ZERO);
            collector.take_early_notices().into_iter().try_for_each(|it| tell(view, it))?;
        }
        if collector.gateways().is_empty() {
            return Err(Error::NoGateway(address.to_string()));
        }
        let (lead, contents) = collector.begin(Duration::from_nanos(clock.start_utc_ns));
        let run_clock = clock.begun_earlier(lead);
        let mut preamble =
            run::preamble(Some(run_clock.start_utc_ns), &self.options, [].into_iter(), &images);
        preamble
            .extend(contents.into_iter().map(|content| Entry { time: Duration::ZERO, content }));
        if let Some(back_end) = &back_end {
            consult(&preamble, |facts| back_end.objections(facts))?;
        }
        let stored = &AtomicU64::new(0);
        let recorder = Recorder {
            store: Store::create(self.destination.as_ref(), &preamble)?,
            preamble: &preamble,
            notices: vec![self.announcement(&collector.gateways().join(", "))],
            recall: self.elfs.is_empty().then(|| Recall::new(Remembered::of_user(), &images)),
            absent: Vec::new(),
            steering: Steering::new(false, 0),
            writers: Vec::new(),
            tap: None,
            stored,
        };
        let feed = Feed { clock: run_clock, stored, is_over: &is_over, waits: self.reconnect };
        let feeder = Box::new(|arrivals: &Sender<Entry>| feed.run(&mut collector, arrivals));
        let summary = recorder.run(vec![feeder], back_end, view, stop);
        let missing = collector.missing();
        // The file can be whole although the view has failed.
        if stored.load(Ordering::Relaxed) == u64::MAX {
            collector.confirm();
        }
        let summary = summary?;
        for name in missing {
            tell(
                view,
                Severity::Error.notice(format!("gateway {name} was missing for the whole run")),
            )?;
        }
        Ok(summary)
    }
}

fn tell(view: &mut dyn View, notice: Notice) -> Result<(), Error> {
    view.show(&notice.into()).map_err(Error::View)
}

struct Feed<'a> {
    clock: Clock,
    stored: &'a AtomicU64,
    is_over: &'a (dyn Fn() -> bool + Sync),
    /// Whether gateways that have ended may start again.
    waits: bool,
}

impl Feed<'_> {
    fn run(&self, collector: &mut Collector, arrivals: &Sender<Entry>) {
        let Self { clock, stored, .. } = self;
        let mut ticker = Ticker::new(clock.start_utc_ns, clock.now());
        // What happens to this host's clock waits until the run has come to that time.
        let mut own = VecDeque::new();
        loop {
            if !collector.is_closed() {
                collector.exchange(Duration::from_nanos(stored.load(Ordering::Relaxed)));
            }
            if (self.is_over)() || !self.waits && collector.have_all_ended() {
                collector.stop();
            }
            if clock.now() >= ticker.due() {
                let entries = ticker.tick(clock.now(), clock.present_start_utc_ns());
                own.extend(entries.into_iter().filter(|entry| entry.content != Content::Tick));
            }
            // What is left at the end is bounded, and a recorder that has failed takes nothing more.
            if arrivals.load() > MAX_WAITING && !(self.is_over)() {
                continue;
            }
            let Some(released) = collector.release() else { return };
            let mut entries = Vec::with_capacity(released.len());
            for entry in released {
                let is_due = |own: &mut Entry| own.time <= entry.time;
                entries.extend(own.pop_front_if(is_due).into_iter().chain([entry]));
            }
            let count = entries.len();
            arrivals.send(entries, count);
        }
    }
}
