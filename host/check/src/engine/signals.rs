//! What a cell does in the step at hand.
//!
//! Most steps touch one instance. Its signal has a fixed place, which stays in the cache however many
//! nodes there are.

use super::Instance;
use super::doubt::Doubt;
use super::state::Held;

#[derive(Clone, Default)]
pub struct Signal {
    /// In which the event was present or in doubt, or the state was written.
    pub step: u64,
    pub is_present: bool,
    /// For state, what it held before.
    pub old: Held,
    /// For state, the doubt about its value before.
    pub doubt: Option<Doubt>,
    pub carried: u32,
    /// For a route, the source's instance.
    pub from: Instance,
    pub actor: u32,
    pub woken_in: u64,
    pub waker: u32,
}

#[derive(Clone, Default)]
pub struct Signals {
    first: Signal,
    /// Whose that is, and in which step.
    owner: (Instance, u64),
    /// By instance, and the latest step that has needed them.
    others: Vec<Signal>,
    crowded_in: u64,
    blank: Signal,
}

impl Signals {
    /// It may be that of an earlier step.
    #[inline]
    pub fn get(&self, instance: Instance, step: u64) -> &Signal {
        if self.owner.0 == instance {
            &self.first
        } else if self.crowded_in == step {
            self.others.get(instance as usize).unwrap_or(&self.blank)
        } else {
            &self.blank
        }
    }

    #[inline]
    pub fn get_mut(&mut self, instance: Instance, step: u64) -> &mut Signal {
        if self.owner.1 != step || self.owner.0 == instance {
            self.owner = (instance, step);
            return &mut self.first;
        }
        self.other(instance, step)
    }

    #[cold]
    fn other(&mut self, instance: Instance, step: u64) -> &mut Signal {
        self.crowded_in = step;
        self.others.resize(self.others.len().max(instance as usize + 1), Signal::default());
        &mut self.others[instance as usize]
    }
}
