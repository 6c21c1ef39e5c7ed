//! A script whose files have no mistake of their own.

use crate::catalogue;
use crate::compile::{compile, regroup};
use crate::graph::{Graph, Primitive};
use crate::scale::Scale;
use crate::source::{Error, Mistake, Result, Source, Span, offer};
use crate::syntax::{Declarations, Language, Sort, parse, parse_value};
use motetrace_events::{Notice, Severity};

/// What a script is made of.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// The properties.
    pub medl: Source,
    /// What its events are in the firmware.
    pub pedl: Option<Source>,
    /// What its actions do.
    pub sadl: Option<Source>,
    /// Each is `NAME=VALUE`, and replaces a constant.
    pub constants: Vec<String>,
}

/// A script that can be run.
#[derive(Debug)]
pub struct Script {
    pub(crate) sources: Vec<Source>,
    declarations: Declarations,
    /// Compiled for nanoseconds, to see what it needs.
    pub(crate) outline: Graph,
    warnings: Vec<Mistake>,
}

impl Script {
    /// Finds each mistake that does not depend on the trace.
    pub fn new(files: Files) -> std::result::Result<Self, Error> {
        let Files { medl, pedl, sadl, constants } = files;
        let all = [(Some(medl), Language::Medl), (pedl, Language::Pedl), (sadl, Language::Sadl)];
        let (mut sources, languages): (Vec<_>, Vec<_>) =
            all.into_iter().filter_map(|(source, language)| Some((source?, language))).unzip();
        sources.extend(constants.into_iter().map(|text| Source { name: "--set".into(), text }));
        let checked = declare(&sources, &languages).and_then(|declarations| {
            let (outline, warnings) = compile(&declarations, &sources, Scale::new(None))?;
            catalogue::check_fieldless(&outline)?;
            Ok((declarations, outline, warnings))
        });
        match checked {
            Ok((declarations, outline, warnings)) => {
                Ok(Self { sources, declarations, outline, warnings })
            }
            Err(mistake) => Err(mistake.place(&sources)),
        }
    }

    /// What is allowed, but hardly meant.
    pub fn warnings(&self) -> Vec<Notice> {
        let mut all = Vec::from_iter(
            self.warnings.iter().map(|it| self.notice(it.clone(), Severity::Warning)),
        );
        if self.outline.checks.is_empty() {
            let message = format!("{} has no alarm and no property", self.outline.file);
            all.push(Severity::Warning.notice(message).help("nothing in it can be violated"));
        }
        all
    }

    /// The functions, variables and interrupts that PEDL names.
    pub fn probes(&self) -> Vec<String> {
        let names = self
            .outline
            .needs
            .names
            .iter()
            .filter(|it| it.is_probed)
            .map(|it| it.name.text.clone());
        std::collections::BTreeSet::from_iter(names).into_iter().collect()
    }

    /// The names that it picks from `func`, which may be functions.
    pub fn functions(&self) -> Vec<String> {
        let name = |(primitive, _): &(Primitive, _)| {
            if let Primitive::Func(name) = primitive { name.clone() } else { None }
        };
        self.outline.inputs.iter().filter_map(name).collect()
    }

    /// Shows where it names a probe that cannot be placed.
    pub fn refusal(&self, probe: &str, message: &str, help: &str) -> Option<Error> {
        let mention = self.outline.needs.names.iter().find(|it| it.name.text == probe)?;
        Some(mention.name.span.mistake(message, help).place(&self.sources))
    }

    pub(crate) fn notice(&self, mistake: Mistake, severity: Severity) -> Notice {
        mistake.place(&self.sources).notice(severity)
    }

    pub(crate) fn compile(&self, scale: Scale) -> Result<Graph> {
        Ok(compile(&self.declarations, &self.sources, scale)?.0)
    }
}

/// The sources beyond the languages are constants.
fn declare(sources: &[Source], languages: &[Language]) -> Result<Declarations> {
    let mut all = Declarations::default();
    for (file, Source { text, .. }) in sources.iter().enumerate() {
        match languages.get(file) {
            Some(language) => parse(text, file, *language, &mut all)?,
            None => replace_constant(text, file, &mut all)?,
        }
    }
    regroup(&mut all);
    Ok(all)
}

fn replace_constant(text: &str, file: usize, all: &mut Declarations) -> Result<()> {
    let whole = Span { file, start: 0, end: text.len() };
    let (name, value) = text.split_once('=').ok_or_else(|| {
        whole.mistake("this gives no value", "write NAME=VALUE, as in LIMIT=50ms")
    })?;
    // The blanks keep the value at its place in the text.
    let value = parse_value(&format!("{}{value}", " ".repeat(name.len() + 1)), file)?;
    let mut constants =
        Vec::from_iter(all.definitions.iter_mut().filter(|it| it.sort == Sort::Constant));
    match constants.iter_mut().find(|it| it.name.text == name.trim()) {
        Some(constant) => constant.body = Some(value),
        None => {
            let help = offer(
                name.trim(),
                &Vec::from_iter(constants.iter().map(|it| &*it.name.text)),
                "constants",
            );
            return Err(Span { end: name.len(), ..whole }
                .mistake(format!("the script has no constant `{}`", name.trim()), help));
        }
    }
    Ok(())
}
