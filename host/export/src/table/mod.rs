//! A row for each item and alarm, and a column for each name of an argument.
//!
//! Only the run's end tells which columns there are, and of what types. So the rows wait in a file.

mod columns;
mod csv;
mod parquet;
mod spool;

use crate::cell::Cell;
use crate::fields::Fields;
use crate::outline::{Outliner, Remark};
use crate::{Error, Sink, Writer};
use columns::Columns;
use motetrace_events::{Alarm, Item, Kind, Node, Notice, Progress, Report, Severity, Summary};
use motetrace_formats::jsonl;
use spool::{Row, Spool};
use std::fs::File;
use std::time::Duration;

pub use columns::MAX_ARGUMENTS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Csv,
    Parquet,
}

pub struct Table<'a> {
    layout: Layout,
    output: Sink<'a>,
    spool: Spool,
    columns: Columns,
    outliner: Outliner,
    runs: u32,
    /// Events and gaps with no time.
    untimed: u64,
}

impl<'a> Table<'a> {
    pub fn new(layout: Layout, output: Sink<'a>, spool: File) -> Self {
        let (spool, columns) = (Spool::new(spool), Columns::new());
        Self { layout, output, spool, columns, outliner: Outliner::default(), runs: 0, untimed: 0 }
    }

    fn row(
        &mut self,
        node: Option<&Node>,
        time: Option<Duration>,
        fields: Fields,
    ) -> Result<Row, Error> {
        let Fields { kind, name, location, arguments, details } = fields;
        let usual = [
            ("kind", Some(Cell::text(kind))),
            ("time_ns", time.map(Cell::time)),
            ("node", node.map(Cell::node)),
            ("event", name.map(Cell::text)),
            ("file", location.map(|(file, _)| Cell::text(file))),
            ("line", location.map(|(_, line)| Cell::integer(*line))),
            ("run", Some(Cell::integer(self.runs.max(1)))),
        ];
        let mut row = Row::default();
        let usual = usual.into_iter().filter_map(|(name, cell)| Some((name, cell?)));
        for (name, cell) in usual.chain(details) {
            row.push(self.columns.ours(name, &cell), cell);
        }
        let mut numbers = Vec::with_capacity(arguments.len());
        for (name, cell) in arguments {
            row.push(*numbers.push_mut(self.columns.argument(name, &cell)?), cell);
        }
        // A script may speak of arguments by their positions.
        if kind == "event" && !numbers.is_sorted() {
            let place = |own| numbers.iter().filter(|number| *number < own).count().to_string();
            let order = Vec::from_iter(numbers.iter().map(place)).join("/");
            let cell = Cell::Text(format!("order={order}"));
            row.push(self.columns.ours("about", &cell), cell);
        }
        Ok(row)
    }

    fn remark(&mut self, remark: Remark) -> Result<Row, Error> {
        let Remark { kind, node, time, mut details, about } = remark;
        let about = Vec::from_iter(about.iter().map(|(name, cell)| format!("{name}={cell}")));
        details.push(("about", Cell::Text(about.join(" "))));
        self.row(node.as_ref(), time, Fields { details, ..Fields::new(kind) })
    }

    fn push(&mut self, row: &Row) -> Result<(), Error> {
        self.spool.push(row).map_err(Error::Spool)
    }

    /// Ends the rows, and gives those that are to come before them.
    fn outline(&mut self, summary: &Summary) -> Result<Vec<Row>, Error> {
        let remarks = std::mem::take(&mut self.outliner).finish(summary);
        let Some([before, after]) = remarks.filter(|_| self.layout == Layout::Csv) else {
            return Ok(Vec::new());
        };
        // The last row shows that none is cut off, and whether `--name` has hidden any.
        let about = vec![("events", Cell::integer(summary.total().events))];
        for remark in
            after.into_iter().chain([Remark { about, ..Remark::new("summary", None, None) }])
        {
            self.remark(remark).and_then(|row| self.push(&row))?;
        }
        before.into_iter().map(|remark| self.remark(remark)).collect()
    }
}

impl Writer for Table<'_> {
    fn run(&mut self, _: &str) -> Result<(), Error> {
        self.runs = self.runs.saturating_add(1);
        self.outliner.run();
        Ok(())
    }

    /// Parquet is not read back, and so has no outline.
    fn progress(&mut self, progress: &Progress) {
        if self.layout == Layout::Csv {
            self.outliner.progress(progress);
        }
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        let is_read_back = matches!(item.kind, Kind::Event(_) | Kind::Gap(_));
        self.untimed += u64::from(is_read_back && item.time.is_none());
        self.outliner.item(item);
        for remark in std::mem::take(&mut self.outliner.due) {
            self.remark(remark).and_then(|row| self.push(&row))?;
        }
        self.row(Some(&item.node), item.time, Fields::of_item(item)).and_then(|row| self.push(&row))
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        self.row(alarm.node.as_ref(), alarm.time, Fields::of_alarm(alarm))
            .and_then(|row| self.push(&row))
    }

    fn finish(
        mut self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error> {
        let outline = self.outline(summary)?;
        let Self { layout, output, spool, columns, runs, untimed, .. } = *self;
        let has_outline = !outline.is_empty();
        let header = columns.header(runs > 1, has_outline);
        let rows = outline.into_iter().map(Ok).chain(spool.rows().map_err(Error::Spool)?);
        let rows = rows.map(|row| Ok(header.arrange(row.map_err(Error::Spool)?)));
        if layout == Layout::Parquet {
            let mut totals = Vec::new();
            jsonl::summary(&mut totals, summary, report, None)?;
            let totals = String::from_utf8_lossy(&totals);
            parquet::write(output, &header.columns, rows, totals.trim_end())?;
            return Ok(Vec::new());
        }
        csv::write(output, &header.columns, rows)?;
        let warning = (untimed > 0 && !has_outline).then(|| {
            let message =
                format!("{untimed} rows have no time, so motetrace cannot read them back");
            Severity::Warning
                .notice(message)
                .help("record with `motetrace capture`, which adds times")
        });
        Ok(Vec::from_iter(warning))
    }
}
