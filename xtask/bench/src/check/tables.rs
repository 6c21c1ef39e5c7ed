//! The CSV files that the checker is timed on.

use fastrand::Rng;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

pub const ROWS: u32 = 1_000_000;
const SEED: u64 = 1;

/// Here nothing replies or beats, so that even the largest bound is broken.
const OUTAGE: Range<u32> = 500_000..600_100;

/// One row for each unit of time. With a bound of 10, each property fails about a thousand times.
pub fn wide(path: &Path) -> io::Result<()> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), Rng::with_seed(SEED));
    writeln!(file, "time,request,reply,erase,write,beat")?;
    let (mut next_call, mut next_erase, mut next_beat, mut waiting) = (1, 2, 3, false);
    for time in 0..ROWS {
        let (request, reply) = (time == next_call && !waiting, time == next_call && waiting);
        if request || reply {
            (next_call, waiting) = (next(time, &mut random), request);
        }
        // The outage begins with a request.
        if reply && next_call == OUTAGE.end {
            next_call = time + 1;
        }
        let (erase, beat) = (time == next_erase, time == next_beat);
        if erase {
            next_erase = time + random.u32(1..=20);
        }
        if beat {
            next_beat = next(time, &mut random);
        }
        let write = random.u32(..1000) == 0;
        writeln!(file, "{time},{request},{reply},{erase},{write},{beat}")?;
    }
    file.flush()
}

/// When a call or a beat comes again: seldom more than 10 rows later.
fn next(time: u32, random: &mut Rng) -> u32 {
    let time = time + if random.u32(..125) == 0 { random.u32(11..=20) } else { random.u32(1..=10) };
    if OUTAGE.contains(&time) { OUTAGE.end } else { time }
}

/// Gives the bound that only a fault breaks.
///
/// In each round every node has one row, in a new order. One row in a thousand is a stray `write` in the place
/// of what was due.
pub fn long(path: &Path, nodes: u32) -> io::Result<u32> {
    const CYCLE: [&str; 4] = ["request", "beat", "reply", "erase"];
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), Rng::with_seed(SEED));
    writeln!(file, "time,node,event,seq")?;
    let mut order = Vec::from_iter(0..nodes);
    for round in 0..ROWS / nodes {
        random.shuffle(&mut order);
        for (time, node) in (round * nodes..).zip(&order) {
            let (seq, place) = ((round + node) / 4, (round + node) % 4);
            let event = if random.u32(..1000) == 0 { "write" } else { CYCLE[place as usize] };
            writeln!(file, "{time},{node},{event},{seq}")?;
        }
    }
    file.flush()?;
    Ok(5 * nodes)
}
