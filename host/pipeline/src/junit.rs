//! The JUnit file of a check, which never shows an earlier check's results as this one's.

use crate::{Draft, Error, draft};
use motetrace_events::{Check, Report};
use motetrace_formats::junit;
use std::io;
use std::path::{Path, PathBuf};

const UNFINISHED: &str = "the check has failed or was stopped before its end; see its messages";
const INCOMPLETE: &str =
    "the run had errors or was stopped, so the results are of a part of it; see its messages";

/// A file that is to get a check's results.
pub struct JunitFile {
    name: String,
    /// With its links followed.
    path: PathBuf,
    /// A device or a pipe is opened once, and gets only the results.
    device: Option<Draft>,
}

impl JunitFile {
    /// Writes at once that the check has not finished. That stays however the program then fails,
    /// even if it is killed.
    pub fn begin(path: &Path, script: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if draft::holds_other(path, |start| start.starts_with(b"<")) {
            let help = "give --junit another name";
            return Err(Error::HoldsOther { name, kind: "XML file", help });
        }
        let unwritable = |cause| Error::Unwritable(name.clone(), cause);
        let draft = Draft::of(path).map_err(unwritable)?;
        let Some(path) = draft.destination().map(PathBuf::from) else {
            return Ok(Self { name, path: path.into(), device: Some(draft) });
        };
        write(draft, &script.display().to_string(), &[], Some(UNFINISHED)).map_err(unwritable)?;
        Ok(Self { name, path, device: None })
    }

    /// Writes the results, of a run that `has_failed` if any error was told.
    pub fn finish(self, report: &Report, has_failed: bool) -> Result<(), Error> {
        let trouble = has_failed.then_some(INCOMPLETE);
        let draft = self.device.map_or_else(|| Draft::of(&self.path), Ok);
        let written = draft.and_then(|it| write(it, &report.script, &report.checks, trouble));
        written.map_err(|cause| Error::Unwritable(self.name, cause))
    }
}

fn write(draft: Draft, script: &str, checks: &[Check], trouble: Option<&str>) -> io::Result<()> {
    draft.replace(|mut file| junit::write(&mut file, script, checks, trouble)).map(drop)
}
