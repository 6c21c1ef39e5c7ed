//! Joins the parts of a node's messages, which come in any order.

use super::clock::Arrival;
use motetrace_protocol::frame::Part;
use motetrace_protocol::uart;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};

/// Older messages that still lack a part are given up. The totals count their records as lost.
const MAX_UNFINISHED: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Parts(VecDeque<Unfinished>);

#[derive(Serialize, Deserialize)]
struct Unfinished {
    boot: u8,
    message: u16,
    /// By index, with its mark for the last.
    pieces: BTreeMap<u8, (Vec<u8>, Option<Arrival>)>,
}

impl Parts {
    /// Gives the message that this part completes, and the arrival of its first part, which left
    /// when the message was made.
    pub fn push(
        &mut self,
        part: &Part<'_>,
        arrival: Option<Arrival>,
    ) -> Option<(Vec<u8>, Option<Arrival>)> {
        let Part { boot, message, index, bytes, .. } = *part;
        let place = self.0.iter().position(|known| (known.boot, known.message) == (boot, message));
        let known = place.and_then(|place| self.0.remove(place));
        let mut pieces = known.map(|known| known.pieces).unwrap_or_default();
        pieces.insert(index, (bytes.to_vec(), arrival));
        let last = pieces.len() - 1;
        let whole = (0..last).chain([last + usize::from(Part::LAST)]);
        if pieces.keys().map(|&index| usize::from(index)).eq(whole) {
            let first = pieces.values().next().and_then(|&(_, arrival)| arrival);
            let joined = Vec::from_iter(pieces.into_values().flat_map(|(piece, _)| piece));
            return (uart::checksum(&joined) == message).then_some((joined, first));
        }
        self.0.truncate(MAX_UNFINISHED - 1);
        self.0.push_front(Unfinished { boot, message, pieces });
        None
    }
}
