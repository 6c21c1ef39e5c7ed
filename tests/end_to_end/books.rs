//! Holds a trace against the simulator's own list of the records that were emitted.

use motetrace_events::{Event, Kind, Value};
use motetrace_lab::{Firmware, Recording, Trace};
use motetrace_protocol::frame::Frame;
use motetrace_protocol::uart::Deframer;
use std::ops::Range;

/// Decodes a recording of one boot, and checks that it balances.
#[track_caller]
pub fn audit(firmware: &Firmware, recording: &Recording) -> Trace {
    let trace = Trace::decode(firmware, &recording.arrivals);
    if let Err(error) = balance(&trace, &recording.emitted, 8) {
        panic!("{}: {error}", firmware.path.display());
    }
    trace
}

/// Each emitted record must be an event or in a gap, at its place. Each event must have the time
/// of its record, to a tick.
pub fn balance(trace: &Trace, emitted: &[u64], tick_cycles: u64) -> Result<(), String> {
    let (mut index, mut offsets) = (0, None::<(u64, u64)>);
    for item in &trace.items {
        match &item.kind {
            Kind::Gap(gap) => index += gap.lost.ok_or("a gap has no size")? as usize,
            Kind::Event(event) => {
                let truth = emitted.get(index).ok_or("more was decoded than emitted")?;
                // The timer starts some time after the CPU.
                let offset = (truth + 1000).saturating_sub(event.cycles.unwrap());
                let (low, high) = offsets.get_or_insert((offset, offset));
                (*low, *high) = (offset.min(*low), offset.max(*high));
                // A two-byte id reads the timer two cycles later, and the inline form one.
                if *high - *low > tick_cycles + 2 {
                    return Err(format!("record {index} was at cycle {truth}: {item:?}"));
                }
                index += 1;
            }
            _ => {}
        }
    }
    if !trace.items.is_sorted_by_key(|item| item.time) {
        return Err("time goes back".into());
    }
    let totals = trace.summary.total();
    if totals.events + totals.dropped + totals.lost != emitted.len() as u64 || emitted.is_empty() {
        return Err(format!("{} records were emitted: {totals:?}", emitted.len()));
    }
    Ok(())
}

pub fn integer(event: &Event, name: &str) -> i128 {
    match event.arguments().find(|argument| argument.0 == name) {
        Some((_, Value::Integer(value))) => *value,
        _ => panic!("no integer `{name}` in {event:?}"),
    }
}

pub fn names(trace: &Trace) -> Vec<&str> {
    trace.events().map(|event| &*event.point.name).collect()
}

/// Calls `visit` with each frame of an undamaged wire, and where its bytes are.
pub fn each_frame(wire: &[u8], mut visit: impl FnMut(Frame<'_>, Range<usize>)) {
    let (mut deframer, mut start) = (Deframer::default(), 0);
    for (at, &byte) in wire.iter().enumerate() {
        if let Some(frame) = deframer.push(byte) {
            visit(frame.unwrap(), start..at + 1);
            start = at + 1;
        }
    }
}
