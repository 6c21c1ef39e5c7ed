//! Hands a run on as it goes: to commands, to TCP clients, and to TinyOS's tools.

mod consumer;
mod outlet;
mod packets;
mod target;

pub use target::{Language, Target};

use crate::Error;
use consumer::Consumer;
use motetrace_events::{Notice, Output, Severity};
use motetrace_formats::jsonl;
use outlet::Outlet;
use packets::Tally;
use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};

/// After a run that cannot wait, consumers have so long to take the rest.
const PATIENCE: Duration = Duration::from_secs(3);
/// Each may hold 8 MiB.
const MAX_CONSUMERS: usize = 32;

/// Sends each output to all consumers.
pub struct Forwarder {
    consumers: Vec<Consumer>,
    /// Commands that have stopped reading. How they end is told at the end.
    gone: Vec<Consumer>,
    arrivals: Receiver<Consumer>,
    /// What the servers' threads have to say.
    remarks: Receiver<Notice>,
    has_server: bool,
    packets: Option<Tally>,
    may_wait: bool,
    row: Vec<u8>,
}

/// The thread that reads holds the socket open too, so its end has to be said.
struct Client(TcpStream);

impl io::Write for Client {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // It may be gone already.
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

/// The ways from a server's threads to the run.
#[derive(Clone)]
struct Reception {
    arrivals: Sender<Consumer>,
    remarks: SyncSender<Notice>,
}

/// What a client sends is read and dropped, so that it never blocks.
fn welcome(
    mut stream: TcpStream,
    language: Language,
    Reception { arrivals, remarks }: &Reception,
) -> io::Result<u64> {
    stream.set_nodelay(true)?;
    let name = format!("the client at {}", stream.peer_addr()?);
    // If too many wait, the run has been told enough.
    let warn = |what, help| {
        _ = remarks.try_send(Severity::Warning.notice(format!("{name} {what}")).help(help))
    };
    if let Language::Packets(version) = language {
        target::greet(&mut stream, version).inspect_err(|_| {
            let help =
                "sf:PORT is for the tools of TinyOS 2.x, sf1:PORT for 1.x, and tcp:PORT for JSONL";
            warn("has not greeted as this SerialForwarder's clients do, and gets nothing", help);
        })?;
    }
    let outlet = Outlet::new(Client(stream.try_clone()?))?;
    arrivals
        .send(Consumer::new(name.clone(), language, outlet, None))
        .map_err(|_| io::ErrorKind::BrokenPipe)?;
    stream.read_exact(&mut [0])?;
    if language != Language::Jsonl {
        let help =
            "to send to motes, let TinyOS's own sf hold the port, and capture sf://HOST:PORT";
        warn("sends packets, which are dropped and reach no mote", help);
    }
    io::copy(&mut stream, &mut io::sink())
}

fn serve(listener: TcpListener, language: Language, reception: Reception) {
    for stream in listener.incoming() {
        let reception = reception.clone();
        let spawn = |stream| {
            std::thread::Builder::new().spawn(move || welcome(stream, language, &reception))
        };
        // As when no descriptor is left.
        if stream.and_then(spawn).is_err() {
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Forwarder {
    /// Listens, and starts the commands. If it `may_wait`, a slow consumer slows the run down and
    /// misses nothing.
    pub fn open(targets: &[Target], may_wait: bool, tell: fn(&Notice)) -> Result<Self, Error> {
        let ((arrive, arrivals), (remark, remarks)) =
            (mpsc::channel(), mpsc::sync_channel(MAX_CONSUMERS));
        let (reception, packets) =
            (Reception { arrivals: arrive, remarks: remark }, Tally::of(targets));
        let (consumers, gone, row) = Default::default();
        let mut forwarder =
            Self { consumers, gone, arrivals, remarks, has_server: false, packets, may_wait, row };
        for target in targets {
            let opened = forwarder.add(target, reception.clone(), tell);
            opened.map_err(|cause| Error::Forward(target.to_string(), cause))?;
        }
        Ok(forwarder)
    }

    fn add(&mut self, target: &Target, reception: Reception, tell: fn(&Notice)) -> io::Result<()> {
        match *target {
            Target::Command(ref line) => {
                let mut child = target::start(line)?;
                let outlet = Outlet::new(child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?)?;
                self.consumers.push(Consumer::new(
                    target.to_string(),
                    Language::Jsonl,
                    outlet,
                    Some(child),
                ));
            }
            Target::Server(language, ref address) => {
                let listener = TcpListener::bind(address)?;
                let what = if language == Language::Jsonl { "JSONL" } else { "packets" };
                tell(
                    &Severity::Note.notice(format!("serving {what} on {}", listener.local_addr()?)),
                );
                std::thread::Builder::new().spawn(move || serve(listener, language, reception))?;
                self.has_server = true;
            }
        }
        Ok(())
    }

    /// If it listens, waits for a first client.
    pub fn wait_for_client(&mut self, tell: fn(&Notice)) {
        if self.has_server {
            tell(&Severity::Note.notice("waiting for a client"));
            self.consumers.extend(self.arrivals.recv());
        }
    }

    /// Never waits, unless it was opened so. Gives what has gone wrong with any consumer.
    pub fn take(&mut self, output: &Output) -> Vec<Notice> {
        let unserved = self.packets.as_mut().and_then(|tally| tally.take(output));
        self.send(output).into_iter().chain(unserved).chain(self.remarks.try_iter()).collect()
    }

    /// Gives a warning if a command has stopped reading.
    fn send(&mut self, output: &Output) -> Option<Notice> {
        let room = MAX_CONSUMERS.saturating_sub(self.consumers.len());
        self.consumers.extend(Vec::from_iter(self.arrivals.try_iter()).into_iter().take(room));
        self.row.clear();
        // A vector takes anything.
        let _ = match output {
            _ if self.consumers.is_empty() => return None,
            Output::Item(item) => jsonl::item(&mut self.row, item),
            Output::Alarm(alarm) => jsonl::alarm(&mut self.row, alarm),
            Output::Anomaly(anomaly) => jsonl::anomaly(&mut self.row, anomaly),
            Output::Notice(_) | Output::Fact(_) | Output::Progress(_) => return None,
        };
        for consumer in &mut self.consumers {
            match consumer.language {
                Language::Jsonl => consumer.offer(output, &self.row, self.may_wait),
                Language::Packets(version) => packets::encode(output, version)
                    .into_iter()
                    .for_each(|it| consumer.offer(output, &it, self.may_wait)),
            }
        }
        let gone =
            self.consumers.swap_remove(self.consumers.iter().position(|it| it.outlet.has_ended())?);
        // Clients come and go.
        gone.child.as_ref()?;
        let warning = Severity::Warning
            .notice(format!("{} has stopped reading, and the run goes on", gone.name));
        self.gone.push(gone);
        Some(warning)
    }

    /// Sends the summary's row, and gives what went wrong with any consumer.
    pub fn finish(mut self, summary: &[u8]) -> Vec<Notice> {
        self.consumers.extend(self.arrivals.try_iter());
        for consumer in &mut self.consumers {
            consumer.send(if consumer.language == Language::Jsonl { summary } else { &[] });
            consumer.outlet.close();
        }
        let deadline = (!self.may_wait).then(|| Instant::now() + PATIENCE);
        let troubles =
            self.consumers.into_iter().chain(self.gone).flat_map(|it| it.finish(deadline));
        troubles
            .chain(self.remarks.try_iter())
            .chain(self.packets.and_then(Tally::finish))
            .collect()
    }
}
