//! The files that the verifier's results go to.

use crate::report::PageFile;
use crate::{Draft, Error, Replay, draft};
use motetrace_events::{Notice, Severity, Verdict, Verification};
use motetrace_formats::jsonl;
use motetrace_report::Page;
use std::path::PathBuf;

/// Where a counterexample and a page are to go.
pub struct Outputs {
    events: Option<PathBuf>,
    page: Option<PageFile>,
}

fn is_counterexample(start: &[u8]) -> bool {
    String::from_utf8_lossy(start).contains("\"step\":0")
}

impl Outputs {
    /// Finds out before the search whether they can be written.
    pub fn new(events: Option<PathBuf>, page: Option<PathBuf>) -> Result<Self, Error> {
        if let Some(path) = &events {
            let name = path.display().to_string();
            if draft::holds_other(path, is_counterexample) {
                return Err(Error::HoldsOther {
                    name,
                    kind: "counterexample",
                    help: "give -o another name",
                });
            }
            if path.is_dir() || !path.exists() {
                Draft::of(path).map_err(|cause| Error::Unwritable(name, cause))?;
            }
        }
        let advice = Some("give --report another name");
        let page =
            page.map(|path| PageFile::new(path, &Replay::default(), &[], advice)).transpose()?;
        Ok(Self { events, page })
    }

    /// The events are those of the first counterexample, or else of the first run to a goal.
    pub fn write(self, verification: &Verification) -> Result<Vec<Notice>, Error> {
        let runs =
            verification.objectives.iter().filter_map(|it| Some((it, it.scenario.as_ref()?)));
        let (run, mut notices) =
            (runs.min_by_key(|(it, _)| it.verdict != Verdict::Violated), Vec::new());
        match (self.events, run) {
            (Some(path), Some((objective, scenario))) => {
                let name = path.display().to_string();
                let write = |mut file: &mut dyn std::io::Write| {
                    scenario.items.iter().try_for_each(|it| jsonl::item(&mut file, it))
                };
                let written = Draft::of(&path).and_then(|draft| draft.replace(write));
                written.map_err(|cause| Error::Unwritable(name.clone(), cause))?;
                notices.push(format!("wrote {name}, the run for `{}`", objective.name));
            }
            (Some(path), None) => notices
                .push(format!("there is no run to show, so {} was not written", path.display())),
            (None, _) => {}
        }
        if let Some(file) = self.page {
            notices.push(format!("wrote {}", file.name()));
            file.write(&Page::of_verification(verification))?;
        }
        Ok(notices.into_iter().map(|text| Severity::Note.notice(text)).collect())
    }
}
