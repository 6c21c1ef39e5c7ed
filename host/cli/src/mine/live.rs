//! Mining a run that is under way.

use super::marking::MarksFile;
use super::meter::Meter;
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
        let model = match mining::is_model(&path) {
            true => mining::load_model(&path, meter)?,
            false => Inputs::default().train(
                vec![path],
                Recipe { cut_of_marks: marks.cut(), ..Recipe::default() },
                &Settings::default(),
                meter,
            )?,
        };
        Ok(Some(Watch::new(model, &marks)?))
    }
}
