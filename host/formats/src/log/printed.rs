//! What a mote has printed, where a log gives that a node and a time.

use super::points::Points;
use crate::lines::Line;
use crate::patterns::{self, Pattern};
use motetrace_events::{Event, Kind, Point, Value};
use std::sync::Arc;

/// Makes items of lines, by the rules of all text sources.
pub struct Printed {
    patterns: Vec<Pattern>,
    pub points: Points,
}

impl Printed {
    pub fn new(patterns: Vec<Pattern>) -> Self {
        Self { patterns, points: Points::default() }
    }

    fn classify(&self, text: &str) -> Kind {
        // C code often sends a string's NUL too.
        let line = Line { text: text.replace('\0', ""), began: true, ended: true };
        patterns::classify(line, &self.patterns)
    }

    fn is_of_pattern(&self, event: &Event) -> bool {
        self.patterns.iter().any(|pattern| Arc::ptr_eq(&pattern.point(), &event.point))
    }

    /// The event or the text that a line is.
    pub fn kind(&mut self, text: &str) -> Kind {
        match self.classify(text) {
            Kind::Event(event) if !self.is_of_pattern(&event) => {
                let point = self.points.share(Arc::unwrap_or_clone(event.point));
                Kind::Event(Event { point, ..event })
            }
            kind => kind,
        }
    }

    /// The event of the first of the user's patterns that fits.
    pub fn matched(&self, text: &str) -> Option<Kind> {
        let kind = (!self.patterns.is_empty()).then(|| self.classify(text));
        kind.filter(|kind| matches!(kind, Kind::Event(event) if self.is_of_pattern(event)))
    }

    /// An event with these arguments, in place of those of `point`.
    pub fn event<N: Into<String>>(&mut self, point: Point, arguments: Vec<(N, Value)>) -> Event {
        let (arguments, values) =
            arguments.into_iter().map(|(name, value)| (name.into(), value)).unzip();
        let point = self.points.share(Point { arguments, ..point });
        Event { point, values, boot: None, cycles: None }
    }
}

/// A point that has only a name.
pub fn named(name: impl Into<String>) -> Point {
    Point { name: name.into(), ..Point::default() }
}
