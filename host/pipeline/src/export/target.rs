//! Where an export goes: a draft that takes the file's place when it is whole, or else a stream.

use super::Export;
use crate::{Draft, Error, draft, parts};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

pub struct Target {
    pub name: String,
    /// For temporary files. The system's own may be in memory, so it is the last choice.
    pub folder: PathBuf,
    place: Place,
}

enum Place {
    Draft(Draft),
    Stream(Box<dyn Write + Send>),
}

impl Target {
    /// A link is followed, and a device or a pipe is written to.
    pub fn open(export: &Export) -> Result<Self, Error> {
        let (path, name) = (&export.output, export.output.display().to_string());
        let unwritable = |cause| Error::Unwritable(name.clone(), cause);
        if path == Path::new("-") {
            return Self::stream(export, "standard output", io::stdout());
        } else if path.is_dir() {
            return Err(Error::IsFolder(name));
        } else if path.exists() && !path.is_file() {
            return Self::stream(export, &name, File::create(path).map_err(unwritable)?);
        } else if draft::is_input(path, &export.replay, &export.scripts) {
            return Err(Error::IsInput(name));
        } else if !export.overwrite && path.symlink_metadata().is_ok() {
            return Err(Error::Exists(name));
        } else if !export.overwrite && !parts::of(path).is_empty() {
            return Err(Error::HidesParts(name));
        }
        let draft = Draft::of(path).map_err(unwritable)?;
        Ok(Self { name, folder: draft.folder().into(), place: Place::Draft(draft) })
    }

    fn stream(
        export: &Export,
        name: &str,
        stream: impl Write + IsTerminal + Send + 'static,
    ) -> Result<Self, Error> {
        if stream.is_terminal() && !export.format.is_text() {
            return Err(Error::ToTerminal("this format"));
        }
        let place = Place::Stream(Box::new(stream));
        Ok(Self { name: name.into(), folder: std::env::temp_dir(), place })
    }

    pub fn is_draft(&self) -> bool {
        matches!(self.place, Place::Draft(_))
    }

    pub fn sink(&mut self) -> &mut (dyn Write + Send) {
        match &mut self.place {
            Place::Draft(draft) => draft,
            Place::Stream(stream) => stream,
        }
    }

    /// Gives a draft its name, and says how large it is.
    pub fn keep(self, overwrite: bool) -> Result<Option<u64>, Error> {
        let Place::Draft(draft) = self.place else { return Ok(None) };
        draft.keep(overwrite).map(Some).map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => Error::Exists(self.name),
            _ => Error::NoRoom(self.name, cause),
        })
    }
}
