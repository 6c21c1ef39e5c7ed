//! Mining a run while its report is made. `mine --report` has more options.

use super::marking::MarksFile;
use super::meter::Meter;
use super::{TOP, files, training};
use anyhow::ensure;
use motetrace_events::{Mining, Node, Notice, Summary};
use motetrace_mine::{Basis, Cut, Extent, Recipe, Settings};
use motetrace_pipeline::mining::Inputs;
use motetrace_pipeline::{Replay, View};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Mining")]
pub struct ReportMining {
    /// Also show the most unusual sequences of events; `mine --report` has more options
    #[arg(long)]
    mine: bool,
    /// Show those that are unlike a good run; may be given several times
    #[arg(long, value_name = "INPUT")]
    train: Vec<PathBuf>,
    /// Show those that a saved model flags
    #[arg(long, value_name = "FILE", conflicts_with_all = ["train", "cut"])]
    model: Option<PathBuf>,
    /// marker:EVENT, span:NAME, idle:50ms, window:20 or window:1s [default: chosen from the trace]
    #[arg(long, value_name = "HOW")]
    cut: Option<Cut>,
    #[command(flatten)]
    marks: MarksFile,
}

impl ReportMining {
    /// Those that it reads, besides the run.
    pub fn files(&self) -> Vec<PathBuf> {
        self.train.iter().chain(&self.model).cloned().collect()
    }

    /// Gives the run to `view`, and mines it if that is asked for. Also gives what the miner has told.
    pub fn run(
        self,
        replay: Replay,
        nodes: Vec<Node>,
        view: &mut dyn View,
    ) -> anyhow::Result<(Summary, Option<Mining>, Vec<Notice>)> {
        let files = self.files();
        if !self.mine && files.is_empty() {
            ensure!(
                self.cut.is_none() && !self.marks.is_given(),
                "--cut and marks are for mining\n  help: pass --mine too"
            );
            return Ok((replay.run(view)?, None, Vec::new()));
        }
        files::check_inputs(replay.inputs.iter().chain(&files), false)?;
        let (marks, meter, settings) =
            (self.marks.load(false)?, &mut Meter::new(), Settings::default());
        let recipe = Recipe { cut: self.cut, cut_of_marks: marks.cut(), ..Recipe::default() };
        let inputs = Inputs { replay, nodes, ..Inputs::default() };
        let saved = self.model.as_deref();
        let mut model = training::model(saved, &self.train, &inputs, (&recipe, &settings), meter)?;
        let (study, summary) = inputs.study(model.as_ref(), recipe, meter, Some(view))?;
        let basis = model.as_mut().map_or(Basis::Themselves(&settings), Basis::Model);
        let extent = Extent { top: TOP, is_limit: false, all: false };
        let round = study.rank(basis, &marks, extent, meter);
        Ok((summary, Some(round), std::mem::take(&mut meter.told)))
    }
}
