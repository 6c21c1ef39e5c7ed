//! What the subcommands that write an HTML report share.

use crate::printer::notice;
use anyhow::ensure;
use motetrace_formats::filter::Filter;
use motetrace_pipeline::report::{DEFAULT_LIMIT, PageFile, Recorder, Results, Sources};
use motetrace_pipeline::{Error, Replay};
use std::path::{Path, PathBuf};

/// What goes into a page.
#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Contents {
    /// Also look for source files in this folder; may be given several times
    #[arg(long = "source", value_name = "FOLDER", requires = "report")]
    sources: Vec<PathBuf>,
    /// Put no source text in the report
    #[arg(long, conflicts_with = "sources", requires = "report")]
    no_source: bool,
    /// The most items that the timeline holds; the totals are of all [default: 2000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), requires = "report")]
    max_items: Option<u64>,
}

/// For a subcommand that has another job.
#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct Reporting {
    /// Also write the run and what was found as one HTML file
    #[arg(long, value_name = "FILE.html", requires = "inputs")]
    report: Option<PathBuf>,
    #[command(flatten)]
    contents: Contents,
}

impl Contents {
    pub fn recorder(
        &self,
        file: PageFile,
        replay: &Replay,
        filter: Filter,
        scripts: &[PathBuf],
    ) -> Result<Recorder, Error> {
        let sources = match self.no_source {
            true => Sources::default(),
            false => Sources::new(self.sources.clone(), replay, scripts)?,
        };
        Ok(Recorder::new(file, filter, sources, self.max_items.unwrap_or(DEFAULT_LIMIT)))
    }
}

impl Reporting {
    /// A recorder, if a report is asked for.
    pub fn open(
        &self,
        replay: &Replay,
        filter: Filter,
        scripts: &[PathBuf],
    ) -> anyhow::Result<Option<Recorder>> {
        let Some(path) = self.report.clone() else { return Ok(None) };
        ensure!(
            path != Path::new("-"),
            "--report cannot go to standard output\n  help: give it the name of a file"
        );
        let file = PageFile::new(path, replay, scripts, Some("give --report another name"))?;
        Ok(Some(self.contents.recorder(file, replay, filter, scripts)?))
    }
}

/// Writes the page, and tells of it.
pub fn write(recorder: Recorder, results: Results) -> Result<(), Error> {
    recorder.finish(results).map(|notices| notices.iter().for_each(notice))
}
