//! The figures of each node.

use motetrace_events::{Node, NodeTotals, NodeVitals, Vitals};
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

/// A rate is the mean over about so long, in which even a slow mote has sent a few records.
const WINDOW: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Row {
    pub vitals: NodeVitals,
    /// The time of its latest item, which is all that a node without frames shows.
    latest: Option<Duration>,
    /// Its count of items, at times in the window.
    counts: VecDeque<(Duration, u64)>,
}

#[derive(Default)]
pub struct Nodes {
    pub now: Duration,
    pub rows: BTreeMap<Node, Row>,
}

impl Row {
    /// Events, lines and packets.
    pub fn items(&self) -> u64 {
        let NodeTotals { events, texts, packets, .. } = self.vitals.totals;
        events + texts + packets
    }

    pub fn lost(&self) -> u64 {
        self.vitals.totals.dropped.saturating_add(self.vitals.totals.lost)
    }

    pub fn has_loss(&self) -> bool {
        self.lost() > 0 || self.vitals.totals.unknown_gaps > 0
    }

    /// The share of its records that were lost.
    pub fn loss(&self) -> f64 {
        self.lost() as f64 / (self.lost() as f64 + self.items() as f64).max(1.0)
    }

    /// Items a second.
    pub fn rate(&self) -> Option<f64> {
        let (first, last) = self.counts.front().zip(self.counts.back())?;
        let span = last.0.saturating_sub(first.0).as_secs_f64();
        (span >= 0.5).then(|| last.1.saturating_sub(first.1) as f64 / span)
    }

    pub fn heard(&self) -> Option<Duration> {
        self.vitals.heard.max(self.latest)
    }
}

impl Nodes {
    pub fn hear(&mut self, node: &Node, time: Option<Duration>) {
        let row = self.rows.entry(node.clone()).or_default();
        row.latest = row.latest.max(time);
    }

    pub fn update(&mut self, vitals: Vitals) {
        self.now = vitals.now;
        for (node, vitals) in vitals.nodes {
            let row = self.rows.entry(node).or_default();
            row.vitals = vitals;
            // A node's first items come in a bunch, after the decoder's wait.
            if row.items() > 0 {
                row.counts.push_back((self.now, row.items()));
            }
            while row.counts.get(1).is_some_and(|second| second.0 + WINDOW <= self.now) {
                row.counts.pop_front();
            }
        }
    }

    /// How long a node has not been heard.
    pub fn silence(&self, row: &Row) -> Option<Duration> {
        row.heard().map(|heard| self.now.saturating_sub(heard))
    }

    pub fn sorted(&self, order: Order) -> Vec<(&Node, &Row)> {
        let mut rows = Vec::from_iter(&self.rows);
        let key = |row: &Row| match order {
            Order::Node => 0.0,
            Order::Rate => row.rate().unwrap_or(0.0).round(),
            Order::Loss => row.loss() + f64::from(u8::from(row.has_loss())),
            Order::Boots => row.vitals.totals.boots as f64,
            // Healthy nodes would change places with each frame.
            Order::Silence => self.silence(row).map_or(f64::MAX, |it| (it.as_secs() / 3) as f64),
        };
        rows.sort_by(|a, b| key(b.1).total_cmp(&key(a.1)));
        rows
    }
}

/// What the table is sorted by. The greatest come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Node,
    Loss,
    Silence,
    Rate,
    Boots,
}

impl Order {
    pub fn next(self) -> Self {
        match self {
            Self::Node => Self::Loss,
            Self::Loss => Self::Silence,
            Self::Silence => Self::Rate,
            Self::Rate => Self::Boots,
            Self::Boots => Self::Node,
        }
    }
}
