//! Times on a 16-bit counter that wraps.

use core::ops::Add;

/// A MicaZ's clock divided by 1,024.
pub const TICKS_A_SECOND: u16 = 7200;

/// Two of these can be compared if they are less than half the range apart, which is 4.5 s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Time(pub u16);

impl Time {
    pub fn has_reached(self, deadline: Self) -> bool {
        self.0.wrapping_sub(deadline.0).cast_signed() >= 0
    }

    pub(crate) fn earlier(self, other: Self) -> Self {
        if self.has_reached(other) { other } else { self }
    }
}

/// Adds ticks.
impl Add<u16> for Time {
    type Output = Self;

    fn add(self, ticks: u16) -> Self {
        Self(self.0.wrapping_add(ticks))
    }
}

/// Pseudo-random waits, which keep neighbours from sending in step.
pub(crate) struct Jitter(pub u16);

impl Jitter {
    pub fn below(&mut self, ticks: u16) -> u16 {
        self.0 = self.0.wrapping_mul(25_173).wrapping_add(13_849);
        // Only the high bits of such a generator are any good.
        ((u32::from(self.0) * u32::from(ticks)) >> 16) as u16
    }
}
