//! Trace points for 8-bit AVR motes.
//!
//! A trace point copies an id, the timer and its arguments into a ring, and returns. An interrupt
//! sends the ring over the UART later. Names and source lines stay in the ELF file, where the
//! `motetrace` program finds them. A full ring drops whole records and counts them.
//!
//! On the mote, call `init` once and enable interrupts. On any other target the same macros record
//! into [`mock`], so instrumented code runs under `cargo test`:
//!
//! ```
//! #[motetrace::span]
//! fn forward(seq: u16) {
//!     motetrace::trace!(send, seq: u16, parent: u8 = 1);
//! }
//!
//! forward(6);
//! let events: Vec<String> = motetrace::mock::take().iter().map(|e| e.to_string()).collect();
//! assert_eq!(events, ["> forward", "send seq=6 parent=1", "< forward"]);
//! ```
//!
//! The board and the other settings are `MOTETRACE_*` variables of the build: see
//! `docs/firmware.md`.
#![no_std]
// `allow_internal_unstable` spares each crate with a trace point its own `#![feature]` line.
#![cfg_attr(target_arch = "avr", feature(asm_experimental_arch, allow_internal_unstable))]
#![cfg_attr(target_arch = "avr", allow(internal_features))]

#[cfg(not(target_arch = "avr"))]
extern crate std;
// The macros name the crate so.
extern crate self as motetrace;

#[doc(hidden)]
#[path = "expansion.rs"]
pub mod __private;
#[cfg(target_arch = "avr")]
mod avr;
mod config;
mod control;
mod keep;
#[cfg(all(target_arch = "avr", feature = "defmt"))]
mod logger;
#[cfg(not(target_arch = "avr"))]
pub mod mock;
mod panic;
#[cfg(any(radio, not(target_arch = "avr")))]
pub mod radio;
mod steering;
mod text;
pub mod transport;

#[cfg(target_arch = "avr")]
use avr as mote;
#[cfg(all(target_arch = "avr", feature = "avr-device"))]
pub use avr::init;
#[cfg(not(target_arch = "avr"))]
use mock::mote;

pub use control::*;
pub use motetrace_macros::{Enum, enter, exit, handler, safe_point, scope, span, trace, variable};
#[cfg(not(polled))]
pub use panic::{flush_in_panic, report_panic};
pub use steering::{Scalar, Variable, receive};
pub use text::{Writer, write_text};

/// A fieldless enum that can be an argument. It takes one byte, and the host shows the variant's
/// name. Implement it with `#[derive(motetrace::Enum)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a trace point",
    label = "not an integer, bool, f32, [u8; N] or traceable enum",
    note = "for a fieldless enum, add `#[derive(motetrace::Enum)]` to it",
    note = "for an alias, write the type that it stands for; for a struct, trace its fields"
)]
pub trait Enum {
    #[doc(hidden)]
    const KEY: u32;
    #[doc(hidden)]
    const VARIANTS: &'static [(u8, &'static str)];
    #[doc(hidden)]
    fn code(&self) -> u8;
}
