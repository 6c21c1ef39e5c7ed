//! Runs a graph over records.
//!
//! The engine computes what the trace as given implies, and beside each result whether another trace
//! that fits the evidence could imply something else. Such a trace has any records in the gaps, and
//! any times within their bounds. Until the first gap or inexact time, none of that work is done.
//!
//! - Each piece of state carries `marks`: the steps that wrote it or may write it. A step that reads
//!   it is in doubt unless each of those is surely before it or surely after it.
//! - A `scout` runs ahead to place the marks of steps that are still to come, and of ghosts, which are
//!   the steps that a gap may hold.
//! - An event can be absent and yet in doubt. It then wakes its followers as a present one does.

mod blur;
mod doubt;
mod evaluate;
mod explain;
mod ghosts;
mod instances;
mod marks;
mod moment;
mod operators;
mod record;
mod report;
mod routes;
mod scout;
mod signals;
mod state;
mod steps;
mod timers;

pub use doubt::{Loss, LossKind};
pub use explain::MAX_EXAMPLES;
pub use moment::{OwnClock, Stamp};
pub use record::{Need, Record, Shape, Tap, View};

use crate::datum::Datum;
use crate::graph::{GLOBAL, Graph, NODES};
use crate::scale::Ticks;
use doubt::Doubt;
use foldhash::HashSet;
use ghosts::Ghosts;
use instances::Instances;
use moment::{Moment, Reach};
use motetrace_events::{Alarm, Check, Node, Notice, Pending, Request};
use record::Carried;
use state::{CellState, Later};
use std::collections::VecDeque;
use std::rc::Rc;
use timers::Timers;

/// Numbers the instances of a scope.
pub type Instance = u32;
/// No instance, no record, or the end of a list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub enum Finding {
    Alarm(Ticks, Box<Alarm>),
    Request(Ticks, Request),
    /// After an error the engine does nothing more.
    Notice(Notice),
}

#[derive(Clone, Default)]
pub struct Engine {
    cells: Vec<CellState>,
    scopes: Vec<Instances>,
    /// The keys of the nodes again, side by side.
    node_keys: Vec<Datum>,
    timers: Timers,
    /// The records that have yet to run, each with the ticket of its marks.
    queue: VecDeque<(Rc<Record>, u64)>,
    /// So many of them need no scout.
    scouted: usize,
    /// The time of the latest step.
    pub now: Ticks,
    start: Ticks,
    step: Step,

    /// Whether there has been a gap or an inexact time.
    is_troubled: bool,
    reach: Reach,
    /// Marks from before this time may have been dropped.
    floor: Ticks,
    /// Of the steps that have been scouted and are still to come.
    tickets: HashSet<u64>,
    serial: u64,
    ghosts: Ghosts,

    checks: Vec<Check>,
    /// Alarms that only the unheard end of the run could disprove.
    undecided: Vec<Pending>,
    /// Timers that were due only then, each with its node and deadline.
    outlasted: Vec<(usize, Option<Node>, Ticks)>,
    pub findings: Vec<Finding>,
    pub stops_at_violation: bool,
    has_stopped: bool,
    /// Records that can be used again.
    spare: Vec<Rc<Record>>,
    /// Those that can if nothing else refers to them.
    returned: Vec<Rc<Record>>,
}

/// What lasts for one step and those that follow it at once.
#[derive(Clone, Default)]
struct Step {
    number: u64,
    record: Option<Rc<Record>>,
    carried: Vec<Carried>,
    /// A bit for each cell that has been woken.
    woken: Vec<u64>,
    later: Vec<Later>,
    /// Timers with one deadline share a step, but are apart if their times are inexact.
    actors: Vec<Rc<Moment>>,
    /// On whose behalf the work at hand is done. `NONE` stands for several.
    actor: u32,
    several: Option<(Rc<Moment>, Doubt)>,
    /// Why the step has no sure place among the others.
    adrift: Option<Doubt>,
    /// Whether a timer in it may share a step with others than it does.
    may_coincide: Option<Doubt>,
    /// Instances with keys that may have come to rest.
    touched: Vec<(usize, Instance)>,
    /// Those that a change has woken, though they may be at rest.
    maybe_at_rest: foldhash::HashMap<(usize, Instance), Doubt>,
    key: Vec<Datum>,
}

impl Engine {
    pub fn new(graph: &Graph, start: Ticks) -> Self {
        let check = |it: &crate::graph::Check| Check {
            name: it.name.clone(),
            line: it.line,
            ..Check::default()
        };
        let mut engine = Self {
            cells: vec![CellState::default(); graph.cells.len()],
            scopes: vec![Instances::default(); graph.scopes.len()],
            timers: Timers::new(graph),
            now: start,
            start,
            floor: -1,
            checks: graph.checks.iter().map(check).collect(),
            ..Self::default()
        };
        engine.step.woken = vec![0; graph.cells.len().div_ceil(64)];
        engine.instance(graph, GLOBAL, &[]);
        engine
    }

    /// A node's instance, which need not exist yet as far as the script can tell.
    pub fn node(&mut self, graph: &Graph, node: Datum) -> Instance {
        self.instance(graph, NODES, &[node])
    }

    /// A new number. It is odd, and so no record's.
    fn serial(&mut self) -> u64 {
        self.serial += 2;
        self.serial - 1
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// The time of the record that has `behind` records after it.
    pub fn queued_time(&self, behind: usize) -> Option<Ticks> {
        self.queue.iter().nth_back(behind).map(|(record, _)| record.stamp.time)
    }

    /// How far the trace must be known beyond a step for that step to run.
    pub fn lookahead(&self) -> Ticks {
        2 * self.reach.at(self.now)
    }

    /// Times up to `until` may be so far from the truth.
    pub fn expect_error(&mut self, error: Ticks, until: Ticks) {
        if error > 0 {
            self.is_troubled = true;
            self.reach.add(error, until.saturating_add(2 * error));
        }
    }

    pub fn is_troubled(&self) -> bool {
        self.is_troubled
    }

    fn fail(&mut self, notice: Notice) {
        if !std::mem::replace(&mut self.has_stopped, true) {
            self.findings.push(Finding::Notice(notice));
        }
    }
}
