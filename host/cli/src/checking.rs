//! What the subcommands that check a run share.

use crate::printer::{Printer, is_closed, notice, status};
use motetrace_check::{Checker, Script, Settings};
use motetrace_events::{Node, Summary, Verdict};
use motetrace_mine::Watch;
use motetrace_pipeline::forward::Forwarder;
use motetrace_pipeline::report::{Recorder, Results};
use motetrace_pipeline::{BackEnd, BackEnds, Error, JunitFile, Onlooker, Specification, View};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
struct Scripting {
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
    allow_unexercised: bool,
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

/// For a subcommand that writes a run to a file.
#[derive(clap::Args)]
#[command(next_help_heading = "Checking")]
pub struct Alarms {
    /// Add the alarms of a MEDL script; the exit status is then its verdict
    #[arg(long, value_name = "SPEC")]
    check: Option<PathBuf>,
    #[command(flatten)]
    scripting: Scripting,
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
    junit: Option<JunitFile>,
    /// Of `--report`.
    recorder: Option<Recorder>,
}

/// The script, if there is one, before its run is known.
pub struct Loaded {
    pub script: Option<Script>,
    /// Those that may have been read for it.
    pub files: Vec<PathBuf>,
    settings: Settings,
    junit: Option<JunitFile>,
}

impl Scripting {
    fn load(self, medl: Option<PathBuf>) -> Result<Loaded, Error> {
        let Self { pedl, sadl, constants, allow_unexercised } = self;
        let specification = medl.map(|medl| Specification { medl, pedl, sadl, constants });
        let script = specification.as_ref().map(Specification::load).transpose()?;
        script.iter().flat_map(Script::warnings).for_each(|warning| notice(&warning));
        let files = specification.iter().flat_map(Specification::files).collect();
        let settings = Settings { allow_unexercised, ..Settings::default() };
        Ok(Loaded { script, files, settings, junit: None })
    }
}

impl Alarms {
    pub fn load(self) -> Result<Loaded, Error> {
        self.scripting.load(self.check)
    }
}

impl Checking {
    /// This must come before all else that can fail, or a CI would show an earlier check's results.
    pub fn load(self, medl: Option<PathBuf>) -> Result<Loaded, Error> {
        let junit = self.junit.zip(medl.as_ref()).map(|(path, medl)| JunitFile::begin(&path, medl));
        let mut loaded = Loaded { junit: junit.transpose()?, ..self.scripting.load(medl)? };
        loaded.settings.fail_fast = self.fail_fast;
        Ok(loaded)
    }
}

impl Loaded {
    pub fn back_ends(self, pace: Pace) -> BackEnds {
        let usual = self.settings;
        let settings = match pace {
            Pace::Stored { nodes } => Settings { nodes, ..usual },
            Pace::Running { is_watched, steer } => {
                Settings { is_prompt: is_watched || steer, will_steer: steer, ..usual }
            }
        };
        let checker = self.script.map(|script| Checker::new(script, settings));
        BackEnds { checker, ..BackEnds::default() }
    }

    pub fn begin(mut self, pace: Pace) -> Check {
        Check { junit: self.junit.take(), back_ends: self.back_ends(pace), recorder: None }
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
        match &mut self.recorder {
            Some(recorder) => self.back_ends.around(&mut recorder.beside(printer), run),
            None => self.back_ends.around(printer, run),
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
        if self.back_ends.checker.is_none() {
            return Ok(printer.finish(run?, None)?);
        }
        match run.and_then(|summary| self.report(printer, summary)) {
            Err(error) if is_closed(&error) => {
                let is_violated = self.back_ends.checker.is_some_and(|it| it.is_violated());
                Ok(status(if is_violated { Verdict::Violated } else { Verdict::Inconclusive }))
            }
            outcome => Ok(outcome?),
        }
    }

    fn report(&mut self, mut printer: Printer, summary: Summary) -> Result<ExitCode, Error> {
        let report = match &mut self.recorder {
            Some(recorder) => self.back_ends.end_check(&mut recorder.beside(&mut printer))?,
            None => self.back_ends.end_check(&mut printer)?,
        };
        let Some(report) = report else {
            printer.pause().map_err(Error::View)?;
            return Ok(crate::FAILED.into());
        };
        let has_failed = printer.has_failed();
        let status = printer.finish(summary.clone(), Some(&report));
        self.junit.take().map_or(Ok(()), |junit| junit.finish(&report, has_failed))?;
        if let Some(recorder) = self.recorder.take() {
            let results = Results { summary: &summary, check: Some(&report), mining: None };
            crate::reporting::write(recorder, results)?;
        }
        status
    }
}
