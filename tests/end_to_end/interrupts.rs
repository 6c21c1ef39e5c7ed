//! An interrupt at each instruction of the trace points and the drain at which one can come.

use crate::books::{balance, names};
use crate::{built, ms, rig};
use motetrace_lab::{Trace, simulate};
use motetrace_sim_messages::ForcedInterrupt;

const TRACES: u8 = 1;
const PANICS: u8 = 2;
const FLOODS_AND_FLUSHES: u8 = 3;

fn at_each_instruction(mode: &str, vector: u8, check: impl Fn(&[&str]) -> bool) {
    // The recorder's run is longer, and has most of its code in common with the other.
    let step = if mode == "recorder" { 3 } else { 1 };
    // A small ring takes each path soon, and a fast link keeps the polling short.
    let firmware =
        built(rig("interrupted").with("RING", 64).with("BAUD", 921_600).with("MODE", mode));
    let calm = firmware.run(0, ms(40)).unwrap();
    let totals = Trace::decode(&firmware, &calm.arrivals).summary.total();
    let instructions: Vec<u64> = (0..calm.marked(0).next().unwrap().interruptible).collect();
    assert!(totals.dropped > 0 && instructions.len() > 5000, "{totals:?}");
    let mote = firmware.mote(0).unwrap();
    for batch in Vec::from_iter(instructions.into_iter().step_by(step)).chunks(500) {
        let motes = batch.iter().map(|&at| {
            let mut mote = mote.clone();
            mote.instruments.interrupt = Some(ForcedInterrupt { vector, at });
            mote
        });
        for (at, recording) in batch.iter().zip(simulate(motes.collect(), ms(40)).unwrap()) {
            let trace = Trace::decode(&firmware, &recording.arrivals);
            assert_eq!(balance(&trace, &recording.emitted, 8), Ok(()), "at {at}");
            assert!(vector == PANICS || recording.emitted.len() > calm.emitted.len(), "at {at}");
            let faults = (trace.summary.damaged_frames, trace.summary.total().lost);
            assert_eq!((faults, &*trace.notices), ((0, 0), &[][..]), "at {at}");
            assert!(check(&names(&trace)), "at {at}: {:?}", names(&trace));
        }
    }
}

#[test]
fn an_interrupt_that_traces_corrupts_nothing() {
    at_each_instruction("stream", TRACES, |names| names.last() == Some(&"last"));
}

#[test]
fn an_interrupt_that_fills_the_ring_and_flushes_corrupts_nothing() {
    at_each_instruction("stream", FLOODS_AND_FLUSHES, |names| names.len() > 5);
}

#[test]
fn a_panic_sends_all_that_was_recorded_and_its_own_record() {
    at_each_instruction("stream", PANICS, |names| names.last() == Some(&"panic"));
}

#[test]
fn the_flight_recorder_bears_a_flood_and_a_panic_at_each_third_instruction() {
    at_each_instruction("recorder", FLOODS_AND_FLUSHES, |names| names.len() > 5);
    at_each_instruction("recorder", PANICS, |names| names.last() == Some(&"panic"));
}
