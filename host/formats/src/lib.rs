//! Other programs' formats, and our own text and JSONL output. Nothing here opens a file or a port.
//! Internal to motetrace: this API may change in any release.
#![forbid(unsafe_code)]

mod anomalies;
pub mod dates;
pub mod filter;
mod findings;
pub mod jsonl;
pub mod junit;
pub mod lines;
pub mod listing;
pub mod log;
pub mod patterns;
mod pen;
pub mod sequences;
pub mod tinyos;
pub mod unmatched;
mod verification;

pub use motetrace_events::Hex;

use std::fmt;

/// Shows a mote's text so that a terminal cannot take any of it for a command.
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            c if c.is_control() && c != '\t' => write!(f, "\\x{:02x}", u32::from(c)),
            c => fmt::Write::write_char(f, c),
        })
    }
}
