//! Takes out of each slice the labels that do not concern it.

use super::Slices;
use crate::Overflow;
use crate::label::Label;
use crate::lts::Lts;
use foldhash::{HashMap, HashSet};

impl Slices {
    /// Leaves a label out of a slice if it is in both 00 and 11, and in neither other set. A label
    /// that is always possible but changes the bit stays.
    ///
    /// A numbered label is in only one set. So first a label loses its numbers if the slices then
    /// allow it just where they did before.
    pub fn reduce(&self) -> Result<Self, Overflow> {
        let lts = self.graph.lts().plain();
        let mut sets_of = HashMap::<Label, Vec<[bool; 4]>>::default();
        for (bit, slice) in self.slices.iter().enumerate() {
            for (bits, set) in slice.sets.iter().enumerate() {
                for index in set {
                    let sets = sets_of.entry(self.originals[*index as usize]);
                    sets.or_insert_with(|| vec![[false; 4]; self.slices.len()])[bit][bits] = true;
                }
            }
        }
        let needless = sets_of.iter().filter(|(label, sets)| self.is_exact(&lts, **label, sets));
        let unnumbered = HashSet::from_iter(needless.map(|(label, _)| *label));
        let mut reduced = Self::new(&self.graph, self.encoding, &unnumbered)?;
        for slice in &mut reduced.slices {
            let is_in = |bits: usize, index| slice.sets[bits].binary_search(index).is_ok();
            let idle =
                slice.sets[0].iter().filter(|it| is_in(3, it) && !is_in(1, it) && !is_in(2, it));
            let idle = HashSet::from_iter(idle.copied());
            slice.sets.iter_mut().for_each(|set| set.retain(|index| !idle.contains(index)));
        }
        Ok(reduced)
    }

    /// Without numbers the slices allow at least a label's transitions, so counting them is enough.
    fn is_exact(&self, lts: &Lts, label: Label, sets: &[[bool; 4]]) -> bool {
        // One transition is one set in each slice, which only its source can take.
        let is_single = sets.iter().all(|sets| sets.iter().filter(|it| **it).count() == 1);
        is_single
            || lts.states().all(|state| {
                let allowed = sets.iter().enumerate().try_fold(1usize, |allowed, (bit, sets)| {
                    let before = 2 * usize::from(self.encoding.bit(state, bit));
                    let choices = usize::from(sets[before]) + usize::from(sets[before + 1]);
                    (choices > 0).then(|| allowed.saturating_mul(choices))
                });
                allowed.unwrap_or(0) == lts.on(state, label).len()
            })
    }
}
