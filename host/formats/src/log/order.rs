//! Holds rows back, and sorts them only if some came out of turn.

use motetrace_events::Node;
use std::collections::VecDeque;

/// An item, in 32 bytes. Times are nanoseconds as the log has them.
#[derive(Clone, Copy)]
pub struct Row {
    /// Its time, or if that is later the turn of its node's row before: a node keeps its own order.
    pub turn: u64,
    pub time: u64,
    pub error: u64,
    pub node: u16,
    /// The number of its event's name, or [`Row::OTHER`].
    pub point: u16,
    /// Where the rest of it is kept.
    pub slot: u32,
}

impl Row {
    pub const OTHER: u16 = u16::MAX;
}

#[derive(Default)]
pub struct Order {
    rows: VecDeque<Row>,
    /// The latest turn so far.
    pub newest: u64,
    /// The rows before this turn are in their places.
    unsorted_from: Option<u64>,
    /// Whether more is amiss than the order of the nodes at one time.
    goes_back: bool,
    /// Whether rows of one turn stay as they came.
    pub keeps_ties: bool,
}

impl Order {
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn push(&mut self, row: Row, nodes: &[Node]) {
        if row.turn > self.newest {
            self.newest = row.turn;
        } else if let Some(last) = self.rows.back() {
            self.goes_back |= row.turn < self.newest;
            if row.turn < self.newest
                || nodes[usize::from(row.node)] < nodes[usize::from(last.node)]
            {
                self.unsorted_from = Some(self.unsorted_from.map_or(row.turn, |t| t.min(row.turn)));
            }
        }
        self.rows.push_back(row);
    }

    /// By turn, then node, then arrival.
    pub fn sort(&mut self, nodes: &[Node]) {
        let Some(from) = self.unsorted_from.take() else { return };
        let rows = self.rows.make_contiguous();
        let sorted = rows.partition_point(|row| row.turn < from);
        let rows = &mut rows[sorted..];
        if std::mem::take(&mut self.goes_back) {
            rows.sort_by_key(|row| row.turn);
        }
        for tied in rows.chunk_by_mut(|a, b| a.turn == b.turn).filter(|_| !self.keeps_ties) {
            tied.sort_by_key(|row| &nodes[usize::from(row.node)]);
        }
    }

    /// How many come before this turn. They must be sorted.
    pub fn count_before(&self, turn: u64) -> usize {
        self.rows.partition_point(|row| row.turn < turn)
    }

    pub fn turn(&self, index: usize) -> u64 {
        self.rows.get(index).map_or(self.newest, |row| row.turn)
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Row> {
        self.rows.pop_front()
    }
}
