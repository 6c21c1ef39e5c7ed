//! A week of one mote whose clock drifts.

use super::{load, program};
use motetrace_events::Kind;
use motetrace_lab::{Trace, simulate};
use std::time::Duration;
use xtask::c::Build;

const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Each record must be counted at its place, or have its true time within its bound.
fn live_through_a_week(build: Build, naps: u16) {
    let firmware = load(build);
    let mut mote = firmware.mote(naps).unwrap();
    (mote.drift.cpu_ppm, mote.drift.crystal_ppm) = (40.0, -30.0);
    let recording = simulate(vec![mote], WEEK).unwrap().remove(0);
    let trace = Trace::decode(&firmware, &recording.arrivals);
    let (mut index, mut worst) = (0, Duration::ZERO);
    for item in &trace.items {
        match &item.kind {
            Kind::Gap(gap) => index += gap.lost.unwrap() as usize,
            Kind::Event(_) => {
                let truth = recording.emitted_at[index];
                let error = item.time.unwrap().abs_diff(truth);
                assert!(error <= item.error.unwrap(), "{item:?} was at {truth:?}");
                (index, worst) = (index + 1, worst.max(error));
            }
            _ => {}
        }
    }
    let totals = trace.summary.total();
    println!("{totals:?}; the worst time is off by {worst:?}");
    assert!(recording.emitted_at[index..].iter().all(|at| WEEK - *at < Duration::from_secs(1)));
    assert_eq!((totals.boots, totals.lost, trace.summary.damaged_frames), (1, 0, 0));
    assert!(totals.events > 1 << 16 && totals.dropped > 1 << 16 && trace.notices.is_empty());
}

#[test]
#[ignore = "it takes minutes"]
fn a_week_on_the_cpus_clock_passes_32_bits_of_ticks_129_times() {
    live_through_a_week(program("week"), 3000);
}

#[test]
#[ignore = "it takes a minute"]
fn a_week_in_power_save() {
    live_through_a_week(program("week").with("CLOCK", "crystal").with("PRESCALER", 128), 300);
}
