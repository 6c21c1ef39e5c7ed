//! Numbers for the names of events.

use foldhash::HashMap;
use motetrace_events::{Events, Phase, Point, SourceLine};
use std::sync::Arc;

/// Stands for a name.
pub type Symbol = u32;

/// Before a sequence's first event.
pub const START: Symbol = 0;
/// After its last.
pub const END: Symbol = 1;

#[derive(Clone)]
struct Entry {
    text: Arc<str>,
    /// Several trace points may share a name.
    locations: Vec<(String, u32)>,
    /// If it stands for events that always occur together.
    parts: Vec<Symbol>,
}

/// The ends of a span are `>name` and `<name`.
#[derive(Clone)]
pub struct Names {
    entries: Vec<Entry>,
    symbols: HashMap<Arc<str>, Symbol>,
}

impl Default for Names {
    fn default() -> Self {
        let entry = |text: &str| Entry { text: text.into(), locations: vec![], parts: vec![] };
        Self { entries: vec![entry("(start)"), entry("(end)")], symbols: HashMap::default() }
    }
}

impl Names {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// All but the ends of a sequence.
    pub fn symbols(&self) -> std::ops::Range<Symbol> {
        END + 1..self.len() as Symbol
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    pub fn add(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let (text, symbol) = (Arc::<str>::from(text), self.len() as Symbol);
            self.symbols.insert(text.clone(), symbol);
            self.entries.push(Entry { text, locations: Vec::new(), parts: Vec::new() });
            symbol
        })
    }

    pub fn add_point(&mut self, point: &Point) -> Symbol {
        let symbol = match point.phase {
            None => self.add(&point.name),
            Some(Phase::Enter) => self.add(&format!(">{}", point.name)),
            Some(Phase::Exit) => self.add(&format!("<{}", point.name)),
        };
        let known = &mut self.entries[symbol as usize].locations;
        known.extend(point.location.as_ref().filter(|it| !known.contains(it)).cloned());
        symbol
    }

    pub fn add_group(&mut self, parts: &[Symbol]) -> Symbol {
        let symbol = self.add(&self.texts(parts).join("+"));
        self.entries[symbol as usize].parts = parts.to_vec();
        symbol
    }

    /// Another build has its trace points on other lines.
    pub fn forget_locations(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.locations.clear());
    }

    pub fn text(&self, symbol: Symbol) -> &Arc<str> {
        &self.entries[symbol as usize].text
    }

    pub fn texts(&self, symbols: &[Symbol]) -> Events {
        symbols.iter().map(|&symbol| self.text(symbol).clone()).collect()
    }

    /// Its trace point's name, and which end of a span it is.
    pub fn split(&self, symbol: Symbol) -> (&str, Option<Phase>) {
        let text = self.text(symbol);
        match (text.strip_prefix('>'), text.strip_prefix('<')) {
            (Some(name), _) => (name, Some(Phase::Enter)),
            (_, Some(name)) => (name, Some(Phase::Exit)),
            _ => (text, None),
        }
    }

    /// With each group of events written out.
    pub fn expand(&self, symbols: &[Symbol]) -> Vec<Symbol> {
        let parts = |&symbol: &Symbol| match &self.entries[symbol as usize].parts[..] {
            [] => vec![symbol],
            parts => parts.to_vec(),
        };
        symbols.iter().flat_map(parts).collect()
    }

    /// Each once.
    pub fn lines(&self, symbols: &[Symbol]) -> Vec<SourceLine> {
        let (mut seen, mut lines) = (foldhash::HashSet::default(), Vec::new());
        for symbol in self.expand(symbols).into_iter().filter(|&symbol| seen.insert(symbol)) {
            let Entry { text, locations, .. } = &self.entries[symbol as usize];
            let line = |location| SourceLine { event: text.clone(), location };
            lines.extend(locations.iter().cloned().map(line));
        }
        lines
    }
}
