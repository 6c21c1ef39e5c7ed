//! Cuts each node's events into sequences.

mod choice;
mod cutter;
mod roles;
mod steps;

pub use choice::choose;
pub use cutter::{Cutter, Losses};
pub use roles::{Role, Roles};
pub use steps::{Reader, Step};

use crate::corpus::{Nanos, Stream};
use motetrace_events::{Notice, Severity};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// Where one sequence ends and the next begins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cut {
    /// Each of these events begins one.
    Marker(Vec<String>),
    /// Each span with one of these names is one.
    Span(Vec<String>),
    /// A longer pause ends one.
    Idle(Duration),
    /// Each has so many events.
    Events(usize),
    /// Each lasts so long.
    Time(Duration),
}

/// A longer sequence is cut in two, so that a node that never comes round again is still seen.
pub const MAX_EVENTS: usize = 65_536;

/// So many nodes that have stopped are named.
const MAX_NAMED: usize = 5;

/// Of the nodes that have stopped, each with the time of its last event.
pub fn stop_warning(mut stopped: Vec<(Nanos, &Stream)>) -> Option<Notice> {
    stopped.sort_by_key(|(time, _)| *time);
    let name = |(time, stream): &(Nanos, &Stream)| {
        Some(format!("node {} at {:.6}", stream.node.as_ref()?, *time as f64 / 1e9))
    };
    let mut named = Vec::from_iter(stopped.iter().take(MAX_NAMED).filter_map(name));
    named
        .extend((stopped.len() > MAX_NAMED).then(|| format!("{} more", stopped.len() - MAX_NAMED)));
    let message =
        format!("in {}, events stop for good on {}", stopped.first()?.1.input, named.join(", "));
    Some(Severity::Warning.notice(message))
}

impl FromStr for Cut {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORMS: &str = "write marker:EVENT, span:NAME, idle:50ms, window:20 or window:1s";
        let (kind, value) = text.split_once(':').ok_or(FORMS)?;
        let names = || {
            let names = Vec::from_iter(value.split(',').map(|name| name.trim().to_owned()));
            if names.iter().any(String::is_empty) { Err(FORMS) } else { Ok(names) }
        };
        let duration = || {
            let time = humantime::parse_duration(value.trim()).ok();
            let fits = |time: &Duration| (1..u64::MAX.into()).contains(&time.as_nanos());
            time.filter(fits).ok_or(format!("`{value}` is no length of time; {FORMS}"))
        };
        match (&*kind.trim().to_ascii_lowercase(), value.trim().parse()) {
            ("marker", _) => Ok(Self::Marker(names()?)),
            ("span", _) => Ok(Self::Span(names()?)),
            ("idle", _) => Ok(Self::Idle(duration()?)),
            ("window", Ok(count @ 1..=MAX_EVENTS)) => Ok(Self::Events(count)),
            ("window", Ok(_)) => Err(format!("a window has 1 to {MAX_EVENTS} events")),
            ("window", Err(_)) => Ok(Self::Time(duration()?)),
            _ => Err(FORMS.into()),
        }
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = |time| humantime::format_duration(time).to_string().replace(' ', "");
        match self {
            Self::Marker(names) => write!(f, "marker:{}", names.join(",")),
            Self::Span(names) => write!(f, "span:{}", names.join(",")),
            Self::Idle(pause) => write!(f, "idle:{}", length(*pause)),
            Self::Events(count) => write!(f, "window:{count}"),
            Self::Time(time) => write!(f, "window:{}", length(*time)),
        }
    }
}
