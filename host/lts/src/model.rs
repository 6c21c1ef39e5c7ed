//! A file of FSP or Aldebaran.

use crate::budget::Memory;
use crate::component::{Component, Origin};
use crate::label::Labels;
use crate::system::{Claims, System};
use crate::{Error, aut, fsp};
use motetrace_text::Diagnostic;
use std::ops::Range;

/// The text of a file.
#[derive(Clone, Debug)]
pub struct Source {
    /// For messages.
    pub name: String,
    /// With `\n` at the end of each line.
    pub text: String,
}

impl Source {
    pub(crate) fn error(
        &self,
        span: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Error {
        Error::Source(Diagnostic::new(message, &self.name, &self.text, span).into(), help.into())
    }
}

/// Reads the file that an `import` names, or says why it cannot.
pub type Importer<'a> = &'a dyn Fn(&str) -> Result<Source, String>;

/// A file that has been read.
pub struct Model {
    source: Source,
    /// An `.aut` file has none.
    syntax: Option<fsp::File>,
}

impl Model {
    /// The format shows in the text, or else in the name. Each of the `constants` is `NAME=VALUE`.
    pub fn read(source: Source, constants: &[String], import: Importer) -> Result<Self, Error> {
        if !aut::is_one(&source.text) && !source.name.to_lowercase().ends_with(".aut") {
            return Ok(Self { syntax: Some(fsp::read(&source, constants, import)?), source });
        }
        if !constants.is_empty() {
            let message = format!("{} is an .aut file, which has no constants", source.name);
            return Err(Error::Request(message, "leave out --set".into()));
        }
        Ok(Self { source, syntax: None })
    }

    /// Whether it is FSP, whose processes have names.
    pub fn has_processes(&self) -> bool {
        self.syntax.is_some()
    }

    /// A process such as `RING` or `RING(5)`. Without one: the last composite, or the last process.
    pub fn system(&self, process: Option<&str>, memory: Memory) -> Result<System, Error> {
        self.build(process, false, memory)
    }

    /// The same with all that the file claims of it, for [`check`](crate::check).
    pub fn system_with_claims(
        &self,
        process: Option<&str>,
        memory: Memory,
    ) -> Result<System, Error> {
        self.build(process, true, memory)
    }

    fn build(
        &self,
        process: Option<&str>,
        with_claims: bool,
        memory: Memory,
    ) -> Result<System, Error> {
        let file = self.source.name.clone();
        if let Some(syntax) = &self.syntax {
            return fsp::system(&self.source, syntax, process, with_claims, memory);
        }
        if process.is_some() {
            let message = format!("{file} is an .aut file, which is one process with no name");
            return Err(Error::Request(message, "leave out --process".into()));
        }
        let mut labels = Labels::default();
        let aut::Aut { lts, states, repeats } = aut::read(&self.source, &mut labels)?;
        let process = file.rsplit(['/', '\\']).next().unwrap_or_default().into();
        let origin = Origin { process, line: 1, ..Origin::default() };
        let components =
            vec![Component { origin: origin.clone(), lts: lts.into(), states: states.into() }];
        let (observers, claims, warnings) = (Vec::new(), Claims::default(), Vec::new());
        Ok(System {
            origin,
            file,
            labels,
            components,
            observers,
            claims,
            warnings,
            repeats,
            memory,
        })
    }
}
