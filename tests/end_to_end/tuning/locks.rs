//! How long the library holds interrupts off. Steering and defmt have their figures with their tests.

use crate::{built_c, ms};
use motetrace_events::{Kind, Value};
use motetrace_lab::{Recording, Trace, simulate};
use xtask::c::Build;

const TEXT: &str = "abcdefghijklmnopqrstuvwxyz0123.\n";
/// The marks in `locks.c`.
const FLUSHED: u8 = 1;
const ASKED: u8 = 2;
const WOKEN: u8 = 3;

fn locks() -> Build {
    Build::new("tests/end_to_end/tuning/locks.c")
}

fn longest(recording: &Recording, mark: u8) -> Option<u64> {
    recording.marked(mark).map(|counters| counters.longest_interrupts_off).max()
}

/// The longest with interrupts off for each kind of record in `locks.c`, less 4 cycles for each
/// argument byte beyond seven. A text's length is one of its bytes.
fn longest_lock(build: Build) -> u64 {
    let firmware = built_c(build);
    let points = (0..).zip([0, 7, 8, 9, 9, 32, 32]);
    let kinds = points.chain([2, 6, 7, 32].map(|length| (256 + length, length + 1)));
    let motes = kinds.clone().map(|(kind, _)| firmware.mote(kind).unwrap());
    let recordings = simulate(motes.collect(), ms(600)).unwrap();
    let longest = kinds.zip(recordings).map(|((kind, bytes), recording): ((u16, u16), _)| {
        let trace = Trace::decode(&firmware, &recording.arrivals);
        let totals = trace.summary.total();
        assert!(totals.dropped > 0 && trace.summary.damaged_frames == 0, "{:?}", firmware.path);
        let arguments = trace.events().flat_map(|event| &event.values);
        for value in arguments {
            assert_eq!(*value, Value::Bytes(TEXT.as_bytes()[..bytes.into()].into()));
        }
        if kind > 256 {
            let expected = TEXT[32 - usize::from(kind - 256)..].trim_end();
            let is_it = |kind: &Kind| matches!(kind, Kind::Text(text) if text.text == *expected);
            assert!(trace.items.iter().any(|item| is_it(&item.kind)), "{:?}", firmware.path);
        }
        let longest = longest(&recording, FLUSHED).unwrap();
        longest.max(self::longest(&recording, WOKEN).unwrap_or(0))
            - 4 * u64::from(bytes.saturating_sub(7))
    });
    longest.max().unwrap()
}

#[track_caller]
fn keep_the_bound<const N: usize>(builds: [Build; N]) {
    let longest = builds.map(longest_lock);
    assert!(longest.iter().all(|&cycles| cycles <= 50), "{longest:?}");
}

#[test]
fn no_record_holds_interrupts_off_for_more_than_50_cycles_and_4_a_byte_beyond_seven() {
    keep_the_bound([
        locks(),
        locks().with("FORM", "inline"),
        locks().board("uno"),
        locks().board("mega2560").with("FORM", "inline"),
        locks().board("mega2560").with("RING", 64),
        locks().board("mega2560").with("RING", 512),
        locks().board("mega2560").with("TRANSPORT", "polled"),
    ]);
}

#[test]
fn nor_does_the_flight_recorder_or_the_radio() {
    let recorder = || locks().with("MODE", "recorder");
    keep_the_bound([
        recorder(),
        recorder().board("mega2560").with("RING", 64),
        recorder().board("mega2560").with("RING", 512),
        locks().with("TRANSPORT", "radio"),
        locks().with("TRANSPORT", "radio").board("mega2560").with("RING", 512),
    ]);
}

#[test]
fn nor_does_the_wait_for_the_crystal() {
    let crystal = || locks().with("CLOCK", "crystal");
    keep_the_bound([
        crystal(),
        crystal().board("iris"),
        crystal().board("iris").with("RING", 64).with("MODE", "recorder"),
    ]);
    // Only text takes so long.
    assert_eq!(longest_lock(crystal().board("iris").with("RING", 512)), 53);
    // The application holds them off while it asks how deeply it may sleep.
    let asking = longest(&built_c(crystal()).run(0, ms(600)).unwrap(), ASKED);
    assert_eq!(asking, Some(64));
}

#[test]
fn a_clock_function_holds_them_off_for_12_cycles_more_than_it_takes() {
    let function = || locks().with("CLOCK", "function").with("CLOCK_HZ", 921_600);
    keep_the_bound([function(), function().with("TRANSPORT", "radio").with("RING", 512)]);
    assert_eq!(longest_lock(function().flag("-DCLOCK_CYCLES=100")), 112);
}
