//! Packets that TinyOS's tools have saved without their framing: as Listen prints them, or as
//! SerialForwarder sends them. They are framed again, and so read as a port's bytes are.

use super::{FLAG, Message, Version, frame};
use crate::log::line;

/// Far longer than a packet's three characters a byte.
const MAX_LINE: usize = 4096;
/// The first packet is looked for in so many lines.
const TITLE_LINES: usize = 10;
/// It stands for what could not be read.
const DAMAGED: [u8; 3] = [FLAG, 0, FLAG];

/// What the start of a file is.
pub enum Detection {
    /// Such packets.
    Saved(Reframer),
    /// More bytes may show them.
    Undecided,
    /// Anything else.
    Other,
}

/// Turns a whole file into frames.
pub struct Reframer {
    version: Version,
    /// Otherwise it is lines of hexadecimal bytes.
    is_forwarded: bool,
    /// Of the handshake or the title.
    to_skip: usize,
    pending: Vec<u8>,
}

fn hex(line: &[u8]) -> Option<Vec<u8>> {
    let byte = |word: &str| {
        let is_hex = word.len() == 2 && word.bytes().all(|digit| digit.is_ascii_hexdigit());
        u8::from_str_radix(word, 16).ok().filter(|_| is_hex)
    };
    str::from_utf8(line).ok()?.split_whitespace().map(byte).collect()
}

/// What the tools print besides packets, and that does not speak of a loss.
fn is_remark(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line.is_empty()
        || line.starts_with(b"#")
        || line == b"Note: sync"
        || line.ends_with(b": resynchronising")
}

/// With no CRC, only its header can show that a packet is whole.
fn checked(version: Version, packet: &[u8]) -> Vec<u8> {
    // The radios' own packets, of a CC1000 or of IEEE 802.15.4, have no length that we know.
    let is_raw = version == Version::Two && matches!(packet, [1 | 2, _, _, _, _, ..]);
    if is_raw || Message::parse(version, packet).is_some() {
        frame(version, packet)
    } else {
        DAMAGED.into()
    }
}

fn version_of(packet: &[u8]) -> Option<Version> {
    [Version::Two, Version::One]
        .into_iter()
        .find(|&version| Message::parse(version, packet).is_some())
}

/// It is undecided only if `start` is like such a file, since a pipe may send no more for long.
pub fn detect(start: &[u8], is_all: bool) -> Detection {
    let saved = |version, is_forwarded, to_skip| {
        Detection::Saved(Reframer { version, is_forwarded, to_skip, pending: Vec::new() })
    };
    match start {
        [b'T', b'!', _, 0, 0, 0, ..] => return saved(Version::One, true, 6),
        [b'U', b' ', 8..=255, 0, ..] => return saved(Version::Two, true, 2),
        [b'T'] | [b'T', b'!', ..] | [b'U'] | [b'U', b' ', ..] if start.len() < 6 && !is_all => {
            return Detection::Undecided;
        }
        _ => {}
    }
    let (mut rest, mut is_alike) = (line::without_mark(start), true);
    for _ in 0..TITLE_LINES {
        let Some((length, taken)) = line::first(rest, is_all) else {
            let is_text = rest.iter().all(|byte| byte.is_ascii_graphic() || b" \r".contains(byte));
            let may_come = is_alike && is_text && !is_all && rest.len() < MAX_LINE;
            return if may_come { Detection::Undecided } else { Detection::Other };
        };
        // A file of sequences may have two-digit numbers too, but not with a leading 0 or a letter.
        let has_hex = |line: &&[u8]| {
            line.split(u8::is_ascii_whitespace)
                .any(|word| word.starts_with(b"0") || word.iter().any(u8::is_ascii_alphabetic))
        };
        if let Some(version) =
            Some(&rest[..length]).filter(has_hex).and_then(hex).and_then(|it| version_of(&it))
        {
            return saved(version, false, start.len() - rest.len());
        }
        is_alike &= is_remark(&rest[..length]);
        rest = &rest[taken..];
    }
    Detection::Other
}

impl Reframer {
    /// For what follows a SerialForwarder's greeting, with the answer that it waits for.
    pub fn after_greeting(greeting: [u8; 2]) -> Option<(Self, &'static [u8])> {
        let (version, answer): (_, &[u8]) = match greeting {
            [b'U', b' '..=b'~'] => (Version::Two, b"U "),
            [b'T', b' '] => (Version::One, b"T "),
            // Both sides then name a platform, and 0 is none.
            [b'T', b'!'..=b'~'] => (Version::One, b"T!\0\0\0\0"),
            _ => return None,
        };
        let to_skip = answer.len() - greeting.len();
        Some((Self { version, is_forwarded: true, to_skip, pending: Vec::new() }, answer))
    }

    /// Takes more of the file, and adds its frames. No bytes at all are its end.
    pub fn push(&mut self, bytes: &[u8], frames: &mut Vec<u8>) {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        self.pending.extend(&bytes[skipped..]);
        let mut rest = &self.pending[..];
        while self.is_forwarded
            && let Some((packet, after)) =
                rest.split_first().and_then(|(&length, it)| it.split_at_checked(length.into()))
        {
            frames.extend(checked(self.version, packet));
            rest = after;
        }
        while !self.is_forwarded
            && let Some((length, taken)) = line::first(rest, bytes.is_empty())
        {
            let line = line::without_mark(&rest[..length]);
            if !is_remark(line) {
                frames.extend(checked(self.version, &hex(line).unwrap_or_default()));
            }
            rest = &rest[taken..];
        }
        if rest.len() > MAX_LINE || (bytes.is_empty() && !rest.is_empty()) {
            frames.extend(DAMAGED);
            rest = &[];
        }
        self.pending = rest.to_vec();
    }
}
