//! Records a run for its HTML page, and writes that.

mod output;
mod sources;

pub use motetrace_report::{DEFAULT_LIMIT, Results};
pub use output::PageFile;
pub use sources::Sources;

use crate::{Error, Onlooker};
use motetrace_events::{Fact, Notice, Output, Progress, Severity};
use motetrace_formats::filter::Filter;
use motetrace_formats::listing::counted;
use motetrace_report::Recording;

/// Gathers a run for its page.
pub struct Recorder {
    recording: Recording,
    filter: Filter,
    sources: Sources,
    file: PageFile,
    has_failed: bool,
}

impl Recorder {
    /// The timeline gets at most `limit` of the items that pass the filter.
    pub fn new(file: PageFile, filter: Filter, sources: Sources, limit: u64) -> Self {
        Self { recording: Recording::new(limit), filter, sources, file, has_failed: false }
    }

    /// A warning for each node and name of the filter that nothing has matched.
    pub fn unmatched(&self) -> Vec<Notice> {
        self.filter.unmatched().collect()
    }

    /// Writes the page whole or not at all, and says what the user should know of it.
    pub fn finish(self, results: Results) -> Result<Vec<Notice>, Error> {
        let Self { recording, sources, file, has_failed, .. } = self;
        if has_failed && file.is_file() {
            return Err(Error::Incomplete(file.name(), "`motetrace report -o -`"));
        }
        let page = recording.page(results, &mut |name| sources.read(name));
        let (name, (kept, left_out), mut notices) = (file.name(), recording.size(), Vec::new());
        let size = file.write(&page)?;
        if left_out > 0 {
            let all = kept + left_out;
            let message = format!("the timeline has only the first {kept} of {all} items");
            let help = "choose others with --since, --node or --name; the totals are of all";
            notices.push(Severity::Warning.notice(message).help(help));
        }
        if let Some(first) = page.missing_sources.first().filter(|_| sources.are_wanted()) {
            let files = counted(page.missing_sources.len() as u64, "source file");
            let note = Severity::Note.notice(format!("{files} not found, such as {first}"));
            notices.push(note.help("give --source the folder that the firmware was built in"));
        }
        notices.extend(size.map(|bytes| {
            let (items, megabytes) = (counted(kept, "item"), bytes as f64 / 1e6);
            Severity::Note.notice(format!("wrote {name}, {items}, {megabytes:.2} MB"))
        }));
        Ok(notices)
    }
}

impl Onlooker for Recorder {
    fn begin_input(&mut self, name: &str) {
        self.recording.begin_input(name);
    }

    fn take(&mut self, output: &Output) {
        let is_shown = match output {
            Output::Item(item) => self.filter.shows(item),
            _ => true,
        };
        match output {
            Output::Item(motetrace_events::Item { node, .. })
            | Output::Fact(Fact::Node { node, .. })
            | Output::Progress(Progress::Heard { node, .. })
                if !self.filter.shows_node(node) =>
            {
                return;
            }
            Output::Fact(Fact::Catalogue(catalogue)) => self.sources.near(catalogue.name.as_ref()),
            Output::Notice(notice) => self.has_failed |= notice.severity == Severity::Error,
            _ => {}
        }
        self.recording.take(output, is_shown);
    }
}
