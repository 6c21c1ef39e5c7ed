//! Chooses the parent: the neighbour that is fewest hops from the base station.
//!
//! The base station counts rounds, and each beacon passes on the latest that its sender has from its
//! parent. A node's descendants are deeper and have no later round than it has. So it can tell them
//! from the others, and a repair makes no loop.

use motetrace::trace;

pub const BASE: u16 = 0;
/// The depth in the beacon of a node that has no route.
const NO_ROUTE: u8 = u8::MAX;
/// After so many periods with no new round, the route is dead.
const PATIENCE: u8 = 6;
/// After so many any round will do, since the base station may have started again.
const MEMORY: u8 = 2 * PATIENCE;

pub struct Tree {
    is_base: bool,
    parent: Option<u16>,
    /// These two outlast the parent.
    round: u16,
    depth: u8,
    periods_in_round: u8,
}

impl Tree {
    pub fn new(node: u16) -> Self {
        Self { is_base: node == BASE, parent: None, round: 0, depth: 0, periods_in_round: MEMORY }
    }

    pub fn parent(&self) -> Option<u16> {
        self.parent
    }

    /// The round and the depth to tell the neighbours.
    pub fn beacon(&self) -> (u16, u8) {
        (self.round, if self.is_base || self.parent.is_some() { self.depth } else { NO_ROUTE })
    }

    /// Call it once a period.
    pub fn tick(&mut self) {
        self.round = self.round.wrapping_add(self.is_base.into());
        self.periods_in_round = self.periods_in_round.saturating_add(1);
        if self.periods_in_round >= PATIENCE {
            self.lose_parent();
        }
    }

    /// Takes a neighbour's beacon.
    pub fn hear(&mut self, neighbour: u16, round: u16, depth: u8) {
        let (is_parent, depth) = (self.parent == Some(neighbour), depth.saturating_add(1));
        if self.is_base || depth == NO_ROUTE {
            return if is_parent {
                self.lose_parent()
            };
        }
        let is_new =
            round.wrapping_sub(self.round).cast_signed() > 0 || self.periods_in_round >= MEMORY;
        let is_safe = is_new || (round == self.round && depth <= self.depth);
        if is_safe && (is_parent || self.parent.is_none() || depth < self.depth) {
            if !is_parent || depth != self.depth {
                trace!(join, parent: u16 = neighbour, depth: u8);
            }
            (self.parent, self.round, self.depth) = (Some(neighbour), round, depth);
            if is_new {
                self.periods_in_round = 0;
            }
        }
    }

    pub fn lose_parent(&mut self) {
        if let Some(parent) = self.parent.take() {
            trace!(leave, parent: u16, level = warn);
        }
    }
}
