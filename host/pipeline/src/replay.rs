//! A run from files: captures, or the raw bytes that another tool saved.

use crate::Error;
use crate::run::{self, Run, View};
use flate2::read::MultiGzDecoder;
use motetrace_bridge::{Content, Control, Entry, Opened, Options, capture};
use motetrace_events::{Severity, Summary};
use motetrace_image::Image;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

const GZIP_MAGIC: &[u8] = &[0x1F, 0x8B, 0x08];
/// Enough to tell what a file is.
const SNIFF_BYTES: u64 = 8;

/// What to replay.
#[derive(Clone, Debug)]
pub struct Replay {
    /// Files, or `-` for standard input. Each is a run of its own; the totals are added up.
    pub inputs: Vec<PathBuf>,
    /// Whether to read them as captures even if they do not start like one.
    pub as_captures: bool,
    /// Firmware whose tables the inputs lack.
    pub elfs: Vec<PathBuf>,
    /// These come before those that a capture holds.
    pub options: Options,
}

type Input = Box<dyn Read>;

impl Replay {
    /// Reads all inputs.
    pub fn run(&self, view: &mut dyn View) -> Result<Summary, Error> {
        let tables = run::tables(&run::load_images(&self.elfs)?);
        self.inputs.iter().try_fold(Summary::default(), |so_far, path| {
            let mut run = Run::new(&self.options, so_far, view);
            tables.iter().try_for_each(|table| run.push(table))?;
            self.read(path, &mut run)?;
            run.finish()
        })
    }

    fn read(&self, path: &Path, run: &mut Run<'_>) -> Result<(), Error> {
        let from_stdin = path == Path::new("-");
        let name = if from_stdin { "standard input".into() } else { path.display().to_string() };
        let open = || -> io::Result<(Vec<u8>, Input)> {
            let (start, input) = sniff(if from_stdin {
                Box::new(io::stdin())
            } else {
                Box::new(File::open(path)?)
            })?;
            if start.starts_with(GZIP_MAGIC) {
                return sniff(Box::new(MultiGzDecoder::new(input)));
            }
            Ok((start, input))
        };
        let (start, input) = open().map_err(|error| Error::Read(name.clone(), error.into()))?;
        if capture::is_capture(&start) || self.as_captures {
            read_capture(&name, input, run)
        } else if Image::is_elf(&start) {
            Err(Error::ElfAsInput(name))
        } else if motetrace_text::is_utf16(&start) {
            read_stream(&name, motetrace_text::to_utf8(input), run)
        } else {
            read_stream(&name, input, run)
        }
    }
}

/// The first bytes, and the input with them still in it.
fn sniff(mut input: Input) -> io::Result<(Vec<u8>, Input)> {
    let mut start = Vec::new();
    (&mut input).take(SNIFF_BYTES).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

fn read_capture(name: &str, input: Input, run: &mut Run<'_>) -> Result<(), Error> {
    let unreadable = |error| Error::Read(name.into(), error);
    let mut last = None;
    for entry in capture::Reader::new(input).map_err(unreadable)? {
        run.push(last.insert(entry.map_err(unreadable)?))?;
    }
    let notice = match last.map(|entry| entry.content) {
        Some(Content::Control(Control::End)) => return Ok(()),
        Some(_) => {
            Severity::Warning.notice(format!("{name} is cut short; all that is whole was read"))
        }
        None => Severity::Error.notice(format!("{name} holds no intact part of a capture")),
    };
    run.view.show(&notice.into()).map_err(Error::View)
}

fn read_stream(name: &str, mut input: impl Read, run: &mut Run<'_>) -> Result<(), Error> {
    let time = Duration::ZERO;
    run.push(&Control::Opened(Opened { name: name.into(), ..Opened::default() }).at(time))?;
    let mut buffer = vec![0; 64 * 1024];
    loop {
        match input.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => {
                let content = Content::Bytes { source: 0, bytes: buffer[..length].to_vec() };
                run.push(&Entry { time, content })?;
                run.pause()?;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::Read(name.into(), error.into())),
        }
    }
}
