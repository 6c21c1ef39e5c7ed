//! The mean and the spread of many times.

use serde::{Deserialize, Serialize};

/// Of at least one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spread {
    /// How many were measured.
    pub count: u64,
    /// Their mean.
    pub mean_ns: u64,
    /// Their standard deviation.
    pub jitter_ns: u64,
    /// The shortest.
    pub min_ns: u64,
    /// The longest.
    pub max_ns: u64,
}

/// Welford's running sums, which keep their digits however many times there are.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    count: u64,
    mean: f64,
    squares: f64,
    min: u64,
    max: u64,
}

impl Sums {
    pub fn add(&mut self, ns: u64) {
        self.join(Self { count: 1, mean: ns as f64, squares: 0.0, min: ns, max: ns });
    }

    pub fn join(&mut self, other: Self) {
        if self.count == 0 {
            *self = other;
        } else if other.count > 0 {
            let (before, apart) = (self.count as f64, other.mean - self.mean);
            self.count += other.count;
            let share = other.count as f64 / self.count as f64;
            self.mean += apart * share;
            self.squares += other.squares + apart * apart * before * share;
            (self.min, self.max) = (self.min.min(other.min), self.max.max(other.max));
        }
    }

    pub fn spread(self) -> Option<Spread> {
        (self.count > 0).then(|| Spread {
            count: self.count,
            mean_ns: self.mean.round() as u64,
            jitter_ns: (self.squares / self.count as f64).sqrt().round() as u64,
            min_ns: self.min,
            max_ns: self.max,
        })
    }
}
