//! Our JSONL.

use crate::{Error, Sink, Writer};
use motetrace_events::{Alarm, Item, Notice, Report, Summary};
use motetrace_formats::jsonl;

pub struct Jsonl<'a>(pub Sink<'a>);

impl Writer for Jsonl<'_> {
    fn item(&mut self, item: &Item) -> Result<(), Error> {
        Ok(jsonl::item(&mut self.0, item)?)
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        Ok(jsonl::alarm(&mut self.0, alarm)?)
    }

    fn finish(
        mut self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error> {
        jsonl::summary(&mut self.0, summary, report, None)?;
        Ok(Vec::new())
    }
}
