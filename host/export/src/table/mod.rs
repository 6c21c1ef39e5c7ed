//! A row for each item and alarm, and a column for each name of an argument.
//!
//! Only the run's end tells which columns there are, and of what types. So the rows wait in a file.

mod columns;
mod csv;
mod parquet;
mod spool;

use crate::cell::Cell;
use crate::fields::Fields;
use crate::{Error, Sink, Writer};
use columns::Columns;
use motetrace_events::{Alarm, Item, Kind, Node, Notice, Report, Severity, Summary};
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
    runs: u32,
    /// Events and gaps with no time.
    untimed: u64,
}

impl<'a> Table<'a> {
    pub fn new(layout: Layout, output: Sink<'a>, spool: File) -> Self {
        let (spool, columns) = (Spool::new(spool), Columns::new());
        Self { layout, output, spool, columns, runs: 0, untimed: 0 }
    }

    fn row(
        &mut self,
        node: Option<&Node>,
        time: Option<Duration>,
        fields: Fields,
    ) -> Result<(), Error> {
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
        for (name, cell) in arguments {
            row.push(self.columns.argument(name, &cell)?, cell);
        }
        self.spool.push(&row).map_err(Error::Spool)
    }
}

impl Writer for Table<'_> {
    fn run(&mut self, _: &str) -> Result<(), Error> {
        self.runs = self.runs.saturating_add(1);
        Ok(())
    }

    fn item(&mut self, item: &Item) -> Result<(), Error> {
        let is_read_back = matches!(item.kind, Kind::Event(_) | Kind::Gap(_));
        self.untimed += u64::from(is_read_back && item.time.is_none());
        self.row(Some(&item.node), item.time, Fields::of_item(item))
    }

    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error> {
        self.row(alarm.node.as_ref(), alarm.time, Fields::of_alarm(alarm))
    }

    fn finish(
        self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error> {
        let Self { layout, output, spool, columns, runs, untimed } = *self;
        let header = columns.header(runs > 1);
        let rows = spool.rows().map_err(Error::Spool)?;
        let rows = rows.map(|row| Ok(header.arrange(row.map_err(Error::Spool)?)));
        if layout == Layout::Parquet {
            let mut totals = Vec::new();
            jsonl::summary(&mut totals, summary, report, None)?;
            let totals = String::from_utf8_lossy(&totals);
            parquet::write(output, &header.columns, rows, totals.trim_end())?;
            return Ok(Vec::new());
        }
        csv::write(output, &header.columns, rows)?;
        let warning = (untimed > 0).then(|| {
            let message =
                format!("{untimed} rows have no time, so motetrace cannot read them back");
            Severity::Warning
                .notice(message)
                .help("record with `motetrace capture`, which adds times")
        });
        Ok(Vec::from_iter(warning))
    }
}
