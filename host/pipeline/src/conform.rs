//! Loads a model, and lets it follow a run.

use crate::BackEnd;
use motetrace_events::{Output, Request};
use motetrace_lts::{Error, Follower, Model, Source};
use motetrace_text::Limit;
use std::io::{self, Read};
use std::path::Path;

/// Nothing if it is no text.
fn read(path: &Path) -> io::Result<Option<Source>> {
    let (name, input): (_, Box<dyn Read>) = match path.to_str() {
        Some("-") => ("standard input".into(), Box::new(io::stdin())),
        _ => (path.display().to_string(), Box::new(Limit::SYSTEM.open(path)?)),
    };
    let (mut input, mut bytes) = (input.take(4096), Vec::new());
    input.read_to_end(&mut bytes)?;
    if bytes.contains(&0) && !motetrace_text::is_utf16(&bytes) {
        return Ok(None);
    }
    let bytes = Limit::SYSTEM.read(bytes.chain(input.into_inner()))?;
    Ok(Some(Source { name, text: motetrace_text::decode(&bytes) }))
}

/// Reads a file or `-`, with what it imports. Each of the `constants` is `NAME=VALUE`.
pub fn load(path: &Path, constants: &[String]) -> Result<Model, Error> {
    let source = |path: &Path| match read(path) {
        Ok(source) => source.ok_or_else(|| format!("{} is no model", path.display())),
        // The help follows below.
        Err(cause) => {
            let cause = cause.to_string();
            Err(format!("cannot read {}: {}", path.display(), cause.lines().next().unwrap_or("")))
        }
    };
    let help = "a model is a text in FSP or Aldebaran's .aut, and comes before a run";
    let model = source(path).map_err(|message| Error::Request(message, help.into()))?;
    Model::read(model, constants, &|name| source(&path.parent().unwrap_or(path).join(name)))
}

/// Whether an input names a port or a server, and not a file or a pipe.
pub fn is_live(input: &str) -> bool {
    let is_windows_port =
        input.to_ascii_uppercase().strip_prefix("COM").is_some_and(|it| it.parse::<u16>().is_ok());
    match std::fs::metadata(input) {
        Ok(metadata) => is_device(&metadata) && !matches!(input, "/dev/stdin" | "/dev/null"),
        Err(_) => input.contains("://") || input.starts_with("/dev/") || is_windows_port,
    }
}

#[cfg(unix)]
fn is_device(metadata: &std::fs::Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_char_device(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_device(metadata: &std::fs::Metadata) -> bool {
    !metadata.is_file() && !metadata.is_dir()
}

impl BackEnd for Follower {
    fn take(&mut self, output: &Output, found: &mut Vec<Output>) {
        Follower::take(self, output, found);
    }

    fn requests(&mut self) -> Vec<Request> {
        Vec::new()
    }

    fn is_done(&self) -> bool {
        Follower::is_done(self)
    }
}
