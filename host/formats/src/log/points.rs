//! Lets the events of a log share their points, where each line states its own.

use motetrace_events::Point;
use std::collections::HashMap;
use std::sync::Arc;

/// Of one name. A search goes through all of them.
const MAX_NAMESAKES: usize = 64;
/// Beyond so many bytes, all are forgotten, which only costs the back ends some time.
const MAX_WEIGHT: usize = 16 << 20;

#[derive(Default)]
pub struct Points {
    by_name: HashMap<String, Vec<Arc<Point>>>,
    weight: usize,
}

/// Roughly how many bytes its words take.
pub fn weight(point: &Point) -> usize {
    let file = point.location.iter().map(|(file, _)| file);
    let words = point.arguments.iter().chain(file).chain(&point.group);
    point.name.len() + words.map(|word| size_of::<String>() + word.len()).sum::<usize>()
}

impl Points {
    /// An equal point that has come before, or else this one.
    pub fn share(&mut self, point: Point) -> Arc<Point> {
        let mut namesakes = self.by_name.get(&point.name).into_iter().flatten();
        if let Some(known) = namesakes.find(|known| ***known == point) {
            return known.clone();
        } else if self.weight > MAX_WEIGHT {
            *self = Self::default();
        }
        self.weight += size_of::<Point>() + weight(&point);
        let namesakes = self.by_name.entry(point.name.clone()).or_default();
        namesakes.truncate(MAX_NAMESAKES - 1);
        namesakes.push_mut(point.into()).clone()
    }
}
