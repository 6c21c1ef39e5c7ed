//! The keys of a network file that say which radios hear each other, and how well.

use super::values::{Chance, Dbm, Latency, Time};
use serde::Deserialize;
use std::num::NonZeroU32;
use toml::Spanned;

/// Adds the keys that say what a link does to a frame.
macro_rules! with_quality_keys {
    ($(#[$attribute:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $(#[$attribute])*
        #[derive(Debug, Deserialize)]
        #[serde(deny_unknown_fields)]
        #[allow(missing_docs, reason = "the manual describes each key")]
        pub struct $name {
            $($own)*
            pub rssi_dbm: Option<Dbm>,
            pub delay: Option<Latency>,
            pub loss: Option<Chance>,
            pub duplication: Option<Chance>,
            pub corruption: Option<Chance>,
        }
    };
}

with_quality_keys! {
    /// `[radio]`.
    pub struct Radio {
        pub topology: Option<Shape>,
        pub columns: Option<Spanned<NonZeroU32>>,
    }
}

with_quality_keys! {
    /// One `[[link]]`. What it leaves out comes from `[radio]`.
    pub struct Link {
        between: Option<Vec<Spanned<u16>>>,
        from: Option<Spanned<u16>>,
        to: Option<Spanned<u16>>,
    }
}

/// Who hears whom, before any `[[link]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// Each hears all.
    #[serde(alias = "Full", alias = "FULL")]
    Full,
    /// Each hears the one before it and the one after it in the file.
    #[serde(alias = "Line", alias = "LINE")]
    Line,
    /// Each hears up to four neighbours.
    #[serde(alias = "Grid", alias = "GRID")]
    Grid,
    /// None hears any.
    #[serde(alias = "Links", alias = "LINKS")]
    Links,
}

/// A time for which a node neither hears nor is heard.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CutOff {
    /// Its start.
    #[serde(default)]
    pub from: Time,
    /// Its end, if it has one.
    pub until: Option<Time>,
}

impl Link {
    /// The ids of each sender and its receiver. There are none if its keys make no sense.
    pub fn directions(&self) -> Vec<[&Spanned<u16>; 2]> {
        match (self.between.as_deref(), &self.from, &self.to) {
            (Some([a, b]), None, None) => vec![[a, b], [b, a]],
            (None, Some(from), Some(to)) => vec![[from, to]],
            _ => Vec::new(),
        }
    }
}
