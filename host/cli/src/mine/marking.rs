//! Marks sequences, by flag or by asking.

use crate::printer::{Printer, notice};
use anyhow::{bail, ensure};
use motetrace_events::{Anomaly, Mining, Severity};
use motetrace_mine::{Mark, Marks, Study};
use motetrace_pipeline::{Error, View, mining};
use std::io::{BufRead, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const DEFAULT_FILE: &str = "motetrace-marks.toml";

#[derive(clap::Args)]
pub struct MarksFile {
    /// Which sequences are bugs, and which harmless [default: motetrace-marks.toml]
    #[arg(long, value_name = "FILE")]
    marks: Option<PathBuf>,
    /// Take no notice of any marks
    #[arg(long, conflicts_with = "marks")]
    no_marks: bool,
}

impl MarksFile {
    pub fn is_given(&self) -> bool {
        self.marks.is_some() || self.no_marks
    }

    fn path(&self) -> &Path {
        self.marks.as_deref().unwrap_or(Path::new(DEFAULT_FILE))
    }

    /// One that is named must be there, unless it is about to be made.
    pub fn load(&self, will_mark: bool) -> anyhow::Result<Marks> {
        if self.no_marks {
            return Ok(Marks::default());
        }
        let name = self.path().display();
        ensure!(
            will_mark || self.marks.is_none() || self.path().exists(),
            "{name} is not there\n  help: make it with --harmless, --bug or --interactive"
        );
        let marks = mining::load_marks(self.path())?;
        if self.marks.is_none() && !marks.is_empty() {
            notice(&Severity::Note.notice(format!("using the marks in {name}")));
        }
        Ok(marks)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Marking")]
pub struct Marking {
    /// Mark these ranks, as in 1,3-5, and show the next round without them
    #[arg(long, value_name = "RANK", value_delimiter = ',', value_parser = ranks, conflicts_with = "no_marks", requires = "inputs")]
    harmless: Vec<RangeInclusive<usize>>,
    /// Mark these ranks as bugs
    #[arg(long, value_name = "RANK", value_delimiter = ',', value_parser = ranks, conflicts_with = "no_marks", requires = "inputs")]
    bug: Vec<RangeInclusive<usize>>,
    /// Ask about each sequence at the top, round after round
    #[arg(long, short, conflicts_with_all = ["no_marks", "format"], requires = "inputs")]
    pub interactive: bool,
    #[command(flatten)]
    file: MarksFile,
}

fn ranks(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("write a rank from the list, or a range such as 3-5".into()),
    }
}

/// What the user says to a round.
#[derive(PartialEq, Eq)]
pub enum Outcome {
    /// Something is harmless, so the rest will be ranked anew.
    Again,
    Done,
}

impl Marking {
    pub fn load(&self) -> anyhow::Result<Marks> {
        self.file.load(self.interactive || self.last_rank().is_some())
    }

    /// Of those that the flags name.
    pub fn last_rank(&self) -> Option<usize> {
        self.harmless.iter().chain(&self.bug).map(|ranks| *ranks.end()).max()
    }

    /// The file is read again, since the user may have edited it while a question was open.
    fn keep(&self, study: &Study, marked: &[(Mark, &Anomaly)]) -> Result<Marks, Error> {
        let mut marks = mining::load_marks(self.file.path())?;
        marked.iter().for_each(|(mark, anomaly)| marks.add(*mark, study, &anomaly.events));
        mining::replace(self.file.path(), |file| Ok(file.write_all(marks.text().as_bytes())?))?;
        Ok(marks)
    }

    /// Marks what the flags name in this round.
    pub fn apply(&self, study: &Study, round: &Mining) -> anyhow::Result<Marks> {
        let listed = round.anomalies.len();
        if let Some(rank) = self.last_rank().filter(|&rank| rank > listed) {
            bail!(
                "there is no rank {rank}, since the list has {listed}\n  help: see the list with the same options, but without --harmless and --bug"
            );
        }
        let mut marked = Vec::new();
        for (rank, anomaly) in (1..).zip(&round.anomalies) {
            let names =
                |ranges: &[RangeInclusive<usize>]| ranges.iter().any(|it| it.contains(&rank));
            match (names(&self.harmless), names(&self.bug)) {
                (true, true) => {
                    bail!("rank {rank} is given as harmless and as a bug\n  help: choose one")
                }
                (true, _) => marked.push((Mark::Harmless, anomaly)),
                (_, true) => marked.push((Mark::Bug, anomaly)),
                _ => {}
            }
        }
        let marks = self.keep(study, &marked)?;
        for (mark, anomaly) in marked {
            let (path, more) =
                (self.file.path().display(), if anomaly.events.len() > 20 { " ..." } else { "" });
            let events = anomaly.events[..anomaly.events.len().min(20)].join(" ");
            notice(
                &Severity::Note.notice(format!("marked {} in {path}: {events}{more}", mark.name())),
            );
        }
        Ok(marks)
    }

    /// Shows each sequence that is explained and has no mark, and asks what it is.
    pub fn ask(
        &self,
        study: &Study,
        round: &Mining,
        marks: &mut Marks,
        printer: &mut Printer,
    ) -> Result<Outcome, Error> {
        let mut outcome = Outcome::Done;
        for anomaly in round.anomalies.iter().filter(|it| it.why.is_some() && !it.is_bug) {
            printer.anomaly(anomaly).and_then(|()| printer.pause()).map_err(Error::View)?;
            let mark = loop {
                let (mut answer, mut prompt) = (Vec::new(), std::io::stderr());
                // With no terminal to ask on, the answers may still come from a pipe.
                let _ = write!(prompt, "      [b]ug, [h]armless, [s]kip, [n]ext round or [q]uit? ");
                let length = std::io::stdin().lock().read_until(b'\n', &mut answer).unwrap_or(0);
                match &*String::from_utf8_lossy(&answer).trim().to_lowercase() {
                    _ if length == 0 => return Ok(Outcome::Done),
                    "b" | "bug" => break Some(Mark::Bug),
                    "h" | "harmless" => break Some(Mark::Harmless),
                    "s" | "skip" | "" => break None,
                    "n" | "next" => return Ok(Outcome::Again),
                    "q" | "quit" => return Ok(Outcome::Done),
                    _ => {}
                }
            };
            if let Some(mark) = mark {
                *marks = self.keep(study, &[(mark, anomaly)])?;
            }
            if mark == Some(Mark::Harmless) {
                outcome = Outcome::Again;
            }
        }
        Ok(outcome)
    }
}
