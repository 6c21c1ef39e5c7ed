//! The times of cabled nodes behind USB adapters, against the truth. With `--nocapture`, these
//! tests print the figures that the manual gives.

use super::{describe, record};
use crate::program::Folder;
use xtask::c::Build;

const NETWORK: &str = "serial_latency = '16ms'\nnode = [{ id = 0, drift_ppm = 100 }, \
    { id = 1, drift_ppm = -100 }, { id = 2, drift_ppm = 100, serial_latency = '1ms' }]";

/// In milliseconds.
struct Outcome {
    truth: f64,
    error: f64,
    bound: f64,
}

fn outcomes(build: Build, period: u32, seconds: u64) -> Vec<Outcome> {
    let folder = Folder::empty();
    folder.copy(&build.flag(&format!("-DPERIOD={period}")).run().unwrap(), "mote.elf");
    describe(&folder, NETWORK);
    let run = folder.ok(&format!("sim net.toml --duration {seconds}s --seed 1 --format jsonl"));
    let (events, mut outcomes) = (run.rows("event"), Vec::new());
    assert!(events.is_sorted_by_key(|event| event["time_ns"].as_u64()));
    assert_eq!(run.summary()["late"], 0);
    for (node, recording) in record(&folder, 1, seconds * 1000) {
        let own = events.iter().filter(|event| event["node"] == node);
        assert!(own.clone().count() + 1 >= recording.emitted_at.len());
        outcomes.extend(own.zip(recording.emitted_at).map(|(event, truth)| {
            let [time, bound] =
                ["time_ns", "error_ns"].map(|key| event[key].as_f64().unwrap() / 1e6);
            let truth = truth.as_secs_f64() * 1e3;
            Outcome { truth, error: (time - truth).abs(), bound }
        }));
    }
    outcomes
}

/// Checks the bounds. Gives the error that 99% keep to after 30 s, and the median bound.
fn judge(case: &str, outcomes: &[Outcome]) -> (f64, f64) {
    let settled = |value: fn(&Outcome) -> f64, percent: usize| {
        let mut values = Vec::from_iter(outcomes.iter().filter(|o| o.truth > 30_000.0).map(value));
        values.sort_by(f64::total_cmp);
        values[(values.len() * percent).div_ceil(100) - 1]
    };
    let (median, most) = (settled(|o| o.error, 50), settled(|o| o.error, 99));
    let (bound, count) = (settled(|o| o.bound, 50), outcomes.len());
    let beyond = outcomes.iter().filter(|outcome| outcome.error > outcome.bound).count();
    println!(
        "{case}: {median:.2} ms, 99% {most:.2} ms, bound {bound:.2} ms, {beyond} of {count} beyond"
    );
    assert!(beyond * 1000 <= count);
    (most, bound)
}

fn steady() -> Build {
    Build::new("tests/end_to_end/network/steady.c")
}

#[test]
fn ten_frames_a_second_are_placed_within_a_millisecond() {
    let (error, bound) = judge("10 a second", &outcomes(steady(), 100, 120));
    assert!(error < 1.0 && bound < 3.0);
}

#[test]
fn rare_frames_are_placed_within_their_bounds() {
    judge("each 2 s", &outcomes(steady(), 2000, 120));
    judge("each 2 s, on the crystal", &outcomes(steady().with("CLOCK", "crystal"), 2000, 240));
}
