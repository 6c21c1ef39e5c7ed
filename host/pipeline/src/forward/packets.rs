//! Which packets a SerialForwarder's clients get, and what to say if they get none.

use super::target::{Language, Target};
use motetrace_events::{Item, Kind, Notice, Output, Packet, Severity};
use motetrace_formats::tinyos::Version;

/// Only an Active Message's header tells it.
fn version(packet: &Packet) -> Option<Version> {
    let has_source = packet.header.iter().any(|(name, _)| *name == "src");
    (!packet.header.is_empty()).then_some(if has_source { Version::Two } else { Version::One })
}

/// With its length before it, unless it is no packet, or one of the other version.
pub fn encode(output: &Output, wanted: Version) -> Option<Vec<u8>> {
    let Output::Item(Item { kind: Kind::Packet(packet), .. }) = output else { return None };
    let length = u8::try_from(packet.bytes.len()).ok()?;
    version(packet).is_none_or(|it| it == wanted).then(|| [&[length], &packet.bytes[..]].concat())
}

/// Follows a run that serves packets.
pub struct Tally {
    /// The versions that have a server, or have had their warning.
    settled: Vec<Version>,
    has_packets: bool,
}

impl Tally {
    /// Nothing, if none of these serves packets.
    pub fn of(targets: &[Target]) -> Option<Self> {
        let settled = Vec::from_iter(targets.iter().filter_map(|target| match target {
            Target::Server(Language::Packets(version), _) => Some(*version),
            _ => None,
        }));
        (!settled.is_empty()).then_some(Self { settled, has_packets: false })
    }

    /// Warns at the first packet of a version that has no server.
    pub fn take(&mut self, output: &Output) -> Option<Notice> {
        let Output::Item(Item { kind: Kind::Packet(packet), .. }) = output else { return None };
        self.has_packets = true;
        let version = version(packet).filter(|it| !self.settled.contains(it))?;
        self.settled.push(version);
        let (name, scheme) = if version == Version::One { ("1.x", "sf1") } else { ("2.x", "sf") };
        let message = format!("the run has packets of TinyOS {name}, which are not forwarded");
        Some(Severity::Warning.notice(message).help(format!("pass --forward {scheme}:PORT")))
    }

    /// Warns if there was nothing to serve.
    pub fn finish(self) -> Option<Notice> {
        let warning = Severity::Warning.notice("the run had no TinyOS packet to forward");
        (!self.has_packets).then(|| warning.help("for events and text, use --forward tcp:PORT"))
    }
}
