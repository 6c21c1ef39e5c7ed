//! Puts a back end between a run and its view.

use crate::forward::Forwarder;
use crate::{Error, View};
use motetrace_bridge::{Decoder, Entry, Options};
use motetrace_check::Checker;
use motetrace_events::{Fact, Gauge, Notice, Output, Report, Request, Summary};
use motetrace_mine::Watch;
use std::io;

/// Reads all of a run, however slow the view is.
pub trait BackEnd {
    /// What it finds wrong with a run that has these facts, before anything is saved.
    fn objections(&self, _: &[Fact]) -> Vec<Notice> {
        Vec::new()
    }
    /// Takes the next output, and adds what it finds.
    fn take(&mut self, output: &Output, found: &mut Vec<Output>);
    /// What it has asked for since the last call.
    fn requests(&mut self) -> Vec<Request>;
    /// Whether it has no use for the rest of the run.
    fn is_done(&self) -> bool;
}

/// Those that the user has asked for.
#[derive(Default)]
pub struct BackEnds {
    /// Of `--check`.
    pub checker: Option<Checker>,
    /// Of `--mine`.
    pub watch: Option<Watch>,
    /// Of `--forward`. It also sends what the others find.
    pub forwarder: Option<Forwarder>,
}

impl BackEnds {
    /// Nothing, if there are none.
    pub fn any(&mut self) -> Option<&mut dyn BackEnd> {
        (self.checker.is_some() || self.watch.is_some() || self.forwarder.is_some()).then_some(self)
    }

    /// Runs something whose view waits for them, and shows what they find.
    pub fn around<T>(&mut self, view: &mut dyn View, run: impl FnOnce(&mut dyn View) -> T) -> T {
        match self.any() {
            Some(back_end) => run(&mut Through::new(back_end, view)),
            None => run(view),
        }
    }

    /// Shows the checker's last alarms. A checker that gives no report has shown an error.
    pub fn end_check(&mut self, view: &mut dyn View) -> Result<Option<Report>, Error> {
        let mut found = Vec::new();
        let report = self.checker.as_mut().and_then(|checker| checker.finish(&mut found));
        found.iter().try_for_each(|output| view.show(output)).map_err(Error::View)?;
        Ok(report)
    }
}

impl BackEnd for BackEnds {
    fn objections(&self, facts: &[Fact]) -> Vec<Notice> {
        self.checker.as_ref().map(|checker| checker.foresee(facts)).unwrap_or_default()
    }

    #[inline]
    fn take(&mut self, output: &Output, found: &mut Vec<Output>) {
        let known = found.len();
        if let Some(checker) = &mut self.checker {
            checker.take(output, found);
        }
        if let Some(watch) = &mut self.watch {
            watch.take(output, found);
        }
        if let Some(forwarder) = &mut self.forwarder {
            let all = [output].into_iter().chain(&found[known..]);
            let warnings = Vec::from_iter(all.flat_map(|output| forwarder.take(output)));
            found.extend(warnings.into_iter().map(Output::from));
        }
    }

    fn requests(&mut self) -> Vec<Request> {
        self.checker.as_mut().map(Checker::requests).unwrap_or_default()
    }

    fn is_done(&self) -> bool {
        self.checker.as_ref().is_some_and(Checker::is_done)
    }
}

/// Fails if a back end objects to the facts in a run's preamble.
pub fn consult(
    preamble: &[Entry],
    objections: impl FnOnce(&[Fact]) -> Vec<Notice>,
) -> Result<(), Error> {
    let (mut decoder, mut facts) =
        (Decoder::new(&Options::default(), Summary::default()), Vec::new());
    for entry in preamble {
        facts.extend(decoder.push(entry).iter().filter_map(|output| match output {
            Output::Fact(fact) => Some(fact.clone()),
            _ => None,
        }));
    }
    let objections = objections(&facts);
    if objections.is_empty() { Ok(()) } else { Err(Error::Objections(objections)) }
}

/// A view that shows a back end's findings among the run's own outputs.
pub struct Through<'a> {
    back_end: &'a mut dyn BackEnd,
    view: &'a mut dyn View,
    found: Vec<Output>,
}

impl<'a> Through<'a> {
    /// Joins the two.
    pub fn new(back_end: &'a mut dyn BackEnd, view: &'a mut dyn View) -> Self {
        Self { back_end, view, found: Vec::new() }
    }
}

impl View for Through<'_> {
    fn begin_input(&mut self, name: &str) {
        self.view.begin_input(name);
    }

    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.view.show(output)?;
        self.back_end.take(output, &mut self.found);
        if self.found.is_empty() {
            return Ok(());
        }
        self.found.drain(..).try_for_each(|found| self.view.show(&found))
    }

    fn pause(&mut self) -> io::Result<()> {
        self.view.pause()
    }

    fn port(&mut self, node: u16, path: &str) -> io::Result<()> {
        self.view.port(node, path)
    }

    fn objections(&self, facts: &[Fact]) -> Vec<Notice> {
        self.back_end.objections(facts)
    }

    fn requests(&mut self) -> Vec<Request> {
        self.back_end.requests()
    }

    fn gauge(&self) -> Option<Gauge> {
        self.view.gauge()
    }

    fn is_done(&self) -> bool {
        self.back_end.is_done() || self.view.is_done()
    }
}
