//! Reads ports, stamps what arrives, and writes commands and acks. On Unix one thread reads them all.

use crate::clock::{Clock, Ticker};
use crate::queue::Sender;
use crate::reconnect::Return;
use crate::steering::Outgoing;
use motetrace_bridge::port::{self, Port};
use motetrace_bridge::{Content, Control, Entry, SourceId};
use motetrace_formats::tinyos::Acknowledger;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::sleep;
use std::time::Duration;

/// While this much waits for a disk that is stuck, the bytes stay with the system, which drops them.
const MAX_WAITING_BYTES: usize = 32 << 20;
/// The time allowed for one read, and for asking one port whether it has anything.
///
/// A read costs the same however little it gets. So hundreds of busy ports are read less often,
/// which saves most of the CPU and of the file. A few ports never use up their allowance.
const ALLOWANCE: (Duration, Duration) = (Duration::from_micros(50), Duration::from_micros(1));
/// How much allowance is saved up for a burst.
const SAVINGS: Duration = Duration::from_millis(10);
/// The longest pause, in which the system's 4 kB fill at 2 Mbaud.
const MAX_PAUSE: Duration = Duration::from_millis(15);
/// How soon a port that has returned is read, or a command is written.
const WELCOME: Duration = Duration::from_millis(10);

/// What all listeners of a run have in common.
pub struct Shared<'a> {
    pub clock: Clock,
    /// Ticks are made where bytes are stamped, so that they keep their order behind a slow disk.
    pub ticker: Mutex<Ticker>,
    pub is_over: &'a (dyn Fn() -> bool + Sync),
}

pub struct Listener {
    ports: Vec<Port>,
    sources: Vec<SourceId>,
    /// Whom to tell that a source is gone, for each that can return.
    seekers: HashMap<SourceId, mpsc::Sender<SourceId>>,
    returns: mpsc::Receiver<Return>,
    awaited: usize,
    /// Only in a run that steers.
    commands: Option<mpsc::Receiver<Outgoing>>,
    /// Only in a run that answers TinyOS.
    acknowledgers: Option<HashMap<SourceId, Acknowledger>>,
}

impl Listener {
    pub fn new(returns: mpsc::Receiver<Return>, acks: bool) -> Self {
        let acknowledgers = acks.then(HashMap::new);
        let (ports, sources, seekers) = Default::default();
        Self { ports, sources, seekers, returns, awaited: 0, commands: None, acknowledgers }
    }

    /// Lets it write commands to its ports.
    pub fn take_commands(&mut self) -> mpsc::Sender<Outgoing> {
        let (sender, commands) = mpsc::channel();
        self.commands = Some(commands);
        sender
    }

    /// Takes charge of a source, which may be missing yet.
    pub fn adopt(
        &mut self,
        source: SourceId,
        port: Option<Port>,
        seeker: Option<mpsc::Sender<SourceId>>,
    ) {
        self.seekers.extend(seeker.map(|seeker| (source, seeker)));
        self.add(source, port);
    }

    /// Reads this port, or with none waits for it.
    fn add(&mut self, source: SourceId, port: Option<Port>) {
        match port {
            Some(port) => {
                self.ports.push(port);
                self.sources.push(source);
            }
            None => {
                let seeker = self.seekers.get(&source);
                self.awaited += usize::from(seeker.is_some_and(|to| to.send(source).is_ok()));
            }
        }
    }

    /// Listens until the run is over, or no port is left and none can return.
    pub fn run(mut self, shared: &Shared<'_>, arrivals: &Sender<Entry>) {
        let clock = shared.clock;
        let (mut next_tick, mut spent) = (Duration::ZERO, Duration::ZERO);
        while !(shared.is_over)() && self.ports.len() + self.awaited > 0 {
            if arrivals.load() > MAX_WAITING_BYTES {
                sleep(WELCOME);
                continue;
            }
            let mut entries = self.take_returns(clock);
            let patience = next_tick.saturating_sub(clock.now());
            self.write_commands();
            let expects_news = self.awaited > 0 || self.commands.is_some();
            let patience = if expects_news { patience.min(WELCOME) } else { patience };
            let ready = port::ready(&self.ports, patience);
            let cost = ALLOWANCE.0 * ready.len() as u32 + ALLOWANCE.1 * self.ports.len() as u32;
            spent = spent.max(clock.now().saturating_sub(SAVINGS)) + cost.min(MAX_PAUSE);
            // From the last, since a port that is gone leaves its place to a later one.
            entries.extend(ready.into_iter().rev().filter_map(|at| self.read(at, clock)));
            if clock.now() >= next_tick {
                let mut ticker = shared.ticker.lock().unwrap_or_else(PoisonError::into_inner);
                if clock.now() >= ticker.due() {
                    entries.extend(ticker.tick(clock.now(), clock.present_start_utc_ns()));
                }
                next_tick = ticker.due();
            }
            let weight = entries.iter().map(weight).sum();
            arrivals.send(entries, weight);
            sleep(spent.saturating_sub(clock.now()));
        }
    }

    fn write_commands(&mut self) {
        for (source, bytes) in self.commands.iter().flat_map(mpsc::Receiver::try_iter) {
            if let Some(at) = self.sources.iter().position(|&own| own == source) {
                // The command is tried again, and the next read says whether the port is gone.
                let _ = self.ports[at].send(&bytes);
            }
        }
    }

    /// This is done here, since a mote does not wait for a slow disk.
    fn acknowledge(&mut self, at: usize, bytes: &[u8]) {
        let Some(all) = &mut self.acknowledgers else { return };
        let acks = all.entry(self.sources[at]).or_default().answer(bytes);
        if !acks.is_empty() {
            // The next read says whether the port is gone.
            let _ = self.ports[at].send(&acks);
        }
    }

    fn take_returns(&mut self, clock: Clock) -> Vec<Entry> {
        let mut entries = Vec::new();
        while let Ok(news) = self.returns.try_recv() {
            let control = match news {
                Return::Open(opened, port) => {
                    self.awaited -= 1;
                    self.add(opened.source, Some(port));
                    Control::Opened(opened)
                }
                Return::Refused(error) => Control::Warning { message: error.to_string() },
            };
            entries.push(control.at(clock.now()));
        }
        entries
    }

    fn read(&mut self, at: usize, clock: Clock) -> Option<Entry> {
        let source = self.sources[at];
        match self.ports[at].read() {
            Ok(bytes) if bytes.is_empty() => None,
            Ok(bytes) => {
                let time = clock.now();
                self.acknowledge(at, &bytes);
                Some(Entry { time, content: Content::Bytes { source, bytes } })
            }
            Err(error) => {
                // While it is held open, an adapter that returns cannot have its name back.
                self.ports.swap_remove(at);
                self.sources.swap_remove(at);
                self.acknowledgers.iter_mut().for_each(|all| drop(all.remove(&source)));
                self.add(source, None);
                Some(Control::Closed { source, reason: error.to_string() }.at(clock.now()))
            }
        }
    }
}

fn weight(entry: &Entry) -> usize {
    let bytes = if let Content::Bytes { bytes, .. } = &entry.content { bytes.len() } else { 0 };
    size_of::<Entry>() + bytes
}
