//! Loads a script, and places its probes.

use crate::{Error, Network};
use motetrace_check::{Files, Script, Source};
use motetrace_text::Limit;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// The files of a script.
#[derive(Clone, Debug, Default)]
pub struct Specification {
    /// The MEDL file.
    pub medl: PathBuf,
    /// Without one, that beside the MEDL file, if it is there.
    pub pedl: Option<PathBuf>,
    /// Likewise.
    pub sadl: Option<PathBuf>,
    /// Each is `NAME=VALUE`.
    pub constants: Vec<String>,
}

fn read(path: &Path) -> Result<Source, Error> {
    let name = path.display().to_string();
    let is_trace = path
        .extension()
        .is_some_and(|it| ["csv", "jsonl", "log", "gz", "mcap"].iter().any(|end| it == *end));
    let text = match Limit::SCRIPT.read_file(path) {
        Ok(bytes) => motetrace_text::decode(&bytes),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            return Err(if is_trace {
                Error::NoScript(name)
            } else {
                Error::TooLarge(name, error)
            });
        }
        Err(error) => return Err(Error::Read(name, error.into())),
    };
    if text.contains('\0') || is_trace {
        return Err(Error::NoScript(name));
    }
    Ok(Source { name, text })
}

impl Specification {
    /// Those that loading it may read.
    pub fn files(&self) -> Vec<PathBuf> {
        let beside =
            |given: &Option<PathBuf>, kind| given.clone().unwrap_or(self.medl.with_extension(kind));
        vec![self.medl.clone(), beside(&self.pedl, "pedl"), beside(&self.sadl, "sadl")]
    }

    /// Reads the files, and finds their mistakes.
    pub fn load(&self) -> Result<Script, Error> {
        let companion = |given: &Option<PathBuf>, extension: &str| {
            let beside = Some(self.medl.with_extension(extension))
                .filter(|path| *path != self.medl && path.exists());
            given.clone().or(beside).as_deref().map(read).transpose()
        };
        let (medl, constants) = (read(&self.medl)?, self.constants.clone());
        let files = Files {
            medl,
            pedl: companion(&self.pedl, "pedl")?,
            sadl: companion(&self.sadl, "sadl")?,
            constants,
        };
        Ok(Script::new(files)?)
    }
}

impl Network {
    /// Probes these names, and those of a script that no firmware traces.
    pub fn probe_for(&mut self, names: &[String], script: Option<&Script>) -> Result<(), Error> {
        let tables = self.images.iter().filter_map(|image| image.table.as_ref());
        let traced =
            Vec::from_iter(tables.flat_map(|table| motetrace_bridge::catalogue("", table).points));
        let is_untraced = |name: &String| traced.iter().all(|point| point.name != *name);
        let mut wanted = script.map(Script::probes).unwrap_or_default();
        wanted.retain(is_untraced);
        // What is no function may be printed text, or misspelt, and the checker will say so.
        for name in script.iter().flat_map(|script| script.functions()).filter(is_untraced) {
            let is_unknown = matches!(self.probe(std::slice::from_ref(&name)), Err(Error::Probe(it)) if it.unknown);
            wanted.extend((!is_unknown).then_some(name));
        }
        self.probe(&[names, &wanted].concat()).map_err(|error| match (&error, script) {
            (Error::Probe(refusal), Some(script)) => {
                let text = error.to_string();
                let (message, help) =
                    text.split_once("\n  help: ").unwrap_or((&text, "name something else"));
                script.refusal(&refusal.name, message, help).map_or(error, Error::Script)
            }
            _ => error,
        })
    }
}
