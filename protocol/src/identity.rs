use core::fmt;

/// Names a firmware image's table of trace points.
///
/// It is the CRC-32 (as in zlib) of the three bytes that each trace point keeps in flash, in the
/// order of their ids; a control counts as two. The mote reads those bytes from flash and the host
/// from the table. Firmware that uses defmt or traces each function adds a checksum of its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity(pub u32);

impl Identity {
    /// The identity of an image with no trace points.
    pub const EMPTY: Self = Self(0);

    /// The identity after one more byte.
    #[must_use]
    #[inline]
    pub const fn with(self, byte: u8) -> Self {
        let mut crc = !self.0 ^ byte as u32;
        let mut bits = 8;
        while bits > 0 {
            crc = (crc >> 1) ^ if crc & 1 == 0 { 0 } else { 0xEDB8_8320 };
            bits -= 1;
        }
        Self(!crc)
    }

    /// The byte of the identity that frames repeat, so that other firmware is noticed even when
    /// its first hello is lost.
    #[inline]
    pub const fn stamp(self) -> u8 {
        self.0 as u8
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}
