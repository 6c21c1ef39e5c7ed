//! Notes what can be said only of a whole run.

use crate::{Error, Onlooker, View};
use motetrace_bridge::Options;
use motetrace_events::{Fact, Outline, Output, Progress, Summary};
use motetrace_formats::unmatched::Unmatched;
use std::time::Duration;

/// What the inputs have shown so far.
pub struct Notes {
    unmatched: Unmatched,
    runs: usize,
    outline: Outline,
    /// The latest tick.
    end: Option<Duration>,
}

impl Notes {
    pub fn new(options: &Options) -> Self {
        let unmatched = Unmatched::new(&options.layouts, &options.patterns);
        Self { unmatched, runs: 0, outline: Outline::default(), end: None }
    }

    #[cold]
    fn learn(&mut self, fact: &Fact) {
        self.runs += usize::from(matches!(fact, Fact::Run(_)));
        if self.runs <= 1 {
            self.outline.learn(fact);
        }
    }

    /// Warns of what has matched nothing, and gives the summary its outline and its end.
    pub fn finish(self, summary: Summary, view: &mut dyn View) -> Result<Summary, Error> {
        // The rest of the inputs might have matched.
        if !view.is_done() {
            let mut warnings = self.unmatched.warnings();
            warnings.try_for_each(|warning| view.show(&warning.into())).map_err(Error::View)?;
        }
        if self.runs != 1 {
            return Ok(Summary { outline: None, ..summary });
        }
        let end = summary.end.or(self.end.filter(|_| !self.outline.beginning.is_log));
        let outline = Outline { nodes: summary.nodes.len(), ..self.outline };
        Ok(Summary { end, outline: Some(outline.into()), ..summary })
    }
}

impl Onlooker for Notes {
    #[inline]
    fn take(&mut self, output: &Output) {
        match output {
            Output::Item(item) => self.unmatched.take(item),
            Output::Fact(fact) => self.learn(fact),
            Output::Progress(Progress::Tick { now, .. }) => self.end = self.end.max(Some(*now)),
            _ => {}
        }
    }
}
