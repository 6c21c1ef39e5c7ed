//! How much sooner one minute of a large capture is read than all of it.

use crate::release;
use crate::report::{Limit, OURS, Row};
use crate::traffic::{self, BAUD, Line};
use motetrace_bridge::{Content, Control, Entry, Opened, Options};
use motetrace_events::Output;
use motetrace_lab::Talker;
use motetrace_pipeline::{Destination, View};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};
use xtask::Result;

pub const LIMITS: &[Limit] =
    &[("percent_of_all", "minute", 1.0), ("percent_of_all", "killed", 1.0)];

const PORTS: u16 = 16;
/// As an FTDI adapter delivers.
const BATCH: Duration = Duration::from_millis(16);
const BATCHES_A_TICK: u32 = 6;

pub fn measure(gigabytes: f64) -> Result<Vec<Row>> {
    let folder = release::scratch()?;
    let path = folder.path().join("run.mcap");
    eprintln!("making a capture of {gigabytes} GB");
    let (length, size) = (make(&path, (gigabytes * 1e9) as u64)?, path.metadata()?.len());
    let row = |metric, case, value| Row { subject: OURS, metric, case, value };
    let mut rows = vec![
        row("gigabytes", "all", size as f64 / 1e9),
        row("hours", "all", length.as_secs_f64() / 3600.0),
    ];
    let [since, until] = [0, 60].map(|seconds| (length.as_secs() * 2 / 3 + seconds).to_string());
    let window = ["--since", &since, "--until", &until];
    let mut all = None;
    for (case, options) in [("all", &[][..]), ("minute", &window), ("killed", &window)] {
        eprintln!("replaying: {case}");
        if case == "killed" {
            std::fs::File::options().write(true).open(&path)?.set_len(size / 10 * 9)?;
        }
        // Nothing is printed, which favours reading all. A killed capture has its warning.
        let mut command = release::motetrace();
        command.arg("replay").arg(&path).args(options).args(["--node", "0", "--name", "tick"]);
        let start = Instant::now();
        let cost = release::finish(command.spawn()?, &["cut short", "no event matched"])?;
        let seconds = start.elapsed().as_secs_f64();
        rows.extend([
            row("seconds", case, seconds),
            row("cpu_seconds", case, cost.cpu_seconds),
            row("peak_mb", case, cost.peak_mb),
            row("percent_of_all", case, 100.0 * seconds / *all.get_or_insert(seconds)),
        ]);
    }
    Ok(rows)
}

/// Records full ports in one file until that has this size, and gives the run's length.
fn make(path: &Path, size: u64) -> Result<Duration> {
    let firmware = traffic::firmware()?;
    let lines = (0..PORTS).map(|node| Ok(Line::new(Talker::new(&firmware, "send", node)?)));
    let mut lines = lines.collect::<Result<Vec<_>>>()?;
    let run = Control::Run { start_utc_ns: None, options: Options::default() };
    let opened = (0..PORTS).map(|source| {
        let name = format!("port {source}");
        Control::Opened(Opened { source, name, baud: Some(BAUD), ..Opened::default() })
    });
    let table = firmware
        .image
        .table
        .iter()
        .map(|table| Content::Table { name: "elf".into(), bytes: table.bytes().into() });
    let preamble = [run].into_iter().chain(opened).map(Content::Control).chain(table);
    let preamble = Vec::from_iter(preamble.map(|content| Entry { time: Duration::ZERO, content }));

    let has_room =
        |batch: &u32| !batch.is_multiple_of(1000) || path.metadata().is_ok_and(|m| m.len() < size);
    let mut length = Duration::ZERO;
    let entries = (1..).take_while(has_room).flat_map(|batch| {
        length = BATCH * batch;
        let bytes = (0..)
            .zip(&mut lines)
            .map(|(source, line)| Content::Bytes { source, bytes: line.take(length) });
        let contents = bytes.chain((batch % BATCHES_A_TICK == 0).then_some(Content::Tick));
        Vec::from_iter(contents.map(|content| Entry { time: length, content }))
    });
    let destination = Destination { path: path.into(), overwrite: false, rotation: None };
    motetrace_pipeline::record(&preamble, entries, &destination, &mut Unseen)?;
    Ok(length)
}

struct Unseen;

impl View for Unseen {
    fn show(&mut self, _: &Output) -> io::Result<()> {
        Ok(())
    }
}
