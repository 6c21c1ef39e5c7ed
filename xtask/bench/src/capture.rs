//! A capture of any size, of ports that are all full.

use crate::traffic::{self, BATCH, BATCHES_A_TICK, BAUD, Line};
use motetrace_bridge::{Content, Control, Entry, Opened, Options};
use motetrace_events::Output;
use motetrace_lab::Talker;
use motetrace_pipeline::{Destination, View};
use std::io;
use std::path::Path;
use std::time::Duration;
use xtask::Result;

const PORTS: u16 = 16;

/// Records full ports in one file until the run's length and the file's size are enough, and gives that length.
pub fn make(path: &Path, is_enough: impl Fn(Duration, u64) -> bool) -> Result<Duration> {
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

    let has_room = |batch: &u32| {
        !batch.is_multiple_of(100)
            || path.metadata().is_ok_and(|m| !is_enough(BATCH * *batch, m.len()))
    };
    let mut length = Duration::ZERO;
    let entries = (1..).take_while(has_room).flat_map(|batch| {
        length = BATCH * batch;
        let bytes = (0..)
            .zip(&mut lines)
            .map(|(source, line)| Content::Bytes { source, bytes: line.take(length) });
        let contents = bytes.chain((batch % BATCHES_A_TICK == 0).then_some(Content::Tick));
        Vec::from_iter(contents.map(|content| Entry { time: length, content }))
    });
    let destination = Destination { path: path.into(), overwrite: true, rotation: None };
    motetrace_pipeline::record(&preamble, entries, &destination, &mut Unseen)?;
    Ok(length)
}

struct Unseen;

impl View for Unseen {
    fn show(&mut self, _: &Output) -> io::Result<()> {
        Ok(())
    }
}
