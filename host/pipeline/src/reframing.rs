//! Reads the packets that TinyOS's tools have saved as if they came from a port.

use crate::files::{SNIFF_BYTES, Stream};
use crate::log::{look_ahead, read};
use motetrace_formats::tinyos::saved::{self, Detection, Reframer};
use std::io::{self, Cursor, Read};

const CHUNK: usize = 16 * 1024;

struct Reframed {
    stream: Stream,
    reframer: Reframer,
    frames: Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for Reframed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.frames.read(buffer)? {
                0 if !self.has_ended && !buffer.is_empty() => {}
                length => return Ok(length),
            }
            let (mut bytes, mut frames) = ([0; CHUNK], Vec::new());
            let length = read(&mut self.stream, &mut bytes)?;
            self.reframer.push(&bytes[..length], &mut frames);
            (self.frames, self.has_ended) = (Cursor::new(frames), length == 0);
        }
    }
}

/// Any other stream is given back from its start.
pub fn reframed(stream: Stream) -> Stream {
    let (reframer, stream) =
        look_ahead(stream, |start, is_all| match saved::detect(start, is_all) {
            Detection::Saved(reframer) => Some(Some(reframer)),
            // The first read gives only what was sniffed, which a short title fills.
            Detection::Other if is_all || start.len() as u64 > SNIFF_BYTES => Some(None),
            Detection::Other | Detection::Undecided => None,
        });
    match reframer {
        Some(reframer) => {
            Box::new(Reframed { stream, reframer, frames: Cursor::default(), has_ended: false })
        }
        None => stream,
    }
}
