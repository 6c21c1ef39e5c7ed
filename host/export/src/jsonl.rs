//! Our JSONL, row by row as the run is read.

use crate::cell::Cell;
use crate::outline::{Outliner, Remark, member_row, only_rows, run_row};
use crate::{Error, Sink, Writer};
use motetrace_events::{Alarm, Fact, Item, Notice, Outline, Progress, Report, Summary, Unit};
use motetrace_formats::jsonl;
use std::io::{self, Write};

pub struct Jsonl<'a> {
    output: Sink<'a>,
    outliner: Outliner,
    /// Of the first run.
    outline: Outline,
    /// Once the first row has been written, how many of the outline's units have.
    written_units: Option<usize>,
    has_outline: bool,
    runs: u32,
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
    pub fn new(output: Sink<'a>) -> Self {
        let (outliner, outline, written_units, has_outline, runs) = Default::default();
        Self { output, outliner, outline, written_units, has_outline, runs }
    }

    /// Writes what has become known of the run. A mote's clock is only once it has been heard.
    fn catch_up(&mut self) -> io::Result<()> {
        let Outline { beginning, units, members, .. } = &self.outline;
        let written = self.written_units.replace(units.len());
        let hz = |unit: &Unit| if let Unit::Cycle { hz } = *unit { Some(hz) } else { None };
        let mut clocks = units[written.unwrap_or(0)..].iter().filter_map(hz);
        if written.is_none()
            && let Some(run) = run_row(beginning, clocks.next())
        {
            self.has_outline = true;
            let mut rows =
                [run].into_iter().chain(only_rows(beginning)).chain(members.iter().map(member_row));
            rows.try_for_each(|row| write_remark(&mut self.output, &row))?;
        }
        clocks.try_for_each(|hz| writeln!(self.output, r#"{{"kind":"clock","clock_hz":{hz}}}"#))
    }
}

impl Writer for Jsonl<'_> {
    /// Otherwise a reader would take one run's events for answers to another's.
    fn run(&mut self, _: &str) -> Result<(), Error> {
        self.outliner.run();
        self.runs = self.runs.saturating_add(1);
        if self.runs > 1 {
            self.catch_up()?;
            self.output.write_all(b"{\"kind\":\"run\"}\n")?;
        }
        Ok(())
    }

    fn fact(&mut self, fact: &Fact) {
        if self.runs <= 1 {
            self.outline.learn(fact);
        }
    }

    fn progress(&mut self, progress: &Progress) {
        self.outliner.progress(progress);
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        self.catch_up()?;
        self.outliner.item(item);
        self.outliner.due.drain(..).try_for_each(|row| write_remark(&mut self.output, &row))?;
        Ok(jsonl::item(&mut self.output, item)?)
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        self.catch_up()?;
        Ok(jsonl::alarm(&mut self.output, alarm)?)
    }

    fn pause(&mut self) -> Result<(), Error> {
        Ok(self.output.flush()?)
    }

    fn finish(
        mut self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error> {
        self.catch_up()?;
        let Self { mut output, outliner, outline, has_outline, .. } = *self;
        let (end, settled) = outliner.end();
        if let Some([_, after]) = outliner.finish(summary).filter(|_| has_outline) {
            let mut end = Remark::new("end", None, end);
            end.about
                .extend((!outline.beginning.is_log).then(|| ("settled_ns", Cell::time(settled))));
            after.iter().chain([&end]).try_for_each(|row| write_remark(&mut output, row))?;
        }
        jsonl::summary(&mut output, summary, report, None)?;
        Ok(Vec::new())
    }
}
