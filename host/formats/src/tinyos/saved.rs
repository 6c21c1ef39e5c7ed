//! Packets that TinyOS's tools have saved without their framing: as Listen prints them, or as
//! SerialForwarder sends them. They are framed again, and so read as a port's bytes are.

use super::{FLAG, Message, Version, frame};
use crate::log::line::{self, Lines, Next};
use crate::log::{self, unreadable};
use motetrace_events::Notice;

/// The first packet is looked for in so many lines.
const TITLE_LINES: u64 = 10;
/// It stands for what could not be read.
const DAMAGED: [u8; 3] = [FLAG, 0, FLAG];

const WHOLE_LINES: &str = "keep each packet whole, on a line of its own, and begin a remark with `#`. If the tool tells \
     of a bad packet here, check the cable and the baud rate";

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
    lines: Lines,
    /// How many lines were no packet.
    unreadable: u64,
    /// The first few of them, until they are told of: the number, the line and the cause.
    faults: Vec<(u64, Vec<u8>, &'static str)>,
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
fn checked(version: Version, packet: &[u8]) -> Option<Vec<u8>> {
    // The radios' own packets, of a CC1000 or of IEEE 802.15.4, have no length that we know.
    let is_raw = version == Version::Two && matches!(packet, [1 | 2, _, _, _, _, ..]);
    (is_raw || Message::parse(version, packet).is_some()).then(|| frame(version, packet))
}

/// The frame for a line of a dump. The error is a cause.
fn framed(version: Version, line: &[u8]) -> Result<Vec<u8>, &'static str> {
    let packet = hex(line).ok_or("it is not pairs of hex digits")?;
    checked(version, &packet).ok_or("it has not the length that its header states")
}

fn version_of(packet: &[u8]) -> Option<Version> {
    [Version::Two, Version::One]
        .into_iter()
        .find(|&version| Message::parse(version, packet).is_some())
}

/// It waits for a title to end no longer than the detection of logs does, since a pipe may send no
/// more for long.
pub fn detect(start: &[u8], is_all: bool) -> Detection {
    let saved = |version, to_skip| Detection::Saved(Reframer::new(version, true, to_skip));
    match start {
        [b'T', b'!', _, 0, 0, 0, ..] => return saved(Version::One, 6),
        [b'U', b' ', 8..=255, 0, ..] => return saved(Version::Two, 2),
        [b'T'] | [b'T', b'!', ..] | [b'U'] | [b'U', b' ', ..] if start.len() < 6 && !is_all => {
            return Detection::Undecided;
        }
        _ => {}
    }
    let mut rest = line::without_mark(start);
    for titles in 0..TITLE_LINES {
        let Some((length, taken)) = line::first(rest, is_all) else {
            let may_come = log::detect(start, is_all) == log::Detection::Undecided;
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
            let mut reframer = Reframer::new(version, false, start.len() - rest.len());
            reframer.lines.number = titles;
            return Detection::Saved(reframer);
        }
        rest = &rest[taken..];
    }
    Detection::Other
}

impl Reframer {
    fn new(version: Version, is_forwarded: bool, to_skip: usize) -> Self {
        let (pending, lines, faults) = Default::default();
        Self { version, is_forwarded, to_skip, pending, lines, unreadable: 0, faults }
    }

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
        Some((Self::new(version, true, to_skip), answer))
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
            frames.extend(checked(self.version, packet).unwrap_or(DAMAGED.into()));
            rest = after;
        }
        while !self.is_forwarded {
            let (line, outcome) = match self.lines.next(&mut rest, bytes.is_empty()) {
                Next::Line(line) => match line::without_mark(line) {
                    line if is_remark(line) => continue,
                    line => (line, framed(self.version, line)),
                },
                Next::TooLong => (&[][..], Err(line::TOO_LONG)),
                Next::Nothing => break,
            };
            if let Err(cause) = outcome {
                self.unreadable += 1;
                if self.unreadable <= unreadable::SHOWN {
                    self.faults.push((self.lines.number, line.into(), cause));
                }
            }
            frames.extend(outcome.unwrap_or(DAMAGED.into()));
        }
        if self.is_forwarded && bytes.is_empty() && !rest.is_empty() {
            frames.extend(DAMAGED);
            rest = &[];
        }
        self.pending = rest.to_vec();
    }

    /// Shows the lines that were unreadable since the last call, and at the end counts all.
    pub fn warnings(&mut self, file: &str, is_end: bool) -> Vec<Notice> {
        let shown = self.faults.drain(..).map(|(number, line, cause)| {
            unreadable::shown(file, number, &line, cause).help(WHOLE_LINES)
        });
        let count = Some(self.unreadable).filter(|&count| is_end && count > 0);
        shown.chain(count.map(|count| unreadable::total(file, count))).collect()
    }
}
