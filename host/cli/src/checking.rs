//! What the subcommands that check a run share.

use crate::printer::{Printer, is_closed, notice};
use anyhow::ensure;
use motetrace_check::{Checker, Script, Settings};
use motetrace_events::{Node, Summary, Verdict};
use motetrace_formats::junit;
use motetrace_mine::Watch;
use motetrace_pipeline::forward::Forwarder;
use motetrace_pipeline::report::{Recorder, Results};
use motetrace_pipeline::{BackEnd, BackEnds, Draft, Error, Onlooker, Specification, Through, View};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct Scripting {
    /// What the script's events are in the firmware [default: the .pedl file beside the script]
    #[arg(long, value_name = "FILE", requires = "check")]
    pedl: Option<PathBuf>,
    /// What the script's actions do [default: the .sadl file beside the script]
    #[arg(long, value_name = "FILE", requires = "check")]
    sadl: Option<PathBuf>,
    /// Give a constant of the script another value
    #[arg(long = "set", value_name = "NAME=VALUE", requires = "check")]
    constants: Vec<String>,
    /// Let a property hold that the run has never put to the test
    #[arg(long, requires = "check")]
    pub allow_unexercised: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct Checking {
    #[command(flatten)]
    scripting: Scripting,
    /// End at the first alarm that is certain
    #[arg(long, requires = "check")]
    fail_fast: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE", requires = "check")]
    junit: Option<PathBuf>,
}

/// For a run that is under way.
#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct LiveChecking {
    /// Check the run against a MEDL script; the exit status is then its verdict
    #[arg(long, value_name = "SPEC")]
    pub check: Option<PathBuf>,
    /// Send the script's actions to the motes
    #[arg(long, requires = "check")]
    pub steer: bool,
    /// Show no events, but only alarms, anomalies and the totals
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub checking: Checking,
    #[command(flatten)]
    pub mining: crate::mine::LiveMining,
    #[command(flatten)]
    pub forwarding: crate::forwarding::Forwarding,
}

/// What kind of run is checked.
pub enum Pace {
    /// With the only nodes that count, if there are any.
    Stored { nodes: Vec<Node> },
    /// With whether someone waits for its alarms, and whether it is steered.
    Running { is_watched: bool, steer: bool },
}

/// A run's checker, miner and forwarder, if it has them.
#[derive(Default)]
pub struct Check {
    back_ends: BackEnds,
    /// It is made first, so that a wrong path does not show only after the run.
    junit: Option<(Draft, PathBuf)>,
    /// Of `--report`.
    recorder: Option<Recorder>,
}

fn unwritable(path: &Path, cause: &std::io::Error) -> String {
    format!(
        "cannot write {}: {}\n  help: give --junit a file in a folder that you may write to",
        path.display(),
        cause.to_string().split(" at path").next().unwrap_or_default()
    )
}

fn draft(path: &Path) -> anyhow::Result<(Draft, PathBuf)> {
    // Reading a pipe would wait for what we are yet to write.
    let holds_other = path.is_file()
        && std::fs::File::open(path).is_ok_and(|mut file| {
            let mut first = [b'<'];
            std::io::Read::read(&mut file, &mut first).is_err() || first != [b'<']
        });
    ensure!(
        !holds_other,
        "{} is there, and is no XML file\n  help: give --junit another name",
        path.display()
    );
    Ok((Draft::of(path).map_err(|cause| anyhow::anyhow!(unwritable(path, &cause)))?, path.into()))
}

impl Scripting {
    /// The files that loading this script may read.
    pub fn files(&self, medl: &Path) -> Vec<PathBuf> {
        let beside =
            |given: &Option<PathBuf>, kind| given.clone().unwrap_or(medl.with_extension(kind));
        vec![medl.into(), beside(&self.pedl, "pedl"), beside(&self.sadl, "sadl")]
    }

    pub fn load(&self, medl: Option<PathBuf>) -> Result<Option<Script>, Error> {
        let (pedl, sadl, constants) =
            (self.pedl.clone(), self.sadl.clone(), self.constants.clone());
        let script =
            medl.map(|medl| Specification { medl, pedl, sadl, constants }.load()).transpose()?;
        script.iter().flat_map(Script::warnings).for_each(|warning| notice(&warning));
        Ok(script)
    }
}

impl Checking {
    /// The files that loading this script may read.
    pub fn files(&self, medl: &Path) -> Vec<PathBuf> {
        self.scripting.files(medl)
    }

    pub fn load(&self, medl: Option<PathBuf>) -> Result<Option<Script>, Error> {
        self.scripting.load(medl)
    }

    pub fn begin(&self, script: Option<Script>, pace: Pace) -> anyhow::Result<Check> {
        let (fail_fast, allow_unexercised) = (self.fail_fast, self.scripting.allow_unexercised);
        let usual = Settings { fail_fast, allow_unexercised, ..Settings::default() };
        let settings = match pace {
            Pace::Stored { nodes } => Settings { nodes, ..usual },
            Pace::Running { is_watched, steer } => {
                Settings { is_prompt: is_watched || steer, will_steer: steer, ..usual }
            }
        };
        let checker = script.map(|script| Checker::new(script, settings));
        let back_ends = BackEnds { checker, ..BackEnds::default() };
        Ok(Check {
            back_ends,
            junit: self.junit.as_deref().map(draft).transpose()?,
            recorder: None,
        })
    }
}

impl Check {
    pub fn watching(mut self, watch: Option<Watch>) -> Self {
        self.back_ends.watch = watch;
        self
    }

    pub fn forwarding(mut self, forwarder: Option<Forwarder>) -> Self {
        self.back_ends.forwarder = forwarder;
        self
    }

    pub fn reporting(mut self, recorder: Option<Recorder>) -> Self {
        self.recorder = recorder;
        self
    }

    pub fn back_end(&mut self) -> Option<&mut dyn BackEnd> {
        self.back_ends.any()
    }

    /// Runs something whose view waits for the back ends.
    pub fn around<T>(&mut self, printer: &mut Printer, run: impl FnOnce(&mut dyn View) -> T) -> T {
        let view: &mut dyn View = match &mut self.recorder {
            Some(recorder) => &mut recorder.beside(printer),
            None => printer,
        };
        match self.back_ends.any() {
            Some(back_end) => run(&mut Through::new(back_end, view)),
            None => run(view),
        }
    }

    /// Prints the last alarms and the summary. If the output is closed, the check has not passed.
    pub fn finish(
        mut self,
        mut printer: Printer,
        run: Result<Summary, Error>,
    ) -> anyhow::Result<ExitCode> {
        printer.forwarder = self.back_ends.forwarder.take();
        let run = run.and_then(|summary| {
            let mut found = Vec::new();
            printer.mined = self.back_ends.watch.as_mut().map(|watch| watch.finish(&mut found));
            found.iter().try_for_each(|output| printer.show(output)).map_err(Error::View)?;
            Ok(summary)
        });
        let Some(mut checker) = self.back_ends.checker.take() else {
            return Ok(printer.finish(run?, None)?);
        };
        let outcome =
            run.map_err(Into::into).and_then(|summary| self.report(&mut checker, printer, summary));
        match outcome.as_ref().map_err(anyhow::Error::downcast_ref) {
            Err(Some(error)) if is_closed(error) => {
                Ok(crate::printer::status(if checker.is_violated() {
                    Verdict::Violated
                } else {
                    Verdict::Inconclusive
                }))
            }
            _ => outcome,
        }
    }

    fn report(
        self,
        checker: &mut Checker,
        mut printer: Printer,
        summary: Summary,
    ) -> anyhow::Result<ExitCode> {
        let mut found = Vec::new();
        let report = checker.finish(&mut found);
        found.iter().try_for_each(|output| printer.show(output)).map_err(Error::View)?;
        let Some(report) = report else {
            printer.pause().map_err(Error::View)?;
            return Ok(crate::FAILED.into());
        };
        let status = printer.finish(summary.clone(), Some(&report));
        if let Some((draft, path)) = self.junit {
            let written = draft.replace(|mut file| junit::write(&mut file, &report));
            written.map_err(|cause| anyhow::anyhow!(unwritable(&path, &cause)))?;
        }
        if let Some(mut recorder) = self.recorder {
            found.iter().for_each(|output| recorder.take(output));
            let results = Results { summary: &summary, check: Some(&report), mining: None };
            crate::reporting::write(recorder, results)?;
        }
        Ok(status?)
    }
}
