//! Turns one process of a [`File`] into a [`System`].

mod claims;
mod instance;
mod labels;
mod network;
mod primitive;
mod values;

use super::syntax::{Body, Constant, Definition, File, Name, Span};
use crate::budget::{Budget, Memory, TooLarge};
use crate::component::Component;
use crate::error::choices;
use crate::label::Labels;
use crate::system::Claims;
use crate::{Error, Source, System};
use foldhash::{HashMap, HashSet};
use motetrace_events::Notice;
use network::Network;
use std::cell::Cell;
use values::{Meaning, Scope, Value};

/// Each operation, label, state and step that is written out counts a few. This many take some
/// seconds, and are far more than a model needs whose product could be searched.
const MAX_WORK: usize = 50_000_000;
/// Of calls and brackets together.
const MAX_DEPTH: usize = 400;

type Built<T> = Result<T, Error>;

struct Builder<'a> {
    source: &'a Source,
    file: &'a File,
    definitions: HashMap<&'a str, &'a Definition>,
    constants: HashMap<&'a str, Meaning>,
    labels: Labels,
    /// By name and arguments, before hiding.
    primitives: HashMap<String, Network>,
    /// The properties that have had an instance.
    observers: HashSet<&'a str>,
    warnings: Vec<Notice>,
    /// The places that have had one.
    warned: HashSet<usize>,
    memory: Memory,
    /// The bytes of what had to be composed in advance.
    held: Cell<usize>,
    work: Cell<usize>,
    depth: usize,
}

pub fn system(
    source: &Source,
    file: &File,
    process: Option<&str>,
    with_claims: bool,
    memory: Memory,
) -> Built<System> {
    let mut builder = Builder::new(source, file, memory)?;
    let (definition, arguments) = match process {
        Some(process) => builder.named(process)?,
        None => (builder.last()?, Vec::new()),
    };
    let Network { origin, mut components, observers } = builder.instance(definition, &arguments)?;
    builder.settle_ends(&mut components);
    if components.is_empty() && observers.is_empty() {
        let message = format!("{} has no components", origin.name());
        return Err(builder.error(
            &definition.name.span,
            message,
            "look at its ranges and conditions",
        ));
    }
    let mut claims = Claims::default();
    if with_claims && !components.is_empty() {
        claims = claims::fit(&mut builder, &origin.name(), &components)?;
        builder.warnings.extend(file.unchecked.iter().cloned());
    }
    let (file, Builder { labels, warnings, .. }) = (source.name.clone(), builder);
    Ok(System { origin, file, labels, components, observers, claims, warnings, repeats: 0, memory })
}

impl<'a> Builder<'a> {
    fn new(source: &'a Source, file: &'a File, memory: Memory) -> Built<Self> {
        let definitions = file.processes.iter().map(|it| (&*it.name.text, it)).collect();
        let (constants, labels, primitives, warnings, warned, held, work, depth) =
            Default::default();
        let mut builder = Self {
            source,
            file,
            definitions,
            constants,
            labels,
            primitives,
            observers: HashSet::default(),
            warnings,
            warned,
            memory,
            held,
            work,
            depth,
        };
        let scope = &Scope::default();
        for (name, constant) in &file.constants {
            let meaning = match constant {
                Constant::Value(value) => Meaning::Value(builder.value(value, scope)?),
                Constant::Range(low, high) => {
                    Meaning::Range(builder.number(low, scope)?, builder.number(high, scope)?)
                }
                Constant::Set(set) => Meaning::Set(builder.set(set, scope)?.into()),
            };
            builder.constants.insert(&name.text, meaning);
        }
        Ok(builder)
    }

    fn last(&self) -> Built<&'a Definition> {
        let rank =
            |it: &&Definition| (it.role.is_none(), matches!(it.body, Body::Composite { .. }));
        self.file.processes.iter().max_by_key(rank).ok_or_else(|| {
            let help = "write one in FSP, as in `LAMP = (on -> off -> LAMP).`";
            Error::Request(format!("{} defines no process", self.source.name), help.into())
        })
    }

    fn named(&self, process: &str) -> Built<(&'a Definition, Vec<Value>)> {
        let (name, list) = process.split_once('(').unwrap_or((process, ")"));
        let Some(definition) = self.definitions.get(name.trim()).copied() else {
            let help = match self.file.state_properties.iter().any(|it| it.name.text == name) {
                true => format!(
                    "{name} is about states, and only `lts check --property {name}` takes it"
                ),
                false => choices(name, "processes", self.definitions.keys().copied()),
            };
            return Err(Error::Request(
                format!("{} has no process `{name}`", self.source.name),
                help,
            ));
        };
        let value =
            |text: &str| match (self.constants.get(text), Value::of(text.trim_start_matches('\'')))
            {
                (Some(Meaning::Value(value)), _) => Some(value.clone()),
                (_, Value::Label(label))
                    if !label.starts_with(|c: char| c.is_ascii_lowercase()) =>
                {
                    None
                }
                (_, value) => Some(value),
            };
        let texts = list.trim().strip_suffix(')').map(|it| it.split_terminator(',').map(str::trim));
        let arguments = texts.and_then(|texts| texts.map(value).collect::<Option<Vec<_>>>());
        let fitting =
            arguments.filter(|it| it.is_empty() || it.len() == definition.parameters.len());
        fitting.map(|arguments| (definition, arguments)).ok_or_else(|| {
            let names = Vec::from_iter(definition.parameters.iter().map(|it| &*it.0.text));
            let help = match names.is_empty() {
                true => format!("{name} has no parameters"),
                false => {
                    format!("write {name}({}) with a number or a label for each", names.join(","))
                }
            };
            Error::Request(format!("the arguments of `{process}` do not fit"), help)
        })
    }

    fn error(&self, span: &Span, message: impl Into<String>, help: impl Into<String>) -> Error {
        self.source.error(span.clone(), message, help)
    }

    fn spend(&self, work: usize, span: &Span) -> Built<()> {
        self.work.set(self.work.get().saturating_add(work));
        if self.work.get() <= MAX_WORK {
            return Ok(());
        }
        let help = "use smaller ranges, or several processes with one index each";
        Err(self.error(span, "the model has grown too large to write out, at this place", help))
    }

    fn enter(&mut self, name: &Name) -> Built<()> {
        self.depth += 1;
        if self.depth <= MAX_DEPTH {
            return Ok(());
        }
        let message = format!("{} is part of itself, or is nested too deep", name.text);
        Err(self.error(
            &name.span,
            message,
            "end the recursion with `if`, and use `forall` for a long one",
        ))
    }

    fn leave(&mut self) {
        self.depth -= 1;
    }

    fn budget(&self) -> Budget {
        self.memory.share(4)
    }

    fn hold(&self, component: &Component) -> Result<(), TooLarge> {
        self.held.set(self.held.get() + component.lts.bytes());
        self.budget().allows(component.lts.len(), self.held.get())
    }
}
