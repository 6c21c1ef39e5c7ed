//! Our JSONL. The rows wait in a file, since the run's outline comes before them.

use crate::cell::Cell;
use crate::outline::{Outliner, Remark};
use crate::{Error, Sink, Writer};
use motetrace_events::{Alarm, Item, Notice, Progress, Report, Summary};
use motetrace_formats::jsonl;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

pub struct Jsonl<'a> {
    output: Sink<'a>,
    spool: BufWriter<File>,
    outliner: Outliner,
    has_begun: bool,
}

fn write_remark(output: &mut impl Write, remark: &Remark) -> io::Result<()> {
    write!(output, r#"{{"kind":"{}""#, remark.kind)?;
    if let Some(node) = &remark.node {
        write!(output, r#","node":{}"#, jsonl::node(node))?;
    }
    let time = remark.time.map(|time| ("time_ns", Cell::time(time)));
    let mut fields = time.iter().chain(&remark.details).chain(&remark.about);
    fields.try_for_each(|(name, cell)| write!(output, r#","{name}":{cell}"#))?;
    output.write_all(b"}\n")
}

impl<'a> Jsonl<'a> {
    pub fn new(output: Sink<'a>, spool: File) -> Self {
        let spool = BufWriter::with_capacity(64 * 1024, spool);
        Self { output, spool, outliner: Outliner::default(), has_begun: false }
    }
}

impl Writer for Jsonl<'_> {
    /// Otherwise a reader would take one run's events for answers to another's.
    fn run(&mut self, _: &str) -> Result<(), Error> {
        self.outliner.run();
        let is_further = std::mem::replace(&mut self.has_begun, true);
        let row: &[u8] = if is_further { b"{\"kind\":\"run\"}\n" } else { b"" };
        self.spool.write_all(row).map_err(Error::Spool)
    }

    fn progress(&mut self, progress: &Progress) {
        self.outliner.progress(progress);
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        self.outliner.item(item);
        let mut due = self.outliner.due.drain(..);
        let written = due.try_for_each(|remark| write_remark(&mut self.spool, &remark));
        written.and_then(|()| jsonl::item(&mut self.spool, item)).map_err(Error::Spool)
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        jsonl::alarm(&mut self.spool, alarm).map_err(Error::Spool)
    }

    fn finish(
        self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error> {
        let Self { mut output, spool, outliner, .. } = *self;
        let [before, after] = outliner.finish(summary).unwrap_or_default();
        let mut file = spool.into_inner().map_err(|error| Error::Spool(error.into_error()))?;
        file.rewind().map_err(Error::Spool)?;
        before.iter().try_for_each(|remark| write_remark(&mut output, remark))?;
        let mut rows = BufReader::with_capacity(64 * 1024, file);
        while let bytes @ [_, ..] = rows.fill_buf().map_err(Error::Spool)? {
            let length = bytes.len();
            output.write_all(bytes)?;
            rows.consume(length);
        }
        after.iter().try_for_each(|remark| write_remark(&mut output, remark))?;
        jsonl::summary(&mut output, summary, report, None)?;
        Ok(Vec::new())
    }
}
