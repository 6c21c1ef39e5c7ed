//! The values in a network file. Each is checked as it is read, so that an error has its place.

use motetrace_events::nanos;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;

/// A number that must lie in a range.
macro_rules! bounded {
    ($(#[$attribute:meta])* $name:ident, $range:expr, $advice:literal) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Deserialize)]
        #[serde(try_from = "f64")]
        pub struct $name(pub f64);

        impl TryFrom<f64> for $name {
            type Error = &'static str;

            fn try_from(value: f64) -> Result<Self, Self::Error> {
                ($range).contains(&value).then_some(Self(value)).ok_or($advice)
            }
        }
    };
}

bounded! {
    /// A probability.
    Chance, 0.0..=1.0, "write a chance from 0 to 1, such as 0.05 for 5%"
}
bounded! {
    /// How much too fast a clock runs, in parts per million. An RC oscillator can be 10% off.
    Ppm, -1e5..=1e5, "write a drift from -100000 to 100000 parts per million"
}
bounded! {
    /// How far to either side a drift may lie, in parts per million.
    Spread, 0.0..=1e5, "write a spread from 0 to 100000 parts per million"
}
bounded! {
    /// The strength of a signal, in dBm.
    Dbm, -120.0..=0.0, "write a strength from -120 to 0 dBm, such as -70"
}

/// A time since the start of the run, or a length of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time {
    /// In nanoseconds.
    pub ns: u64,
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self::default())
    }
}

impl Visitor<'_> for Time {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a time with its unit, in quotes, such as \"1.5s\"")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        let time = humantime::parse_duration(text)
            .map_err(|error| E::custom(format!("{error}; write a time such as \"1.5s\"")))?;
        Ok(Self { ns: nanos(time) })
    }
}

/// How long something is held up on its way.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Time")]
pub struct Latency(pub Time);

impl TryFrom<Time> for Latency {
    type Error = &'static str;

    fn try_from(time: Time) -> Result<Self, Self::Error> {
        let advice = "this is too long; write at most \"1s\", such as \"16ms\"";
        (time.ns <= 1_000_000_000).then_some(Self(time)).ok_or(advice)
    }
}
