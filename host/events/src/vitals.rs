//! How each node is doing, for a view that shows the present.

use crate::{Node, NodeTotals};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Where a run leaves its latest vitals. Only the newest matter, so they need no queue.
pub type Gauge = Arc<Mutex<Option<Vitals>>>;

/// The state of a run at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vitals {
    /// That moment.
    pub now: Duration,
    /// Each node that has been heard.
    pub nodes: BTreeMap<Node, NodeVitals>,
}

/// The state of one node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NodeVitals {
    /// So far.
    pub totals: NodeTotals,
    /// When its last frame came, if it sends frames.
    pub heard: Option<Duration>,
    /// Of its clock, once that has been watched for a while.
    pub drift: Option<Drift>,
}

/// How much faster a mote's clock runs than it should, by the host's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    /// In parts per million.
    pub ppm: f64,
    /// About how far off that may be.
    pub doubt_ppm: f64,
}
