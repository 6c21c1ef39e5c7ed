//! What a capture of many full ports costs, and how soon that of a few stamps their bytes.

use crate::release;
use crate::report::{Limit, OURS, Row};
use crate::traffic::{self, Line};
use motetrace_bridge::capture::Reader;
use motetrace_bridge::{Calendar, Content};
use motetrace_lab::{Firmware, Talker};
use rustix::fs::{self, OFlags};
use rustix::pty::{self, OpenptFlags};
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};
use xtask::Result;

pub const LIMITS: &[Limit] = &[
    ("ports_with_loss", "text", 0.0),
    ("ports_with_loss", "jsonl", 0.0),
    ("cores", "text", 1.0),
    ("cores", "jsonl", 1.0),
    ("peak_mb", "text", 200.0),
    ("peak_mb", "jsonl", 200.0),
    ("stamp_delay_us", "median", 500.0),
];

const LENGTH: Duration = Duration::from_secs(60);
/// How often each port delivers. USB adapters do every 1 to 16 ms.
const BATCH: Duration = Duration::from_millis(4);
/// The capture is given this much longer than the ports send.
const AFTERWARDS: Duration = Duration::from_secs(1);

pub fn measure() -> Result<Vec<Row>> {
    let (firmware, mut rows) = (traffic::firmware()?, Vec::new());
    let mut row = |metric, case, value| rows.push(Row { subject: OURS, metric, case, value });
    for format in ["text", "jsonl"] {
        eprintln!("capturing 250 ports for a minute, as {format}");
        let run = Run::new(&firmware, 250, LENGTH, format)?;
        row("ports_with_loss", format, run.ports_with_loss as f64);
        row("cores", format, run.cost.cpu_seconds / LENGTH.as_secs_f64());
        row("peak_mb", format, run.cost.peak_mb);
    }
    let mut delays = Run::new(&firmware, 4, LENGTH / 6, "text")?.delays;
    delays.sort();
    for (case, percent) in [("median", 50), ("99%", 99)] {
        let delay = delays.get(delays.len() * percent / 100).ok_or("nothing was captured")?;
        row("stamp_delay_us", case, delay.as_secs_f64() * 1e6);
    }
    Ok(rows)
}

struct Port {
    near: File,
    name: String,
    line: Line,
    /// Of all bytes that the mote sent, whether or not the port had room.
    sent: DefaultHasher,
}

impl Port {
    fn new(talker: Talker) -> Result<Self> {
        let near = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&near, rustix::io::FdFlags::CLOEXEC)?;
        fs::fcntl_setfl(&near, OFlags::NONBLOCK)?;
        pty::grantpt(&near).and_then(|()| pty::unlockpt(&near))?;
        let name = pty::ptsname(&near, Vec::new())?.into_string()?;
        Ok(Self { near: near.into(), name, line: Line::new(talker), sent: DefaultHasher::new() })
    }
}

struct Run {
    cost: release::Cost,
    ports_with_loss: usize,
    /// From each write to the first port until the stamp of its last byte.
    delays: Vec<Duration>,
}

/// For the first port: how many bytes it had been given after each write, and when that began.
type Writes = Vec<(usize, SystemTime)>;

impl Run {
    fn new(firmware: &Firmware, count: u16, length: Duration, format: &str) -> Result<Self> {
        let ports = (0..count).map(|node| Port::new(Talker::new(firmware, "sample", node)?));
        let (mut ports, folder) = (ports.collect::<Result<Vec<_>>>()?, release::scratch()?);
        let (path, mut command) = (folder.path().join("run.mcap"), release::motetrace());
        command.arg("capture").args(ports.iter().map(|port| &port.name));
        command.args(["--format", format, "--elf"]).arg(&firmware.path).arg("-o").arg(&path);
        let mut capture = command.spawn()?;
        // It announces the ports once they are open.
        let notices = capture.stderr.as_mut().ok_or("no standard error")?;
        BufReader::new(notices).skip_until(b'\n')?;
        let writes = send(&mut ports, length);
        sleep(AFTERWARDS);
        // The capture ends when its ports close.
        let sent = Vec::from_iter(ports.into_iter().map(|port| port.sent.finish()));
        let cost = release::finish(capture, &[])?;
        let (stored, delays) = read(&path, sent.len(), writes)?;
        let ports_with_loss = sent.iter().zip(stored).filter(|(a, b)| **a != b.finish()).count();
        Ok(Self { cost, ports_with_loss, delays })
    }
}

fn send(ports: &mut [Port], length: Duration) -> Writes {
    let (start, mut writes) = (Instant::now(), Writes::new());
    while start.elapsed() < length {
        let round = start.elapsed();
        for (at, port) in ports.iter_mut().enumerate().rev() {
            let bytes = port.line.take(start.elapsed());
            port.sent.write(&bytes);
            if at == 0 && !bytes.is_empty() {
                writes.push((
                    writes.last().map_or(0, |last| last.0) + bytes.len(),
                    SystemTime::now(),
                ));
            }
            // As on a cable, the mote never waits, and what finds no room is gone.
            let _ = port.near.write(&bytes);
        }
        sleep((round + BATCH).saturating_sub(start.elapsed()));
    }
    writes
}

fn read(path: &Path, ports: usize, writes: Writes) -> Result<(Vec<DefaultHasher>, Vec<Duration>)> {
    let (mut stored, mut delays) = (vec![DefaultHasher::new(); ports], Vec::new());
    let (mut calendar, mut writes, mut count) = (Calendar::default(), writes.iter().peekable(), 0);
    for entry in Reader::new(File::open(path)?)? {
        let entry = entry?;
        calendar.follow(&entry);
        let Content::Bytes { source, bytes } = entry.content else { continue };
        stored[usize::from(source)].write(&bytes);
        count += if source == 0 { bytes.len() } else { 0 };
        let stamp = Duration::from_nanos(calendar.utc_ns(entry.time).unwrap_or_default());
        while let Some((_, written)) = writes.next_if(|write| write.0 <= count) {
            delays.push(
                (SystemTime::UNIX_EPOCH + stamp).duration_since(*written).unwrap_or_default(),
            );
        }
    }
    Ok((stored, delays))
}
