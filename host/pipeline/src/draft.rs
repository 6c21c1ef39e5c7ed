//! Writes a file so that it appears whole or not at all.

use crate::{parts, stored};
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// A hidden file that takes another's place when it is kept, and is removed when it is dropped.
pub struct Draft {
    place: Place,
    /// With its links followed.
    path: PathBuf,
}

enum Place {
    Beside(NamedTempFile),
    /// Nothing can take the place of a device or a pipe.
    Device(File),
}

impl Draft {
    /// Begins the file that is to have this path. A link is followed, and a device is written to.
    pub fn of(path: &Path) -> io::Result<Self> {
        // A file that has no name is reached only as `/dev/stdout` and the like.
        let (old, real) = (path.metadata().ok(), path.canonicalize().ok());
        if old.as_ref().is_some_and(|old| !old.is_file() || real.is_none()) {
            return Ok(Self { place: Place::Device(File::create(path)?), path: path.into() });
        }
        let path = real.unwrap_or(path.into());
        // Made by us, it has the permissions of any other file, or of the one that it replaces.
        let create = |path: &Path| File::create_new(path);
        let file =
            tempfile::Builder::new().prefix(".draft-").make_in(parts::folder_of(&path), create);
        let file = file.map_err(without_path)?;
        // Windows knows only whether it is read-only, and could not remove a draft that is.
        if let Some(old) = old.filter(|_| cfg!(unix)) {
            // Some file systems have none.
            let _ = file.as_file().set_permissions(old.permissions());
        }
        Ok(Self { place: Place::Beside(file), path })
    }

    /// The path that it is to have, unless it is a device or a pipe.
    pub(crate) fn destination(&self) -> Option<&Path> {
        matches!(self.place, Place::Beside(_)).then_some(&self.path)
    }

    /// What to write to.
    pub fn file(&self) -> &File {
        match &self.place {
            Place::Beside(draft) => draft.as_file(),
            Place::Device(device) => device,
        }
    }

    /// Where it is.
    pub(crate) fn folder(&self) -> &Path {
        parts::folder_of(&self.path)
    }

    /// Where it is until it is kept.
    pub(crate) fn own_path(&self) -> &Path {
        match &self.place {
            Place::Beside(draft) => draft.path(),
            Place::Device(_) => &self.path,
        }
    }

    /// Gives it its name, and says how large it is. Unless it may `overwrite` one, a file that is
    /// there is an error of the kind `AlreadyExists`.
    pub fn keep(self, overwrite: bool) -> io::Result<u64> {
        let Place::Beside(draft) = self.place else { return Ok(0) };
        // Or a power cut could leave the new name on a file with no content.
        draft.as_file().sync_all()?;
        let size = draft.as_file().metadata()?.len();
        if overwrite { draft.persist(self.path) } else { draft.persist_noclobber(self.path) }?;
        Ok(size)
    }

    /// Writes all of it through a buffer, and keeps it in place of any file that is there.
    pub fn replace<E: From<io::Error>>(
        mut self,
        write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<u64, E> {
        let mut output = BufWriter::new(&mut self);
        write(&mut output)?;
        output.into_inner().map_err(io::Error::from)?;
        Ok(self.keep(true)?)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.file().write(bytes) {
            // Whoever reads the pipe has seen enough.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(bytes.len()),
            other => other,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

/// `tempfile` adds the name that it has made up, which would only puzzle the user.
pub(crate) fn without_path(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), error.to_string().split(" at path").next().unwrap_or_default())
}

/// Whether a file is there that is not empty, and by its first 512 bytes no earlier result.
pub(crate) fn holds_other(path: &Path, is_result: impl FnOnce(&[u8]) -> bool) -> bool {
    let mut start = Vec::new();
    // Reading a pipe would wait for what we are yet to write.
    path.is_file()
        && (File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)).is_err()
            || !start.is_empty() && !is_result(&start))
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

/// Whether `output` is one of the files that a replay reads, or one of the `others`.
pub(crate) fn is_input(output: &Path, replay: &crate::Replay, others: &[PathBuf]) -> bool {
    let runs = stored::expand(&replay.inputs);
    let mut inputs = runs.iter().map(|file| &file.path).chain(&replay.elfs).chain(others);
    identity(output).is_some_and(|it| inputs.any(|at| identity(at).as_ref() == Some(&it)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        std::fs::write(&path, "good").unwrap();
        let failed = Draft::of(&path).unwrap().replace(|file| {
            file.write_all(&[0; 100_000])?;
            Err(io::Error::other("full"))
        });
        assert!(failed.is_err());
        let refused = Draft::of(&path).unwrap().keep(false).unwrap_err();
        assert_eq!(refused.kind(), io::ErrorKind::AlreadyExists);
        assert_eq!(std::fs::read(&path).unwrap(), b"good");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_private_file_stays_private() {
        use std::os::unix::fs::PermissionsExt;
        let old = NamedTempFile::new().unwrap();
        assert_eq!(Draft::of(old.path()).unwrap().replace(|it| it.write_all(b"new")).unwrap(), 3);
        assert_eq!(old.path().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_file_that_has_no_name_is_written_in_place() {
        use std::os::fd::AsRawFd;
        let file = tempfile::tempfile().unwrap();
        let path = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        Draft::of(&path).unwrap().replace(|it| it.write_all(b"new")).unwrap();
        assert_eq!(io::read_to_string(file).unwrap(), "new");
    }
}
