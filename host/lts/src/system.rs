//! One process of a model, as a flat list of components and what is claimed of them.

use crate::budget::Memory;
use crate::claim::{Forbidden, Observer, Progress, Role};
use crate::component::{Component, Origin};
use crate::error::choices;
use crate::label::{Label, Labels, dotted, prefixes};
use crate::{Error, Graph, Overflow};
use motetrace_events::Notice;

/// A process that is ready to be composed.
#[derive(Clone, Debug)]
pub struct System {
    pub(crate) origin: Origin,
    pub(crate) file: String,
    pub(crate) labels: Labels,
    /// There is none if the process is itself a property.
    pub(crate) components: Vec<Component>,
    /// The properties and interfaces that are composed with them.
    pub(crate) observers: Vec<Observer>,
    pub(crate) claims: Claims,
    pub(crate) warnings: Vec<Notice>,
    pub(crate) repeats: usize,
    pub(crate) memory: Memory,
}

/// What the file claims of whichever process is checked.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    pub observers: Vec<Observer>,
    pub forbidden: Vec<Forbidden>,
    pub progress: Vec<Progress>,
    /// The name of each that is not about this process, and why.
    pub skipped: Vec<(String, String)>,
}

impl System {
    /// That of its process.
    pub fn name(&self) -> String {
        self.origin.name()
    }

    /// What may be a mistake in the model.
    pub fn warnings(&self) -> &[Notice] {
        &self.warnings
    }

    /// How many transitions an `.aut` file lists again.
    pub fn repeats(&self) -> usize {
        self.repeats
    }

    /// Hides these labels, and each that begins with one of them.
    pub fn hide(&mut self, names: &[String]) -> Result<(), Error> {
        self.matching(names)?.into_iter().for_each(|label| self.labels.hide(label));
        Ok(())
    }

    /// Hides all others.
    pub fn keep(&mut self, names: &[String]) -> Result<(), Error> {
        let kept = self.matching(names)?;
        let others = self.all_labels().into_iter().filter(|it| kept.binary_search(it).is_err());
        others.for_each(|label| self.labels.hide(label));
        Ok(())
    }

    /// Whether `hide` or `keep` would know this name.
    pub fn has_action(&self, name: &str) -> bool {
        self.matching(&[name.into()]).is_ok()
    }

    fn matching(&self, names: &[String]) -> Result<Vec<Label>, Error> {
        let (all, mut found) = (self.all_labels(), Vec::new());
        for name in names {
            let (known, plain) = (found.len(), dotted(name));
            let matches = |label: &&Label| {
                prefixes(self.labels.name(**label)).any(|it| it == plain || it == name)
            };
            found.extend(all.iter().filter(matches));
            if found.len() == known {
                let help = choices(name, "actions", all.iter().map(|it| &**self.labels.name(*it)));
                return Err(Error::Request(
                    format!("{} has no action `{name}`", self.name()),
                    help,
                ));
            }
        }
        found.sort_unstable();
        Ok(found)
    }

    fn all_labels(&self) -> Vec<Label> {
        alphabet(self.components.iter().chain(self.observers.iter().map(|it| &it.automaton)))
    }

    /// The components, and the properties as components. A positive property alone stays as it is.
    pub(crate) fn parts(&self) -> Result<Vec<Component>, Overflow> {
        let mut parts = self.components.clone();
        for observer in &self.observers {
            let is_alone = self.components.is_empty() && self.observers.len() == 1;
            if is_alone && observer.role != Role::Never {
                parts.push(observer.automaton.clone());
            } else if observer.role != Role::Interface {
                let completed = observer.as_component(self.memory.share(4));
                parts.push(completed.map_err(|it| it.during(observer.automaton.name()))?);
            }
        }
        Ok(parts)
    }

    /// Composes all components at once.
    pub fn graph(&self) -> Result<Graph, Overflow> {
        let mut whole = match &self.parts()?[..] {
            [only] => Component { origin: self.origin.clone(), ..only.clone() },
            parts => Component::of(self.origin.clone(), parts.into(), None, self.memory.share(2))
                .map_err(|it| it.during(format!("the flat product of {}", self.name())))?,
        };
        if whole.lts.alphabet.iter().any(|label| self.labels.is_hidden(*label)) {
            whole = whole.with(whole.lts.hiding(|label| self.labels.is_hidden(label)));
        }
        Ok(Graph { whole, labels: self.labels.clone(), memory: self.memory })
    }
}

/// Sorted.
pub fn alphabet<'a>(components: impl IntoIterator<Item = &'a Component>) -> Vec<Label> {
    let mut all = Vec::from_iter(components.into_iter().flat_map(|it| &it.lts.alphabet).copied());
    all.sort_unstable();
    all.dedup();
    all
}
