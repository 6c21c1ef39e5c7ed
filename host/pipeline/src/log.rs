//! Replays a log that states its own times: Avrora's, a testbed's, CSV or JSONL.

use crate::files::Named;
use crate::stream::{Stream, look_ahead, read};
use crate::window::{self, Narrowing};
use crate::{Bound, Bounds, Error, View};
use motetrace_bridge::{Calendar, Control, Options};
use motetrace_events::{Beginning, Fact, Output, Severity, Summary, nanos};
use motetrace_formats::log::{self, Detection, Format, Log, Settings, Sink, Start};
use std::io;
use std::ops::{ControlFlow, Range};
use std::time::Duration;

const CHUNK: usize = 64 * 1024;

/// Which log this is, if any, and the stream from its start again.
pub fn identify(file: &Named, stream: Stream, options: &Options) -> (Option<Format>, Stream) {
    if options.log.is_some() || options.format.is_some() {
        return (options.log, stream);
    }
    let (format, stream) = look_ahead(stream, |start, is_all| match log::detect(start, is_all) {
        Detection::Log(format) => Some(Some(format)),
        // So that the user learns what its header lacks.
        Detection::Other => Some(file.is_called_csv().then_some(Format::Csv)),
        Detection::Undecided => None,
    });
    // Patterns are for lines of text, even those that have commas.
    (format.filter(|&format| format != Format::Csv || options.patterns.is_empty()), stream)
}

/// One log, and how it is to be read.
pub struct Reading<'a> {
    pub file: &'a Named,
    pub format: Format,
    pub options: &'a Options,
    pub bounds: Bounds,
}

/// It knows the view's type, which saves a call for each row.
struct Screen<'a, V> {
    reading: &'a Reading<'a>,
    view: &'a mut V,
    /// The log's length, if it has been read before.
    length: Option<Duration>,
    calendar: Calendar,
    /// Later than zero if the log is itself a window.
    start: Duration,
    until: Duration,
    failure: Option<Error>,
}

impl<V> Screen<'_, V> {
    #[cold]
    fn fail<T>(&mut self, error: Error) -> ControlFlow<(), T> {
        self.failure = Some(error);
        ControlFlow::Break(())
    }
}

impl<V: View> Sink for Screen<'_, V> {
    fn begin(&mut self, start: Start) -> ControlFlow<(), Range<Duration>> {
        let Reading { file, bounds, .. } = self.reading;
        let start_utc_ns = start.utc.map(nanos);
        let run = Control::Run { start_utc_ns, options: Options::default() };
        self.calendar.follow(&run.at(Duration::ZERO));
        let window = match bounds.resolve(&file.name, &self.calendar, self.length) {
            Ok(window) => window,
            Err(error) => return self.fail(error),
        };
        let span = match bounds.is_all() {
            true => Duration::ZERO..Duration::MAX,
            false => Narrowing::new(window, self.calendar.clone()).spans.pop().unwrap_or_default(),
        };
        (self.start, self.until) = (start.time, span.end);
        let (name, time) = (file.name.clone(), span.start.max(start.time));
        let (midway, is_log) = (start.midway || !time.is_zero(), !start.is_captured);
        let beginning = Beginning { name, time, midway, is_log, only: start.only };
        self.show(&Output::Fact(Fact::Run(beginning)))?;
        ControlFlow::Continue(span)
    }

    #[inline]
    fn show(&mut self, output: &Output) -> ControlFlow<()> {
        match self.view.show(output) {
            Err(error) => self.fail(Error::View(error)),
            Ok(()) if self.view.is_done() => ControlFlow::Break(()),
            Ok(()) => ControlFlow::Continue(()),
        }
    }
}

struct Unseen;

impl View for Unseen {
    fn show(&mut self, _: &Output) -> io::Result<()> {
        Ok(())
    }
}

impl Reading<'_> {
    /// Shows the log, and adds its totals.
    pub fn run(
        &self,
        stream: Stream,
        so_far: Summary,
        view: &mut impl View,
    ) -> Result<Summary, Error> {
        let ends = [self.bounds.since, self.bounds.until];
        let mut length = None;
        if ends.iter().any(|end| matches!(end, Some(Bound::BeforeEnd(_)))) && !self.file.is_pipe() {
            let all = Reading { bounds: Bounds::default(), ..*self };
            let again = self.file.unpack()?.into_text();
            length = Some(all.play(again, None, Summary::default(), &mut Unseen)?.length());
        }
        Ok(self.play(stream, length, so_far, view)?.summary())
    }

    fn settings(&self) -> Settings {
        let Options { clock_hz, wait_ns, patterns, layouts, packets, .. } = self.options;
        Settings {
            name: self.file.name.clone(),
            clock_hz: *clock_hz,
            max_wait: wait_ns.map(Duration::from_nanos),
            // The command line has refused those that do not parse.
            patterns: patterns.iter().filter_map(|text| text.parse().ok()).collect(),
            layouts: layouts.iter().filter_map(|text| text.parse().ok()).collect(),
            keeps_packets: *packets,
        }
    }

    fn play(
        &self,
        mut stream: Stream,
        length: Option<Duration>,
        so_far: Summary,
        view: &mut impl View,
    ) -> Result<Log, Error> {
        let (name, is_pipe) = (&self.file.name, self.file.is_pipe());
        let mut log = Log::new(self.format, self.settings(), so_far);
        let (calendar, start, until) = (Calendar::default(), Duration::ZERO, Duration::MAX);
        let mut screen =
            Screen { reading: self, view, length, calendar, start, until, failure: None };
        let mut buffer = vec![0; CHUNK];
        let (ending, failure) = loop {
            let length = match read(&mut stream, &mut buffer) {
                Ok(0) => break (log::Ending::Whole, None),
                Ok(length) => length,
                Err(error) => break (log::Ending::Cut, Some(error)),
            };
            if log.push(&buffer[..length], &mut screen)?.is_break() {
                return screen.failure.map_or(Ok(log), Err);
            }
            screen.view.pause().map_err(Error::View)?;
            // A pipe may never end. A file is read on, for rows that come late.
            if is_pipe && log.length() >= screen.until {
                break (log::Ending::Unwanted, None);
            }
        };
        if let Some(error) = failure {
            let message = format!("{name} is cut off or damaged: {error}");
            let help =
                "copy or pack it again. What came before is shown, and each node ends with a gap";
            log.tell(Severity::Error.notice(message).help(help));
        }
        log.finish(ending, &mut screen)?;
        if let Some(error) = screen.failure {
            return Err(error);
        }
        if !self.bounds.is_all() && !log.has_shown() && !screen.view.is_done() {
            let help = window::describe(&screen.calendar, screen.start, log.length());
            let warning = Severity::Warning.notice(format!("{name} has nothing in that window"));
            screen.view.show(&warning.help(help).into()).map_err(Error::View)?;
        }
        Ok(log)
    }
}
