//! What the subcommands that check a run share.

use crate::printer::{Printer, is_closed, notice, status};
use anyhow::ensure;
use motetrace_check::{Checker, Script, Settings};
use motetrace_events::{Node, Severity, Summary, Verdict};
use motetrace_mine::Watch;
use motetrace_pipeline::forward::Forwarder;
use motetrace_pipeline::report::{Recorder, Results};
use motetrace_pipeline::{
    BackEnd, BackEnds, Destination, Error, JunitFile, Onlooker, Specification, View,
};
use std::path::{Path, PathBuf};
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
    /// Where the run is saved.
    capture: Option<PathBuf>,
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
    pub fn load(self, medl: Option<PathBuf>) -> anyhow::Result<Loaded> {
        ensure!(
            self.junit.as_deref() != Some(Path::new("-")),
            "--junit cannot go to standard output\n  help: give it the name of a file"
        );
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
        Check { junit: self.junit.take(), back_ends: self.back_ends(pace), ..Check::default() }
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

    pub fn saving(mut self, destination: Option<&Destination>) -> Self {
        self.capture = destination.map(|it| it.path.clone());
        self
    }

    /// Whether its results also go to a file.
    pub fn has_file(&self) -> bool {
        self.junit.is_some() || self.recorder.is_some()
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

    /// Prints the last alarms and the summary. Once the run is over, a closed output changes nothing.
    pub fn finish(
        mut self,
        mut printer: Printer,
        run: Result<Summary, Error>,
    ) -> anyhow::Result<ExitCode> {
        printer.forwarder = self.back_ends.forwarder.take();
        printer.outlast_reader();
        let summary = match run {
            Err(error) if is_closed(&error) => return Ok(self.cut_short(&printer)?),
            other => other?,
        };
        let mut found = Vec::new();
        printer.mined = self.back_ends.watch.as_mut().map(|watch| watch.finish(&mut found));
        found.iter().try_for_each(|output| printer.show(output)).map_err(Error::View)?;
        if self.back_ends.checker.is_none() {
            return Ok(printer.finish(summary, None)?);
        }
        Ok(self.report(printer, summary)?)
    }

    /// Ends a run that a closed output has stopped. Its check has not passed.
    fn cut_short(self, printer: &Printer) -> Result<ExitCode, Error> {
        let tell = |what: String| {
            let message = format!("the output was closed, so the run stops early, and {what}");
            let help = "for all of the run, send the output to a file, or pass --quiet";
            notice(&Severity::Note.notice(message).help(help));
        };
        if let Some(path) = &self.capture {
            tell(format!("the capture {} ends there", path.display()));
        }
        let mut verdict = Verdict::Holds;
        if let Some(mut checker) = self.back_ends.checker {
            if let Some(junit) = self.junit {
                tell("the JUnit file has the results up to there".into());
                let Some(report) = checker.finish(&mut Vec::new()) else {
                    return Ok(crate::FAILED.into());
                };
                junit.finish(&report, true)?;
                verdict = report.verdict();
            } else if checker.is_violated() {
                verdict = Verdict::Violated;
            }
            verdict = verdict.max(Verdict::Inconclusive);
        }
        Ok(if printer.has_failed() { crate::FAILED.into() } else { status(verdict) })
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
