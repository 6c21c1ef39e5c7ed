//! The clock against models of links, whose truth it never sees.

use super::*;
use fastrand::Rng;

const MS: f64 = 1e6;
const SECOND: f64 = 1e9;
const CABLE: Delay = Delay { least_ns: 1_500_000, queue_ns: 0, radio: false };
const RADIO: Delay = Delay { least_ns: 100_000_000, queue_ns: 0, radio: true };
const FRAME: f64 = 3.5 * MS;

struct Outcome {
    at: f64,
    error: f64,
    bound: f64,
}

/// Each frame has one record, made up to `waits` before it. `delay` gets the time at which it leaves.
fn run(
    seed: u64,
    link: Delay,
    truth: impl Fn(f64) -> f64,
    frames: impl Iterator<Item = f64>,
    waits: f64,
    delay: impl Fn(f64, &mut Rng) -> f64,
) -> Vec<Outcome> {
    let (mut clock, mut random) = (Clock::default(), Rng::with_seed(seed));
    let mut record = 0.0;
    let outcomes = frames.map(|mote| {
        let began = (truth(mote) + delay(truth(mote), &mut random)) as Nanos;
        clock.observe(mote, Arrival { began, length: FRAME as Nanos, link });
        record = (mote - waits * random.f64()).max(record);
        let Estimate { time, error } = clock.map(record, 0);
        Outcome { at: mote, error: time as f64 - truth(record), bound: error.unwrap() as f64 }
    });
    outcomes.collect()
}

fn drifting(seed: u64, ppm: f64) -> impl Fn(f64) -> f64 {
    move |mote| (5.0 + seed as f64 * 0.0123) * SECOND + mote * (1.0 + ppm / 1e6)
}

fn periodic(period: f64, jitter: f64, seconds: f64) -> impl Iterator<Item = f64> {
    let mut random = Rng::with_seed(period as u64);
    let count = (seconds * SECOND / period) as u32;
    (1..count).map(move |n| f64::from(n) * period + jitter * random.f64())
}

/// A frame that the timer cuts in two shows when it began. Then USB takes 1 to 1.3 ms.
fn batched(leaves: f64, random: &mut Rng) -> f64 {
    (BATCH_NS - leaves % BATCH_NS - FRAME).max(0.0) + MS * (1.0 + 0.3 * random.f64())
}

fn scattered(_: f64, random: &mut Rng) -> f64 {
    BATCH_NS * random.f64()
}

fn share(outcomes: &[Outcome], holds: impl Fn(&Outcome) -> bool) -> f64 {
    outcomes.iter().filter(|outcome| holds(outcome)).count() as f64 / outcomes.len() as f64
}

#[track_caller]
fn assert_bounded(outcomes: &[Outcome], case: &str) {
    let within = share(outcomes, |outcome| outcome.error.abs() <= outcome.bound);
    assert!(within >= 0.999, "{case}: {within}");
}

#[test]
fn ten_frames_a_second_give_a_millisecond_whatever_the_drift() {
    for ppm in [-100.0, 0.0, 100.0, 5000.0] {
        let seeded = |seed| {
            let frames = periodic(100.0 * MS, 9.0 * MS, 150.0);
            run(seed, CABLE, drifting(seed, ppm), frames, 9.0 * MS, scattered)
        };
        let mut outcomes = Vec::from_iter((0..20).flat_map(seeded));
        assert_bounded(&outcomes, &format!("{ppm} ppm"));
        outcomes.retain(|outcome| outcome.at > 30.0 * SECOND);
        assert!(share(&outcomes, |outcome| outcome.error.abs() < MS) >= 0.99, "{ppm} ppm");
        assert!(share(&outcomes, |outcome| outcome.bound < 3.0 * MS) > 0.5, "{ppm} ppm");
    }
}

#[test]
fn the_bound_holds_at_any_rate_and_in_step_with_the_adapter() {
    for period in [10.0, 96.0, 100.0, 1000.0, 2000.0, 4000.0] {
        for (ppm, jitter) in [(0.0, 0.0), (20.0, 0.0), (-100.0, 0.0), (100.0, 9.0), (-5000.0, 9.0)]
        {
            let seeded = |seed| {
                let frames = periodic(period * MS, jitter * MS, (period * 0.4).max(20.0));
                run(seed, CABLE, drifting(seed, ppm), frames, 9.0 * MS, batched)
            };
            let outcomes = Vec::from_iter((0..20).flat_map(seeded));
            assert_bounded(&outcomes, &format!("each {period} ms, {ppm} ppm"));
        }
    }
}

#[test]
fn the_bound_holds_over_a_radio_whose_route_changes_and_whose_packets_are_retried() {
    let delay = |leaves: f64, random: &mut Rng| {
        let hops = 1 + (leaves / (100.0 * SECOND)) as u32 * 3 % 5;
        let retried = if random.f64() < 0.2 { 500.0 * random.f64() } else { 0.0 };
        (retried + (0..hops).map(|_| 5.0 + 10.0 * random.f64()).sum::<f64>()) * MS
    };
    for period in [2.0, 16.0] {
        let seeded = |seed| {
            let frames = periodic(period * SECOND, SECOND, 900.0);
            run(seed, RADIO, drifting(seed, 100.0), frames, 5.0 * SECOND, delay)
        };
        let outcomes = Vec::from_iter((0..40).flat_map(seeded));
        assert_bounded(&outcomes, &format!("each {period} s"));
        assert!(share(&outcomes, |outcome| outcome.error.abs() < 80.0 * MS) > 0.9);
    }
}

#[test]
fn a_packet_that_has_waited_for_a_route_does_not_widen_the_bound() {
    let frames = periodic(16.0 * SECOND, SECOND, 400.0)
        .filter(|mote| !(70.0..130.0).contains(&(mote / SECOND)));
    let delay = |leaves: f64, _: &mut Rng| {
        if (69.0..75.0).contains(&(leaves / SECOND)) { 60.0 * SECOND } else { 30.0 * MS }
    };
    let outcomes = run(0, RADIO, drifting(0, 40.0), frames, 0.0, delay);
    assert_bounded(&outcomes, "stale");
    assert!(
        outcomes.iter().all(|outcome| outcome.at < 180.0 * SECOND || outcome.bound < 300.0 * MS)
    );
}

#[test]
fn the_bound_holds_for_a_flight_recorder_whose_clock_wanders_between_bursts() {
    let truth =
        |mote: f64| SECOND + mote + 20e-6 * 7200.0 * SECOND * (mote / 7200.0 / SECOND).sin();
    let bursts = || {
        let hours = [0.0, 0.1, 1.0, 1.02, 5.0, 24.0].into_iter();
        hours
            .flat_map(|hour| (1..6).map(move |n| hour * 3600.0 * SECOND + f64::from(n) * 30.0 * MS))
    };
    let seeded = |seed| run(seed, CABLE, truth, bursts(), 60.0 * SECOND, batched);
    let outcomes = Vec::from_iter((0..100).flat_map(seeded));
    assert_bounded(&outcomes, "bursts");
    assert!(outcomes.iter().all(|outcome| outcome.error.abs() < 20.0 * MS));
}

#[test]
fn it_recovers_from_stale_bytes_and_from_a_mote_that_has_lost_time() {
    let truth = |mote| mote + if mote > 100.0 * SECOND { 5.071 * SECOND } else { 5.0 * SECOND };
    let stale = |leaves: f64, random: &mut Rng| batched(leaves, random).max(8.0 * SECOND - leaves);
    let outcomes = run(0, CABLE, truth, periodic(100.0 * MS, 9.0 * MS, 200.0), 0.0, stale);
    let settled = |at: f64| (22.0..100.0).contains(&(at / SECOND)) || at > 112.0 * SECOND;
    assert!(outcomes.iter().all(|outcome| !settled(outcome.at) || outcome.error.abs() < 2.0 * MS));
}

#[test]
fn a_correction_hardly_changes_an_interval() {
    let outcomes = run(0, CABLE, drifting(0, 0.0), periodic(MS, 0.0, 2.0), 0.0, scattered);
    assert!(outcomes.windows(2).all(|two| (two[1].error - two[0].error).abs() <= MS / SLEW + 1.0));
    assert!(outcomes[0].error > 10.0 * outcomes[1990].error.abs());
}
