//! What the macros expand to. Not part of the API.

use crate::config::{GROUPS_OFF, LEVEL};

#[cfg(steering)]
pub use crate::avr::steering::{action_waits, obey};
pub use crate::keep::keep;
#[cfg(not(target_arch = "avr"))]
pub use crate::mock::site::{Argument, Site, record};
pub use embedded_hal::digital::StatefulOutputPin;

/// Whether a trace point without an `id` option takes a two-byte id.
pub const LONG_IDS: bool = crate::config::LONG_IDS;

/// The address of the timer's count.
pub const TIMER_COUNT: u16 = crate::config::TIMER_COUNT;

/// Whether a trace point that asks for this form, or for none, is inline.
pub const fn is_inline(asked: Option<bool>) -> bool {
    let wanted = if let Some(inline) = asked { inline } else { crate::config::INLINE };
    wanted & crate::config::CAN_INLINE
}

/// Whether a trace point is compiled in.
pub const fn enabled(level: u8, group: &str) -> bool {
    let mut groups = GROUPS_OFF;
    while let [off, rest @ ..] = groups {
        if same_letters(off.as_bytes(), group.as_bytes()) {
            return false;
        }
        groups = rest;
    }
    level.checked_sub(LEVEL).is_some()
}

/// `eq_ignore_ascii_case`, which is not `const` in the toolchain that arduino-hal pins.
const fn same_letters(one: &[u8], other: &[u8]) -> bool {
    match (one, other) {
        ([a, one @ ..], [b, other @ ..]) => a.eq_ignore_ascii_case(b) && same_letters(one, other),
        _ => one.is_empty() && other.is_empty(),
    }
}

/// The code of variant `index`: its discriminant if all of them fit a byte, since that costs no
/// instruction, and else its position.
pub const fn enum_code(discriminants: &[i128], index: usize) -> u8 {
    let mut rest = discriminants;
    while let [discriminant, more @ ..] = rest {
        if *discriminant < 0 || *discriminant > 255 {
            return index as u8;
        }
        rest = more;
    }
    discriminants[index] as u8
}

/// Mixes an enum's codes into the hash of its names.
pub const fn enum_key(names: u32, mut variants: &[(u8, &str)]) -> u32 {
    let mut key = motetrace_protocol::Identity(names);
    while let [(code, _), rest @ ..] = variants {
        key = key.with(*code);
        variants = rest;
    }
    key.0
}

/// Mixes the keys of a trace point's enums into the hash of its text.
pub const fn site_hash(text: u32, mut keys: &[u32]) -> u16 {
    let mut hash = text;
    while let [key, rest @ ..] = keys {
        hash = hash.rotate_left(5) ^ *key;
        keys = rest;
    }
    (hash ^ hash >> 16) as u16
}

/// Records a span's exit when it is dropped.
#[must_use = "the span ends when this is dropped; keep it with `let _span = ...`"]
pub struct Guard<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Guard<F> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.0)();
    }
}
