//! Instrumented code under `cargo test`, as a user would write it, with the default settings.
// A warning from an expansion would be one in every user's crate.
#![deny(warnings)]
#![forbid(unsafe_code)]

mod arguments;
mod enums;
mod in_macros;
mod link;
mod spans;
mod steering;
mod time;

/// The events since the last call, as they print.
fn lines() -> Vec<String> {
    motetrace::mock::take().iter().map(ToString::to_string).collect()
}
