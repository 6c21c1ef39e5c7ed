//! Cuts a mote's text into lines.

use serde::{Deserialize, Serialize};

/// A longer line is cut into several.
const MAX_LINE: usize = 4096;

/// One line, without its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Bytes that are not UTF-8 have become U+FFFD.
    pub text: String,
    /// False if its start may be missing.
    pub began: bool,
    /// False if its end is missing.
    pub ended: bool,
}

/// Takes text in any pieces. A line ends with LF, CR or both; NULs and blank lines are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Splitter {
    bytes: Vec<u8>,
    start_missing: bool,
}

impl Splitter {
    /// Takes the next byte, and gives the line that it ends.
    pub fn push(&mut self, byte: u8) -> Option<Line> {
        match byte {
            b'\n' | b'\r' => return self.take(true),
            0 => {}
            _ => self.bytes.push(byte),
        }
        if self.bytes.len() < MAX_LINE { None } else { self.interrupt() }
    }

    /// Says that bytes are missing here, and gives the part of a line before them.
    pub fn interrupt(&mut self) -> Option<Line> {
        self.take(false)
    }

    /// Gives the last line of a file, which needs no end.
    pub fn finish(&mut self) -> Option<Line> {
        self.take(true)
    }

    fn take(&mut self, ended: bool) -> Option<Line> {
        let began = !std::mem::replace(&mut self.start_missing, !ended);
        let text = String::from_utf8_lossy(&self.bytes).trim_start_matches('\u{feff}').to_owned();
        self.bytes.clear();
        (!text.trim().is_empty()).then_some(Line { text, began, ended })
    }
}

/// Whether these bytes are more likely a mote's text than frames, or a wrong baud rate's garbage.
pub fn looks_like_text(bytes: &[u8]) -> bool {
    let odd = |c: &char| c.is_control() && !"\n\r\t\x1b".contains(*c) || *c == '\u{fffd}';
    // C code often sends a string's NUL too.
    let text = String::from_utf8_lossy(bytes).replace('\0', "");
    !text.is_empty() && text.chars().filter(odd).count() * 10 <= text.chars().count()
}
