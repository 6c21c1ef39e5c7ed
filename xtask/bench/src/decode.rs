//! Our decoder beside defmt's, on what the two firmwares send for the same records.

use crate::report::{Limit, OURS, Row, SPEED_UP};
use crate::traffic::{BATCH, BATCHES_A_TICK, BAUD};
use crate::workload::{CASES, Run, build, busy_period};
use defmt_decoder::{DecodeError, Table};
use motetrace_bridge::{Content, Control, Decoder, Entry, Opened, Options};
use motetrace_events::{Kind, Output, Summary};
use motetrace_formats::listing::Listing;
use motetrace_lab::Firmware;
use rustix::time::{ClockId, clock_gettime};
use std::hint::black_box;
use std::io::Write;
use std::time::Duration;
use xtask::Result;

pub const LIMITS: &[Limit] =
    &[(SPEED_UP, "none", 5.0), (SPEED_UP, "u16", 5.0), (SPEED_UP, "three", 5.0)];

const DEFMT: &str = "defmt-decoder";
/// The same cases, when each event also becomes a line of text.
const PRINTED: [&str; 3] = ["none printed", "u16 printed", "three printed"];
/// The workload counts its records in 16 bits.
const SECONDS: f64 = 60.0;
const SAMPLES: u32 = 20;

pub fn measure() -> Result<Vec<Row>> {
    let (ours, theirs) = (build(OURS, None)?, build("defmt", None)?);
    let table = Table::parse(&std::fs::read(&theirs.path)?)?.ok_or("defmt's table is missing")?;
    let mut rows = Vec::new();
    for (index, (decoded, printed)) in (0..).zip(CASES.into_iter().zip(PRINTED)) {
        eprintln!("timing: {decoded}");
        // Both emit as often as defmt's link allows.
        let period = busy_period(&theirs, 2 * index)?;
        let [our_run, their_run] =
            [&ours, &theirs].map(|it| Run::new(it, 2 * index, period, SECONDS));
        let (our_run, their_reads) = (our_run?, reads(&their_run?));
        let entries = entries(reads(&our_run));
        for (case, prints) in [(decoded, false), (printed, true)] {
            let mut best = [f64::MAX; 2];
            // In turns, so that a busy second of the machine does not fall on one.
            for _ in 0..SAMPLES {
                let decoder = decoder(&ours)?;
                let samples = [
                    timed(our_run.count, || by_us(decoder, &entries, prints))?,
                    timed(our_run.count, || by_defmt(&table, &their_reads, prints))?,
                ];
                best = [0, 1].map(|subject| best[subject].min(samples[subject]));
            }
            let row = |subject, metric, value| Row { subject, metric, case, value };
            rows.extend([
                row(OURS, "events_a_second", our_run.count / best[0]),
                row(DEFMT, "events_a_second", our_run.count / best[1]),
                row(OURS, SPEED_UP, best[1] / best[0]),
            ]);
        }
    }
    Ok(rows)
}

/// What a USB adapter hands on in each of its batches.
fn reads(run: &Run) -> Vec<Vec<u8>> {
    let mut reads = Vec::<Vec<u8>>::new();
    for (time, bytes) in &run.recording.arrivals {
        let batch = (time.as_nanos() / BATCH.as_nanos()) as usize;
        reads.resize(reads.len().max(batch + 1), Vec::new());
        reads[batch].extend(bytes);
    }
    reads
}

/// As a live capture has them, with their times and the ticks of its clock.
fn entries(reads: Vec<Vec<u8>>) -> Vec<Entry> {
    let entries = (1..).zip(reads).flat_map(|(batch, bytes)| {
        let bytes = (!bytes.is_empty()).then_some(Content::Bytes { source: 0, bytes });
        let contents =
            bytes.into_iter().chain((batch % BATCHES_A_TICK == 0).then_some(Content::Tick));
        contents.map(move |content| Entry { time: BATCH * batch, content })
    });
    entries.collect()
}

/// One that has read its table, as defmt's has.
fn decoder(firmware: &Firmware) -> Result<Decoder> {
    let table = firmware.image.table.as_ref().ok_or("our table is missing")?;
    let table = Content::Table { name: "elf".into(), bytes: table.bytes().into() };
    let port = Opened { name: "port".into(), baud: Some(BAUD), ..Opened::default() };
    let mut decoder = Decoder::new(&Options::default(), Summary::default());
    for content in [table, Content::Control(Control::Opened(port))] {
        decoder.push(&Entry { time: Duration::ZERO, content });
    }
    Ok(decoder)
}

/// The CPU seconds of a decoder, which must find every record.
fn timed(records: f64, decode: impl FnOnce() -> Result<u32>) -> Result<f64> {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime));
    let (start, found, end) = (now()?, decode()?, now()?);
    if f64::from(found) != records {
        return Err(format!("a decoder has found {found} of {records} records").into());
    }
    Ok((end - start).as_secs_f64())
}

fn by_us(mut decoder: Decoder, entries: &[Entry], prints: bool) -> Result<u32> {
    let (mut found, mut listing, mut line) = (0, Listing::new(false), Vec::new());
    let mut take = |output: &Output| -> Result {
        if let Output::Item(item) = black_box(output) {
            found += u32::from(matches!(item.kind, Kind::Event(_)));
            if prints {
                listing.item(&mut line, item)?;
                black_box(&mut line).clear();
            }
        }
        Ok(())
    };
    entries.iter().try_for_each(|entry| decoder.push(entry).iter().try_for_each(&mut take))?;
    decoder.finish().0.iter().try_for_each(take)?;
    Ok(found)
}

fn by_defmt(table: &Table, reads: &[Vec<u8>], prints: bool) -> Result<u32> {
    let (mut found, mut decoder, mut line) = (0, table.new_stream_decoder(), Vec::new());
    for read in reads {
        decoder.received(read);
        loop {
            let frame = match decoder.decode() {
                Err(DecodeError::UnexpectedEof) => break,
                frame => frame?,
            };
            found += 1;
            if prints {
                writeln!(line, "{}", frame.display(false))?;
                black_box(&mut line).clear();
            }
            black_box(&frame);
        }
    }
    Ok(found)
}
