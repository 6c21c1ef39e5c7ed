//! Mining a run that is under way.

use super::marking::MarksFile;
use super::meter::Meter;
use super::training;
use anyhow::ensure;
use motetrace_mine::{Recipe, Settings, Watch};
use motetrace_pipeline::mining::{self, Inputs};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Mining")]
pub struct LiveMining {
    /// Flag unusual sequences, by a saved model or the capture of a good run
    #[arg(long, value_name = "MODEL")]
    mine: Option<PathBuf>,
    #[command(flatten)]
    marks: MarksFile,
}

impl LiveMining {
    pub fn load(self) -> anyhow::Result<Option<Watch>> {
        let Some(path) = self.mine else {
            ensure!(!self.marks.is_given(), "marks are for mining\n  help: pass --mine MODEL too");
            return Ok(None);
        };
        let (marks, meter) = (self.marks.load(false)?, &mut Meter::new());
        let recipe = Recipe { cut_of_marks: marks.cut(), ..Recipe::default() };
        let (saved, good_run) =
            if mining::is_model(&path) { (Some(&*path), None) } else { (None, Some(path.clone())) };
        let how = (&recipe, &Settings::default());
        let model = training::model(saved, good_run.as_slice(), &Inputs::default(), how, meter)?;
        Ok(model.map(|model| Watch::new(model, &marks)).transpose()?)
    }
}
