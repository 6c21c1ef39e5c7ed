//! A gateway's batches on its disk, until a collector has stored them. It outlasts the gateway's run.

mod segment;
#[cfg(test)]
mod tests;

use crate::Error;
use crate::message::{Batch, Delivery, Position, Setting};
use segment::{Bookmark, Head, Segment, frame, unframe};
use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

/// It is locked while a gateway runs, and holds the position up to which all is stored.
const MARK: &str = "stored";
const MAX_SEGMENT: u64 = 1 << 20;
/// A full spool loses so small a part at a time.
const LEAST_SEGMENTS: u64 = 8;

pub struct Spool {
    pub folder: PathBuf,
    limit: u64,
    mark: File,
    segments: VecDeque<Segment>,
    /// The last segment, and how many bytes of batches it has.
    writer: Option<(File, u64)>,
    bookmark: Option<Bookmark>,
    /// For the next batch.
    head: Head,
    pub next: Position,
    pub stored: Position,
    /// How many bytes have gone for want of room, before a collector had stored them.
    pub dropped: u64,
}

fn write_mark(mark: &mut File, stored: Position) -> io::Result<()> {
    mark.rewind().and_then(|()| mark.write_all(&frame(&stored)))
}

impl Spool {
    /// Opens or makes it, for a new run that begins at about this time.
    pub fn open(folder: &Path, limit: u64, utc_ns: u64) -> Result<Self, Error> {
        let name = folder.display().to_string();
        let failed = |error| Error::Spool(name.clone(), error);
        fs::create_dir_all(folder).map_err(failed)?;
        let mut options = File::options();
        let mark = options.read(true).write(true).create(true).open(folder.join(MARK));
        let mut mark = mark.map_err(failed)?;
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = mark.try_lock() {
            return Err(Error::SpoolInUse(name));
        }
        let files = fs::read_dir(folder).map_err(failed)?.flatten();
        let mut segments = Vec::from_iter(files.filter_map(|file| {
            Segment::of_file(file.file_name().to_str()?, file.metadata().ok()?.len())
        }));
        segments.sort();
        let oldest = segments.first().map(|segment| segment.first);
        let stored = unframe::<Position>(&mut mark, &mut 0).filter(|_| oldest.is_some()).or(oldest);
        let latest = segments.last().map(|segment| segment.first).max(stored);
        let run = latest.map_or(0, |latest| latest.run.saturating_add(1)).max(utc_ns);
        let next = Position { run, batch: 0 };
        let stored = stored.unwrap_or(next);
        // Otherwise a later run would not know that the oldest batches are gone.
        write_mark(&mut mark, stored).map_err(failed)?;
        Ok(Self {
            folder: folder.into(),
            limit,
            mark,
            segments: segments.into(),
            writer: None,
            bookmark: None,
            head: Head { start_utc_ns: utc_ns, ..Head::default() },
            next,
            stored,
            dropped: 0,
        })
    }

    pub fn start_utc_ns(&self) -> u64 {
        self.head.start_utc_ns
    }

    /// The wall clock has been set.
    pub fn set_start(&mut self, start_utc_ns: u64) {
        (self.head.start_utc_ns, self.writer) = (start_utc_ns, None);
    }

    /// What the run begins with.
    pub fn set_setting(&mut self, setting: Setting) {
        (self.head.setting, self.writer) = (setting, None);
    }

    pub fn bytes(&self) -> u64 {
        self.segments.iter().map(|segment| segment.bytes).sum()
    }

    pub fn is_delivered(&self) -> bool {
        self.stored == self.next
    }

    /// A batch that cannot be written still takes its number, so that the collector misses it.
    pub fn append(&mut self, batch: &Batch) -> io::Result<()> {
        let written = self.write(&frame(batch));
        batch.iter().for_each(|(_, record)| self.head.setting.follow(record));
        self.next = self.next.after(1);
        while self.segments.len() > 1 && self.bytes() > self.limit {
            self.dropped += self.remove_oldest();
        }
        written
    }

    /// Leaves out a number, in the place of records that were lost before they came here.
    pub fn skip(&mut self) {
        (self.next, self.writer) = (self.next.after(1), None);
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let most = MAX_SEGMENT.min(self.limit / LEAST_SEGMENTS);
        let (mut file, filled) = match self.writer.take().filter(|(_, filled)| *filled < most) {
            Some(writer) => writer,
            None => (self.begin_segment()?, 0),
        };
        if let Some(segment) = self.segments.back_mut() {
            segment.bytes += bytes.len() as u64;
        }
        file.write_all(bytes)?;
        self.writer = Some((file, filled + bytes.len() as u64));
        Ok(())
    }

    fn begin_segment(&mut self) -> io::Result<File> {
        let head = frame(&self.head);
        let segment = Segment { first: self.next, bytes: head.len() as u64 };
        let path = self.folder.join(segment.name());
        let mut file = File::create(&path)?;
        file.write_all(&head).inspect_err(|_| _ = fs::remove_file(&path))?;
        self.segments.push_back(segment);
        Ok(file)
    }

    fn remove_oldest(&mut self) -> u64 {
        let Some(segment) = self.segments.pop_front() else { return 0 };
        // One that stays is found again at the next start, and then counts as stored or as oldest.
        let _ = fs::remove_file(self.folder.join(segment.name()));
        segment.bytes
    }

    fn knows(&self, run: u64) -> bool {
        run == self.next.run || self.segments.iter().any(|segment| segment.first.run == run)
    }

    /// The batches from `asked` on, or from the next that is still there.
    pub fn read(&mut self, asked: Position, room: u32, wants_setting: bool) -> Delivery {
        // A collector may remember another spool of this gateway's.
        let from = if self.knows(asked.run) { asked.min(self.next) } else { self.stored };
        if from < self.next {
            let start = self.segments.partition_point(|it| it.first <= from).saturating_sub(1);
            let later = self.segments.range(start..).filter(|it| it.first.run >= from.run);
            for segment in later {
                let from = from.max(segment.first);
                let wanted = (from, room, wants_setting || from != asked);
                if let Some((delivery, bookmark)) =
                    segment.read(&self.folder, wanted, self.bookmark)
                {
                    self.bookmark = Some(bookmark);
                    return delivery;
                }
            }
            // Nothing after damage can be read, so the last segment must not grow.
            self.writer = None;
        }
        let setting = (wants_setting || self.next != asked).then(|| self.head.setting.clone());
        let start_utc_ns = self.head.start_utc_ns;
        Delivery { first: self.next, start_utc_ns, setting, batches: Vec::new() }
    }

    /// A collector has stored all before this. Says whether that is news.
    pub fn acknowledge(&mut self, stored: Position) -> bool {
        if stored <= self.stored || stored > self.next || !self.knows(stored.run) {
            return false;
        }
        self.stored = stored;
        // Without the mark, a later collector only gets some batches that this one had.
        let _ = write_mark(&mut self.mark, stored);
        while self.segments.get(1).is_some_and(|second| second.first <= stored) {
            self.remove_oldest();
        }
        true
    }
}

/// Leaves no trace if all is delivered.
impl Drop for Spool {
    fn drop(&mut self) {
        if self.is_delivered() {
            self.writer = None;
            (0..self.segments.len()).for_each(|_| _ = self.remove_oldest());
            let _ = fs::remove_file(self.folder.join(MARK));
            let _ = fs::remove_dir(&self.folder);
        }
    }
}
