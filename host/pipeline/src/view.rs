//! Where the outputs of a run go.

use motetrace_events::{Fact, Gauge, Notice, Output, Request};
use std::io;

/// Shows a run as it goes.
pub trait View {
    /// What follows is from this file, or these parts of a run.
    fn begin_input(&mut self, _name: &str) {}
    /// Shows an item or a notice.
    fn show(&mut self, output: &Output) -> io::Result<()>;
    /// Nothing more may come for a while.
    fn pause(&mut self) -> io::Result<()> {
        Ok(())
    }
    /// A simulated mote has a serial port at this path.
    fn port(&mut self, _node: u16, _path: &str) -> io::Result<()> {
        Ok(())
    }
    /// What a back end finds wrong with a run that has these facts.
    fn objections(&self, _: &[Fact]) -> Vec<Notice> {
        Vec::new()
    }
    /// What a back end has asked for since the last call.
    fn requests(&mut self) -> Vec<Request> {
        Vec::new()
    }
    /// Where a live or simulated run is to leave its vitals, if anywhere.
    fn gauge(&self) -> Option<Gauge> {
        None
    }
    /// Whether the rest of the run is of no use.
    fn is_done(&self) -> bool {
        false
    }
}

/// Sees what a view is shown, and has no say in the run.
pub trait Onlooker {
    /// What follows is from this file, or these parts of a run.
    fn begin_input(&mut self, _name: &str) {}
    /// Takes the next output.
    fn take(&mut self, output: &Output);

    /// A view that gives this all that it gives `view`.
    fn beside<'a>(&'a mut self, view: &'a mut dyn View) -> Beside<'a, Self>
    where
        Self: Sized,
    {
        Beside { onlooker: self, view }
    }
}

/// A view, and an [`Onlooker`] that sees what it sees.
pub struct Beside<'a, O> {
    onlooker: &'a mut O,
    view: &'a mut dyn View,
}

impl<O: Onlooker> View for Beside<'_, O> {
    fn begin_input(&mut self, name: &str) {
        self.onlooker.begin_input(name);
        self.view.begin_input(name);
    }

    #[inline]
    fn show(&mut self, output: &Output) -> io::Result<()> {
        self.onlooker.take(output);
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

    fn gauge(&self) -> Option<Gauge> {
        self.view.gauge()
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.view.is_done()
    }
}
