//! Active Messages, with the headers of TinyOS 1.x and 2.x.

use super::Version;
use motetrace_events::Packet;

/// The Active Message type of TinyOS's `printf`.
const AM_PRINTF: u8 = 100;
/// That of our own components. It is free for any application, so a tag comes first in the data.
pub(super) const AM_MOTETRACE: u8 = 0xE7;
pub(super) const MOTETRACE_TAG: u8 = b'M';

/// An Active Message. In 2.x that is a packet with dispatch byte 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    /// The node id of its sender. `printf` leaves it 0, and 1.x has none.
    pub source: u16,
    pub(super) version: Version,
    destination: u16,
    group: u8,
    pub(super) kind: u8,
    pub(super) data: &'a [u8],
}

impl<'a> Message<'a> {
    /// `None` if the packet is of another kind, or its length is wrong.
    pub fn parse(version: Version, packet: &'a [u8]) -> Option<Self> {
        let fits = |length: u8, data: &[u8]| data.len() == usize::from(length);
        let (source, destination, group, kind, data) = match (version, packet) {
            (Version::Two, &[0, d1, d0, s1, s0, length, group, kind, ref data @ ..])
                if fits(length, data) =>
            {
                ([s0, s1], [d0, d1], group, kind, data)
            }
            (Version::One, &[d0, d1, kind, group, length, ref data @ ..]) if fits(length, data) => {
                ([0; 2], [d0, d1], group, kind, data)
            }
            // A MicaZ has the header of IEEE 802.15.4.
            (Version::One, &[length, _, _, _, _, _, d0, d1, kind, group, ref data @ ..])
                if fits(length, data) =>
            {
                ([0; 2], [d0, d1], group, kind, data)
            }
            _ => return None,
        };
        let [source, destination] = [source, destination].map(u16::from_le_bytes);
        Some(Self { source, version, destination, group, kind, data })
    }

    /// The text, if it is from `printf`. A line may span messages.
    pub fn printed(&self) -> Option<&'a [u8]> {
        self.data.split(|&byte| byte == 0).next().filter(|_| self.is(AM_PRINTF))
    }

    /// The next bytes of the sender's stream of motetrace frames, if it carries that.
    pub fn tunnelled(&self) -> Option<&'a [u8]> {
        self.data.strip_prefix(&[MOTETRACE_TAG]).filter(|_| self.is(AM_MOTETRACE))
    }

    fn is(&self, kind: u8) -> bool {
        (self.version, self.kind) == (Version::Two, kind)
    }
}

/// A packet as an item, with its header's fields if it is an Active Message.
pub fn describe(version: Version, bytes: &[u8]) -> Packet {
    let message = Message::parse(version, bytes);
    let fields = |message: Message| {
        let source = (version == Version::Two).then_some(("src", message.source));
        let rest = [
            ("length", message.data.len() as u16),
            ("group", message.group.into()),
            ("type", message.kind.into()),
        ];
        [("dest", message.destination)].into_iter().chain(source).chain(rest).collect()
    };
    let header_bytes = message.map_or(0, |message| bytes.len() - message.data.len());
    Packet { bytes: bytes.to_vec(), header: message.map(fields).unwrap_or_default(), header_bytes }
}
