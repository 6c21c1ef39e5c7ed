//! Where a model comes from.

use super::meter::Meter;
use anyhow::ensure;
use motetrace_mine::{Model, Recipe, Settings};
use motetrace_pipeline::mining::{self, Inputs};
use std::path::{Path, PathBuf};

/// The saved one, or else one of the good runs, if there are any. Those are read as `inputs` are.
pub fn model(
    saved: Option<&Path>,
    good_runs: &[PathBuf],
    inputs: &Inputs,
    (recipe, settings): (&Recipe, &Settings),
    meter: &mut Meter,
) -> anyhow::Result<Option<Model>> {
    if good_runs.is_empty() {
        return Ok(saved.map(|path| mining::load_model(path, meter)).transpose()?);
    }
    let model = inputs.train(good_runs.into(), recipe.clone(), settings, meter)?;
    ensure!(
        !meter.has_failed,
        "the good run could not be read whole\n  help: mend the errors above"
    );
    Ok(Some(model))
}
