//! Sorts files into runs, and works out which stretches of a run a window needs.

use crate::files::{CaptureFile, Named, Unpacked};
use crate::window::{self, Narrowing};
use crate::{Bounds, Error, parts, run};
use motetrace_bridge::capture::{self, seek::Found};
use motetrace_bridge::{Calendar, Content, Control, Entry, Window};
use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// A mote's time is an estimate, and may be a little ahead of its arrival.
const LEAD: Duration = Duration::from_secs(1);

/// One run's worth of what was given.
pub enum Input {
    Capture(StoredRun),
    /// Anything else, and if it cannot be opened again its content.
    Other(Named, Option<Unpacked>),
}

/// The files that a name stands for: itself, or the parts that it has become.
///
/// Each part comes once, also while `gzip` is at work on it and both files are there.
pub fn expand(paths: &[PathBuf]) -> Vec<Named> {
    let expand = |path: &PathBuf| {
        let parts = if path.exists() { Vec::new() } else { parts::of(path) };
        if parts.is_empty() { vec![path.clone()] } else { parts }
    };
    let all = Vec::from_iter(paths.iter().flat_map(expand));
    let (named, mut seen) = (HashSet::<&PathBuf>::from_iter(&all), HashSet::new());
    let is_copy = |path: &PathBuf| {
        path.extension().is_some_and(|gz| gz == "gz") && named.contains(&path.with_extension(""))
    };
    let wanted =
        all.iter().filter(|&path| !parts::is_one(path) || !is_copy(path) && seen.insert(path));
    wanted.cloned().map(Named::new).collect()
}

/// The names of the runs of which at least one of these files is a part.
fn names_of_runs(files: &[Named]) -> HashSet<PathBuf> {
    let is_capture = |file: &Named| file.unpack().is_ok_and(|c| capture::is_capture(&c.start));
    let parts = files.iter().filter(|f| parts::is_one(&f.path) && !f.is_pipe() && is_capture(f));
    parts.map(|file| parts::whole(&file.path)).collect()
}

/// The runs in these files, in the order in which they are first named.
pub fn sort(files: Vec<Named>, as_captures: bool) -> Result<Vec<Input>, Error> {
    let (names, mut inputs, mut blanks) = (names_of_runs(&files), Vec::new(), Vec::new());
    for file in files {
        let content = file.unpack()?;
        let is_part = parts::is_one(&file.path) && names.contains(&parts::whole(&file.path));
        if !as_captures && !is_part && !capture::is_capture(&content.start) {
            let content = file.is_pipe().then_some(content);
            inputs.push(Input::Other(file, content));
            continue;
        }
        let file = CaptureFile::new(file, content)?;
        if is_part && file.preamble.is_empty() {
            blanks.push(file);
            continue;
        }
        let run = inputs.iter_mut().find_map(|input| match input {
            Input::Capture(run) if run.lacks(&file) => Some(run),
            _ => None,
        });
        match run {
            Some(StoredRun { parts, .. }) => {
                parts.insert(parts.partition_point(|part| part.part() < file.part()), file);
            }
            None => inputs.push(Input::Capture(StoredRun::of(file))),
        }
    }
    for blank in blanks {
        let name = parts::whole(&blank.file.path);
        let run = inputs.iter_mut().find_map(|input| match input {
            Input::Capture(run) if parts::whole(&run.parts[0].file.path) == name => Some(run),
            _ => None,
        });
        match run {
            Some(run) => run.blanks.push(blank.file.name),
            None => inputs.push(Input::Capture(StoredRun::of(blank))),
        }
    }
    Ok(inputs)
}

/// What the parts of one run have in common. Simulations have no start that tells them apart.
fn identity(part: &CaptureFile) -> Option<(&Control, Option<PathBuf>)> {
    let is_cut = part.controls().any(|control| matches!(control, Control::Cut(_)));
    let run = part.controls().find(|run| matches!(run, Control::Run { .. }) && !is_cut)?;
    let is_simulated = matches!(run, Control::Run { start_utc_ns: None, .. });
    Some((run, is_simulated.then(|| parts::whole(&part.file.path))))
}

/// The parts of one run that are at hand, in order. There is at least one.
pub struct StoredRun {
    pub parts: Vec<CaptureFile>,
    /// The files that are named as its parts but have no start, as when the disk was full just then.
    pub blanks: Vec<String>,
}

/// How to read a window.
pub struct Plan {
    pub window: Window,
    /// With all the steps that are known beforehand.
    pub calendar: Calendar,
    /// The times of the entries that are needed, in the order of their starts.
    pub stretches: Vec<Range<Duration>>,
    /// The run's last entry, if it was looked for.
    pub last: Option<Entry>,
}

impl StoredRun {
    fn of(part: CaptureFile) -> Self {
        Self { parts: vec![part], blanks: Vec::new() }
    }

    fn lacks(&self, file: &CaptureFile) -> bool {
        identity(file).is_some_and(|run| Some(run) == identity(&self.parts[0]))
            && self.parts.iter().all(|part| part.part() != file.part())
    }

    pub fn name(&self) -> String {
        match &self.parts[..] {
            [only] => only.file.name.clone(),
            parts => parts::whole(&parts[0].file.path).display().to_string(),
        }
    }

    /// What all parts begin with.
    pub fn preamble(&self) -> Vec<Entry> {
        let is_common =
            |entry: &&Entry| !matches!(entry.content, Content::Control(Control::Part { .. }));
        self.parts[0].preamble.iter().filter(is_common).cloned().collect()
    }

    /// What is left of a window, if the run was cut to others before.
    pub fn narrowing(&self, window: Window, calendar: &Calendar) -> Narrowing {
        let mut narrowing = Narrowing::new(window, calendar.clone());
        let is_cut = |entry: &&Entry| matches!(entry.content, Content::Control(Control::Cut(_)));
        self.parts[0].preamble.iter().filter(is_cut).for_each(|cut| narrowing.follow(cut));
        narrowing
    }

    /// Says which times it shows. A cut has entries before and after those, up to `end`.
    pub fn describe(&self, calendar: &Calendar, end: Duration) -> String {
        let spans = self.narrowing(Window::default(), calendar).spans;
        let from = spans.first().map_or(end, |span| span.start).max(self.parts[0].start());
        let to = spans.last().map_or(end, |span| span.end).min(end);
        window::describe(calendar, from.min(to), to)
    }

    /// The last index and entry. A part that has only just begun has no index yet.
    fn end(&self) -> Result<Found, Error> {
        let mut end = Found::default();
        for part in self.parts.iter().rev() {
            let Found { index, last, has_sequel } = part.find(Duration::MAX)?;
            end =
                Found { index, last: end.last.or(last), has_sequel: end.has_sequel || has_sequel };
            if end.index.is_some() {
                break;
            }
        }
        Ok(end)
    }

    /// `wait` is how much longer than in the run itself the decoder may hold an item back.
    pub fn plan(&self, bounds: Bounds, wait: Duration) -> Result<Plan, Error> {
        let (preamble, mut calendar) = (self.preamble(), Calendar::default());
        let can_seek = !bounds.is_all() && self.parts.iter().all(|part| !part.file.is_pipe());
        let end = can_seek.then(|| self.end());
        let Found { index, last, has_sequel } = end.transpose()?.unwrap_or_default();
        let index = index.map(|(_, entry)| entry);
        preamble.iter().chain(&index).for_each(|entry| _ = calendar.follow(entry));
        let window =
            bounds.resolve(&self.name(), &calendar, last.as_ref().map(|last| last.time))?;
        let mut stretches = Vec::new();
        if let Some(Entry { time, content: Content::Control(Control::Index(index)) }) = index {
            // An item is decoded some time before it is given, and that time must be read too.
            let slack = run::promptness(&preamble).saturating_add(wait);
            let widened = |range: Range<Duration>, before, after| {
                range.start.saturating_sub(before)..range.end.saturating_add(after)
            };
            for span in Narrowing::new(window, calendar.clone()).spans {
                stretches.extend(index.deliveries(&span).map(|range| widened(range, slack, wait)));
                // No index says what came after the last one.
                let has_sequel = has_sequel && span.start <= last.as_ref().map_or(time, |l| l.time);
                stretches.extend(has_sequel.then(|| time.saturating_sub(slack)..Duration::MAX));
                stretches.push(widened(span, LEAD, slack));
            }
            stretches.sort_by_key(|stretch| stretch.start);
        } else {
            stretches.push(Duration::ZERO..Duration::MAX);
        }
        Ok(Plan { window, calendar, stretches, last })
    }
}
