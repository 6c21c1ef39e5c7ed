//! Our JSONL, with nothing in it that a terminal could take for a command.

use crate::{Error, Sink, Writer};
use motetrace_events::{Alarm, Item, Notice, Report, Summary};
use motetrace_formats::jsonl;
use std::io;

pub struct Jsonl<'a> {
    output: Sink<'a>,
    line: Vec<u8>,
}

impl<'a> Jsonl<'a> {
    pub fn new(output: Sink<'a>) -> Self {
        Self { output, line: Vec::new() }
    }

    /// JSON lets DEL and the C1 controls stand in a string as they are, and some terminals obey them.
    fn write(&mut self, line: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<(), Error> {
        self.line.clear();
        line(&mut self.line)?;
        if !self.line.iter().any(|byte| matches!(byte, 0x7F | 0xC2)) {
            return Ok(self.output.write_all(&self.line)?);
        }
        for c in String::from_utf8_lossy(&self.line).chars() {
            match c {
                '\u{7F}'..='\u{9F}' => write!(self.output, "\\u{:04x}", u32::from(c))?,
                _ => write!(self.output, "{c}")?,
            }
        }
        Ok(())
    }
}

impl Writer for Jsonl<'_> {
    fn item(&mut self, item: &Item) -> Result<(), Error> {
        self.write(|line| jsonl::item(line, item))
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        self.write(|line| jsonl::alarm(line, alarm))
    }

    fn finish(
        mut self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error> {
        self.write(|line| jsonl::summary(line, summary, report, None))?;
        Ok(Vec::new())
    }
}
