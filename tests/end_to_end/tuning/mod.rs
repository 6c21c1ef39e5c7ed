//! What makes the mote fast must keep it right: the inline form, the shortcuts, and short locks.

mod locks;

use crate::books::{audit, balance, integer, names};
use crate::{built_c, ms};
use motetrace_lab::{Trace, simulate};
use motetrace_sim_messages::ForcedInterrupt;
use xtask::c::Build;

fn busy_at_each_third_instruction(ring: u16, vector: u8, name: &str) {
    let build = Build::new("tests/end_to_end/tuning/busy.c").with("BAUD", 921_600);
    let firmware = built_c(build.with("RING", ring));
    let calm = firmware.run(0, ms(30)).unwrap();
    let trace = audit(&firmware, &calm);
    assert!(trace.events().map(|event| integer(event, "count")).eq(0..60));
    let mote = firmware.mote(0).unwrap();
    // The first frames, before the link counts as busy, are like those of `interrupts.rs`.
    let end = calm.marked(0).next().unwrap().interruptible;
    for batch in Vec::from_iter((end / 2..end).step_by(3)).chunks(500) {
        let motes = batch.iter().map(|&at| {
            let mut mote = mote.clone();
            mote.instruments.interrupt = Some(ForcedInterrupt { vector, at });
            mote
        });
        for (at, recording) in batch.iter().zip(simulate(motes.collect(), ms(30)).unwrap()) {
            let trace = Trace::decode(&firmware, &recording.arrivals);
            assert_eq!(balance(&trace, &recording.emitted, 8), Ok(()), "at {at}");
            let faults = (trace.summary.damaged_frames, trace.gaps().count());
            assert_eq!(faults, (0, 0), "at {at}");
            assert!(names(&trace).contains(&name), "at {at}: {:?}", names(&trace));
        }
    }
}

#[test]
fn a_busy_link_bears_a_trace_point_and_a_panic_at_each_third_instruction() {
    busy_at_each_third_instruction(256, 1, "intruder");
    busy_at_each_third_instruction(256, 2, "panic");
}

#[test]
fn so_does_a_large_ring_whose_trace_points_move_the_limit() {
    busy_at_each_third_instruction(512, 1, "intruder");
}
