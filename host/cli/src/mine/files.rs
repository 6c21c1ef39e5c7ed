//! What is wrong with the files that the options name, before any work is done.

use anyhow::ensure;
use std::io::Read;
use std::path::{Path, PathBuf};

/// `will_ask` says whether answers are to come from standard input too.
pub fn check_inputs<'a>(
    paths: impl Iterator<Item = &'a PathBuf>,
    will_ask: bool,
) -> anyhow::Result<()> {
    ensure!(
        paths.filter(|path| *path == Path::new("-")).count() + usize::from(will_ask) <= 1,
        "standard input can be read only once\n  help: save what it has to a file"
    );
    Ok(())
}

pub fn is_vectors(path: &Path) -> bool {
    let mut start = [0; 16];
    let length = std::fs::File::open(path).and_then(|mut file| file.read(&mut start));
    length.is_ok() && start.starts_with(b"1 ") && start.contains(&b':')
}

/// An earlier file of the same kind is replaced, but never a capture or anything else.
pub fn check_output(flag: &str, path: &Path, is_own: fn(&Path) -> bool) -> anyhow::Result<()> {
    ensure!(
        path != Path::new("-"),
        "{flag} cannot go to standard output\n  help: give it the name of a file"
    );
    let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    ensure!(
        !has_content || is_own(path),
        "{} is there, and holds something else\n  help: give {flag} another name",
        path.display()
    );
    Ok(())
}
