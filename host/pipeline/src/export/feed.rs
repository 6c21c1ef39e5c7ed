//! The view that hands a run, and a checker's alarms, to a writer.

use super::Exported;
use crate::stored::Input;
use crate::{Error, Replay, View};
use motetrace_check::Checker;
use motetrace_events::{Fact, Notice, Output, Severity, Summary};
use motetrace_export::Writer;
use motetrace_formats::filter::Filter;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Feed<'a, 'w> {
    pub writer: Box<dyn Writer + 'w>,
    pub filter: Filter,
    /// A view can give only an I/O error, so the writer's own waits here.
    pub failure: Option<motetrace_export::Error>,
    pub outcome: Exported,
    pub tell: &'a mut dyn FnMut(Notice),
    checker: Option<Checker>,
    /// The name of an input whose run is yet to begin.
    next_run: Option<String>,
    stop: &'a AtomicBool,
}

impl<'a, 'w> Feed<'a, 'w> {
    pub fn new(
        writer: Box<dyn Writer + 'w>,
        filter: Filter,
        checker: Option<Checker>,
        tell: &'a mut dyn FnMut(Notice),
        stop: &'a AtomicBool,
    ) -> Self {
        let (failure, outcome, next_run) = Default::default();
        Self { writer, filter, failure, outcome, tell, checker, next_run, stop }
    }

    /// Reads all inputs, and ends the check.
    pub fn read(&mut self, replay: &Replay, inputs: Vec<Input>) -> Result<Summary, Error> {
        let (summary, mut found) = (replay.read(inputs, self)?, Vec::new());
        if let Some(mut checker) = self.checker.take() {
            self.outcome.report = checker.finish(&mut found);
            self.outcome.has_failed |= self.outcome.report.is_none();
        }
        found.iter().try_for_each(|output| self.show(output)).map_err(Error::View)?;
        Ok(summary)
    }

    fn check_and_take(&mut self, output: &Output) -> Result<(), motetrace_export::Error> {
        let mut found = Vec::new();
        if let Some(checker) = &mut self.checker {
            checker.take(output, &mut found);
        }
        std::iter::once(output).chain(&found).try_for_each(|output| self.take(output))?;
        // Only now, since the checker gives a run's last alarms as the next one begins.
        let name = self.next_run.take_if(|_| matches!(output, Output::Fact(Fact::Run(_))));
        name.map_or(Ok(()), |name| self.writer.run(&name))?;
        match output {
            Output::Fact(Fact::Node { node, .. }) if !self.filter.shows_node(node) => {}
            Output::Fact(fact) => self.writer.fact(fact),
            _ => {}
        }
        Ok(())
    }

    fn fail(&mut self, failure: motetrace_export::Error) -> io::Error {
        self.failure.get_or_insert(failure);
        io::ErrorKind::Other.into()
    }

    fn take(&mut self, output: &Output) -> Result<(), motetrace_export::Error> {
        match output {
            Output::Item(item) if self.filter.shows(item) => {
                self.outcome.items += 1;
                self.writer.item(item)?;
            }
            Output::Alarm(alarm) => {
                self.outcome.alarms += 1;
                self.writer.alarm(alarm)?;
            }
            Output::Notice(notice) => {
                self.outcome.has_failed |= notice.severity == Severity::Error;
                (self.tell)(notice.clone());
            }
            Output::Progress(progress) => self.writer.progress(progress),
            Output::Item(_) | Output::Fact(_) | Output::Anomaly(_) => {}
        }
        Ok(())
    }
}

impl View for Feed<'_, '_> {
    fn begin_input(&mut self, name: &str) {
        self.next_run = Some(name.into());
    }

    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.check_and_take(output).map_err(|failure| self.fail(failure))
    }

    fn pause(&mut self) -> io::Result<()> {
        self.writer.pause().map_err(|failure| self.fail(failure))
    }

    fn objections(&self, facts: &[Fact]) -> Vec<Notice> {
        self.checker.as_ref().map(|checker| checker.foresee(facts)).unwrap_or_default()
    }

    fn is_done(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.checker.as_ref().is_some_and(Checker::is_done)
    }
}
