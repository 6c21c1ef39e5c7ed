//! How large a state space may grow.

/// The bytes that one command may take for its state spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(pub u64);

impl Default for Memory {
    fn default() -> Self {
        Self(2 << 30)
    }
}

impl Memory {
    /// For one of `shares` structures that are alive at once.
    pub(crate) fn share(self, shares: u64) -> Budget {
        // States and edges are numbered in 32 bits, and each takes 8 bytes or more.
        let bytes = (self.0 / shares).min(8 << 31);
        Budget { bytes: bytes.try_into().unwrap_or(usize::MAX), states: usize::MAX }
    }
}

/// The limits of one structure.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub bytes: usize,
    pub states: usize,
}

/// A structure has outgrown its budget, at so many states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge(pub usize);

impl Budget {
    pub fn at_most(self, states: usize) -> Self {
        Self { states: self.states.min(states), ..self }
    }

    pub fn allows(self, states: usize, bytes: usize) -> Result<(), TooLarge> {
        if states > self.states || bytes > self.bytes { Err(TooLarge(states)) } else { Ok(()) }
    }
}
