//! What an export says of its run besides the items, in its rows from `run` to `end`.

use motetrace_events::Node;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// More are left out, which only proves less.
const MAX_VOUCHERS: usize = 200_000;

/// A node has vouched that all its records up to `time` are in the file. Times are nanoseconds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Voucher {
    pub time: u64,
    pub error: u64,
    /// The host's last tick before it came.
    pub arrival: u64,
    pub node: u16,
}

#[derive(Default)]
pub struct Outline {
    pub start: u64,
    pub midway: bool,
    /// Later items may still have been on their way at the run's end.
    pub settled: u64,
    /// The nodes that were named before the run, and whether each is lossless.
    pub members: Vec<(u16, bool)>,
    /// The nodes that the export was narrowed to.
    pub only: Vec<Node>,
    vouchers: BinaryHeap<Reverse<Voucher>>,
}

impl Outline {
    pub fn vouch(&mut self, voucher: Voucher) {
        self.vouchers.extend((self.vouchers.len() < MAX_VOUCHERS).then_some(Reverse(voucher)));
    }

    /// Takes the earliest voucher, unless it is for a later time.
    pub fn voucher(&mut self, until: u64) -> Option<Voucher> {
        self.vouchers.peek().filter(|first| first.0.time <= until)?;
        self.vouchers.pop().map(|first| first.0)
    }
}
