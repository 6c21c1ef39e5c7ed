//! The files that a command is given: what each is, and how to get to a time in it.

use crate::Error;
use crate::stream::Stream;
use flate2::read::MultiGzDecoder;
use motetrace_bridge::capture::seek::{self, Found};
use motetrace_bridge::capture::{self, Reader};
use motetrace_bridge::{Content, Control, Entry};
use motetrace_text::Limit;
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B, 0x08];
/// Enough to tell what a file is.
const SNIFF_BYTES: u64 = 8;
/// Enough to tell one kind of text from another.
pub const START_BYTES: u64 = 64 * 1024;
/// Of both its copies. Those of 10,000 simulated nodes take a seventh of this.
pub const MAX_PREAMBLE_MIB: u64 = 32;

pub type Entries = Box<dyn Iterator<Item = Result<Entry, capture::Error>>>;

/// A file, or with the path `-` standard input.
#[derive(Clone)]
pub struct Named {
    pub path: PathBuf,
    pub name: String,
}

impl Named {
    pub fn new(path: PathBuf) -> Self {
        let is_stdin = path == Path::new("-");
        Self {
            name: if is_stdin { "standard input".into() } else { path.display().to_string() },
            path,
        }
    }

    /// Whether it can be read only once.
    pub fn is_pipe(&self) -> bool {
        self.path == Path::new("-") || !self.path.is_file()
    }

    pub fn is_called_csv(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        [".csv", ".tsv"].iter().any(|end| name.trim_end_matches(".gz").ends_with(end))
    }

    pub fn unreadable(&self, error: impl Into<capture::Error>) -> Error {
        Error::Read(self.name.clone(), error.into())
    }

    pub fn open(&self) -> io::Result<Stream> {
        let is_stdin = self.path == Path::new("-");
        Ok(if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) })
    }

    /// Its content, unpacked.
    pub fn unpack(&self) -> Result<Unpacked, Error> {
        let unpack = || -> io::Result<Unpacked> {
            let plain = Unpacked::sniff(self.open()?, false)?;
            match plain.start.starts_with(GZIP_MAGIC) {
                true => Unpacked::sniff(Box::new(MultiGzDecoder::new(plain.stream)), true),
                false => Ok(plain),
            }
        };
        unpack().map_err(|error| self.unreadable(error))
    }
}

/// All of a file, unpacked.
pub fn text_of(path: &Path, limit: Limit) -> Result<String, Error> {
    let file = Named::new(path.into());
    let bytes = limit.read(file.unpack()?.stream).map_err(|error| file.unreadable(error))?;
    Ok(motetrace_text::decode(&bytes))
}

/// Enough of it to tell what it is.
pub fn start_of(path: &Path) -> Result<String, Error> {
    let (file, mut bytes) = (Named::new(path.into()), Vec::new());
    let read = file.unpack()?.stream.take(START_BYTES).read_to_end(&mut bytes);
    read.map(|_| motetrace_text::decode(&bytes)).map_err(|error| file.unreadable(error))
}

pub struct Unpacked {
    /// The first bytes, which are still in the stream.
    pub start: Vec<u8>,
    pub stream: Stream,
    is_gzipped: bool,
}

impl Unpacked {
    /// Its stream, as UTF-8 if it is UTF-16.
    pub fn into_text(self) -> Stream {
        match motetrace_text::is_utf16(&self.start) {
            true => Box::new(motetrace_text::to_utf8(self.stream)),
            false => self.stream,
        }
    }

    fn sniff(mut stream: Stream, is_gzipped: bool) -> io::Result<Self> {
        let mut start = Vec::new();
        (&mut stream).take(SNIFF_BYTES).read_to_end(&mut start)?;
        Ok(Self { stream: Box::new(Cursor::new(start.clone()).chain(stream)), start, is_gzipped })
    }
}

pub struct CaptureFile {
    pub file: Named,
    /// Each of its entries once.
    pub preamble: Vec<Entry>,
    is_gzipped: bool,
    /// What is yet to be read of a pipe. A file is opened again, since a run may have thousands.
    rest: Option<Entries>,
}

/// Whether an entry is of a kind that a file begins with.
pub fn is_introductory(entry: &Entry) -> bool {
    use Control::{Cut, Node, Only, Opened, Part, Probe, Run};
    matches!(
        entry.content,
        Content::Table { .. }
            | Content::Control(
                Part { .. }
                    | Cut(_)
                    | Only { .. }
                    | Run { .. }
                    | Opened(_)
                    | Node { .. }
                    | Probe(_)
            )
    )
}

impl CaptureFile {
    pub fn new(file: Named, content: Unpacked) -> Result<Self, Error> {
        let mut reader = Reader::new(content.stream).map_err(|error| file.unreadable(error))?;
        let (mut preamble, mut seen, mut read) = (Vec::new(), HashSet::new(), Vec::new());
        let is_pipe = file.is_pipe();
        while let Some(entry) = reader.next().transpose().map_err(|error| file.unreadable(error))? {
            read.extend(is_pipe.then(|| entry.clone()));
            if is_introductory(&entry) {
                if reader.unpacked_bytes() > MAX_PREAMBLE_MIB << 20 {
                    return Err(Error::LongPreamble(file.name));
                }
                preamble.extend(seen.insert(entry.clone()).then_some(entry));
            } else if !matches!(entry.content, Content::Hole { .. }) {
                break;
            }
        }
        let rest = is_pipe.then(|| Box::new(read.into_iter().map(Ok).chain(reader)) as Entries);
        Ok(Self { file, preamble, is_gzipped: content.is_gzipped, rest })
    }

    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.preamble.iter().filter_map(|entry| match &entry.content {
            Content::Control(control) => Some(control),
            _ => None,
        })
    }

    pub fn part(&self) -> u32 {
        let number = |control: &Control| {
            if let Control::Part { number } = control { Some(*number) } else { None }
        };
        self.controls().find_map(number).unwrap_or(1)
    }

    pub fn start(&self) -> Duration {
        self.preamble.first().map(|entry| entry.time).unwrap_or_default()
    }

    /// All its entries.
    pub fn entries(&mut self) -> Result<Entries, Error> {
        if let Some(rest) = self.rest.take() {
            return Ok(rest);
        }
        let reader = Reader::new(self.file.unpack()?.stream);
        Ok(Box::new(reader.map_err(|error| self.file.unreadable(error))?))
    }

    /// Looks for the last index before `time`. It must not be a pipe.
    pub fn find(&self, time: Duration) -> Result<Found, Error> {
        let found = match self.is_gzipped {
            true => seek::scan(Reader::within(self.file.unpack()?.stream, 0), time),
            false => File::open(&self.file.path)
                .map_err(Into::into)
                .and_then(|file| seek::search(file, time)),
        };
        found.map_err(|error| self.file.unreadable(error))
    }

    /// Its entries from an index on, which is in the chunk at `offset`.
    pub fn entries_from(&self, offset: u64, index: Entry) -> Result<Entries, Error> {
        let stream = if self.is_gzipped {
            let mut stream = self.file.unpack()?.stream;
            io::copy(&mut stream.by_ref().take(offset), &mut io::sink()).map(|_| stream)
        } else {
            File::open(&self.file.path).and_then(|mut file| {
                file.seek(SeekFrom::Start(offset)).map(|_| Box::new(file) as Stream)
            })
        };
        let reader = Reader::within(stream.map_err(|error| self.file.unreadable(error))?, offset);
        Ok(Box::new(reader.skip_while(move |entry| entry.as_ref().is_ok_and(|e| *e != index))))
    }
}
