//! The capture file of a run, if it has one: its parts, and the checkpoints in them.

use crate::run::{self, Run};
use crate::{Destination, Error, Rotation, View, parts};
use motetrace_bridge::capture::{self, Writer};
use motetrace_bridge::{Calendar, Content, Control, Entry, Index, Options};
use motetrace_events::{Severity, Summary};
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

/// The least and the most time between two checkpoints.
const CHECKPOINT_EVERY: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(300)];
/// Within those limits, a checkpoint waits until this many times its size have been stored.
const CHECKPOINT_SHARE: usize = 20;
/// A part also ends when the index for its footer takes this much memory.
const MAX_INDEX_BYTES: u64 = 64 << 20;
/// However small a part is to be, it holds this much.
const SHORTEST_PART: Duration = Duration::from_secs(1);

/// Saves and decodes a run that comes from no port: `preamble`, and then `entries`.
pub fn record(
    preamble: &[Entry],
    entries: impl IntoIterator<Item = Entry>,
    destination: &Destination,
    view: &mut dyn View,
) -> Result<Summary, Error> {
    destination.check()?;
    let mut store = Store::create(Some(destination), preamble)?;
    let mut run = Run::new(&Options::default(), Summary::default(), view);
    let outcome = preamble.iter().try_for_each(|entry| run.push(entry));
    let outcome =
        outcome.and_then(|()| entries.into_iter().try_for_each(|e| store.record(e, &mut run)));
    outcome.and(store.finish(run))
}

pub struct Store {
    /// It is gone once a write has failed.
    saved: Option<Saved>,
    time: Duration,
}

struct Saved {
    destination: Destination,
    part: Part,
    preamble: Vec<Entry>,
    /// Those that came after the preamble. Each checkpoint repeats them, for whoever starts there.
    tables: Vec<Content>,
    calendar: Calendar,
    index: Index,
    /// An item that comes later than this after its time is overdue.
    promptness: Duration,
    /// When the last checkpoint was made, and how many bytes the next still waits for.
    checkpoint: (Duration, usize),
}

struct Part {
    writer: Writer<File>,
    path: PathBuf,
    number: u32,
    start: Duration,
}

impl Store {
    pub fn create(destination: Option<&Destination>, preamble: &[Entry]) -> Result<Self, Error> {
        let saved = destination.map(|destination| Saved::create(destination.clone(), preamble));
        Ok(Self { saved: saved.transpose()?, time: Duration::ZERO })
    }

    pub fn is_saving(&self) -> bool {
        self.saved.is_some()
    }

    /// Stores an entry, and then decodes it. One that was stamped before the last is moved up to that.
    pub fn record(&mut self, mut entry: Entry, run: &mut Run<'_>) -> Result<(), Error> {
        entry.time = entry.time.max(self.time);
        self.time = entry.time;
        let Some(saved) = &mut self.saved else { return run.push(&entry) };
        if let Err(error) = saved.part.write(&entry) {
            self.saved = None;
            return Err(error);
        }
        run.push(&entry)?;
        saved.follow(&entry, run.take_oldest());
        if entry.content != Content::Tick {
            return Ok(());
        }
        if saved.is_full(entry.time) {
            self.saved =
                self.saved.take().map(|saved| saved.rotate(entry.time, run)).transpose()?;
            let name = self.saved.as_ref().map(|saved| saved.part.path.display().to_string());
            let note = Severity::Note.notice(format!("saving to {}", name.unwrap_or_default()));
            return run.view.show(&note.into()).map_err(Error::View);
        }
        if saved.wants_checkpoint(entry.time) {
            return saved.checkpoint(entry.time, run).inspect_err(|_| self.saved = None);
        }
        Ok(())
    }

    /// Ends the run and completes the file, the one even if the other fails.
    pub fn finish(self, run: Run<'_>) -> Result<Summary, Error> {
        let (shown, oldest) = run.finish();
        if let Some(mut saved) = self.saved {
            saved.note(oldest, self.time);
            saved.part.finish(saved.index, Control::End, self.time)?;
        }
        shown
    }
}

impl Saved {
    fn create(mut destination: Destination, preamble: &[Entry]) -> Result<Self, Error> {
        let (file, mut calendar) = (destination.create()?, Calendar::default());
        // A pipe or a device has no parts.
        destination.rotation.take_if(|_| !destination.path.is_file());
        preamble.iter().for_each(|entry| _ = calendar.follow(entry));
        Ok(Self {
            part: Part::begin(file, destination.path.clone(), 1, preamble, &calendar)?,
            destination,
            preamble: preamble.into(),
            tables: Vec::new(),
            calendar,
            index: Index::default(),
            promptness: run::promptness(preamble),
            checkpoint: (Duration::ZERO, 0),
        })
    }

    /// Keeps track of an entry that has been stored, and of the oldest item that came of it.
    fn follow(&mut self, entry: &Entry, oldest: Option<Duration>) {
        self.note(oldest, entry.time);
        self.calendar.follow(entry);
        self.checkpoint.1 = self.checkpoint.1.saturating_sub(size(&entry.content));
        if matches!(entry.content, Content::Table { .. }) && !self.tables.contains(&entry.content) {
            self.tables.push(entry.content.clone());
        }
    }

    fn note(&mut self, oldest: Option<Duration>, now: Duration) {
        if let Some(time) = oldest.filter(|&time| now.saturating_sub(time) > self.promptness) {
            self.index.note(time, now);
        }
    }

    fn wants_checkpoint(&self, now: Duration) -> bool {
        let ((last, bytes_to_go), [least, most]) = (self.checkpoint, CHECKPOINT_EVERY);
        // A reader learns of the clock's steps from the last index alone.
        let has_stepped = self.calendar.steps().len() > self.index.steps.len();
        has_stepped || now - last >= if bytes_to_go == 0 { least } else { most }
    }

    fn checkpoint(&mut self, time: Duration, run: &Run<'_>) -> Result<(), Error> {
        self.index.steps = self.calendar.steps().into();
        let index = Content::Control(Control::Index(self.index.clone()));
        let state = Content::Checkpoint(run.decoder.checkpoint());
        self.checkpoint = (time, 0);
        for content in [index].into_iter().chain(self.tables.iter().cloned()).chain([state]) {
            self.checkpoint.1 += CHECKPOINT_SHARE * size(&content);
            self.part.write(&Entry { time, content })?;
        }
        Ok(())
    }

    fn is_full(&self, now: Duration) -> bool {
        let Some(Rotation { bytes, period }) = self.destination.rotation else { return false };
        let Part { writer, start, .. } = &self.part;
        let periods = |time: Duration| time.as_nanos() / period.max(SHORTEST_PART).as_nanos();
        let is_large = writer.file_bytes() + writer.index_bytes() >= bytes
            || writer.index_bytes() >= MAX_INDEX_BYTES;
        periods(now) > periods(*start) || is_large && now - *start >= SHORTEST_PART
    }

    fn rotate(mut self, time: Duration, run: &Run<'_>) -> Result<Self, Error> {
        let (number, name) = (self.part.number + 1, &self.destination.path);
        self.index.steps = self.calendar.steps().into();
        self.part.finish(self.index.clone(), Control::Continued, time)?;
        if number == 2 {
            // Whoever has moved the file meanwhile, or holds it open on Windows, must not end the run.
            let _ = std::fs::rename(name, parts::numbered(name, 1));
        }
        let path = parts::numbered(name, number);
        let preamble = self.preamble.iter().map(|entry| Entry { time, ..entry.clone() });
        let preamble =
            Vec::from_iter([Control::Part { number }.at(time)].into_iter().chain(preamble));
        self.part =
            Part::begin(parts::create_new(&path)?, path, number, &preamble, &self.calendar)?;
        self.checkpoint(time, run).map(|()| self)
    }
}

impl Part {
    fn begin(
        file: File,
        path: PathBuf,
        number: u32,
        preamble: &[Entry],
        calendar: &Calendar,
    ) -> Result<Self, Error> {
        let start = preamble.first().map(|entry| entry.time).unwrap_or_default();
        match Writer::amid(file, preamble, calendar.clone()) {
            Ok(writer) => Ok(Self { writer, path, number, start }),
            Err(error) => Err(failed(&path, error)),
        }
    }

    fn write(&mut self, entry: &Entry) -> Result<(), Error> {
        self.writer.write(entry).map_err(|error| failed(&self.path, error))
    }

    fn finish(mut self, index: Index, last: Control, time: Duration) -> Result<(), Error> {
        [Control::Index(index), last]
            .into_iter()
            .try_for_each(|control| self.write(&control.at(time)))?;
        self.writer.finish().map_err(|error| failed(&self.path, error))
    }
}

fn failed(path: &std::path::Path, error: capture::Error) -> Error {
    Error::Write(path.display().to_string(), error)
}

/// About how much of a file it takes before it is packed.
fn size(content: &Content) -> usize {
    let data = match content {
        Content::Bytes { bytes, .. } | Content::Table { bytes, .. } => bytes.len(),
        Content::Relayed(relayed) => relayed.bytes.len(),
        Content::Checkpoint(state) => state.len(),
        Content::Control(Control::Index(index)) => 100 * (index.steps.len() + index.overdue.len()),
        _ => 0,
    };
    capture::MESSAGE_BYTES + data
}
