//! One seeded script in C and in Rust, through each argument type and size.

use super::{assert_located, load, program, spelled};
use crate::books::audit;
use crate::encoding::reencode;
use crate::{built, ms, rig};
use motetrace_lab::Firmware;
use std::sync::LazyLock;
use xtask::c::Build;

const SEED: u16 = 5000;

/// Each event, and the bytes of its arguments.
type Records = Vec<(String, Vec<u8>)>;

fn records(firmware: &Firmware, milliseconds: u64, is_c: bool) -> Records {
    let recording = firmware.run(SEED, ms(milliseconds)).unwrap();
    let trace = audit(firmware, &recording);
    trace.events().filter(|_| is_c).for_each(assert_located);
    trace.events().map(spelled).zip(reencode(firmware, &recording.wire())).collect()
}

#[track_caller]
fn equals_rust(build: Build) {
    static RUST: LazyLock<Records> =
        LazyLock::new(|| records(&built(rig("script")), 10_000, false));
    let c = records(&load(build), 3500, true);
    c.iter().zip(&*RUST).for_each(|(c, rust)| assert_eq!(c, rust));
    assert!(c.len() == RUST.len() && c.len() > 600, "{} records", c.len());
}

#[test]
fn c_gives_the_events_and_bytes_of_rust() {
    equals_rust(program("script.c"));
}

#[test]
fn so_it_does_without_optimisation() {
    equals_rust(program("script.c").flag("-O0"));
}

#[test]
fn so_it_does_with_lto_and_relaxation_on_an_atmega2560() {
    equals_rust(
        program("script.c").board("mega2560").flag("-O2").flag("-flto").flag("-Wl,--relax"),
    );
}

#[test]
fn so_it_does_with_long_ids() {
    equals_rust(program("script.c").with("IDS", "long").flag("-O2").flag("-Wl,--relax"));
}

#[test]
fn so_it_does_inline() {
    equals_rust(program("script.c").with("FORM", "inline"));
    equals_rust(program("script.cpp").with("FORM", "inline").board("mega2560").flag("-O0"));
}

#[test]
fn so_does_cpp_on_an_atmega328p() {
    equals_rust(program("script.cpp").board("uno").flag("-flto"));
}
