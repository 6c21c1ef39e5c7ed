//! Copies a window of a run into a finished file of its own. A capture's bytes stay as they are.

use crate::export::Export;
use crate::files::{CaptureFile, Named, is_introductory};
use crate::splice::{self, Sink};
use crate::stored::{self, Input, StoredRun};
use crate::{BackEnds, Bounds, Draft, Error, Replay, View, parts, run};
use motetrace_bridge::capture::{self, Writer};
use motetrace_bridge::{Calendar, Content, Control, Entry, Options};
use motetrace_events::{Node, Notice, Output, Severity};
use motetrace_export::Format;
use motetrace_formats::filter::Filter;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// What to cut.
#[derive(Clone, Debug, Default)]
pub struct Cut {
    /// A capture or its parts, or a log, and what to keep of it.
    pub replay: Replay,
    /// The only ones to keep, if there are any.
    pub nodes: Vec<Node>,
    /// The new file.
    pub output: PathBuf,
    /// Whether it may replace a file.
    pub overwrite: bool,
}

impl Cut {
    /// Writes the file, and gives its size. It appears whole or not at all, also if `stop` is set.
    pub fn run(&self, tell: &mut dyn FnMut(Notice), stop: &AtomicBool) -> Result<u64, Error> {
        self.check_output()?;
        let Replay { inputs, as_captures, options, bounds, .. } = &self.replay;
        let mut files = stored::expand(inputs);
        let pipes = files.iter_mut().filter(|file| file.is_pipe() && !bounds.is_all());
        let _copies = pipes.map(|pipe| self.spool(pipe, stop)).collect::<Result<Vec<_>, _>>()?;
        let as_captures = *as_captures || files.first().is_some_and(holds_capture);
        match only(stored::sort(files, as_captures)?)? {
            Input::Capture(run) if *options != Options::default() => {
                Err(Error::NotDecoded(run.name()))
            }
            Input::Capture(run) => self.capture(run, tell, stop),
            log => self.log(log, tell, stop),
        }
    }

    /// A log has no bytes of a mote's for a capture to hold, so its window is exported.
    fn log(
        &self,
        log: Input,
        tell: &mut dyn FnMut(Notice),
        stop: &AtomicBool,
    ) -> Result<u64, Error> {
        let Self { replay, nodes, output, overwrite } = self.clone();
        let named = Format::of(&output);
        if named.is_some_and(|format| !format.is_text()) {
            return Err(Error::Misnamed(output.display().to_string()));
        }
        let (format, filter, scripts) =
            (named.unwrap_or(Format::Jsonl), Filter::of_nodes(&nodes), Vec::new());
        let export = Export {
            replay,
            filter,
            back_ends: BackEnds::default(),
            scripts,
            format,
            output,
            overwrite,
        };
        let exported =
            export.write(|_| Ok(vec![log]), tell, stop).map_err(|error| match error {
                Error::Incomplete(name, _) => {
                    Error::Incomplete(name, "`motetrace replay --format jsonl`")
                }
                other => other,
            })?;
        if named.is_none() {
            let message =
                format!("{} is JSONL, since it is cut from no capture", self.output.display());
            let help =
                "motetrace reads it by any name. For other tools, end the name with .jsonl or .csv";
            tell(Severity::Warning.notice(message).help(help));
        }
        Ok(exported.bytes.unwrap_or(0))
    }

    fn check_output(&self) -> Result<(), Error> {
        let name = self.output.display().to_string();
        if self.output == Path::new("-") {
            return Err(Error::ToOutput);
        } else if !self.overwrite && !parts::of(&self.output).is_empty() {
            return Err(Error::HidesParts(name));
        } else if self.output.exists() && !self.output.is_file() {
            return Err(Error::Create(name, io::Error::other("it is no ordinary file")));
        } else if self.output.exists() && !self.overwrite {
            return Err(Error::Exists(name));
        }
        Ok(())
    }

    fn capture(
        &self,
        mut run: StoredRun,
        tell: &mut dyn FnMut(Notice),
        stop: &AtomicBool,
    ) -> Result<u64, Error> {
        if run.parts[0].preamble.is_empty() {
            return Err(Error::Read(run.name(), capture::Error::Foreign));
        }
        let (name, bounds) = (self.output.display().to_string(), self.replay.bounds);
        if Format::of(&self.output).is_some() {
            return Err(Error::Misnamed(name));
        }
        let draft = self.draft()?;
        let (file, writer, time) = (draft.file(), None, run.parts[0].start());
        let (preamble, calendar) = Default::default();
        let mut copy = Copy { file, name: &name, preamble, calendar, writer, time, tell, stop };
        match run.parts.len() == 1
            && run.blanks.is_empty()
            && bounds.is_all()
            && self.nodes.is_empty()
        {
            true => copy.whole(&mut run)?,
            false => copy.window(&mut run, bounds, &self.nodes)?,
        }
        copy.finish()?;
        if !bounds.is_all() || !self.nodes.is_empty() {
            self.lacks(&draft, &run.name(), stop)?.into_iter().for_each(tell);
        }
        draft.keep(self.overwrite).map_err(|error| Error::Create(name, error))
    }

    /// Warns of what was asked for and is not in the cut, which shows only in decoding it.
    fn lacks(&self, cut: &Draft, run: &str, stop: &AtomicBool) -> Result<Vec<Notice>, Error> {
        let mut search = Search { filter: Filter::of_nodes(&self.nodes), is_empty: true, stop };
        Replay { inputs: vec![cut.own_path().into()], ..Replay::default() }.run(&mut search)?;
        go_on(stop)?;
        let is_empty = search.is_empty && self.nodes.is_empty();
        let empty = is_empty.then(|| format!("{run} has nothing in that window"));
        Ok(search.filter.unmatched().chain(empty.map(|it| Severity::Warning.notice(it))).collect())
    }

    fn draft(&self) -> Result<Draft, Error> {
        let name = self.output.display().to_string();
        Draft::of(&self.output).map_err(|error| Error::Create(name, error))
    }

    /// Only a run's end says where its overdue items are, so a pipe must be kept until then.
    fn spool(&self, pipe: &mut Named, stop: &AtomicBool) -> Result<Draft, Error> {
        let mut stream = pipe.open().map_err(|error| pipe.unreadable(error))?;
        let copy = self.draft()?;
        let failed = |error: io::Error| Error::Cut(self.output.display().to_string(), error.into());
        while io::copy(&mut stream.by_ref().take(1 << 20), &mut copy.file()).map_err(failed)? > 0 {
            go_on(stop)?;
        }
        pipe.path = copy.own_path().into();
        Ok(copy)
    }
}

/// Even one whose first bytes are damaged, which a cut mends. A log is not searched for one.
fn holds_capture(file: &Named) -> bool {
    let open = || CaptureFile::new(file.clone(), file.unpack()?);
    file.name.contains(".mcap") && !file.is_pipe() && open().is_ok_and(|it| !it.preamble.is_empty())
}

fn only(inputs: Vec<Input>) -> Result<Input, Error> {
    let name = |input: &Input| match input {
        Input::Capture(run) => run.name(),
        Input::Other(file, _) => file.name.clone(),
    };
    <[_; 1]>::try_from(inputs)
        .map(|[input]| input)
        .map_err(|inputs| Error::SeveralRuns(inputs.iter().map(name).collect()))
}

fn go_on(stop: &AtomicBool) -> Result<(), Error> {
    if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}

/// Reads only until there has been an item, and one of each node that was asked for.
struct Search<'a> {
    filter: Filter,
    is_empty: bool,
    stop: &'a AtomicBool,
}

impl View for Search<'_> {
    fn show(&mut self, output: &Output) -> io::Result<()> {
        if let Output::Item(item) = output {
            self.is_empty &= !self.filter.shows(item);
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        go_on(self.stop).is_err() || !self.is_empty && self.filter.unmatched().next().is_none()
    }
}

struct Copy<'a> {
    file: &'a File,
    name: &'a str,
    preamble: Vec<Entry>,
    calendar: Calendar,
    /// It begins with the first entry, which tells whether the run's start is left out.
    writer: Option<Writer<&'a File>>,
    /// That of the latest entry, and at first the run's start.
    time: Duration,
    tell: &'a mut dyn FnMut(Notice),
    stop: &'a AtomicBool,
}

impl Copy<'_> {
    /// A part stays the part that it is, so that it can take its original's place.
    fn whole(&mut self, run: &mut StoredRun) -> Result<(), Error> {
        let part = &mut run.parts[0];
        self.preamble = part.preamble.clone();
        let (mut in_preamble, mut has_ended) = (true, false);
        for entry in part.entries()? {
            let entry = entry.map_err(|error| part.file.unreadable(error))?;
            in_preamble &= is_introductory(&entry) || matches!(entry.content, Content::Hole { .. });
            has_ended =
                matches!(entry.content, Content::Control(Control::End | Control::Continued));
            if !in_preamble {
                // A part's first entry after the preamble is an index, with the clock's steps.
                self.calendar.follow(&entry);
                self.take(entry)?;
            }
        }
        if !has_ended {
            let (name, time) = (&part.file.name, self.time.as_secs_f64());
            let message = format!("{name} is cut short at {time:.1} s; the copy ends there");
            self.tell(Severity::Note.notice(message))?;
            self.take(Control::End.at(self.time))?;
        }
        Ok(())
    }

    fn window(&mut self, run: &mut StoredRun, bounds: Bounds, nodes: &[Node]) -> Result<(), Error> {
        let plan = run.plan(bounds, Duration::ZERO)?;
        let (start, narrowing) = (self.time, run.narrowing(plan.window, &plan.calendar));
        if let Some(last) = plan.last.as_ref().filter(|last| !narrowing.touches(start, last.time)) {
            return Err(Error::Outside(run.name(), run.describe(&plan.calendar, last.time)));
        }
        // Whose bytes a port has shows only in decoding them, so the reader leaves the others out.
        let nodes = Vec::from_iter(nodes.iter().map(Node::to_string));
        let only = (!nodes.is_empty()).then_some(Control::Only { nodes });
        let narrowed = [Control::Cut(plan.window)].into_iter().chain(only).map(|it| it.at(start));
        self.preamble = narrowed.chain(run.preamble()).collect();
        self.calendar = narrowing.calendar;
        splice::read(run, &plan, self)?;
        self.take(Control::End.at(self.time))
    }

    fn finish(self) -> Result<(), Error> {
        let finished = self.writer.map_or(Ok(()), Writer::finish);
        finished.map_err(|error| Error::Cut(self.name.into(), error))
    }
}

impl Sink for Copy<'_> {
    fn take(&mut self, entry: Entry) -> Result<(), Error> {
        go_on(self.stop)?;
        match &entry.content {
            Content::Control(Control::Missing { reason }) => {
                self.tell(run::missing(reason, self.time, entry.time))?;
            }
            Content::Hole { offset } => {
                let message = format!("the capture is damaged after byte {offset}; copying on");
                self.tell(Severity::Warning.notice(message))?;
            }
            _ => {}
        }
        let failed = |error| Error::Cut(self.name.into(), error);
        let before = std::mem::replace(&mut self.time, entry.time);
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                // A reader takes the preamble's time for the first that it knows anything of.
                let is_skip = entry.content == Content::Control(Control::Skipped);
                let start = if is_skip { entry.time } else { before };
                self.preamble.iter_mut().for_each(|first| first.time = start);
                let writer = Writer::amid(self.file, &self.preamble, self.calendar.clone());
                self.writer.insert(writer.map_err(failed)?)
            }
        };
        writer.write(&entry).map_err(failed)
    }

    fn tell(&mut self, notice: Notice) -> Result<(), Error> {
        (self.tell)(notice);
        Ok(())
    }
}
