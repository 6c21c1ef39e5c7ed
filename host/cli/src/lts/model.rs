//! The options that name a model and one of its processes.

use crate::printer::notice;
use motetrace_lts::{Error, Memory, Model, System};
use motetrace_pipeline::conform;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Choice {
    /// A file of FSP or .aut, or - for standard input
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,
    /// Which process, as in RING or 'RING(5)' [default: the last composite, or else the last process]
    #[arg(long, value_name = "NAME")]
    pub process: Option<String>,
    #[command(flatten)]
    pub building: Building,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct Building {
    /// Give a constant of the model another value
    #[arg(long = "set", value_name = "NAME=VALUE")]
    constants: Vec<String>,
    /// Hide these actions, and those that begin with them
    #[arg(long, value_name = "ACTION")]
    hide: Vec<String>,
    /// Hide all other actions
    #[arg(long, value_name = "ACTION")]
    keep: Vec<String>,
    /// A state space that needs more ends as inconclusive
    #[arg(long, alias = "max-memory", value_name = "SIZE", default_value = "2GiB", value_parser = memory)]
    pub memory_limit: Memory,
}

/// A bare 500 is far more likely meant as megabytes.
fn memory(text: &str) -> Result<Memory, &'static str> {
    let bytes = parse_size::parse_size(text).ok().filter(|bytes| *bytes >= 1000);
    bytes.map(Memory).ok_or("write a size with its unit, as in 500MB or 8GiB")
}

/// At each comma that is not between brackets, as those in `CELL(1,2)` and `send(1, 2)` are.
pub fn split(lists: &[String]) -> Vec<String> {
    let names = lists.iter().flat_map(|list| {
        let mut depth = 0;
        list.split(move |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        })
    });
    names.map(|name| name.trim().into()).collect()
}

impl Choice {
    pub fn system(&self) -> Result<System, Error> {
        let model = self.building.load(&self.path)?;
        let mut system = model.system(self.process.as_deref(), self.building.memory_limit)?;
        self.building.prepare(std::slice::from_mut(&mut system))?;
        Ok(system)
    }
}

impl Building {
    pub fn load(&self, path: &Path) -> Result<Model, Error> {
        conform::load(path, &self.constants)
    }

    /// An action to hide or keep need only be in one of the systems.
    pub fn prepare(&self, systems: &mut [System]) -> Result<(), Error> {
        let known = |names: &[String], system: &System, all: &[System]| {
            let is_own = |name: &&String| {
                system.has_action(name) || !all.iter().any(|it| it.has_action(name))
            };
            Vec::from_iter(names.iter().filter(is_own).cloned())
        };
        for index in 0..systems.len() {
            let [hide, keep] =
                [&self.hide, &self.keep].map(|it| known(&split(it), &systems[index], systems));
            let system = &mut systems[index];
            system.warnings().iter().for_each(notice);
            system.hide(&hide)?;
            if !self.keep.is_empty() {
                system.keep(&keep)?;
            }
        }
        Ok(())
    }
}
