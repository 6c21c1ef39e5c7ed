//! A run from the simulator. Its reports become the entries that a live run would have.

use crate::network::Node;
use crate::run::{self, Run, TICK};
use crate::steering::{Outgoing, Steering};
use crate::store::Store;
use crate::{Destination, Error, Network, Simulator, View, back_end, delays};
use motetrace_bridge::probe::Hit;
use motetrace_bridge::{Content, Control, Entry, Opened, Options, SourceId};
use motetrace_events::{Output, Severity, Summary};
use motetrace_sim_messages::{Plan, Reply, Report, Transmission};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

#[cfg(unix)]
use crate::pty::Pty;

/// For pseudo-terminals the simulator runs so many ticks ahead, so that their bytes are on time.
const PTY_LEAD: usize = 2;

/// How fast a simulation runs, and for whom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// As fast as it can.
    Fast,
    /// No faster than a real mote.
    RealTime,
    /// In real time, with each mote on a pseudo-terminal instead of in the view.
    Pty {
        /// Whether the motes are switched on only once each has been opened.
        wait: bool,
    },
}

/// What to simulate.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// The motes.
    pub network: Network,
    /// In simulated time. Without one, until it is stopped.
    pub duration: Option<Duration>,
    /// Decides all that is random.
    pub seed: u64,
    /// How fast.
    pub pace: Pace,
    /// Where to save it.
    pub destination: Option<Destination>,
    /// How to decode it.
    pub options: Options,
    /// Whether a back end's requests go to the motes.
    pub steer: bool,
}

impl Simulation {
    /// Simulates until the duration is over, its last event has come, or `stop` is set.
    pub fn run(&self, view: &mut dyn View, stop: &AtomicBool) -> Result<Summary, Error> {
        self.run_on(&Simulator::program(), view, stop)
    }

    /// The same, with this `motetrace-sim`.
    pub fn run_on(
        &self,
        program: &Path,
        view: &mut dyn View,
        stop: &AtomicBool,
    ) -> Result<Summary, Error> {
        self.destination.iter().try_for_each(Destination::check)?;
        let has_ptys = matches!(self.pace, Pace::Pty { .. });
        let awaits_replies = self.steer || has_ptys;
        let plan = Plan { awaits_replies, ..self.network.plan(self.seed, self.duration) };
        let mut simulator = Simulator::start(program, &plan)?;
        (0..PTY_LEAD).filter(|_| has_ptys).for_each(|_| simulator.reply(Reply::default()));
        // A plan that is refused must not cost the file that the run would have replaced.
        let mut first = simulator.next().transpose()?.map(Ok);
        let ptys = self.open_ptys()?;
        let preamble = self.preamble(&plan);
        back_end::consult(&preamble, |facts| view.objections(facts))?;
        let mut store = Store::create(self.destination.as_ref(), &preamble)?;
        self.offer(&ptys, view, stop).map_err(Error::View)?;

        let mut notices = OnlyNotices(view);
        let view = if ptys.is_empty() { &mut *notices.0 } else { &mut notices };
        let mut run = Run::new(&Options::default(), Summary::default(), view);
        let end_on = self.network.end_on.as_deref();
        end_on.into_iter().for_each(|name| run.decoder.await_event(name));
        preamble.iter().try_for_each(|entry| run.push(entry))?;
        let (mut steering, mut commands) = (Steering::new(self.steer, 1), Vec::new());
        let (start, mut has_ended) = (Instant::now(), false);
        let mut follow = || {
            while !stop.load(Ordering::Relaxed)
                && !has_ended
                && let Some(report) = first.take().or_else(|| simulator.next()).transpose()?
            {
                let awaits_reply = awaits_replies && matches!(report, Report::Progress { .. });
                let Some(entry) = self.entry(report) else { continue };
                if self.pace != Pace::Fast {
                    run.pause()?;
                    sleep(entry.time.saturating_sub(start.elapsed()));
                }
                if let Content::Bytes { source, bytes } = &entry.content {
                    ptys.get(usize::from(*source)).into_iter().for_each(|pty| pty.send(bytes));
                }
                commands.extend(steering.record(entry, &mut store, &mut run)?);
                if awaits_reply {
                    simulator.reply(self.reply(std::mem::take(&mut commands), &ptys));
                }
                has_ended = end_on.is_some() && !run.decoder.is_awaiting() || run.view.is_done();
            }
            steering.finish(&mut store, &mut run)
        };
        let outcome = follow();
        drop(simulator);
        let summary = outcome.and(store.finish(run))?;
        if !ptys.is_empty() {
            // Closing a pseudo-terminal discards what its reader has not yet taken.
            sleep(3 * TICK);
        }
        if let Some(name) = end_on.filter(|_| !has_ended) {
            let warning =
                Severity::Warning.notice(format!("the run ended before any event `{name}`"));
            let warning = warning.help("check the name, or pass a longer --duration");
            view.show(&warning.into()).map_err(Error::View)?;
        }
        Ok(summary)
    }

    fn cabled(&self) -> impl Iterator<Item = (SourceId, &Node)> {
        self.network.nodes.iter().filter_map(|node| Some((node.source?, node)))
    }

    fn preamble(&self, plan: &Plan) -> Vec<Entry> {
        let opened = self.cabled().map(|(source, node)| {
            Control::Opened(Opened {
                source,
                name: format!("node {}", node.id),
                baud: Some(node.baud),
                node: Some(node.id),
                least_delay_ns: delays::on_cables(plan),
            })
        });
        let controls =
            opened.chain(delays::nodes(&self.network)).chain(self.network.probes.iter().cloned());
        let options = Options {
            radio: delays::traces_by_radio(&self.network),
            radio_delay_ns: self.options.radio_delay_ns.or(delays::by_radio(plan)),
            ..self.options.clone()
        };
        run::preamble(None, &options, controls, &self.network.images)
    }

    fn entry(&self, report: Report) -> Option<Entry> {
        let (time_ns, content) = match report {
            Report::Bytes { mote, time_ns, bytes } => {
                let source = self.network.nodes.get(mote as usize)?.source?;
                (time_ns, Content::Bytes { source, bytes })
            }
            Report::Probe { mote, time_ns, cycle: cycles, point: id, bytes } => {
                let node = self.network.nodes.get(mote as usize)?.id;
                (time_ns, Content::Probe(Hit { node, id, time_ns, cycles, bytes }))
            }
            Report::Progress { time_ns } | Report::Finished { time_ns } => (time_ns, Content::Tick),
            Report::Crashed { mote, time_ns, address } => {
                let (node, seconds) =
                    (self.network.nodes.get(mote as usize)?.id, time_ns as f64 / 1e9);
                let message =
                    format!("node {node} crashed at {seconds:.6} s, at address {address:#x}");
                (time_ns, Content::Control(Control::Warning { message }))
            }
            _ => return None,
        };
        Some(Entry { time: Duration::from_nanos(time_ns), content })
    }

    /// The commands, and as much of what was written to each pseudo-terminal as a tick can carry.
    fn reply(&self, mut outgoing: Vec<Outgoing>, ptys: &[Pty]) -> Reply {
        for ((source, node), pty) in self.cabled().zip(ptys) {
            let bytes = pty.take((f64::from(node.baud) / 10.0 * TICK.as_secs_f64()) as usize);
            outgoing.extend((!bytes.is_empty()).then_some((source, bytes)));
        }
        let transmissions = outgoing.into_iter().filter_map(|(source, bytes)| {
            let mut nodes = (0..).zip(&self.network.nodes);
            let (mote, node) = nodes.find(|(_, node)| node.source == Some(source))?;
            Some(Transmission { mote, baud: node.baud, bytes })
        });
        Reply(transmissions.collect())
    }

    fn open_ptys(&self) -> Result<Vec<Pty>, Error> {
        let wanted = self.cabled().filter(|_| matches!(self.pace, Pace::Pty { .. }));
        wanted.map(|_| Pty::open().map_err(Error::Pty)).collect()
    }

    fn offer(&self, ptys: &[Pty], view: &mut dyn View, stop: &AtomicBool) -> io::Result<()> {
        self.cabled().zip(ptys).try_for_each(|((_, node), pty)| view.port(node.id, &pty.path))?;
        view.pause()?;
        if self.pace == (Pace::Pty { wait: true }) {
            view.show(&Severity::Note.notice("waiting until each port is opened").into())?;
            while !ptys.iter().all(Pty::has_reader) && !stop.load(Ordering::Relaxed) {
                sleep(TICK / 10);
            }
            // The reader may still be setting its port up, which can discard input.
            sleep(TICK);
        }
        Ok(())
    }
}

/// With pseudo-terminals, the events are for their readers.
struct OnlyNotices<'a>(&'a mut dyn View);

impl View for OnlyNotices<'_> {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        if matches!(output, Output::Notice(_)) { self.0.show(output) } else { Ok(()) }
    }

    fn pause(&mut self) -> io::Result<()> {
        self.0.pause()
    }

    fn port(&mut self, node: u16, path: &str) -> io::Result<()> {
        self.0.port(node, path)
    }
}

#[cfg(not(unix))]
struct Pty {
    path: String,
}

#[cfg(not(unix))]
impl Pty {
    fn open() -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn has_reader(&self) -> bool {
        false
    }

    fn send(&self, _: &[u8]) {}

    fn take(&self, _: usize) -> Vec<u8> {
        Vec::new()
    }
}
