//! Finds out what a byte stream carries, and cuts it into frames.

use super::Nanos;
use crate::Format;
use motetrace_formats::{lines, tinyos};
use motetrace_protocol::frame::Frame;
use motetrace_protocol::uart::{self, Deframer};
use serde::{Deserialize, Serialize};

/// Any framed stream has a whole frame in so many bytes.
const EVIDENCE_BYTES: usize = 1024;
/// Text is recognised once no frame has turned up for this long.
const PATIENCE: Nanos = 300_000_000;

/// Any mote of ours has sent a whole frame by then.
const LONG_PATIENCE: Nanos = 5_000_000_000;
/// More than either framing's longest frame.
const FRAME_BYTES: usize = 300;

/// The end of a frame can look like a line of text for so many bytes.
const CHANCE_TEXT: usize = 8;

/// When a frame was on the wire.
#[derive(Clone, Copy)]
pub struct Span {
    /// At the latest. Where its bytes came in several reads, the first of them can show best.
    pub began: Nanos,
    pub length: Nanos,
    /// Whether it came in TinyOS's packets.
    pub tunnelled: bool,
}

/// What a link has found.
pub enum Piece<'a> {
    Frame(Frame<'a>, Span),
    /// One of our frames from a later release.
    Unsupported(uart::Error),
    TinyOs(tinyos::Version, Vec<u8>, Span),
    /// TinyOS has received a packet.
    Ack,
    Text(u8),
    Damaged,
    /// Bytes in no known format were passed over.
    Garbage(&'a [u8]),
    /// The stream has ended inside a frame.
    Unfinished,
}

/// Takes each piece with the time at which its last byte arrived.
pub type Sink<'s> = dyn FnMut(Piece<'_>, Nanos) + 's;

#[derive(Default, Serialize, Deserialize)]
pub struct Link {
    pub byte_time: Nanos,
    /// When the frame that is under way began.
    began: Nanos,
    format: Option<Format>,
    forced: bool,
    #[serde(with = "unfinished")]
    ours: Deframer,
    tinyos: tinyos::Deframer,
    /// The bytes that wait for their format to be known. In text, those that may begin a TinyOS frame.
    held: Vec<(u8, Nanos)>,
    /// Until a first frame, a damaged one is only the rest of one that the host came too late for.
    in_step: bool,
    since_frame: usize,
}

impl Link {
    pub fn new(format: Option<Format>, byte_time: Nanos) -> Self {
        Self { byte_time, format, forced: format.is_some(), ..Self::default() }
    }

    /// Forgets all, and gives the bytes that were held.
    fn restart(&mut self) -> Vec<(u8, Nanos)> {
        std::mem::replace(self, Self::new(None, self.byte_time)).held
    }

    pub fn push(&mut self, byte: u8, time: Nanos, sink: &mut Sink<'_>) {
        // A mote can be flashed with other firmware, or start with a boot loader's banner.
        if self.since_frame > EVIDENCE_BYTES {
            sink(if self.in_step { Piece::Damaged } else { Piece::Garbage(&[]) }, time);
            if !self.forced {
                self.restart();
            }
            self.since_frame = 0;
        }
        match self.format {
            Some(Format::Text) if !self.forced => self.text(byte, time, sink),
            Some(Format::Motetrace) if !self.forced => self.bare(byte, time, sink),
            Some(format) => self.decode(format, byte, time, sink),
            None => self.detect(byte, time, sink),
        }
    }

    /// How many of these bytes, from the first on, can only add to the bare frame that is under way.
    pub fn inner_bytes(&self, bytes: &[u8]) -> usize {
        let is_bare = self.forced || !self.tinyos.may_be_in_tunnel();
        if self.format != Some(Format::Motetrace) || !is_bare {
            return 0;
        }
        let bytes = &bytes[..bytes.len().min(EVIDENCE_BYTES.saturating_sub(self.since_frame))];
        memchr::memchr2(0, tinyos::FLAG, bytes).unwrap_or(bytes.len())
    }

    /// Takes those at once. They are of one read, in which the last shows best when the frame began.
    pub fn fill(&mut self, bytes: &[u8], time: Nanos) {
        let is_first = self.ours.pending() == 0;
        self.ours.fill(bytes);
        self.since_frame += bytes.len();
        self.span(self.ours.pending() + 1, is_first, time);
    }

    /// That of the frame under way, whose first `count` bytes have come by `time`.
    fn span(&mut self, count: usize, is_first: bool, time: Nanos) -> Span {
        let length = self.byte_time.saturating_mul(count as Nanos);
        let began = time.saturating_sub(length);
        self.began = if is_first { began } else { began.min(self.began) };
        Span { began: self.began, length, tunnelled: false }
    }

    /// A host that attaches inside an Active Message can take a frame in it for a bare one.
    fn bare(&mut self, byte: u8, time: Nanos, sink: &mut Sink<'_>) {
        self.decode(Format::Motetrace, byte, time, sink);
        self.tinyos.push(byte);
        if self.tinyos.is_in_tunnel() {
            (self.format, self.ours) = (Some(Format::TinyOs2), Deframer::default());
        }
    }

    /// Either framing has a zero among its first four bytes.
    fn text(&mut self, byte: u8, time: Nanos, sink: &mut Sink<'_>) {
        if byte == 0 {
            let start = self.restart().into_iter().chain([(byte, time)]);
            return start.for_each(|(byte, time)| self.detect(byte, time, sink));
        }
        if byte == tinyos::FLAG {
            self.release_text(self.held.len(), sink);
        }
        self.held.push((byte, time));
        if self.held[0].0 != tinyos::FLAG || self.held.len() > 3 || b"\r\n".contains(&byte) {
            self.release_text(self.held.len(), sink);
        }
    }

    fn release_text(&mut self, count: usize, sink: &mut Sink<'_>) {
        self.held.drain(..count).for_each(|(byte, time)| sink(Piece::Text(byte), time));
    }

    fn held_bytes(&self) -> Vec<u8> {
        self.held.iter().map(|&(byte, _)| byte).collect()
    }

    pub fn tick(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        let Some(&(_, first)) = self.held.first().filter(|_| self.format.is_none()) else { return };
        let bytes = self.held_bytes();
        if now.saturating_sub(first) >= PATIENCE && is_lines(&bytes) {
            self.settle_on_text(sink);
        } else if now.saturating_sub(first) >= LONG_PATIENCE && bytes.len() > FRAME_BYTES / 10 {
            self.pass_over(now, sink);
        }
    }

    pub fn finish(&mut self, time: Nanos, sink: &mut Sink<'_>) {
        let bytes = self.held_bytes();
        match self.format {
            Some(Format::Text) => self.release_text(bytes.len(), sink),
            None if lines::looks_like_text(&bytes) => self.release_text(bytes.len(), sink),
            None if !bytes.is_empty() => sink(Piece::Garbage(&bytes), time),
            Some(_) if !self.in_step && self.since_frame > 0 => sink(Piece::Garbage(&[]), time),
            // A frame that lacks only its last delimiter is whole.
            Some(format) if self.ours.pending() + self.tinyos.pending() > 0 => {
                self.decode(format, delimiter(format), time, &mut |piece, time| match piece {
                    Piece::Damaged => sink(Piece::Unfinished, time),
                    whole => sink(whole, time),
                });
            }
            _ => {}
        }
    }

    fn detect(&mut self, byte: u8, time: Nanos, sink: &mut Sink<'_>) {
        self.held.push((byte, time));
        if let Some(Ok(_) | Err(uart::Error::UnknownVersion { .. })) = self.ours.push(byte)
            && !self.tinyos.is_in_tunnel()
        {
            self.settle(Format::Motetrace, sink);
        } else if self.tinyos.push(byte).is_some_and(|frame| frame != tinyos::Frame::Damaged) {
            self.settle(Format::TinyOs2, sink);
        } else if self.held.len() >= EVIDENCE_BYTES {
            self.pass_over(time, sink);
        }
    }

    /// No frame has turned up in the bytes that are held.
    fn pass_over(&mut self, time: Nanos, sink: &mut Sink<'_>) {
        let bytes = self.held_bytes();
        if lines::looks_like_text(&bytes) {
            return self.settle_on_text(sink);
        }
        sink(Piece::Garbage(&bytes), time);
        self.held.drain(..bytes.len().div_ceil(2));
    }

    fn settle_on_text(&mut self, sink: &mut Sink<'_>) {
        let bytes = self.held_bytes();
        let starts = [0, tinyos::FLAG].map(|flag| bytes.iter().rposition(|&byte| byte == flag));
        // The evidence may have run out just inside a first frame.
        let recent =
            |start: &usize| bytes.len() >= EVIDENCE_BYTES && start + FRAME_BYTES > bytes.len();
        if let Some(start) = starts.into_iter().flatten().filter(recent).min() {
            return self.release_text(start, sink);
        }
        self.release_text(bytes.len(), sink);
        self.format = Some(Format::Text);
    }

    /// The last byte that is held has ended a first frame.
    fn settle(&mut self, format: Format, sink: &mut Sink<'_>) {
        let bytes = self.held_bytes();
        let before = bytes.rsplitn(3, |&byte| byte == delimiter(format)).nth(2).unwrap_or_default();
        // The rest of a frame that the host came too late for has a delimiter of its own.
        let ends_as_text = before.last() != Some(&delimiter(format))
            || before.len() > CHANCE_TEXT
                && before.iter().rfind(|&&byte| byte != 0) == Some(&b'\n');
        if is_lines(before) && ends_as_text {
            self.release_text(before.len(), sink);
        }
        let held = self.restart();
        self.format = Some(format);
        held.into_iter().for_each(|(byte, time)| self.decode(format, byte, time, sink));
    }

    fn decode(&mut self, format: Format, byte: u8, time: Nanos, sink: &mut Sink<'_>) {
        let pending =
            if format == Format::Motetrace { self.ours.pending() } else { self.tinyos.pending() };
        let span = self.span(pending + 2, pending == 0, time);
        let piece = match format {
            Format::Text => return sink(Piece::Text(byte), time),
            Format::Motetrace => self.ours.push(byte).map(|frame| match frame {
                Ok(frame) => Piece::Frame(frame, span),
                Err(uart::Error::Damaged) => Piece::Damaged,
                Err(other) => Piece::Unsupported(other),
            }),
            Format::TinyOs2 => self.tinyos.push(byte).map(|frame| match frame {
                tinyos::Frame::Packet(version, packet) => Piece::TinyOs(version, packet, span),
                tinyos::Frame::Damaged => Piece::Damaged,
                tinyos::Frame::Ack => Piece::Ack,
            }),
        };
        self.since_frame += 1;
        match piece {
            None => {}
            Some(Piece::Damaged) if self.in_step => sink(Piece::Damaged, time),
            Some(Piece::Damaged) => {}
            Some(intact) => {
                (self.in_step, self.since_frame) = (true, 0);
                sink(intact, time);
            }
        }
    }
}

/// A deframer is stored as the bytes that it holds.
mod unfinished {
    use super::*;

    pub fn serialize<S: serde::Serializer>(ours: &Deframer, to: S) -> Result<S::Ok, S::Error> {
        ours.unfinished().serialize(to)
    }

    pub fn deserialize<'a, D: serde::Deserializer<'a>>(from: D) -> Result<Deframer, D::Error> {
        let mut ours = Deframer::default();
        Vec::deserialize(from)?.into_iter().for_each(|byte| _ = ours.push(byte));
        Ok(ours)
    }
}

fn delimiter(format: Format) -> u8 {
    if format == Format::Motetrace { 0 } else { tinyos::FLAG }
}

fn is_lines(bytes: &[u8]) -> bool {
    bytes.iter().any(|byte| b"\r\n".contains(byte)) && lines::looks_like_text(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use motetrace_protocol::frame::Records;

    /// Each piece with its times. The bytes come in reads of 40, each faster than the wire allows.
    fn pieces(wire: &[u8], fills: bool) -> Vec<String> {
        let (mut link, mut pieces, mut place) = (Link::new(None, 100), Vec::new(), 0);
        let time = |place: usize| {
            (100 * place - 700 * (place / 40)).max(3300 * (place / 40) + 600) as Nanos
        };
        while place < wire.len() {
            let read = &wire[place..wire.len().min(place / 40 * 40 + 40)];
            let inner = if fills { link.inner_bytes(read) } else { 0 };
            place += inner.max(1);
            if inner > 0 {
                link.fill(&read[..inner], time(place - 1));
                continue;
            }
            link.push(read[0], time(place - 1), &mut |piece, time| {
                pieces.push(match piece {
                    Piece::Frame(frame, span) => {
                        format!("{frame:?} {} {}", span.began, span.length)
                    }
                    Piece::TinyOs(_, packet, _) => format!("{packet:?} {time}"),
                    _ => format!("damage {time}"),
                });
            });
        }
        pieces
    }

    #[test]
    fn bytes_taken_at_once_give_what_single_ones_do() {
        let (mut random, mut wire) = (fastrand::Rng::with_seed(1), Vec::new());
        for sent in 0..600 {
            let records = &Vec::from_iter((0..random.usize(..200)).map(|_| random.u8(..)));
            let (node, boot, stamp, wraps, dropped, age) = Default::default();
            let frame = Records { node, boot, stamp, wraps, sent, dropped, age, records };
            let frame = uart::encode(&Frame::Records(frame)).unwrap();
            match random.u8(..40) {
                0 => wire.extend(&frame[..frame.len() / 2]),
                1 => wire.extend((0..random.usize(..1500)).map(|_| random.u8(1..))),
                _ => wire.extend(frame),
            }
        }
        let single = pieces(&wire, false);
        assert!(single.len() > 500 && single.iter().any(|piece| piece.starts_with("damage")));
        assert_eq!(pieces(&wire, true), single);
    }
}
