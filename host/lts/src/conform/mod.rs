//! Follows a run in a model, and finds the first event that the model forbids.

mod alarm;
mod coverage;
mod names;
mod order;
mod tracker;
mod walk;

pub use coverage::{Coverage, Covered, Transition};

use crate::label::{Label, Labels};
use crate::lts::Lts;
use crate::product::Product;
use crate::{Overflow, System};
use alarm::Alarms;
use coverage::Ledger;
use foldhash::{HashMap, HashSet};
use motetrace_events::{
    Blame, Check, Event, Fact, Gap, Item, Kind, Node, Notice, Origin, Output, Place, Progress,
    Report, Severity,
};
use names::{Meaning, Names};
use tracker::Tracker;
use walk::Walk;

/// What is known of sets of states is forgotten at this size, so that memory does not grow.
const CACHE_BYTES: usize = 64 << 20;

/// How a run is followed.
#[derive(Clone, Debug, Default)]
pub struct Following {
    /// Whether one model is of all nodes together, and not of each.
    pub as_whole: bool,
    /// The only nodes that count, if there are any.
    pub nodes: Vec<Node>,
    /// Whether a run with gaps can hold.
    pub allows_gaps: bool,
    /// Whether the first forbidden event ends the run.
    pub fail_fast: bool,
}

/// What following has come to.
#[derive(Clone, Debug)]
pub struct Conformance {
    /// With one check, named after the process.
    pub report: Report,
    /// How many events were steps of the model.
    pub followed: u64,
    /// How many it is not about.
    pub ignored: u64,
    /// Over all nodes and runs.
    pub coverage: Coverage,
}

/// The back end of `lts conform`.
pub struct Follower {
    following: Following,
    labels: Labels,
    names: Names,
    tracker: Tracker,
    ledger: Ledger,
    alarms: Alarms,
    /// By node, or one for all.
    walks: HashMap<Option<Node>, Walk>,
    /// Those of this run that have sent anything.
    heard: HashSet<Node>,
    is_midway: bool,
    /// Whether the model needs a node that is left out.
    lacks_node: bool,
    /// The names of all trace points, if the source knows them and no others have come.
    traced: Option<HashSet<String>>,
    seen: HashSet<Label>,
    hidden: Option<Blame>,
    followed: u64,
    ignored: u64,
}

impl Follower {
    /// Composes the system, with the properties that are part of it.
    pub fn new(system: &System, following: Following) -> Result<Self, Overflow> {
        let parts = system.parts()?;
        let all = Vec::from_iter(parts.iter().map(|part| &*part.lts));
        let product = Product::explore(&all, None, system.memory.share(2)).complete();
        let mut product =
            product.map_err(|it| it.during(format!("the flat product of {}", system.name())))?;
        let (lts, labels) =
            (std::mem::replace(&mut product.lts, Lts::over([])), system.labels.clone());
        let hidden = lts
            .alphabet
            .iter()
            .copied()
            .chain([Label::TAU])
            .filter(|it| labels.is_hidden(*it))
            .collect();
        let (walks, heard, traced, seen) = Default::default();
        Ok(Self {
            names: Names::new(&lts.alphabet, &labels),
            ledger: Ledger::new(parts, system.components.len().max(1), product, &lts),
            tracker: Tracker::new(lts.into(), hidden),
            alarms: Alarms::new(system),
            following,
            labels,
            walks,
            heard,
            is_midway: false,
            lacks_node: false,
            traced,
            seen,
            hidden: None,
            followed: 0,
            ignored: 0,
        })
    }

    /// Takes the next output, and adds its alarms.
    pub fn take(&mut self, output: &Output, found: &mut Vec<Output>) {
        match output {
            _ if self.is_done() => {}
            Output::Fact(Fact::Run(beginning)) => {
                self.end_run(found);
                self.is_midway = beginning.midway;
                let refusal = self.left_out(&beginning.only);
                self.lacks_node = refusal.is_some();
                found.extend(refusal.map(Output::from));
            }
            Output::Fact(Fact::Catalogue(catalogue)) if catalogue.is_complete => {
                let rows = catalogue.points.iter().filter(|it| it.origin == Origin::Row);
                let names = catalogue
                    .points
                    .iter()
                    .map(|it| &it.name)
                    .chain(rows.flat_map(|it| &it.arguments));
                self.traced.get_or_insert_default().extend(names.cloned());
            }
            Output::Progress(Progress::Tick { released, .. }) => self.alarms.pass(*released, found),
            Output::Item(item)
                if self.following.nodes.is_empty() || self.following.nodes.contains(&item.node) =>
            {
                self.item(item, found);
            }
            _ => {}
        }
    }

    /// Whether the rest of the run is of no use.
    pub fn is_done(&self) -> bool {
        self.lacks_node || self.following.fail_fast && self.is_violated()
    }

    /// In one model of all nodes, the others would seem to go on without waiting for such a one.
    fn left_out(&self, only: &[Node]) -> Option<Notice> {
        let lacks = |kept: &[Node], node: &Node| !kept.is_empty() && !kept.contains(node);
        let nodes = self.names.nodes().filter(|_| self.following.as_whole);
        let node = nodes.filter(|it| lacks(only, it) || lacks(&self.following.nodes, it)).min()?;
        let (cause, fix) = match lacks(only, &node) {
            true => ("the file was written without", "follow the whole run"),
            false => ("--node leaves out", "add it to --node"),
        };
        let message = format!("{cause} node {node}, which has actions in the model");
        Some(Severity::Error.notice(message).help(format!("{fix}, or --hide those actions")))
    }

    /// Whether a forbidden event is certain.
    pub fn is_violated(&self) -> bool {
        self.alarms.check.certain > 0
    }

    fn item(&mut self, item: &Item, found: &mut Vec<Output>) {
        let key = (!self.following.as_whole).then(|| item.node.clone());
        let (tracker, ledger) = (&mut self.tracker, &mut self.ledger);
        let mut walk = self.walks.remove(&key).unwrap_or_else(|| {
            Walk::new(if self.is_midway { tracker.any() } else { tracker.initial() })
        });
        let is_record =
            !matches!(&item.kind, Kind::Event(event) if event.point.origin == Origin::Probe);
        let is_first =
            is_record && !self.heard.contains(&item.node) && self.heard.insert(item.node.clone());
        match &item.kind {
            _ if walk.is_over => {}
            // Probes may have seen a mote's first steps before its first frame.
            Kind::Boot(_) if is_first && (key.is_none() || !walk.recent.is_empty()) => {}
            Kind::Boot(_) => {
                // One model of all nodes does not say what is left when one of them starts again.
                let is_alone = key.is_some() || self.heard.len() == 1;
                walk.restart(
                    if is_alone { tracker.initial() } else { tracker.any() },
                    tracker,
                    ledger,
                );
                walk.remember(item);
                if !is_alone {
                    self.blame(item, format!("node {} started again", item.node));
                }
            }
            Kind::Gap(Gap { lost: Some(0), .. }) => {}
            Kind::Gap(gap) => {
                walk.open_gap(item, gap);
                if !(self.is_midway && gap.place == Place::BeforeFirstFrame) {
                    self.blame(item, format!("records of node {} were lost", item.node));
                }
            }
            // Its gap has allowed for it, at the place where it belongs.
            Kind::Event(_) if item.recovered > 0 => {}
            Kind::Event(event) => self.event(&mut walk, item, event, found),
            Kind::Text(_) | Kind::Packet(_) => {}
        }
        self.walks.insert(key, walk);
        if self.tracker.bytes() + 48 * self.ledger.settled.len()
            > CACHE_BYTES + 64 * self.tracker.lts.len()
        {
            self.walks
                .values_mut()
                .for_each(|walk| walk.jump(walk.set, &mut self.tracker, &mut self.ledger));
            self.tracker.forget(self.walks.values_mut().map(|walk| &mut walk.set));
            self.ledger.settled.clear();
        }
    }

    fn blame(&mut self, item: &Item, text: String) {
        if !self.following.allows_gaps {
            self.hidden.get_or_insert_with(|| Blame { text, items: vec![item.clone()] });
        }
    }

    fn event(&mut self, walk: &mut Walk, item: &Item, event: &Event, found: &mut Vec<Output>) {
        let node = self.following.as_whole.then_some(&item.node);
        let meanings = match event.point.origin {
            Origin::Row => {
                let columns = event.true_columns();
                let labels =
                    columns.filter_map(|name| self.names.exactly(&self.names.head(node, name)?));
                labels.map(Meaning::Action).collect()
            }
            _ => Vec::from_iter(
                Some(self.names.meaning(node, event)).filter(|it| *it != Meaning::Foreign),
            ),
        };
        self.ignored += u64::from(meanings.is_empty());
        for meaning in meanings {
            if self.alarms.meet(item, found) {
                walk.is_over = true;
                return;
            }
            walk.cross_gaps(item, &mut self.tracker, &mut self.ledger);
            match meaning {
                Meaning::Action(label)
                    if walk.step(item, label, &mut self.tracker, &mut self.ledger) =>
                {
                    self.seen.insert(label);
                    self.followed += 1;
                    continue;
                }
                Meaning::Action(_) => {}
                _ => walk.remember(item),
            }
            self.forbid(walk, item, &meaning, found);
            if walk.is_over {
                return;
            }
        }
    }

    fn end_run(&mut self, found: &mut Vec<Output>) {
        self.alarms.pass(std::time::Duration::MAX, found);
        self.walks
            .drain()
            .for_each(|(_, mut walk)| walk.settle(&mut self.tracker, &mut self.ledger));
        self.heard.clear();
    }

    /// The visible actions that no trace point can report, and that have not come.
    fn untraced(&self) -> Vec<&str> {
        let Some(traced) = &self.traced else { return Vec::new() };
        let traced = HashSet::from_iter(traced.iter().map(|name| name.to_lowercase()));
        let visible = self
            .tracker
            .lts
            .alphabet
            .iter()
            .filter(|it| !self.labels.is_hidden(**it) && !self.seen.contains(it));
        let names = visible.map(|label| &**self.labels.name(*label));
        names
            .filter(|name| {
                !name.split(['.', '(']).any(|part| traced.contains(&part.to_lowercase()))
            })
            .collect()
    }

    /// Ends the run, and adds the last alarms and notices.
    pub fn finish(&mut self, found: &mut Vec<Output>) -> Conformance {
        self.end_run(found);
        let mut check: Check = self.alarms.check.clone();
        if let untraced @ [first, ..] = &self.untraced()[..] {
            let message =
                format!("the firmware has no trace point for {}", alarm::listed(untraced, "or"));
            let help = format!(
                "hide what happens unseen, as in `\\{{{first}}}` at the end of {}",
                check.name
            );
            found.push(Severity::Warning.notice(message).help(help).into());
        }
        check.hidden = self.hidden.clone();
        if self.followed + check.certain + check.uncertain == 0 {
            check.unexercised = Some("no event of the run is an action of the model".into());
        }
        let report = Report {
            script: self.alarms.location.0.clone(),
            checks: vec![check],
            ..Report::default()
        };
        let coverage = self.ledger.coverage(&self.tracker.lts, &self.labels);
        Conformance { report, followed: self.followed, ignored: self.ignored, coverage }
    }
}
