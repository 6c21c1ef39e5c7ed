//! The folder in which the model is built.

use crate::Error;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// The path and the text of each file in `models/` and `runtime/`.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// What these declare is in `verify.h` and `tos.h`, which every file sees.
const EMPTY_HEADERS: &str = "assert.h inttypes.h stddef.h stdint.h stdio.h stdlib.h string.h \
    AM.h Leds.h Timer.h TinyError.h message.h motetrace.h printf.h";
/// By this, a folder is known to be ours.
const MARK: &str = "runtime/world.h";

pub struct Folder {
    path: PathBuf,
    _temporary: Option<TempDir>,
}

impl Folder {
    /// Unless it is to be kept, it goes when it is dropped.
    pub fn new(keep: Option<&Path>) -> Result<Self, Error> {
        let failed = |path: &Path, cause| Error::Write { path: path.into(), cause };
        let folder = match keep {
            Some(path) => {
                let is_used = path.read_dir().is_ok_and(|mut files| files.next().is_some());
                if path.is_file() || (is_used && !path.join(MARK).is_file()) {
                    let message = format!("{} holds something else", path.display());
                    return Err(Error::usage(message, "give --keep a new or an empty folder"));
                }
                let path = std::path::absolute(path).map_err(|cause| failed(path, cause))?;
                Self { path, _temporary: None }
            }
            None => {
                let made = tempfile::Builder::new().prefix("motetrace-").tempdir();
                let made = made.map_err(|cause| failed(&std::env::temp_dir(), cause))?;
                Self { path: made.path().into(), _temporary: Some(made) }
            }
        };
        FILES.iter().try_for_each(|(name, text)| folder.write(name, text))?;
        for header in EMPTY_HEADERS.split_whitespace() {
            folder.write(&format!("models/c/{header}"), "")?;
        }
        folder.write("headers/README", "Copies of the headers that were saved as UTF-16.\n")?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        made.and_then(|()| std::fs::write(&path, text))
            .map_err(|cause| Error::Write { path, cause })
    }
}
