//! Replays a run into another tool's format.

mod feed;
mod target;

use crate::Replay;
use crate::stored::Input;
use feed::Feed;
use motetrace_check::Checker;
use motetrace_events::{Notice, Report};
use motetrace_export::Format;
use motetrace_formats::filter::Filter;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use target::Target;

/// Why an export failed, beyond the ways in which any run can.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Run(#[from] crate::Error),
    #[error(transparent)]
    Format(motetrace_export::Error),
    #[error("{0} is an input, and is never overwritten\n  help: give -o another name")]
    IsInput(String),
    #[error("{0} is a folder\n  help: give -o the name of a file in it")]
    IsFolder(String),
    #[error(
        "a terminal cannot show this format\n  help: give -o the name of a file, or redirect the output"
    )]
    ToTerminal,
    #[error("cannot write {0}: {1}\n  help: make room there, or give -o another place")]
    Write(String, io::Error),
    #[error(
        "cannot keep the rows in {} until the header is known: {}\n  help: make room there. That \
         folder is the file's own, or else the one that TMPDIR names",
        .0, .1.to_string().split(" at path").next().unwrap_or_default()
    )]
    Spool(String, io::Error),
    #[error(
        "{0} was not written, because of the errors above\n  help: mend those, or get what can be \
         read with `-o -` and --format"
    )]
    Incomplete(String),
}

/// What to export.
pub struct Export {
    /// What to read.
    pub replay: Replay,
    /// Which items to keep.
    pub filter: Filter,
    /// Its alarms are exported too.
    pub checker: Option<Checker>,
    /// The script's files, which like all inputs are never overwritten.
    pub scripts: Vec<PathBuf>,
    /// What to write.
    pub format: Format,
    /// The new file, or `-` for standard output.
    pub output: PathBuf,
    /// Whether it may replace a file.
    pub overwrite: bool,
}

/// What came of an export.
#[derive(Debug, Default)]
pub struct Exported {
    /// The file's size, if it is one.
    pub bytes: Option<u64>,
    /// How many items it has.
    pub items: u64,
    /// How many alarms.
    pub alarms: u64,
    /// The check's result.
    pub report: Option<Report>,
    /// Whether an error was told. A pipe then has what could be read.
    pub has_failed: bool,
}

impl Export {
    /// Writes the file. It appears whole or not at all, also if `stop` is set.
    pub fn run(self, tell: &mut dyn FnMut(Notice), stop: &AtomicBool) -> Result<Exported, Error> {
        self.write(Replay::open, tell, stop)
    }

    /// The inputs are opened only if the output can be.
    pub(crate) fn write(
        self,
        open: impl FnOnce(&Replay) -> Result<Vec<Input>, crate::Error>,
        tell: &mut dyn FnMut(Notice),
        stop: &AtomicBool,
    ) -> Result<Exported, Error> {
        let mut target = Target::open(&self)?;
        let (name, folder) = (target.name.clone(), target.folder.clone());
        let is_draft = target.is_draft();
        let explain = |error| match error {
            _ if stop.load(Ordering::Relaxed) => crate::Error::Interrupted.into(),
            motetrace_export::Error::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                crate::Error::View(cause).into()
            }
            motetrace_export::Error::Output(cause) => Error::Write(name.clone(), cause),
            motetrace_export::Error::Spool(cause) => {
                Error::Spool(folder.display().to_string(), cause)
            }
            other => Error::Format(other),
        };
        let Self { replay, filter, checker, format, overwrite, .. } = self;
        let mut output = BufWriter::with_capacity(64 * 1024, Stoppable(target.sink(), stop));
        let writer = format.writer(&mut output, || tempfile::tempfile_in(&folder));
        let mut feed = Feed::new(writer.map_err(explain)?, filter, checker, tell, stop);
        let (summary, Feed { writer, filter, failure, mut outcome, tell, .. }) =
            (open(&replay).and_then(|inputs| feed.read(&replay, inputs)), feed);
        if let Some(failure) = failure {
            return Err(explain(failure));
        } else if stop.load(Ordering::Relaxed) {
            return Err(crate::Error::Interrupted.into());
        }
        let mut summary = summary?;
        if outcome.has_failed && is_draft {
            return Err(Error::Incomplete(name));
        }
        summary.nodes.retain(|node, _| filter.shows_node(node));
        let warnings = writer.finish(&summary, outcome.report.as_ref()).map_err(explain)?;
        output.flush().map_err(|cause| explain(cause.into()))?;
        drop(output);
        filter.unmatched().chain(warnings).for_each(tell);
        outcome.bytes = target.keep(overwrite)?;
        Ok(outcome)
    }
}

/// Fails once the user has asked to stop, since a table is written only after the run is read.
struct Stoppable<'a, W>(W, &'a AtomicBool);

impl<W: Write> Write for Stoppable<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.1.load(Ordering::Relaxed) {
            true => Err(io::Error::other("interrupted")),
            false => self.0.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
