//! Gives the names of levels and of reset causes the lifetime that items want for them.
//!
//! The reader has no list of them, so it keeps those that a later release adds.

use std::sync::{Mutex, PoisonError};

/// They are never freed, so a file may bring only so many, and so long.
const MAX_WORDS: usize = 64;
const MAX_LENGTH: usize = 32;

static WORDS: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());

/// Nothing if it is no such name, or one too many. These are printed with no escapes.
pub fn kept(word: &str) -> Option<&'static str> {
    let mut words = WORDS.lock().unwrap_or_else(PoisonError::into_inner);
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" -".contains(&byte);
    words.iter().copied().find(|known| *known == word).or_else(|| {
        let fits = words.len() < MAX_WORDS && (1..=MAX_LENGTH).contains(&word.len());
        (fits && word.bytes().all(is_plain)).then(|| *words.push_mut(String::from(word).leak()))
    })
}
