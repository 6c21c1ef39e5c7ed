//! Where a page goes.

use crate::{Draft, Error, Replay, draft, parts};
use motetrace_report::{Page, is_page};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// A file that may be written, or with the path `-` standard output.
pub struct PageFile(PathBuf);

impl PageFile {
    /// Finds out before the run whether a page can go there. An earlier page is replaced, and what
    /// the replay reads or one of the `others` never. Any other file is refused with the `advice`,
    /// if there is one.
    pub fn new(
        path: PathBuf,
        replay: &Replay,
        others: &[PathBuf],
        advice: Option<&'static str>,
    ) -> Result<Self, Error> {
        let file = Self(path);
        let (path, name) = (&file.0, file.name());
        if file.is_output() {
            return if io::stdout().is_terminal() {
                Err(Error::ToTerminal("a page"))
            } else {
                Ok(file)
            };
        } else if path.is_dir() {
            return Err(Error::IsFolder(name));
        } else if !file.is_file() {
            return Ok(file);
        } else if draft::is_input(path, replay, others) {
            return Err(Error::IsInput(name));
        }
        let is_other = if path.exists() {
            draft::holds_other(path, is_page)
        } else {
            !parts::of(path).is_empty()
        };
        if let Some(help) = advice.filter(|_| is_other) {
            return Err(Error::HoldsOther { name, kind: "report", help });
        }
        // This one is dropped, so that a run that is interrupted leaves nothing behind.
        Draft::of(path).map_err(|cause| Error::Unwritable(name, cause))?;
        Ok(file)
    }

    fn is_output(&self) -> bool {
        self.0 == Path::new("-")
    }

    /// Whether it is neither a pipe nor a device.
    pub(super) fn is_file(&self) -> bool {
        !self.is_output() && (self.0.is_file() || !self.0.exists())
    }

    pub(crate) fn name(&self) -> String {
        self.0.display().to_string()
    }

    /// Gives its size, if it is a file.
    pub(crate) fn write(self, page: &Page) -> Result<Option<u64>, Error> {
        if self.is_output() {
            let mut output = io::BufWriter::new(io::stdout().lock());
            let written = page.write(&mut output).and_then(|()| output.flush());
            return written.map(|()| None).map_err(Error::View);
        }
        let size = Draft::of(&self.0).and_then(|draft| draft.replace(|file| page.write(file)));
        let size = size.map_err(|cause| Error::Unwritable(self.name(), cause))?;
        Ok(self.is_file().then_some(size))
    }
}
