//! The files of a script, and mistakes in them.

use motetrace_events::{Notice, Severity};
use motetrace_text::Diagnostic;
use std::fmt;

/// One file.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    /// What it holds.
    pub text: String,
}

/// A stretch of the file with this number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn mistake(self, message: impl Into<String>, help: impl Into<String>) -> Mistake {
        Mistake { span: self, message: message.into(), help: help.into() }
    }

    /// On one line.
    pub fn text(self, sources: &[Source]) -> String {
        let text = sources[self.file].text.get(self.start..self.end).unwrap_or_default();
        Vec::from_iter(text.split_whitespace()).join(" ")
    }

    pub fn line(self, sources: &[Source]) -> u32 {
        let before = sources[self.file].text.get(..self.start).unwrap_or_default();
        u32::try_from(before.matches('\n').count() + 1).unwrap_or(u32::MAX)
    }
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub span: Span,
    pub message: String,
    pub help: String,
}

pub type Result<T> = std::result::Result<T, Mistake>;

impl Mistake {
    pub fn place(self, sources: &[Source]) -> Error {
        let (Source { name, text }, Span { start, end, .. }) =
            (&sources[self.span.file], self.span);
        let diagnostic = Box::new(Diagnostic::new(self.message, name, text, start..end));
        Error { diagnostic, help: self.help }
    }
}

/// A mistake in a script. It prints with its line, a caret and what to do.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostic: Box<Diagnostic>,
    help: String,
}

impl Error {
    pub(crate) fn notice(self, severity: Severity) -> Notice {
        severity.notice(self.diagnostic.to_string()).help(self.help)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  help: {}", self.diagnostic, self.help)
    }
}

impl std::error::Error for Error {}

/// Asks whether the nearest of `known` was meant, if one is near.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = name.to_lowercase();
    let distance = |other: &str| strsim::damerau_levenshtein(&lower, &other.to_lowercase());
    let others = known.into_iter().filter(|other| *other != name && other.len() < 256);
    let (distance, nearest) = others.map(|other| (distance(other), other)).min()?;
    (distance <= (name.len() + 1) / 3).then(|| format!("did you mean `{nearest}`?"))
}

/// The nearest of `known`, or else the first few of them.
pub fn offer(name: &str, known: &[&str], what: &str) -> String {
    const SHOWN: usize = 12;
    did_you_mean(name, known.iter().copied()).unwrap_or_else(|| match known.len() {
        0 => format!("there are no {what}"),
        1..=SHOWN => format!("the {what} are {}", known.join(", ")),
        all => format!("the {what} are {} and {} more", known[..SHOWN].join(", "), all - SHOWN),
    })
}
