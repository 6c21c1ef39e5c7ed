//! The view that notes, on the way to another, what can be said only of a whole run.

use crate::{Error, View};
use motetrace_bridge::Options;
use motetrace_events::{Fact, Notice, Outline, Output, Progress, Request, Summary};
use motetrace_formats::unmatched::Unmatched;
use std::io;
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

    /// Takes the next output.
    #[inline]
    pub fn take(&mut self, output: &Output) {
        match output {
            Output::Item(item) => self.unmatched.take(item),
            Output::Fact(fact) => self.learn(fact),
            Output::Progress(Progress::Tick { now, .. }) => self.end = self.end.max(Some(*now)),
            _ => {}
        }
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

pub struct Witness<'a> {
    pub notes: &'a mut Notes,
    pub view: &'a mut dyn View,
}

impl View for Witness<'_> {
    fn begin_input(&mut self, name: &str) {
        self.view.begin_input(name);
    }

    #[inline]
    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.notes.take(output);
        self.view.show(output)
    }

    fn pause(&mut self) -> io::Result<()> {
        self.view.pause()
    }

    fn port(&mut self, node: u16, path: &str) -> io::Result<()> {
        self.view.port(node, path)
    }

    fn objections(&self, facts: &[Fact]) -> Vec<Notice> {
        self.view.objections(facts)
    }

    fn requests(&mut self) -> Vec<Request> {
        self.view.requests()
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.view.is_done()
    }
}
