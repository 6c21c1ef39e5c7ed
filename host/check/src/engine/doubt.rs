//! Why a result could be otherwise.

use super::moment::Moment;
use super::{Engine, Instance};
use crate::graph::Graph;
use crate::scale::Ticks;
use motetrace_events::{Blame, Gap, Item, Kind, Place};
use std::rc::Rc;

pub type Doubt = Rc<Cause>;

#[derive(Debug)]
pub enum Cause {
    Loss(Loss),
    /// Two steps may be in either order.
    Order([Rc<Moment>; 2]),
    /// A value is made of inexact times.
    Time(Vec<Rc<Moment>>),
    /// A record came after its turn.
    Late(Rc<Moment>),
}

/// A stretch in which records may be missing.
#[derive(Clone, Debug)]
pub struct Loss {
    /// Without one, any.
    pub node: Option<Instance>,
    pub from: Ticks,
    pub until: Ticks,
    pub kind: LossKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossKind {
    /// How many, and where.
    Gap(Option<u64>, Place),
    /// What waited in the ring when the mote was reset.
    Reset,
    /// The node was not heard for longer than the checker waits.
    Silence,
    /// The same of a node that cannot vouch for itself, and so may just have had nothing to say.
    Quiet,
    /// From before the run began.
    Before,
    /// From after the node's last frame, which came just before the run ended.
    After,
}

impl Cause {
    /// What lies outside the run hides no violation in it. Nor does a quiet that is only to be
    /// expected, or no run with such a node could hold.
    pub fn rank(&self) -> u8 {
        match self {
            Self::Loss(Loss { kind: LossKind::After, .. }) => 0,
            Self::Loss(Loss { kind: LossKind::Before | LossKind::Quiet, .. }) => 1,
            _ => 2,
        }
    }

    pub fn can_hide(&self) -> bool {
        self.rank() == 2
    }
}

/// The one that matters more.
#[inline]
pub fn join(a: Option<Doubt>, b: Option<Doubt>) -> Option<Doubt> {
    match (a, b) {
        (Some(a), Some(b)) => Some(if b.rank() > a.rank() { b } else { a }),
        (a, None) => a,
        (None, b) => b,
    }
}

impl Engine {
    pub(super) fn blame(&self, graph: &Graph, cause: &Cause) -> Blame {
        let describe = |moment: &Rc<Moment>| self.describe(graph, moment);
        let (text, moments) = match cause {
            Cause::Loss(loss) => return self.blame_loss(graph, loss),
            Cause::Order(two) => (
                format!("{} and {} may be in either order", describe(&two[0]), describe(&two[1])),
                &two[..],
            ),
            Cause::Time(all) => {
                let times = Vec::from_iter(all.iter().map(describe)).join(" and ");
                (format!("it depends on the exact time of {times}"), &all[..])
            }
            Cause::Late(one) => (
                format!("{} came too late to be checked in its place", describe(one)),
                std::slice::from_ref(one),
            ),
        };
        let own =
            moments.first().zip(moments.get(1)).and_then(|(a, b)| a.stamp.own_error(&b.stamp));
        let own = own.filter(|own| *own < moments.iter().map(|it| it.stamp.error()).sum());
        let own = own
            .map(|own| format!("; the time between them is known to {}", graph.scale.length(own)));
        let text = text + &own.unwrap_or_default();
        let items = moments.iter().filter_map(|moment| Some(self.item(moment.record.as_ref()?)));
        Blame { text, items: items.collect() }
    }

    fn describe(&self, graph: &Graph, moment: &Moment) -> String {
        let scale = graph.scale;
        let Some(record) = &moment.record else {
            return format!("a timer at {}", scale.moment(moment.stamp.time));
        };
        let (name, node) = (&record.shape.point.name, self.node_name(record.node));
        let time = scale.moment(record.time.map_or(record.stamp.time, |time| scale.ticks(time)));
        let error = record.error.filter(|error| !error.is_zero());
        let error = error.map(|error| format!(" ± {}", scale.length(scale.ticks(error))));
        let delay =
            moment.stamp.delay.map(|delay| format!("the deadline {} after ", scale.length(delay)));
        format!(
            "{}`{name}` on node {node} at {time}{}",
            delay.unwrap_or_default(),
            error.unwrap_or_default()
        )
    }

    fn blame_loss(&self, graph: &Graph, loss: &Loss) -> Blame {
        let ([from, until], scale) =
            ([loss.from, loss.until].map(|time| graph.scale.moment(time)), graph.scale);
        let node = loss.node.map(|node| self.node_name(node));
        let who = node.as_ref().map_or("any node".into(), |node| format!("node {node}"));
        let (text, lost, place) = match loss.kind {
            LossKind::Gap(lost, place) => {
                let amount = match lost {
                    Some(1) => "lost 1 record".into(),
                    Some(count) => format!("lost {count} records"),
                    None => "may have lost records".into(),
                };
                (format!("{who} {amount} between {from} and {until}"), lost, place)
            }
            LossKind::Silence | LossKind::Quiet | LossKind::After => {
                (format!("{who} has not been heard since {from}"), None, Place::Link)
            }
            LossKind::Reset => (
                format!(
                    "what {who} recorded after {from} was lost when it restarted at {until}, if there was any"
                ),
                None,
                Place::Mote,
            ),
            LossKind::Before => (
                format!("what {who} did before {until} is not in the trace"),
                None,
                Place::BeforeFirstFrame,
            ),
        };
        let is_open = matches!(loss.kind, LossKind::Silence | LossKind::Quiet | LossKind::After);
        let kind =
            Kind::Gap(Gap { until: (!is_open).then(|| scale.duration(loss.until)), lost, place });
        let time = Some(scale.duration(loss.from));
        let gap = node.map(|node| Item::new(node, time, kind));
        Blame { text, items: gap.into_iter().collect() }
    }
}
