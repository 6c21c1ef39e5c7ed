//! The files that a run is saved in. `run.mcap` becomes `run.part0001.mcap` when a second part
//! begins, and from then on that name stands for all parts.

use crate::Error;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Where to save a run.
#[derive(Clone, Debug)]
pub struct Destination {
    /// The capture file.
    pub path: PathBuf,
    /// Whether it may replace a file, and the parts of an earlier run of that name.
    pub overwrite: bool,
    /// Without one, the run is one file however long it gets.
    pub rotation: Option<Rotation>,
}

/// When a part ends: at whichever comes first.
#[derive(Clone, Copy, Debug)]
pub struct Rotation {
    /// At about this size.
    pub bytes: u64,
    /// At each multiple of this since the run's start.
    pub period: Duration,
}

impl Default for Rotation {
    fn default() -> Self {
        Self { bytes: 1_000_000_000, period: Duration::from_secs(24 * 60 * 60) }
    }
}

impl Destination {
    /// A new file in the current folder, such as `capture-20261225T103545Z.mcap`.
    pub fn named_by_time(rotation: Option<Rotation>) -> Self {
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let stem = format!("capture-{}", now.replace(['-', ':'], ""));
        let suffixes = [String::new()].into_iter().chain((2..).map(|n: u64| format!("-{n}")));
        let mut paths = suffixes.map(|suffix| PathBuf::from(format!("{stem}{suffix}.mcap")));
        let path = paths.find(|path| !path.exists()).unwrap_or_default();
        Self { path, overwrite: false, rotation }
    }

    /// Refuses early, before a port is opened and a board perhaps reset, what `create` would refuse.
    pub fn check(&self) -> Result<(), Error> {
        if self.path == Path::new("-") {
            return Err(Error::ToOutput);
        }
        let mut taken =
            self.path.is_file().then(|| self.path.clone()).into_iter().chain(of(&self.path));
        match taken.next().filter(|_| !self.overwrite) {
            Some(path) => Err(Error::Exists(path.display().to_string())),
            None => Ok(()),
        }
    }

    /// The first part, in the place of all that an earlier run has left.
    pub(crate) fn create(&self) -> Result<File, Error> {
        if !self.overwrite {
            return create_new(&self.path);
        }
        let failed = |path: &Path, error| Error::Create(path.display().to_string(), error);
        let file = File::create(&self.path).map_err(|error| failed(&self.path, error))?;
        for part in of(&self.path) {
            fs::remove_file(&part).map_err(|error| failed(&part, error))?;
        }
        Ok(file)
    }
}

pub fn create_new(path: &Path) -> Result<File, Error> {
    let name = path.display().to_string();
    File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists if !path.is_dir() => Error::Exists(name),
        _ => Error::Create(name, error),
    })
}

/// The name of a part of the run that is saved as `path`.
pub fn numbered(path: &Path, number: u32) -> PathBuf {
    let mut extension = OsString::from(format!("part{number:04}"));
    path.extension().into_iter().for_each(|old| extension.extend([".".as_ref(), old]));
    path.with_extension(extension)
}

/// The name of the run that a file is part of, whether or not it was gzipped since.
pub fn whole(part: &Path) -> PathBuf {
    let name = part.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    let unnumbered = name.rsplit_once(".part").and_then(|(stem, rest)| {
        let extension = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        (rest.len() - extension.len() >= 4).then(|| format!("{stem}{extension}"))
    });
    unnumbered.map_or(part.into(), |name| part.with_file_name(name))
}

/// Whether a file is named as a part.
pub fn is_one(path: &Path) -> bool {
    whole(path) != path
}

/// The parts that exist of the run that was saved as `path`.
pub fn of(path: &Path) -> Vec<PathBuf> {
    let files = folder_of(path).read_dir().into_iter().flatten().flatten();
    let files = files.map(|file| path.with_file_name(file.file_name()));
    let mut parts = Vec::from_iter(files.filter(|file| file != path && whole(file) == path));
    parts.sort();
    parts
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parts_name_leads_back_to_the_runs() {
        for (run, part) in [
            ("lab/run.mcap", "lab/run.part0012.mcap"),
            ("run", "run.part0012"),
            ("v1.2.mcap", "v1.2.part0012.mcap"),
        ] {
            assert_eq!(numbered(run.as_ref(), 12), Path::new(part));
            assert_eq!(whole(part.as_ref()), Path::new(run));
            assert_eq!(whole(format!("{part}.gz").as_ref()), Path::new(run));
        }
        for other in ["run.part2.mcap", "run.2026.mcap", "run.mcap.gz", "run.partial.mcap"] {
            assert_eq!(whole(other.as_ref()), Path::new(other));
        }
    }
}
