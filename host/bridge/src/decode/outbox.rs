//! What one entry leads to, in slots that the next entry's outputs use again.
//!
//! Nearly all are events. To write one over another spares allocating and copying it.

use motetrace_events::{Item, Kind, Output};

#[derive(Default)]
pub struct Outbox {
    slots: Vec<Output>,
    /// Those after so many are of earlier entries.
    filled: usize,
}

fn is_event(output: &Output) -> bool {
    matches!(output, Output::Item(Item { kind: Kind::Event(_), .. }))
}

impl Outbox {
    pub fn push(&mut self, output: Output) {
        match self.slots.get_mut(self.filled) {
            Some(slot) => *slot = output,
            None => self.slots.push(output),
        }
        self.keep();
    }

    /// The next slot, if it holds an old event. It counts once it is [kept](Self::keep).
    #[inline]
    pub fn used_event(&mut self) -> Option<&mut Item> {
        match self.slots.get_mut(self.filled).filter(|slot| is_event(slot)) {
            Some(Output::Item(item)) => Some(item),
            _ => None,
        }
    }

    #[inline]
    pub fn keep(&mut self) {
        self.filled += 1;
    }

    pub fn into_filled(mut self) -> Vec<Output> {
        self.slots.truncate(self.filled);
        self.slots
    }

    pub fn take(&mut self) -> &[Output] {
        &self.slots[..std::mem::take(&mut self.filled)]
    }
}
