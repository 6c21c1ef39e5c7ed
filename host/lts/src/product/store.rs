//! The states of a product: each is its parts' states, packed into a few words.

use crate::lts::State;

/// Where one part's state is in a vector.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

impl Field {
    /// A field for each of these numbers of states, and how many words they take.
    pub fn lay_out(sizes: impl Iterator<Item = usize>) -> (Vec<Self>, usize) {
        let (mut word, mut used) = (0, 0);
        let fields = Vec::from_iter(sizes.map(|size| {
            let bits = size.next_power_of_two().trailing_zeros();
            if used + bits > 63 {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Self { word, shift: used - bits, mask: (1 << bits) - 1 }
        }));
        (fields, word + 1)
    }

    #[inline]
    pub fn get(self, vector: &[u64]) -> State {
        (vector[self.word] >> self.shift & self.mask) as State
    }

    #[inline]
    pub fn set(self, vector: &mut [u64], state: State) {
        let word = &mut vector[self.word];
        *word = *word & !(self.mask << self.shift) | u64::from(state) << self.shift;
    }
}

/// Numbers vectors in the order in which they are first seen.
pub struct Store {
    pub vectors: Vec<u64>,
    width: usize,
    count: usize,
    /// Half a hash above a state's number plus one, or 0. The hash's top bits are the slot's
    /// place, so that growing reads no vector and writes in order.
    slots: Vec<u64>,
    shift: u32,
}

/// The upper half of a hash.
#[inline]
fn tag(vector: &[u64]) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let mix = |hash: u64, word: &u64| {
        let hash = (hash ^ word).wrapping_mul(ODD);
        (hash ^ hash >> 32).wrapping_mul(ODD)
    };
    vector.iter().fold(0, mix) & !0xFFFF_FFFF
}

impl Store {
    pub fn new(width: usize) -> Self {
        Self { vectors: Vec::new(), width, count: 0, slots: vec![0; 64], shift: 64 - 6 }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        8 * (self.vectors.len() + self.slots.len())
    }

    #[inline]
    pub fn get(&self, state: usize) -> &[u64] {
        &self.vectors[state * self.width..][..self.width]
    }

    #[inline]
    pub fn intern(&mut self, vector: &[u64]) -> State {
        let tag = tag(vector);
        let mut place = (tag >> self.shift) as usize;
        while self.slots[place] != 0 {
            let state = self.slots[place] ^ tag;
            if state >> 32 == 0 && self.get(state as usize - 1).iter().eq(vector) {
                return state as State - 1;
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
        self.vectors.extend(vector.iter().copied());
        self.count += 1;
        self.slots[place] = tag | self.count as u64;
        if self.count * 4 > self.slots.len() * 3 {
            self.grow();
        }
        self.count as State - 1
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![0; 2 * self.slots.len()];
        self.shift -= 1;
        for &slot in self.slots.iter().filter(|slot| **slot != 0) {
            let mut place = (slot >> self.shift) as usize;
            while slots[place] != 0 {
                place = (place + 1) & (slots.len() - 1);
            }
            slots[place] = slot;
        }
        self.slots = slots;
    }
}
