//! Makes a node miss readings on purpose, so that a check has a faulty node to find.

/// It holds the state of a xorshift generator, which is never 0.
pub struct Fault(u16);

impl Fault {
    pub fn new(node: u16) -> Self {
        Self(node.wrapping_mul(0x9E37) | 1)
    }

    /// True with a chance of `level` in 1,024, which is the ADC's range.
    pub fn strikes(&mut self, level: u16) -> bool {
        self.0 ^= self.0 << 7;
        self.0 ^= self.0 >> 9;
        self.0 ^= self.0 << 8;
        self.0 >> 6 < level
    }
}
