//! The view that notes, on the way to another, what can be said only of a whole replay.

use crate::{Error, View};
use motetrace_bridge::Options;
use motetrace_events::{Fact, Notice, Outline, Output, Request, Summary};
use motetrace_formats::unmatched::Unmatched;
use std::io;

/// What the inputs have shown so far.
pub struct Notes {
    unmatched: Unmatched,
    runs: usize,
    outline: Outline,
}

impl Notes {
    pub fn new(options: &Options) -> Self {
        let unmatched = Unmatched::new(&options.layouts, &options.patterns);
        Self { unmatched, runs: 0, outline: Outline::default() }
    }

    #[cold]
    fn learn(&mut self, fact: &Fact) {
        let Outline { beginning, units, members, .. } = &mut self.outline;
        match fact {
            Fact::Run(new) => (*beginning, self.runs) = (new.clone(), self.runs + 1),
            Fact::Unit(unit) if !units.contains(unit) => units.push(*unit),
            Fact::Node { node, lossless } if self.runs == 1 => {
                members.push((node.clone(), *lossless))
            }
            _ => {}
        }
    }

    /// Warns of what has matched nothing, and gives the summary its outline.
    pub fn finish(self, summary: Summary, view: &mut dyn View) -> Result<Summary, Error> {
        // The rest of the inputs might have matched.
        if !view.is_done() {
            let mut warnings = self.unmatched.warnings();
            warnings.try_for_each(|warning| view.show(&warning.into())).map_err(Error::View)?;
        }
        let outline = Outline { nodes: summary.nodes.len(), ..self.outline };
        Ok(Summary { outline: (self.runs == 1).then(|| outline.into()), ..summary })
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
        match output {
            Output::Item(item) => self.notes.unmatched.take(item),
            Output::Fact(fact) => self.notes.learn(fact),
            _ => {}
        }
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
