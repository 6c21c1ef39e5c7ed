//! Finds the source files that a trace names.

use crate::{Error, Replay};
use motetrace_text::Limit;
use std::path::{Path, PathBuf};

/// A capture can name any file, and a page gets passed on. So only these kinds are ever read.
const EXTENSIONS: [&str; 13] =
    ["rs", "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "ino", "nc", "s", "inc"];
/// A stream can have any number of catalogues.
const MAX_FOLDERS: usize = 256;

/// Where to look. By default, nowhere.
#[derive(Debug, Default)]
pub struct Sources {
    /// Those that the user has named, which are also searched for the end of a longer path.
    named: Vec<PathBuf>,
    nearby: Vec<PathBuf>,
    /// The user has named these too, so they may have any extension.
    scripts: Vec<PathBuf>,
}

impl Sources {
    /// Looks in these folders, in the current one, and in those above the replay's files.
    pub fn new(named: Vec<PathBuf>, replay: &Replay, scripts: &[PathBuf]) -> Result<Self, Error> {
        if let Some(other) = named.iter().find(|folder| !folder.is_dir()) {
            return Err(Error::NoSources(other.display().to_string()));
        }
        let mut sources = Self { named, nearby: vec![".".into()], scripts: scripts.into() };
        replay.elfs.iter().chain(&replay.inputs).chain(scripts).for_each(|it| sources.near(it));
        Ok(sources)
    }

    pub(super) fn are_wanted(&self) -> bool {
        !self.nearby.is_empty()
    }

    /// Also looks in the folders above this file, if it is there.
    pub(super) fn near(&mut self, file: &Path) {
        let Ok(file) = file.canonicalize() else { return };
        for folder in file.ancestors().skip(1) {
            let has_room = self.are_wanted() && self.nearby.len() < MAX_FOLDERS;
            if has_room && !self.nearby.iter().any(|known| known == folder) {
                self.nearby.push(folder.into());
            }
        }
    }

    /// The text of each file that may be meant.
    pub(super) fn read(&self, name: &str) -> Vec<String> {
        if let Some(script) = self.scripts.iter().find(|script| *script == Path::new(name)) {
            return Vec::from_iter(text_of(script));
        }
        let name = name.replace('\\', "/");
        // The firmware may have been built on another computer, or from another folder.
        let ends = name.match_indices('/').map(|(slash, _)| &name[slash + 1..]);
        let ends = [&*name].into_iter().chain(ends);
        let named = ends.flat_map(|end| self.named.iter().map(move |folder| folder.join(end)));
        let paths = named.chain(self.nearby.iter().map(|folder| folder.join(&name)));
        let mut seen = std::collections::HashSet::new();
        let paths = paths.filter_map(|path| path.canonicalize().ok());
        let paths = paths.filter(|path| is_source(path) && seen.insert(path.clone()));
        paths.filter_map(|path| text_of(&path)).collect()
    }
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

fn text_of(path: &Path) -> Option<String> {
    let bytes = path.is_file().then(|| Limit::SOURCE.read_file(path))?;
    Some(motetrace_text::decode(&bytes.ok()?))
}
