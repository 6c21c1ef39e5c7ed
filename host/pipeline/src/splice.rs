//! Reads stretches of a run's parts as one sequence of entries, without the preamble.

use crate::Error;
use crate::files::{CaptureFile, Entries, is_introductory};
use crate::stored::{Plan, StoredRun};
use motetrace_bridge::capture::seek::Found;
use motetrace_bridge::{Content, Control, Entry};
use motetrace_events::{Notice, Severity};
use std::time::Duration;

/// Takes what is read.
pub trait Sink {
    fn take(&mut self, entry: Entry) -> Result<(), Error>;
    fn tell(&mut self, notice: Notice) -> Result<(), Error>;
    /// Whether it has no use for more.
    fn is_done(&self) -> bool {
        false
    }
}

/// How the part that was read last has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Open,
    Continued,
    Complete,
}

struct Splice<'a> {
    parts: &'a mut [CaptureFile],
    sink: &'a mut dyn Sink,
    /// What is being read, and its place in `parts`.
    reading: Option<(Entries, usize)>,
    /// The number of that part. One file holds several if they were joined by `cat`.
    number: u32,
    in_preamble: bool,
    ending: Ending,
    /// That of the latest entry.
    time: Option<Duration>,
}

pub fn read(run: &mut StoredRun, plan: &Plan, sink: &mut dyn Sink) -> Result<(), Error> {
    for blank in &run.blanks {
        let message = format!("{blank} is empty or has lost its start, and is left out");
        sink.tell(Severity::Warning.notice(message))?;
    }
    let (name, first) = (run.name(), &run.parts[0]);
    // Whoever names one part knows that there are others.
    let severity = if run.parts.len() == 1 { Severity::Note } else { Severity::Warning };
    if first.part() > 1 && plan.stretches.first().is_some_and(|s| s.start < first.start()) {
        let (number, start) = (first.part(), first.start().as_secs_f64());
        let message =
            format!("{name} lacks what came before part {number}, which begins at {start:.1} s");
        sink.tell(severity.notice(message))?;
    }
    let (parts, ending) = (&mut run.parts[..], Ending::Open);
    let mut splice =
        Splice { parts, sink, reading: None, number: 0, in_preamble: true, ending, time: None };
    let mut has_more = true;
    for stretch in &plan.stretches {
        if has_more {
            splice.approach(stretch.start)?;
        }
        while has_more && splice.time.is_none_or(|time| time <= stretch.end) {
            if splice.sink.is_done() {
                return splice.sink.take(Control::Skipped.at(splice.time.unwrap_or_default()));
            }
            has_more = splice.advance()?;
        }
    }
    let (last, continued) = (splice.parts.len() - 1, Content::Control(Control::Continued));
    let file = &splice.parts[last].file.name;
    let notice = if splice.ending == Ending::Continued && !has_more
        || plan.last.as_ref().is_some_and(|last| last.content == continued)
    {
        let message = format!("the run goes on after {file}, in a part that was not given");
        run.blanks.is_empty().then(|| severity.notice(message))
    } else if has_more || splice.ending == Ending::Complete {
        None
    } else if splice.time.is_some() {
        let message =
            format!("{file} is cut short, or still being written; all that is whole was read");
        Some(Severity::Warning.notice(message))
    } else {
        Some(Severity::Error.notice(format!("{file} holds no intact part of a capture")))
    };
    if has_more {
        splice.sink.take(Control::Skipped.at(splice.time.unwrap_or_default()))?;
    }
    notice.map_or(Ok(()), |notice| splice.sink.tell(notice))
}

impl Splice<'_> {
    /// Goes on from the last checkpoint before `time`, if that lies ahead.
    fn approach(&mut self, time: Duration) -> Result<(), Error> {
        let Some(at) = self.parts.iter().rposition(|part| part.start() < time) else {
            return Ok(());
        };
        if self.time.is_some_and(|now| now >= time) {
            return Ok(());
        }
        let Found { index: Some((offset, index)), .. } = self.parts[at].find(time)? else {
            return Ok(());
        };
        if self.time.is_none_or(|now| now < index.time) {
            self.sink.take(Control::Skipped.at(index.time))?;
            (self.number, self.in_preamble) = (self.parts[at].part(), false);
            self.reading = Some((self.parts[at].entries_from(offset, index)?, at));
        }
        Ok(())
    }

    /// Reads one entry or opens the next part. Tells whether there was either.
    fn advance(&mut self) -> Result<bool, Error> {
        let at = self.reading.as_ref().map(|(_, at)| *at);
        if let Some((entries, at)) = &mut self.reading
            && let Some(entry) = entries.next()
        {
            let entry = entry.map_err(|error| self.parts[*at].file.unreadable(error))?;
            return self.pass(entry).map(|()| true);
        }
        let next = at.map_or(0, |at| at + 1);
        let Some(part) = self.parts.get_mut(next) else { return Ok(false) };
        let (entries, number, start) = (part.entries()?, part.part(), part.start());
        self.enter(number, start)?;
        self.reading = Some((entries, next));
        Ok(true)
    }

    fn enter(&mut self, number: u32, time: Duration) -> Result<(), Error> {
        let (previous, ending) = (self.number, self.ending);
        (self.number, self.ending, self.in_preamble) = (number, Ending::Open, true);
        let reason = match number.saturating_sub(previous) {
            1 if previous == 0 || ending == Ending::Continued => return Ok(()),
            _ if previous == 0 => return self.sink.take(Control::Skipped.at(time)),
            0 => format!("part {number} comes after part {previous}"),
            1 => format!("part {previous} is cut short"),
            2 => format!("part {} is missing", number - 1),
            _ => format!("parts {} to {} are missing", previous + 1, number - 1),
        };
        self.sink.take(Control::Missing { reason }.at(time))
    }

    fn pass(&mut self, entry: Entry) -> Result<(), Error> {
        self.time = Some(entry.time);
        match entry.content {
            Content::Control(Control::Part { number }) if number != self.number => {
                self.enter(number, entry.time)?;
            }
            Content::Control(Control::Continued) => self.ending = Ending::Continued,
            Content::Control(Control::End) => self.ending = Ending::Complete,
            Content::Hole { .. } => self.sink.take(entry)?,
            _ if self.in_preamble && is_introductory(&entry) => {}
            _ => {
                (self.ending, self.in_preamble) = (Ending::Open, false);
                self.sink.take(entry)?;
            }
        }
        Ok(())
    }
}
