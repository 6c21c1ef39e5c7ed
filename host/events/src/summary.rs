use crate::{Item, Kind, Node, Outline, Place};
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

/// The totals of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// When it began, unless it was simulated or read from a log.
    pub start: Option<SystemTime>,
    /// When it ended, unless it is a log that does not say so, or several runs.
    pub end: Option<Duration>,
    /// By node.
    pub nodes: BTreeMap<Node, NodeTotals>,
    /// Frames that failed their check, from all sources.
    pub damaged_frames: u64,
    /// Intact frames that could not be decoded, for want of a table or a hello.
    pub undecoded_frames: u64,
    /// Frames that came again by radio, and were left out.
    pub duplicate_frames: u64,
    /// Where there was just one run.
    pub outline: Option<Box<Outline>>,
}

/// The totals of one node, or of all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeTotals {
    /// Events decoded.
    pub events: u64,
    /// Lines of text that were not events.
    pub texts: u64,
    /// Packets.
    pub packets: u64,
    /// Records dropped on the mote.
    pub dropped: u64,
    /// Records lost on the link.
    pub lost: u64,
    /// How many of `lost` are lines of a log that could not be read.
    pub unreadable: u64,
    /// Gaps whose size is not known, and so not part of `lost`.
    pub unknown_gaps: u64,
    /// Boots seen.
    pub boots: u64,
    /// Events, lines and packets that came after later ones.
    pub late: u64,
}

impl NodeTotals {
    #[inline]
    fn add(&mut self, item: &Item) {
        self.late += u64::from(item.late && !matches!(item.kind, Kind::Gap(_) | Kind::Boot(_)));
        self.lost = self.lost.saturating_sub(item.recovered.into());
        match &item.kind {
            Kind::Event(_) => self.events += 1,
            Kind::Text(_) => self.texts += 1,
            Kind::Packet(_) => self.packets += 1,
            Kind::Boot(_) => self.boots += 1,
            Kind::Gap(gap) => match (gap.lost, gap.place) {
                (None, _) => self.unknown_gaps += 1,
                (Some(count), Place::Mote) => self.dropped = self.dropped.saturating_add(count),
                (Some(count), Place::Unreadable) => {
                    self.lost = self.lost.saturating_add(count);
                    self.unreadable += count;
                }
                (Some(count), _) => self.lost = self.lost.saturating_add(count),
            },
        }
    }
}

impl Summary {
    /// Counts an item.
    pub fn add(&mut self, item: &Item) {
        self.add_all([item]);
    }

    /// Counts items, and looks a node up only once for those that it has in a row.
    pub fn add_all<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>) {
        let mut items = items.into_iter().peekable();
        while let Some(Item { node, .. }) = items.peek().copied() {
            let totals = self.nodes.entry(node.clone()).or_default();
            while let Some(item) = items.next_if(|item| item.node == *node) {
                totals.add(item);
            }
        }
    }

    /// The sum over all nodes.
    pub fn total(&self) -> NodeTotals {
        self.nodes.values().fold(NodeTotals::default(), |sum, node| NodeTotals {
            events: sum.events + node.events,
            texts: sum.texts + node.texts,
            packets: sum.packets + node.packets,
            dropped: sum.dropped.saturating_add(node.dropped),
            lost: sum.lost.saturating_add(node.lost),
            unreadable: sum.unreadable + node.unreadable,
            unknown_gaps: sum.unknown_gaps + node.unknown_gaps,
            boots: sum.boots + node.boots,
            late: sum.late + node.late,
        })
    }
}
