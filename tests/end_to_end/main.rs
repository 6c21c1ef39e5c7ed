//! Real AVR machine code in the simulator, and the real programs.

mod books;
mod program;

mod acks;
mod as_saved;
mod bauds;
mod boards;
mod c;
mod captures;
mod cases;
mod checking;
mod cookbook;
mod corpus;
mod damage;
mod encoding;
mod export;
mod flashing;
mod forwarding;
mod gateways;
mod hostile;
mod images;
mod interrupts;
mod live;
mod logging;
mod logs;
mod long;
mod lts;
mod manual;
mod mining;
mod modes;
mod network;
mod overload;
mod probes;
mod projects;
mod race;
mod radio;
mod report;
mod resets;
mod simulation;
mod stats;
mod steering;
mod stored;
mod surge;
mod time;
mod tinyos;
mod tui;
mod tuning;
mod verifying;

use motetrace_lab::Firmware;
use std::sync::Arc;
use std::time::Duration;
use xtask::avr::Build;

fn rig(program: &str) -> Build {
    Build::new("tests/firmware", program)
}

fn built(build: Build) -> Arc<Firmware> {
    Firmware::build(&build).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn built_c(build: xtask::c::Build) -> Firmware {
    Firmware::build_c(&build).unwrap_or_else(|error| panic!("{error}"))
}

fn example() -> Arc<Firmware> {
    built(Build::new(xtask::avr::EXAMPLE, "sense"))
}

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}
