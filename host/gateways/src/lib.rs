//! Carries the captures of many gateways through an MQTT broker to a collector, which merges them.
//! Internal to motetrace: this API may change in any release.
//!
//! The broker is trusted with nothing. A gateway keeps all in a spool on its disk, the collector asks
//! for what follows the last that it has, and only its word that this is stored empties the spool. So a
//! lost message is asked for again, and each question and its answer also compare the two clocks.
#![forbid(unsafe_code)]

mod access;
mod address;
mod collect;
mod error;
mod gateway;
mod link;
mod message;
mod spool;

pub use access::{Access, Password};
pub use address::{Address, is_name};
pub use collect::{Collecting, Collector};
pub use error::Error;
pub use gateway::{Gateway, Publishing, Tap};

use motetrace_events::{duration, signed_nanos as nanos};

/// A time on some computer's clock, or a length of time.
type Nanos = i64;

const MILLISECOND: Nanos = 1_000_000;
const SECOND: Nanos = 1000 * MILLISECOND;

/// Differs from that of any other process.
fn random() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(std::process::id())
}
