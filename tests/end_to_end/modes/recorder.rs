//! The flight recorder.

use super::{load, program};
use crate::books::{audit, integer, names};
use crate::ms;
use motetrace_events::{Kind, Place};
use motetrace_lab::{Firmware, Recording, Trace, simulate};
use std::ops::Range;
use xtask::c::Build;

const TRIGGERS: u16 = 0;
const BURSTS: u16 = 1;
const SILENCES: u16 = 2;
const HANGS: u16 = 3;
const OUTRUNS_THE_LINK: u16 = 4;
const LOOPS: u16 = 5;

fn recorder() -> Build {
    program("recorder").with("MODE", "recorder")
}

/// Each with its ring's size.
fn variants() -> impl Iterator<Item = (Firmware, usize)> {
    let variants = [
        (recorder(), 256),
        (recorder().with("RING", 64), 64),
        (recorder().with("RING", 1024).board("iris"), 1024),
        (recorder().board("mega2560"), 256),
        (recorder().with("TRANSPORT", "polled").board("uno"), 256),
    ];
    variants.into_iter().map(|(build, ring)| (load(build), ring))
}

/// The stretches of consecutive records that arrived.
fn stretches(trace: &Trace) -> Vec<Range<i128>> {
    let mut stretches = Vec::<Range<i128>>::new();
    for seq in trace.events().filter(|event| !event.values.is_empty()).map(|e| integer(e, "seq")) {
        match stretches.last_mut() {
            Some(last) if last.end == seq => last.end += 1,
            _ => stretches.push(seq..seq + 1),
        }
    }
    stretches
}

/// Records take 5 bytes, and each sixteenth 10.
#[track_caller]
fn assert_holds_the_last(stretch: &Range<i128>, end: i128, ring: usize) {
    let bytes: usize = stretch.clone().map(|seq| if seq % 16 == 3 { 10 } else { 5 }).sum();
    assert!(stretch.end == end && bytes + 10 > ring / 4 * 3, "{stretch:?} in {ring} bytes");
}

#[test]
fn it_is_silent_until_a_trigger_and_then_sends_the_last_records() {
    for (firmware, ring) in variants() {
        let recording = firmware.run(TRIGGERS, ms(2200)).unwrap();
        let trace = audit(&firmware, &recording);
        let [first, second] = &stretches(&trace)[..] else { panic!("{:?}", stretches(&trace)) };
        assert_holds_the_last(first, 300, ring);
        assert_holds_the_last(second, 600, ring);
        assert!(trace.gaps().all(|gap| gap.place == Place::Mote));
        let recording_time = ms(20)..firmware.time_at(recording.marked(0).next().unwrap().cycles);
        assert!(!recording.arrivals.iter().any(|(time, _)| recording_time.contains(time)));
    }
}

#[test]
fn it_keeps_the_last_records_of_a_burst_with_interrupts_off() {
    for (firmware, ring) in variants() {
        let trace = audit(&firmware, &firmware.run(BURSTS, ms(400)).unwrap());
        let [stretch] = &stretches(&trace)[..] else { panic!("{:?}", stretches(&trace)) };
        assert_holds_the_last(stretch, 300, ring);
    }
}

#[test]
fn old_records_keep_their_times_across_silences() {
    for (firmware, _) in variants() {
        let recording = firmware.run(SILENCES, ms(2200)).unwrap();
        let trace = audit(&firmware, &recording);
        let events = trace.items.iter().filter(|item| matches!(item.kind, Kind::Event(_)));
        assert!(events.clone().count() >= 3);
        for (item, &cycle) in events.rev().zip(recording.emitted.iter().rev()) {
            assert!(item.time.unwrap().abs_diff(firmware.time_at(cycle)) < ms(8), "{item:?}");
        }
    }
}

#[test]
fn a_mote_that_outruns_the_link_goes_back_to_recording() {
    for (firmware, ring) in variants() {
        let trace = audit(&firmware, &firmware.run(OUTRUNS_THE_LINK, ms(1800)).unwrap());
        assert_holds_the_last(stretches(&trace).last().unwrap(), 5300, ring);
        assert!(trace.events().count() < ring, "{:?}", stretches(&trace));
    }
}

/// Checks that all records of the first boot come before the second, and gives the trace.
#[track_caller]
fn after_the_watchdog(firmware: &Firmware, recording: &Recording) -> Trace {
    let trace = Trace::decode(firmware, &recording.arrivals);
    let boots = trace.items.iter().filter_map(|item| match &item.kind {
        Kind::Boot(boot) => Some((boot.number, boot.causes.concat())),
        _ => None,
    });
    let boots = Vec::from_iter(boots);
    assert_eq!(boots, [(1, "power-on".into()), (2, "watchdog".into())], "{:?}", firmware.path);
    assert_eq!(names(&trace).last(), Some(&"recovered"));
    assert!(trace.events().all(|e| e.boot == Some(1 + u32::from(e.point.name == "recovered"))));
    assert_eq!((&*trace.notices, trace.summary.damaged_frames), (&[][..], 0));
    trace
}

#[test]
fn a_watchdog_reset_sends_the_records_of_the_boot_that_hung() {
    for (firmware, ring) in variants() {
        let recording = firmware.run(HANGS, ms(1000)).unwrap();
        let trace = after_the_watchdog(&firmware, &recording);
        assert_holds_the_last(&stretches(&trace)[0], 300, ring);
        let totals = trace.summary.total();
        assert_eq!((totals.events + totals.dropped, totals.lost), (301, 0));
    }
}

#[test]
fn a_long_start_survives_the_watchdog_that_runs_on_after_its_reset() {
    let firmware = load(recorder().board("iris").flag("-DMOTETRACE_FUNCTIONS"));
    after_the_watchdog(&firmware, &firmware.run(HANGS, ms(1000)).unwrap());
}

#[test]
fn a_reset_inside_the_library_costs_at_most_the_record_under_way() {
    let firmware = load(recorder());
    let motes = (LOOPS..LOOPS + 200).map(|node| firmware.mote(node).unwrap());
    for recording in simulate(motes.collect(), ms(200)).unwrap() {
        let trace = after_the_watchdog(&firmware, &recording);
        let (emitted, totals) = (recording.emitted.len() as u64, trace.summary.total());
        let [stretch] = &stretches(&trace)[..] else { panic!("{:?}", stretches(&trace)) };
        assert!(emitted - 1 - stretch.end as u64 <= 1 && stretch.clone().count() > 30);
        assert!((emitted - 2..=emitted).contains(&(totals.events + totals.dropped)), "{totals:?}");
    }
}

#[test]
fn what_ram_holds_after_a_power_cut_is_not_sent() {
    let firmware = load(recorder());
    let mut mote = firmware.mote(TRIGGERS).unwrap();
    mote.power_cuts_ns = vec![200_000_000];
    let trace = Trace::decode(&firmware, &simulate(vec![mote], ms(400)).unwrap()[0].arrivals);
    let totals = trace.summary.total();
    assert_eq!((totals.boots, totals.events, &*trace.notices), (2, 0, &[][..]));
}

#[test]
fn no_mark_is_written_over_records_when_the_head_has_gone_round_exactly() {
    let firmware = load(program("lap").with("MODE", "recorder"));
    let motes = (1..60).map(|node| firmware.mote(node).unwrap());
    let laps = simulate(motes.collect(), ms(400)).unwrap().into_iter().filter(|recording| {
        let trace = audit(&firmware, recording);
        let totals = trace.summary.total();
        assert_eq!((totals.events + totals.dropped, totals.lost), (53, 0));
        stretches(&trace).len() == 1 && names(&trace).ends_with(&["count", "tick", "tick"])
    });
    assert!(laps.count() > 10);
}
