//! Writes a run for other tools: Perfetto, CSV, JSONL and Parquet. Nothing here opens a file.
//! Internal to motetrace: this API may change in any release.
#![forbid(unsafe_code)]

mod cell;
mod fields;
mod jsonl;
mod outline;
mod perfetto;
mod table;

use motetrace_events::{Alarm, Fact, Item, Notice, Progress, Report, Summary};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// What a run can be written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Perfetto's own protobuf trace.
    Perfetto,
    /// A long table, as our reader takes it.
    Csv,
    /// What `replay --format jsonl` prints, and the run's outline.
    Jsonl,
    /// The same table, with a type for each column.
    Parquet,
}

/// Why a run could not be written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The output failed.
    #[error(transparent)]
    Output(#[from] io::Error),
    /// The file failed in which the rows wait for what comes before them.
    #[error(transparent)]
    Spool(io::Error),
    /// No reader would make sense of so wide a table.
    #[error(
        "the argument `{0}` is one more than the {max} columns that a table can have for them\n  \
         help: choose some events with --name, or export to JSONL",
        max = table::MAX_ARGUMENTS
    )]
    TooWide(String),
}

/// Takes a run's stream, in memory that does not grow with its length.
pub trait Writer {
    /// The items that follow are of another run, which has this name.
    fn run(&mut self, _name: &str) -> Result<(), Error> {
        Ok(())
    }
    /// Takes a fact of that run.
    fn fact(&mut self, _: &Fact) {}
    /// Nothing more may come for a while.
    fn pause(&mut self) -> Result<(), Error> {
        Ok(())
    }
    /// Time has passed.
    fn progress(&mut self, _: &Progress) {}
    /// Takes an item.
    fn item(&mut self, item: &Item) -> Result<(), Error>;
    /// Takes an alarm.
    fn alarm(&mut self, alarm: &Alarm) -> Result<(), Error>;
    /// Completes the output, and says what the format could not hold.
    fn finish(
        self: Box<Self>,
        summary: &Summary,
        report: Option<&Report>,
    ) -> Result<Vec<Notice>, Error>;
}

/// Where a [`Writer`] writes. Its owner buffers and flushes it.
pub type Sink<'a> = &'a mut (dyn Write + Send);

impl Format {
    /// The format that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "pftrace" | "perfetto-trace" | "perfetto" => Self::Perfetto,
            "csv" => Self::Csv,
            "jsonl" | "ndjson" => Self::Jsonl,
            "parquet" => Self::Parquet,
            _ => return None,
        })
    }

    /// Whether a terminal can show it.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Csv | Self::Jsonl)
    }

    /// CSV and Parquet ask for an empty file to `spool` the rows in, since what comes before them
    /// is known only at the end.
    pub fn writer<'a>(
        self,
        output: Sink<'a>,
        spool: impl FnOnce() -> io::Result<File>,
    ) -> Result<Box<dyn Writer + 'a>, Error> {
        let layout = match self {
            Self::Perfetto => return Ok(Box::new(perfetto::Perfetto::new(output))),
            Self::Jsonl => return Ok(Box::new(jsonl::Jsonl::new(output))),
            Self::Csv => table::Layout::Csv,
            Self::Parquet => table::Layout::Parquet,
        };
        Ok(Box::new(table::Table::new(layout, output, spool().map_err(Error::Spool)?)))
    }
}
