//! From ports to items: the entries of a run, the capture file that stores them, and the decoder.
//! Internal to motetrace: this API may change in any release.
//!
//! Decoding is a pure function of the entries. A live run stores each before it decodes it, so a
//! replay gives exactly what the live run gave.
#![deny(unsafe_code)]

mod calendar;
pub mod capture;
mod decode;
mod entry;
mod index;
pub mod port;
pub mod probe;
pub mod steer;

pub use calendar::{Calendar, Step};
pub use decode::{Decoder, RADIO_DELAY, SERIAL_DELAY, UnknownCheckpoint, catalogue, steer_point};
pub use entry::{
    Content, Control, Entry, Format, Moment, Opened, Options, Relayed, SourceId, Window,
};
pub use index::{Index, Overdue};
