//! Copies a window of a run into a finished file of its own. Nothing is decoded.

use crate::files::{Named, is_introductory};
use crate::splice::{self, Sink};
use crate::stored::{self, Input, StoredRun};
use crate::window::{self, Narrowing};
use crate::{Bounds, Draft, Error, parts, run};
use motetrace_bridge::capture::{self, Writer};
use motetrace_bridge::{Calendar, Content, Control, Entry};
use motetrace_events::{Notice, Severity};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// What to cut.
#[derive(Clone, Debug, Default)]
pub struct Cut {
    /// A capture or its parts. `-` is standard input.
    pub inputs: Vec<PathBuf>,
    /// What to keep.
    pub bounds: Bounds,
    /// The new file.
    pub output: PathBuf,
    /// Whether it may replace a file.
    pub overwrite: bool,
}

impl Cut {
    /// Writes the file, and gives its size. It appears whole or not at all, also if `stop` is set.
    pub fn run(&self, tell: &mut dyn FnMut(Notice), stop: &AtomicBool) -> Result<u64, Error> {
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
        let draft = self.draft()?;
        let mut files = stored::expand(&self.inputs);
        let pipes = files.iter_mut().filter(|file| file.is_pipe() && !self.bounds.is_all());
        let _copies = pipes.map(|pipe| self.spool(pipe, stop)).collect::<Result<Vec<_>, _>>()?;
        let mut run = only_run(files)?;
        let (file, writer, time) = (draft.file(), None, Duration::ZERO);
        let (preamble, calendar) = Default::default();
        let mut copy = Copy { file, name: &name, preamble, calendar, writer, time, tell, stop };
        match run.parts.len() == 1 && run.blanks.is_empty() && self.bounds.is_all() {
            true => copy.whole(&mut run)?,
            false => copy.window(&mut run, self.bounds)?,
        }
        copy.finish()?;
        draft.keep(self.overwrite).map_err(|error| Error::Create(name, error))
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

fn only_run(files: Vec<Named>) -> Result<StoredRun, Error> {
    // A capture's first bytes may be damaged, and what is no capture has no preamble.
    let runs = stored::sort(files, true)?.into_iter().map(|input| match input {
        Input::Capture(run) if !run.parts[0].preamble.is_empty() => Ok(run),
        Input::Capture(run) => Err(Error::Read(run.name(), capture::Error::Foreign)),
        Input::Other(file, _) => Err(file.unreadable(capture::Error::Foreign)),
    });
    <[_; 1]>::try_from(runs.collect::<Result<Vec<_>, _>>()?)
        .map(|[run]| run)
        .map_err(|runs| Error::SeveralRuns(runs.iter().map(StoredRun::name).collect()))
}

fn go_on(stop: &AtomicBool) -> Result<(), Error> {
    if stop.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}

struct Copy<'a> {
    file: &'a File,
    name: &'a str,
    preamble: Vec<Entry>,
    calendar: Calendar,
    /// It begins with the first entry, whose time the preamble gets.
    writer: Option<Writer<&'a File>>,
    time: Duration,
    tell: &'a mut dyn FnMut(Notice),
    stop: &'a AtomicBool,
}

impl Copy<'_> {
    /// A part stays the part that it is, so that it can take its original's place.
    fn whole(&mut self, run: &mut StoredRun) -> Result<(), Error> {
        let part = &mut run.parts[0];
        (self.preamble, self.time) = (part.preamble.clone(), part.start());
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

    fn window(&mut self, run: &mut StoredRun, bounds: Bounds) -> Result<(), Error> {
        let plan = run.plan(bounds, Duration::ZERO)?;
        let (start, narrowing) =
            (run.parts[0].start(), Narrowing::new(plan.window, plan.calendar.clone()));
        if let Some(last) = plan.last.as_ref().filter(|last| !narrowing.touches(start, last.time)) {
            return Err(Error::Outside(
                run.name(),
                window::describe(&plan.calendar, start, last.time),
            ));
        }
        self.preamble = [vec![Control::Cut(plan.window).at(start)], run.preamble()].concat();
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
        self.time = entry.time;
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                self.preamble.iter_mut().for_each(|first| first.time = entry.time);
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
