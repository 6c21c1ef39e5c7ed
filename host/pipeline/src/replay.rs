//! A run from files: captures, logs, or the raw bytes that another tool saved.

use crate::files::Named;
use crate::log::{self, Reading};
use crate::notes::Notes;
use crate::player::Player;
use crate::reframing::{Faults, reframed};
use crate::splice::{self, Sink};
use crate::stored::{self, Input, StoredRun};
use crate::stream::{Stream, read};
use crate::window::Narrowing;
use crate::{Beside, Bounds, Error, Onlooker, View, run};
use motetrace_bridge::{Calendar, Content, Control, Entry, Format, Opened, Options};
use motetrace_events::{Severity, Summary};
use motetrace_image::Image;
use std::path::PathBuf;
use std::time::Duration;

/// What to replay.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// Files, or `-` for standard input. The parts of a run are one run, and any other file is a
    /// run of its own. The totals are added up.
    pub inputs: Vec<PathBuf>,
    /// Whether to read them as captures even if they do not start like one.
    pub as_captures: bool,
    /// Firmware whose tables the inputs lack.
    pub elfs: Vec<PathBuf>,
    /// These come before those that a capture holds.
    pub options: Options,
    /// What to show of each run.
    pub bounds: Bounds,
}

impl Replay {
    /// Reads all inputs.
    pub fn run(&self, view: &mut dyn View) -> Result<Summary, Error> {
        self.read(self.open()?, view)
    }

    /// Reads inputs that have been opened already, in the place of its own.
    pub(crate) fn read(&self, inputs: Vec<Input>, view: &mut dyn View) -> Result<Summary, Error> {
        self.read_with(inputs, view, |view| view, |_, _, stream| Ok(Some(stream)))
    }

    pub(crate) fn open(&self) -> Result<Vec<Input>, Error> {
        stored::sort(stored::expand(&self.inputs), self.as_captures)
    }

    /// Each input that is no capture is offered first, and read as a run if it is given back.
    pub(crate) fn run_with<V: View + ?Sized>(
        &self,
        view: &mut V,
        erase: fn(&mut V) -> &mut dyn View,
        offer: impl Fn(&mut V, &Named, Stream) -> Result<Option<Stream>, Error>,
    ) -> Result<Summary, Error> {
        self.read_with(self.open()?, view, erase, offer)
    }

    fn read_with<V: View + ?Sized>(
        &self,
        inputs: Vec<Input>,
        view: &mut V,
        erase: fn(&mut V) -> &mut dyn View,
        offer: impl Fn(&mut V, &Named, Stream) -> Result<Option<Stream>, Error>,
    ) -> Result<Summary, Error> {
        let tables = run::tables(&run::load_images(&self.elfs)?);
        let mut notes = Notes::new(&self.options);
        let summary =
            inputs.into_iter().try_fold(Summary::default(), |so_far, input| match input {
                _ if view.is_done() => Ok(so_far),
                Input::Capture(run) => {
                    view.begin_input(&run.name());
                    let mut view = notes.beside(erase(view));
                    self.capture(run, tables.clone(), so_far, &mut view)
                }
                Input::Other(file, content) => {
                    view.begin_input(&file.name);
                    let content = content.map_or_else(|| file.unpack(), Ok)?;
                    if Image::is_elf(&content.start) {
                        return Err(Error::ElfAsInput(file.name));
                    }
                    let is_other = self.options.log.is_some()
                        || self.options.format.is_some_and(|it| it != Format::TinyOs2);
                    let (stream, faults) = match is_other {
                        true => (content.into_text(), Faults::default()),
                        false => reframed(content.into_text()),
                    };
                    let Some(stream) = offer(view, &file, stream)? else { return Ok(so_far) };
                    let mut view = notes.beside(erase(view));
                    self.other(&file, stream, &faults, tables.clone(), so_far, &mut view)
                }
            })?;
        notes.finish(summary, erase(view))
    }

    fn capture(
        &self,
        mut run: StoredRun,
        mut preamble: Vec<Entry>,
        so_far: Summary,
        view: &mut dyn View,
    ) -> Result<Summary, Error> {
        let plan =
            run.plan(self.bounds, Duration::from_nanos(self.options.wait_ns.unwrap_or(0)))?;
        preamble.extend(run.preamble());
        let narrowing = Narrowing::new(plan.window, plan.calendar.clone());
        let mut player = Player::new(&self.options, preamble, narrowing, so_far, view)?;
        splice::read(&mut run, &plan, &mut player)?;
        let summary = player.finish()?;
        if !self.bounds.is_all() && player.screen.shown == 0 {
            let end = plan.last.map_or(player.screen.time, |last| last.time);
            let help = run.describe(&player.screen.narrowing.calendar, end);
            let message = format!("{} has nothing in that window", run.name());
            player.tell(Severity::Warning.notice(message).help(help))?;
        }
        Ok(summary)
    }

    fn other(
        &self,
        file: &Named,
        stream: Stream,
        faults: &Faults,
        mut preamble: Vec<Entry>,
        so_far: Summary,
        view: &mut Beside<Notes>,
    ) -> Result<Summary, Error> {
        let (name, options) = (&file.name, &self.options);
        let (format, mut stream) = log::identify(file, stream, options);
        if let Some(format) = format {
            return Reading { file, format, options, bounds: self.bounds }
                .run(stream, so_far, view);
        }
        let (time, calendar) = (Duration::ZERO, Calendar::default());
        preamble.push(Control::Opened(Opened { name: name.clone(), ..Opened::default() }).at(time));
        let narrowing = Narrowing::new(self.bounds.resolve(name, &calendar, None)?, calendar);
        let mut player = Player::new(&self.options, preamble, narrowing, so_far, view)?;
        let mut buffer = vec![0; 64 * 1024];
        while !player.screen.view.is_done() {
            let length = read(&mut stream, &mut buffer).map_err(|error| file.unreadable(error))?;
            if length == 0 {
                break;
            }
            let content = Content::Bytes { source: 0, bytes: buffer[..length].to_vec() };
            player.take(Entry { time, content })?;
            faults.warnings(name, false).into_iter().try_for_each(|it| player.tell(it))?;
            player.screen.view.pause().map_err(Error::View)?;
        }
        let summary = player.finish()?;
        faults.warnings(name, true).into_iter().try_for_each(|it| player.tell(it))?;
        if let count @ 1.. = player.screen.untimed {
            let message = format!("{count} items of {name} have no time, and so are in no window");
            player.tell(Severity::Warning.notice(message))?;
        }
        Ok(summary)
    }
}
