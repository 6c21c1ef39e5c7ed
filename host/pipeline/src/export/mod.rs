//! Replays a run into another tool's format.

mod feed;
mod target;

use crate::stored::Input;
use crate::{BackEnds, Error, Replay, draft};
use feed::Feed;
use motetrace_events::{Notice, Report};
use motetrace_export::Format;
use motetrace_formats::filter::Filter;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use target::Target;

/// What to export.
pub struct Export {
    /// What to read.
    pub replay: Replay,
    /// Which items to keep.
    pub filter: Filter,
    /// What they find is exported too.
    pub back_ends: BackEnds,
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
        open: impl FnOnce(&Replay) -> Result<Vec<Input>, Error>,
        tell: &mut dyn FnMut(Notice),
        stop: &AtomicBool,
    ) -> Result<Exported, Error> {
        let mut target = Target::open(&self)?;
        let (name, folder) = (target.name.clone(), target.folder.clone());
        let is_draft = target.is_draft();
        let explain = |error| match error {
            _ if stop.load(Ordering::Relaxed) => Error::Interrupted,
            motetrace_export::Error::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                Error::View(cause)
            }
            motetrace_export::Error::Output(cause) => Error::NoRoom(name.clone(), cause),
            motetrace_export::Error::Spool(cause) => {
                Error::Spool(folder.display().to_string(), cause)
            }
            other => Error::Export(other),
        };
        let Self { replay, filter, mut back_ends, format, overwrite, .. } = self;
        let mut output = BufWriter::with_capacity(64 * 1024, Stoppable(target.sink(), stop));
        let writer = format
            .writer(&mut output, || tempfile::tempfile_in(&folder).map_err(draft::without_path));
        let mut feed = Feed::new(writer.map_err(explain)?, filter, tell, stop);
        let (summary, Feed { writer, filter, failure, mut outcome, tell, .. }) =
            (open(&replay).and_then(|inputs| feed.read(&replay, inputs, &mut back_ends)), feed);
        if let Some(failure) = failure {
            return Err(explain(failure));
        } else if stop.load(Ordering::Relaxed) {
            return Err(Error::Interrupted);
        }
        let mut summary = summary?;
        if outcome.has_failed && is_draft {
            return Err(Error::Incomplete(name, "`-o -` and --format"));
        }
        summary.nodes.retain(|node, _| filter.shows_node(node));
        if let Some(outline) = &mut summary.outline {
            filter.narrow(&mut outline.beginning.only);
            outline.members.retain(|(node, _)| filter.shows_node(node));
        }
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
