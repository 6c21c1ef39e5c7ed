//! Reads the packets that TinyOS's tools have saved as if they came from a port.

use crate::stream::{Stream, look_ahead, read};
use motetrace_events::Notice;
use motetrace_formats::tinyos::saved::{self, Detection, Reframer};
use std::cell::RefCell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

const CHUNK: usize = 16 * 1024;

/// Tells of the lines that a dump's stream could not read, since that can give only bytes.
#[derive(Default)]
pub struct Faults(Option<Rc<RefCell<Reframer>>>);

impl Faults {
    /// Those since the last call.
    pub fn warnings(&self, file: &str, is_end: bool) -> Vec<Notice> {
        self.0.as_ref().map(|it| it.borrow_mut().warnings(file, is_end)).unwrap_or_default()
    }
}

struct Reframed {
    stream: Stream,
    reframer: Rc<RefCell<Reframer>>,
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
            self.reframer.borrow_mut().push(&bytes[..length], &mut frames);
            (self.frames, self.has_ended) = (Cursor::new(frames), length == 0);
        }
    }
}

/// Any other stream is given back from its start.
pub fn reframed(stream: Stream) -> (Stream, Faults) {
    let (reframer, stream) =
        look_ahead(stream, |start, is_all| match saved::detect(start, is_all) {
            Detection::Saved(reframer) => Some(Some(Rc::new(RefCell::new(reframer)))),
            Detection::Other => Some(None),
            Detection::Undecided => None,
        });
    let Some(reframer) = reframer else { return (stream, Faults::default()) };
    let faults = Faults(Some(reframer.clone()));
    (Box::new(Reframed { stream, reframer, frames: Cursor::default(), has_ended: false }), faults)
}
