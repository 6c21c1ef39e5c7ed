//! The stretch and the nodes of a run that are wanted, and which items those have.

use crate::{Bound, Error};
use motetrace_bridge::{Calendar, Content, Control, Entry, Moment, Step, Window};
use motetrace_events::{Item, Kind, Node, nanos};
use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, SystemTime};

/// A window as it was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The first moment in it.
    pub since: Option<Bound>,
    /// The first moment after it.
    pub until: Option<Bound>,
}

impl Bounds {
    /// Whether they leave nothing out.
    pub fn is_all(&self) -> bool {
        *self == Self::default()
    }

    /// What they mean for the run called `name`, whose end may be known.
    pub(crate) fn resolve(
        &self,
        name: &str,
        calendar: &Calendar,
        end: Option<Duration>,
    ) -> Result<Window, Error> {
        let resolve = |bound| match bound {
            Bound::At(Moment::Utc(_)) if calendar.settings().next().is_none() => {
                Err(Error::NoUtc(name.into()))
            }
            Bound::At(moment) => Ok(moment),
            Bound::BeforeEnd(length) => {
                let end = end.ok_or_else(|| Error::NoEnd(name.into()))?;
                Ok(Moment::Offset(nanos(end.saturating_sub(length))))
            }
        };
        let (since, until) =
            (self.since.map(resolve).transpose()?, self.until.map(resolve).transpose()?);
        match (since, until) {
            (Some(Moment::Offset(since)), Some(Moment::Offset(until)))
            | (Some(Moment::Utc(since)), Some(Moment::Utc(until)))
                if until <= since =>
            {
                Err(Error::Backwards)
            }
            // Without the run's end, a step of the clock may be yet to come.
            (Some(Moment::Utc(since)), Some(Moment::Offset(until)))
                if end.is_some()
                    && (calendar.settings().filter(|setting| setting.time_ns <= until))
                        .all(|setting| setting.start_utc_ns.saturating_add(until) <= since) =>
            {
                Err(Error::Backwards)
            }
            _ => Ok(Window { since, until }),
        }
    }
}

/// What lies in each of some windows: the one that was asked for, and those that a file was cut to.
#[derive(Default)]
pub struct Narrowing {
    /// What they have in common, by the ends that count from the run's start and by those in UTC.
    offsets: Ends,
    dates: Ends,
    /// If a file was cut to some.
    pub nodes: Option<BTreeSet<Node>>,
    pub calendar: Calendar,
    /// In the run's time. A clock that is set back shows some times twice, so there may be several.
    pub spans: Vec<Range<Duration>>,
}

/// In nanoseconds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Ends {
    since: Option<u64>,
    until: Option<u64>,
}

impl Narrowing {
    pub fn new(window: Window, calendar: Calendar) -> Self {
        let mut narrowing = Self { calendar, ..Self::default() };
        narrowing.add(window);
        narrowing
    }

    pub fn is_all(&self) -> bool {
        self.has_all_times() && self.nodes.is_none()
    }

    fn has_all_times(&self) -> bool {
        [self.offsets, self.dates] == [Ends::default(); 2]
    }

    pub fn has_node(&self, node: &Node) -> bool {
        self.nodes.as_ref().is_none_or(|nodes| nodes.contains(node))
    }

    pub fn follow(&mut self, entry: &Entry) {
        if let Content::Control(Control::Cut(window)) = entry.content {
            self.add(window);
        } else if let Content::Control(Control::Only { nodes }) = &entry.content {
            let nodes = nodes.iter().flat_map(|node| node.parse());
            self.nodes = Some(nodes.filter(|node| self.has_node(node)).collect());
        } else if self.calendar.follow(entry) {
            self.place();
        }
    }

    fn add(&mut self, window: Window) {
        if let Some((ends, ns)) = window.since.map(|since| self.ends_for(since)) {
            ends.since = ends.since.max(Some(ns));
        }
        if let Some((ends, ns)) = window.until.map(|until| self.ends_for(until)) {
            ends.until = Some(ends.until.map_or(ns, |until| until.min(ns)));
        }
        self.place();
    }

    fn ends_for(&mut self, moment: Moment) -> (&mut Ends, u64) {
        match moment {
            Moment::Offset(ns) => (&mut self.offsets, ns),
            Moment::Utc(ns) => (&mut self.dates, ns),
        }
    }

    fn place(&mut self) {
        let mut settings = Vec::from_iter(self.calendar.settings());
        settings.extend(settings.is_empty().then_some(Step { time_ns: 0, start_utc_ns: 0 }));
        let ends = settings.iter().skip(1).map(|next| next.time_ns).chain([u64::MAX]);
        self.spans.clear();
        for (setting, end) in settings.iter().zip(ends) {
            let offset = |utc_ns: u64| utc_ns.saturating_sub(setting.start_utc_ns);
            let since = self.offsets.since.into_iter().chain(self.dates.since.map(offset));
            let until = self.offsets.until.into_iter().chain(self.dates.until.map(offset));
            let span = [since.fold(setting.time_ns, u64::max), until.fold(end, u64::min)];
            let [since, until] = span.map(Duration::from_nanos);
            if since < until {
                let joined = self.spans.pop_if(|last| last.end == since);
                self.spans.push(joined.map_or(since, |last| last.start)..until);
            }
        }
    }

    /// Whether any of the time from `from` to `to` is in it.
    pub fn touches(&self, from: Duration, to: Duration) -> bool {
        self.spans.iter().any(|span| from < span.end && span.start <= to)
    }

    /// A gap counts if any of it is in the window.
    pub fn shows(&self, item: &Item) -> bool {
        let until = if let Kind::Gap(gap) = &item.kind { gap.until } else { None };
        let is_within = |time| self.touches(time, until.unwrap_or(time));
        self.has_node(&item.node) && (self.has_all_times() || item.time.is_some_and(is_within))
    }
}

/// As in `it runs from 0.0 s to 9.5 s, which is 2026-12-25T14:05:00Z to 2026-12-25T14:05:09Z`.
pub fn describe(calendar: &Calendar, from: Duration, to: Duration) -> String {
    let utc = |time| {
        let utc = SystemTime::UNIX_EPOCH + Duration::from_nanos(calendar.utc_ns(time)?);
        Some(humantime::format_rfc3339_seconds(utc))
    };
    let in_utc = utc(from).zip(utc(to)).map(|(from, to)| format!(", which is {from} to {to}"));
    let [from, to] = [from, to].map(|time| time.as_secs_f64());
    format!("it runs from {from:.1} s to {to:.1} s{}", in_utc.unwrap_or_default())
}
