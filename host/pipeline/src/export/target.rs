//! Where an export goes: a draft that takes the file's place when it is whole, or else a stream.

use super::{Error, Export};
use crate::{parts, stored};
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub struct Target {
    pub name: String,
    /// For temporary files. The system's own may be in memory, so it is the last choice.
    pub folder: PathBuf,
    place: Place,
}

enum Place {
    /// With the path that it is to have. It is removed when it is dropped.
    Draft(NamedTempFile, PathBuf),
    Stream(Box<dyn Write + Send>),
}

/// What tells a file from all others, by whichever name it is reached.
#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    let path = if path == Path::new("-") { Path::new("/dev/stdin") } else { path };
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

fn is_input(export: &Export) -> bool {
    let runs = stored::expand(&export.replay.inputs);
    let runs = runs.iter().map(|file| &file.path);
    let mut inputs = runs.chain(&export.replay.elfs).chain(&export.scripts);
    identity(&export.output).is_some_and(|it| inputs.any(|at| identity(at).as_ref() == Some(&it)))
}

impl Target {
    /// A link is followed, and a device or a pipe is written to.
    pub fn open(export: &Export) -> Result<Self, Error> {
        let (path, name) = (&export.output, export.output.display().to_string());
        let unwritable = |cause| crate::Error::Unwritable(name.clone(), cause);
        if path == Path::new("-") {
            return Self::stream(export, "standard output", io::stdout());
        } else if path.is_dir() {
            return Err(Error::IsFolder(name));
        } else if path.exists() && !path.is_file() {
            return Self::stream(export, &name, File::create(path).map_err(unwritable)?);
        } else if is_input(export) {
            return Err(Error::IsInput(name));
        } else if !export.overwrite && path.symlink_metadata().is_ok() {
            return Err(crate::Error::Exists(name).into());
        } else if !export.overwrite && !parts::of(path).is_empty() {
            return Err(crate::Error::HidesParts(name).into());
        }
        let path = path.canonicalize().unwrap_or(path.clone());
        let folder = parts::folder_of(&path).to_owned();
        // Made by us, it has the permissions of any other file.
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().prefix(".export-").make_in(&folder, create);
        let place = Place::Draft(draft.map_err(unwritable)?, path);
        Ok(Self { name, folder, place })
    }

    fn stream(
        export: &Export,
        name: &str,
        stream: impl Write + IsTerminal + Send + 'static,
    ) -> Result<Self, Error> {
        if stream.is_terminal() && !export.format.is_text() {
            return Err(Error::ToTerminal);
        }
        let place = Place::Stream(Box::new(stream));
        Ok(Self { name: name.into(), folder: std::env::temp_dir(), place })
    }

    pub fn is_draft(&self) -> bool {
        matches!(self.place, Place::Draft(..))
    }

    pub fn sink(&mut self) -> &mut (dyn Write + Send) {
        match &mut self.place {
            Place::Draft(draft, _) => draft.as_file_mut(),
            Place::Stream(stream) => stream,
        }
    }

    /// Gives a draft its name, and says how large it is.
    pub fn keep(self, overwrite: bool) -> Result<Option<u64>, Error> {
        let Place::Draft(draft, path) = self.place else { return Ok(None) };
        let keep = || {
            draft.as_file().sync_all()?;
            let size = draft.as_file().metadata()?.len();
            if overwrite { draft.persist(path) } else { draft.persist_noclobber(path) }?;
            io::Result::Ok(Some(size))
        };
        keep().map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => crate::Error::Exists(self.name).into(),
            _ => Error::Write(self.name, cause),
        })
    }
}
