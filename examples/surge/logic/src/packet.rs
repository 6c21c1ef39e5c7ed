//! What a frame's payload starts with.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// For the neighbours. `seq` is the [round](crate::tree) and `hops` the sender's depth.
    Beacon,
    /// For the base station. Two bytes of a reading follow.
    Reading,
    /// For the base station. What motetrace gave follows.
    Trace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub kind: Kind,
    pub origin: u16,
    pub seq: u16,
    pub hops: u8,
}

impl Header {
    pub fn to_bytes(self) -> [u8; 6] {
        let ([a, b], [c, d]) = (self.origin.to_le_bytes(), self.seq.to_le_bytes());
        [self.kind as u8, a, b, c, d, self.hops]
    }

    /// Also gives what follows it.
    pub fn parse(payload: &[u8]) -> Option<(Self, &[u8])> {
        let (&[kind, a, b, c, d, hops], body) = payload.split_first_chunk()?;
        let kind = *[Kind::Beacon, Kind::Reading, Kind::Trace].get(usize::from(kind))?;
        let (origin, seq) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        Some((Self { kind, origin, seq, hops }, body))
    }
}
