//! Numbers for the words that a log repeats, found without hashing all of a short word.

use std::collections::HashMap;

const RECENT_BITS: u32 = 12;

/// All of a word of up to 16 bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Short {
    head: u64,
    tail: u64,
    length: u8,
}

impl Short {
    #[inline]
    fn of(word: &[u8]) -> Option<Self> {
        let (head, tail) = match word.len() {
            1..4 => (
                u64::from(word[0]) << 8 | u64::from(word[word.len() / 2]),
                word[word.len() - 1].into(),
            ),
            4..8 => (
                u32::from_le_bytes(*word.first_chunk()?).into(),
                u32::from_le_bytes(*word.last_chunk()?).into(),
            ),
            8..=16 => {
                (u64::from_le_bytes(*word.first_chunk()?), u64::from_le_bytes(*word.last_chunk()?))
            }
            _ => return None,
        };
        Some(Self { head, tail, length: word.len() as u8 })
    }

    #[inline]
    fn place(self) -> usize {
        let mixed = (self.head ^ self.tail.rotate_left(29)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed >> (u64::BITS - RECENT_BITS)) as usize
    }
}

pub struct Names {
    recent: Vec<(Short, u16)>,
    all: HashMap<Box<[u8]>, u16>,
}

impl Default for Names {
    fn default() -> Self {
        Self { recent: vec![Default::default(); 1 << RECENT_BITS], all: HashMap::new() }
    }
}

impl Names {
    #[inline(always)]
    pub fn get(&mut self, word: &[u8]) -> Option<u16> {
        match Short::of(word).map(|short| (short, self.recent[short.place()])) {
            Some((short, (known, number))) if short == known => Some(number),
            _ => self.look_up(word),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, word: &[u8]) -> Option<u16> {
        let number = *self.all.get(word)?;
        if let Some(short) = Short::of(word) {
            self.recent[short.place()] = (short, number);
        }
        Some(number)
    }

    pub fn insert(&mut self, word: &[u8], number: u16) {
        self.all.insert(word.into(), number);
    }
}
