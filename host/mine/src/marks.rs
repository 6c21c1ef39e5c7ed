//! What the user has said of sequences, as a TOML file that is only ever added to.

use crate::names::{Names, Symbol};
use crate::shaping::Shaper;
use crate::{Cut, Error, Study};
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
    cut: Option<toml::Spanned<String>>,
    #[serde(default, rename = "note")]
    _note: String,
}

/// All marks, and their file's text with the user's comments.
#[derive(Default)]
pub struct Marks {
    entries: Vec<(Mark, Vec<String>)>,
    /// That of the last mark that has one.
    cut: Option<Cut>,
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
        // A new mark is appended, so that the comments stay.
        if format!("{text}\n[[mark]]").parse::<toml::Table>().is_err() {
            let cause = "no mark can be added to this list; write each under a line `[[mark]]`";
            let start = text.find("mark =").unwrap_or(0);
            return Err(Error::Marks(Diagnostic::new(cause, name, text, start..start).into()));
        }
        let mut cut = None;
        for written in file.mark.iter().filter_map(|entry| entry.cut.as_ref()) {
            let bad = |cause: String| {
                Error::Marks(Diagnostic::new(&cause, name, text, written.span()).into())
            };
            cut = Some(written.get_ref().parse().map_err(bad)?);
        }
        let entries = file.mark.into_iter().map(|entry| (entry.is, entry.events)).collect();
        Ok(Self { entries, cut, text: text.into() })
    }

    /// What the file is to hold.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// How the sequence that was marked last had been cut.
    pub fn cut(&self) -> Option<Cut> {
        self.cut.clone()
    }

    /// Marks a sequence that this study has ranked. Merged events are written apart.
    pub fn add(&mut self, mark: Mark, study: &Study, events: &Events) {
        let symbols = Vec::from_iter(events.iter().filter_map(|name| study.names.find(name)));
        let events = study.names.texts(&study.names.expand(&symbols));
        let events = Vec::from_iter(events.iter().map(ToString::to_string));
        if self.entries.iter().rfind(|(_, known)| *known == events).is_some_and(|it| it.0 == mark) {
            return;
        }
        if self.text.trim().is_empty() {
            self.text = HEADING.into();
        }
        let (end, list) =
            (if self.text.ends_with('\n') { "" } else { "\n" }, toml::Value::from(events.clone()));
        self.text += &format!("{end}\n[[mark]]\nis = \"{}\"\nevents = {list}\n", mark.name());
        if let Some(cut) = &study.recipe.cut {
            self.text += &format!("cut = {}\n", toml::Value::from(cut.to_string()));
            self.cut = Some(cut.clone());
        }
        self.entries.push((mark, events));
    }

    /// A mark is for exactly its events. One that collapsing would change is for no sequence.
    pub(crate) fn shaped(&self, names: &mut Names, shaper: &Shaper) -> HashMap<Vec<Symbol>, Mark> {
        let shape = |(mark, events): &(Mark, Vec<String>)| {
            let symbols = Vec::from_iter(events.iter().map(|name| names.add(name)));
            let mut shaped = symbols.clone();
            shaper.shape(&mut shaped);
            (names.expand(&shaped) == symbols).then_some((shaped, *mark))
        };
        self.entries.iter().filter_map(shape).collect()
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
    /// Whether any mark is for a sequence of this input.
    pub fn has_any(&self, marks: &Marks) -> bool {
        let marked = self.marked(marks);
        marked.harmless > 0 || marked.bugs.contains(&true)
    }

    pub(crate) fn marked(&self, marks: &Marks) -> Marked {
        let counts = self.corpus.counts();
        let mut marked = Marked { bugs: vec![false; counts.len()], counts, harmless: 0 };
        for (events, mark) in marks.shaped(&mut self.names.clone(), &self.shaper) {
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
