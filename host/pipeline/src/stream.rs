//! The bytes of an input, which may be readable only once.

use std::io::{self, Cursor, Read};

pub type Stream = Box<dyn Read>;

/// Tries again after a signal.
pub fn read(stream: &mut Stream, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match stream.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

/// Fails as a stream did whose start was read ahead.
pub struct Failed(pub Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

/// Reads until `decide` gives something for the start, which it must if that is all there is. Gives
/// that, and the stream from its start again.
pub fn look_ahead<T>(mut stream: Stream, decide: impl Fn(&[u8], bool) -> Option<T>) -> (T, Stream) {
    let (mut start, mut buffer) = (Vec::new(), vec![0; 4096]);
    loop {
        let outcome = read(&mut stream, &mut buffer);
        let length = *outcome.as_ref().unwrap_or(&0);
        start.extend_from_slice(&buffer[..length]);
        if length == 0 {
            stream = Box::new(Failed(outcome.err()));
        }
        if let Some(decided) = decide(&start, length == 0) {
            return (decided, Box::new(Cursor::new(start).chain(stream)));
        }
    }
}
