//! Our JSONL.

use crate::{Error, Sink, Writer};
use motetrace_events::{Alarm, Item, Notice, Report, Summary};
use motetrace_formats::jsonl;

pub struct Jsonl<'a> {
    pub output: Sink<'a>,
    pub has_begun: bool,
}

impl Writer for Jsonl<'_> {
    /// Otherwise a reader would take one run's events for answers to another's.
    fn run(&mut self, _: &str) -> Result<(), Error> {
        let is_further = std::mem::replace(&mut self.has_begun, true);
        Ok(self.output.write_all(if is_further { b"{\"kind\":\"run\"}\n" } else { b"" })?)
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        Ok(jsonl::item(&mut self.output, item)?)
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        Ok(jsonl::alarm(&mut self.output, alarm)?)
    }

    fn finish(
        mut self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error> {
        jsonl::summary(&mut self.output, summary, report, None)?;
        Ok(Vec::new())
    }
}
