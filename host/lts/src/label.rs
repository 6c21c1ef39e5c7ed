//! Labels are numbers, and one table has their names.

use foldhash::HashMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

impl Label {
    /// The silent step, which the paper calls λ.
    pub const TAU: Self = Self(0);
    /// Marks the error state by a loop, in formats that have no such state.
    pub const ERROR: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Hiding gives a label a new number that nothing else has, and keeps its name. So a system stays
/// a flat list of components, and a trace can show what was hidden.
#[derive(Clone, Debug)]
pub struct Labels {
    names: Vec<(Arc<str>, bool)>,
    visible: HashMap<Arc<str>, Label>,
}

impl Default for Labels {
    fn default() -> Self {
        let names = vec![("tau".into(), true), ("ERROR".into(), false)];
        let visible = [("tau".into(), Label::TAU), ("ERROR".into(), Label::ERROR)];
        Self { names, visible: visible.into_iter().collect() }
    }
}

impl Labels {
    pub fn intern(&mut self, name: &str) -> Label {
        if let Some(&label) = self.visible.get(name) {
            return label;
        }
        let (label, name) = (Label(self.names.len() as u32), Arc::<str>::from(name));
        self.names.push((name.clone(), false));
        self.visible.insert(name, label);
        label
    }

    pub fn add_hidden(&mut self, name: Arc<str>) -> Label {
        self.names.push((name, true));
        Label(self.names.len() as u32 - 1)
    }

    pub fn hide(&mut self, label: Label) {
        self.names[label.index()].1 = true;
    }

    pub fn name(&self, label: Label) -> &Arc<str> {
        &self.names[label.index()].0
    }

    pub fn is_hidden(&self, label: Label) -> bool {
        self.names[label.index()].1
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

/// `a.b.c`, `a.b` and `a`: a set in FSP stands for each label that begins with one of its own.
pub fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.rmatch_indices('.').map(|(end, _)| &name[..end]))
}

/// Turns `p[1].enter` into `p.1.enter`, as labels are shown.
pub fn dotted(written: &str) -> String {
    let parts = written.split(['.', '[', ']']).map(str::trim).filter(|part| !part.is_empty());
    Vec::from_iter(parts).join(".")
}

/// A set of labels that answers at once.
#[derive(Clone, Debug, Default)]
pub struct LabelSet(Vec<bool>);

impl LabelSet {
    #[inline]
    pub fn has(&self, label: Label) -> bool {
        self.0.get(label.index()).is_some_and(|has| *has)
    }
}

impl FromIterator<Label> for LabelSet {
    fn from_iter<I: IntoIterator<Item = Label>>(labels: I) -> Self {
        let mut set = Vec::new();
        for label in labels {
            set.resize(set.len().max(label.index() + 1), false);
            set[label.index()] = true;
        }
        Self(set)
    }
}
