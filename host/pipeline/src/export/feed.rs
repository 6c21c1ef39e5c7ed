//! The view that hands a run to a writer.

use super::Exported;
use crate::stored::Input;
use crate::{BackEnds, Error, Replay, View};
use motetrace_events::{Fact, Notice, Output, Progress, Severity, Summary};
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
    /// The name of an input whose run is yet to begin.
    input: Option<String>,
    /// A checker gives a run's last alarms as the next one begins, so that waits for more than those.
    next_run: Option<(Option<String>, Fact)>,
    stop: &'a AtomicBool,
}

impl<'a, 'w> Feed<'a, 'w> {
    pub fn new(
        writer: Box<dyn Writer + 'w>,
        filter: Filter,
        tell: &'a mut dyn FnMut(Notice),
        stop: &'a AtomicBool,
    ) -> Self {
        let (failure, outcome, input, next_run) = Default::default();
        Self { writer, filter, failure, outcome, tell, input, next_run, stop }
    }

    /// Reads all inputs, and ends the check.
    pub fn read(
        &mut self,
        replay: &Replay,
        inputs: Vec<Input>,
        back_ends: &mut BackEnds,
    ) -> Result<Summary, Error> {
        let summary = back_ends.around(self, |view| replay.read(inputs, view))?;
        self.begin_run().map_err(|failure| Error::View(self.fail(failure)))?;
        self.outcome.report = back_ends.end_check(self)?;
        self.outcome.has_failed |= back_ends.checker.is_some() && self.outcome.report.is_none();
        Ok(summary)
    }

    fn begin_run(&mut self) -> Result<(), motetrace_export::Error> {
        if let Some((name, fact)) = self.next_run.take() {
            name.map_or(Ok(()), |name| self.writer.run(&name))?;
            self.writer.fact(&fact);
        }
        Ok(())
    }

    fn fail(&mut self, failure: motetrace_export::Error) -> io::Error {
        self.failure.get_or_insert(failure);
        io::ErrorKind::Other.into()
    }

    fn take(&mut self, output: &Output) -> Result<(), motetrace_export::Error> {
        if self.next_run.is_some() && !matches!(output, Output::Alarm(_) | Output::Notice(_)) {
            self.begin_run()?;
        }
        match output {
            Output::Fact(Fact::Run(beginning)) => {
                let mut beginning = beginning.clone();
                self.filter.narrow(&mut beginning.only);
                self.next_run = Some((self.input.take(), Fact::Run(beginning)))
            }
            Output::Fact(Fact::Node { node, .. })
            | Output::Progress(Progress::Heard { node, .. } | Progress::Reset { node, .. })
                if !self.filter.shows_node(node) => {}
            Output::Fact(fact) => self.writer.fact(fact),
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
            Output::Item(_) | Output::Anomaly(_) => {}
        }
        Ok(())
    }
}

impl View for Feed<'_, '_> {
    fn begin_input(&mut self, name: &str) {
        self.input = Some(name.into());
    }

    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.take(output).map_err(|failure| self.fail(failure))
    }

    fn pause(&mut self) -> io::Result<()> {
        self.writer.pause().map_err(|failure| self.fail(failure))
    }

    fn is_done(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
