//! What the user has said of sequences, as a TOML file that is only ever added to.

use crate::names::{Names, Symbol};
use crate::shaping::Shaper;
use crate::{Error, Recipe, Study};
use foldhash::HashMap;
use motetrace_events::Events;
use motetrace_text::Diagnostic;
use serde::Deserialize;

const VERSION: u64 = 1;
const HEADING: &str = "\
# Marks for `motetrace mine`, which leaves out what is harmless. The last mark of a sequence counts.
version = 1
";

/// What a sequence is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// It stays in the list.
    #[serde(alias = "Bug", alias = "BUG")]
    Bug,
    /// It is left out.
    #[serde(alias = "Harmless", alias = "HARMLESS")]
    Harmless,
}

impl Mark {
    /// As the file has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bug => "bug",
            Self::Harmless => "harmless",
        }
    }
}

#[derive(Deserialize)]
struct Head {
    version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "version")]
    _version: u64,
    #[serde(default)]
    mark: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    is: Mark,
    events: Vec<String>,
    #[serde(default, rename = "note")]
    _note: String,
}

/// All marks, and their file's text with the user's comments.
#[derive(Default)]
pub struct Marks {
    entries: Vec<(Mark, Vec<String>)>,
    text: String,
}

impl Marks {
    /// `name` is for messages.
    pub fn read(name: &str, text: &str) -> Result<Self, Error> {
        let bad = |error: toml::de::Error| {
            Error::Marks(
                Diagnostic::new(error.message().trim(), name, text, error.span().unwrap_or(0..0))
                    .into(),
            )
        };
        if let Head { version: Some(version) } = toml::from_str(text).map_err(bad)?
            && version > VERSION
        {
            return Err(Error::Newer(name.into(), version));
        }
        let file: File = toml::from_str(text).map_err(bad)?;
        let entries = file.mark.into_iter().map(|entry| (entry.is, entry.events)).collect();
        Ok(Self { entries, text: text.into() })
    }

    /// What the file is to hold.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Marks a sequence, by the names that [`Study::spell_out`] gives.
    pub fn add(&mut self, mark: Mark, events: Vec<String>) {
        if self.entries.iter().rfind(|(_, known)| *known == events).is_some_and(|it| it.0 == mark) {
            return;
        }
        if self.text.trim().is_empty() {
            self.text = HEADING.into();
        }
        let (end, list) =
            (if self.text.ends_with('\n') { "" } else { "\n" }, toml::Value::from(events.clone()));
        self.text += &format!("{end}\n[[mark]]\nis = \"{}\"\nevents = {list}\n", mark.name());
        self.entries.push((mark, events));
    }

    /// Each is filtered and shaped as the trace is, so that it holds under other options too.
    pub(crate) fn shaped(
        &self,
        names: &mut Names,
        recipe: &Recipe,
        shaper: &Shaper,
    ) -> HashMap<Vec<Symbol>, Mark> {
        let mut shaped = HashMap::default();
        let mut sources = HashMap::<Vec<Symbol>, HashMap<&[String], Mark>>::default();
        for (mark, events) in &self.entries {
            let mut symbols = Vec::from_iter(events.iter().map(|name| names.add(name)));
            symbols.retain(|&symbol| recipe.keeps(names.split(symbol).0));
            shaper.shape(&mut symbols);
            sources.entry(symbols).or_default().insert(events, *mark);
        }
        for (symbols, marks) in sources {
            // If a filter makes a bug look like something harmless, it must not be left out.
            let is_bug = marks.values().any(|&mark| mark == Mark::Bug);
            shaped.insert(symbols, if is_bug { Mark::Bug } else { Mark::Harmless });
        }
        shaped
    }
}

/// A study's patterns, as the marks leave them.
pub struct Marked {
    /// Those that are harmless count no times.
    pub counts: Vec<u64>,
    pub bugs: Vec<bool>,
    pub harmless: u64,
}

impl Study {
    /// The names of a sequence that was ranked, with merged events apart again.
    pub fn spell_out(&self, events: &Events) -> Vec<String> {
        let symbols = Vec::from_iter(events.iter().filter_map(|name| self.names.find(name)));
        self.names.expand(&symbols).into_iter().map(|it| self.names.text(it).to_string()).collect()
    }

    pub(crate) fn marked(&self, marks: &Marks) -> Marked {
        let counts = self.corpus.counts();
        let mut marked = Marked { bugs: vec![false; counts.len()], counts, harmless: 0 };
        for (events, mark) in marks.shaped(&mut self.names.clone(), &self.recipe, &self.shaper) {
            match (self.corpus.patterns.find(&events), mark) {
                (Some(pattern), Mark::Bug) => marked.bugs[pattern] = true,
                (Some(pattern), Mark::Harmless) => {
                    marked.harmless += std::mem::take(&mut marked.counts[pattern])
                }
                (None, _) => {}
            }
        }
        marked
    }
}
