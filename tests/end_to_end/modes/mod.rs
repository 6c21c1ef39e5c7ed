//! The library's other clocks, transports and modes. Rust and C share all of that code, and C
//! builds in a fraction of the time, so most programs here are C.

mod clocks;
mod power;
mod recorder;
mod week;

use crate::built_c as load;
use xtask::c::Build;

fn program(name: &str) -> Build {
    Build::new(&format!("tests/end_to_end/modes/{name}.c"))
}
