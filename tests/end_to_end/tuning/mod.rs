//! What makes the mote fast must keep it right: the inline form, the shortcuts, and short locks.

use crate::books::{audit, balance, integer, names};
use crate::{built_c, ms};
use motetrace_events::{Kind, Value};
use motetrace_lab::{Trace, simulate};
use motetrace_sim_messages::ForcedInterrupt;
use xtask::c::Build;

const TEXT: &str = "abcdefghijklmnopqrstuvwxyz012345";

fn locks() -> Build {
    Build::new("tests/end_to_end/tuning/locks.c")
}

/// The longest with interrupts off for each kind of record in `locks.c`, less 4 cycles for each
/// argument byte beyond seven. A text's length is one of its bytes.
fn longest_lock(build: Build) -> u64 {
    let firmware = built_c(build);
    let points = (0..).zip([0, 7, 8, 9, 9, 32, 32]);
    let kinds = points.chain([1, 6, 7, 32].map(|length| (256 + length, length + 1)));
    let longest = kinds.map(|(kind, bytes): (u16, u16)| {
        let recording = firmware.run(kind, ms(700)).unwrap();
        let trace = Trace::decode(&firmware, &recording.arrivals);
        assert!(trace.summary.total().dropped > 0 && trace.summary.damaged_frames == 0);
        let arguments = trace.events().flat_map(|event| &event.values);
        for value in arguments {
            assert_eq!(*value, Value::Bytes(TEXT.as_bytes()[..bytes.into()].into()));
        }
        if kind > 256 {
            let expected = &TEXT[..usize::from(kind - 256)];
            let is_it = |kind: &Kind| matches!(kind, Kind::Text(text) if text.text == *expected);
            assert!(trace.items.iter().any(|item| is_it(&item.kind)), "{expected}");
        }
        let longest = recording.marked(1).next().unwrap().longest_interrupts_off;
        longest - 4 * u64::from(bytes.saturating_sub(7))
    });
    longest.max().unwrap()
}

#[test]
fn no_record_holds_interrupts_off_for_more_than_50_cycles_and_4_a_byte_beyond_seven() {
    assert_eq!([locks(), locks().with("FORM", "inline")].map(longest_lock), [50, 50]);
}

#[test]
fn other_chips_and_rings_take_a_few_cycles_more() {
    let builds = [
        locks().board("uno"),
        locks().board("mega2560").with("FORM", "inline"),
        locks().with("RING", 64),
        locks().with("RING", 512),
    ];
    assert_eq!(builds.map(longest_lock), [52, 53, 53, 66]);
}

fn busy_at_each_third_instruction(vector: u8, name: &str) {
    let firmware = built_c(Build::new("tests/end_to_end/tuning/busy.c").with("BAUD", 921_600));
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
    busy_at_each_third_instruction(1, "intruder");
    busy_at_each_third_instruction(2, "panic");
}
