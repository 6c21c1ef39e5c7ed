//! The files that were read, places in them, and mistakes at those places.

use motetrace_text::{Diagnostic, Limit};
use std::path::{Path, PathBuf};

/// Where a token stands. For one that came from a macro, that is where the macro was used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// Its number among the [`Files`].
    pub file: u32,
    /// From 1.
    pub line: u32,
    pub(crate) column: u16,
    pub(crate) length: u16,
}

/// Some tokens in a row.
#[derive(Clone, Debug)]
pub struct Span {
    /// Where it begins.
    pub first: Position,
    pub(crate) last: Position,
    /// As the preprocessor has left it.
    pub(crate) expanded: std::rc::Rc<str>,
}

/// A mistake in the source, before it is put into words with its line.
#[derive(Clone, Debug)]
pub struct Fault {
    at: Position,
    message: String,
    help: Option<String>,
}

impl Position {
    /// A mistake here.
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault { at: self, message: message.into(), help: None }
    }

    /// Something here that has no model.
    pub(crate) fn refusal(self, what: &str, help: &str) -> Fault {
        self.fault(format!("{what} cannot be verified")).help(help)
    }
}

impl Fault {
    /// Adds what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// Why an application cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake, with its line and a caret.
    #[error("{0}")]
    Source(String),
    /// A file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system says.
        cause: std::io::Error,
    },
    /// The preprocessor did not start.
    #[error(
        "cannot run the C compiler `{compiler}`: {cause}\n  \
         help: install gcc or clang, or name a compiler in CC"
    )]
    Compiler {
        /// Its name.
        compiler: String,
        /// What the system says.
        cause: std::io::Error,
    },
}

#[derive(Debug)]
struct File {
    name: String,
    lines: Vec<String>,
    is_model: bool,
}

/// Each file's text.
#[derive(Debug, Default)]
pub struct Files(Vec<File>);

impl Files {
    /// The text of a file, however it was saved.
    pub fn read(path: &Path) -> Result<String, Error> {
        let text = Limit::NESC.read_file(path).map(|bytes| motetrace_text::decode(&bytes));
        text.map_err(|cause| Error::Read { path: path.into(), cause })
    }

    pub(crate) fn number_of(&self, name: &str) -> Option<u32> {
        self.0.iter().position(|file| file.name == name).map(|number| number as u32)
    }

    pub(crate) fn add(&mut self, name: &str, text: &str, is_model: bool) -> u32 {
        self.number_of(name).unwrap_or_else(|| {
            let lines = text.lines().map(String::from).collect();
            self.0.push(File { name: name.into(), lines, is_model });
            self.0.len() as u32 - 1
        })
    }

    fn name(&self, at: Position) -> &str {
        self.0.get(at.file as usize).map_or("", |file| &file.name)
    }

    /// The whole line.
    pub fn line(&self, at: Position) -> &str {
        let index = (at.line as usize).wrapping_sub(1);
        self.0.get(at.file as usize).and_then(|file| file.lines.get(index)).map_or("", |line| line)
    }

    /// Whether the file is a model of the environment, and not the application's own.
    pub fn is_model(&self, at: Position) -> bool {
        self.0.get(at.file as usize).is_some_and(|file| file.is_model)
    }

    /// The name and the text of each of the application's own files.
    pub fn own(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().filter(|file| !file.is_model).map(|file| (&*file.name, file.lines.join("\n")))
    }

    /// The name of the file, and the line.
    pub fn location(&self, at: Position) -> (String, u32) {
        (self.name(at).into(), at.line)
    }

    /// The same as `name:line`.
    pub fn place(&self, at: Position) -> String {
        format!("{}:{}", self.name(at), at.line)
    }

    /// How many lines the application's own files have.
    pub fn own_lines(&self) -> usize {
        self.0.iter().filter(|file| !file.is_model).map(|file| file.lines.len()).sum()
    }

    /// Its text on one line: as it was written, unless macros are in it.
    pub fn quote(&self, Span { first, last, expanded }: &Span) -> String {
        let (written, bare) =
            (self.between(*first, *last), |text: &str| text.replace(char::is_whitespace, ""));
        if bare(&written) == bare(expanded) { written } else { expanded.to_string() }
    }

    fn between(&self, first: Position, last: Position) -> String {
        // After `#line`, a line may have any number.
        let known = self.0.get(first.file as usize).map_or(0, |file| file.lines.len() as u32);
        let lines = (first.line..=last.line.min(known)).map(|line| {
            let text = self.line(Position { line, ..first });
            let end = usize::from(last.column) + usize::from(last.length);
            let text = if line == last.line { text.get(..end).unwrap_or(text) } else { text };
            let start = if line == first.line { first.column.into() } else { 0 };
            let text = text.get(start..).unwrap_or(text);
            text.split("//").next().unwrap_or(text).trim().trim_start_matches('@').trim()
        });
        Vec::from_iter(lines).join(" ")
    }

    /// Puts a mistake into words, with its line and a caret.
    pub fn explain(&self, Fault { at, message, help }: Fault) -> Error {
        let span = at.column.into()..usize::from(at.column) + usize::from(at.length);
        let shown = Diagnostic::new(message, self.name(at), self.line(at), span);
        let help = help.map(|help| format!("\n  help: {help}")).unwrap_or_default();
        Error::Source(format!("{}{help}", shown.on_line(at.line.max(1) as usize)))
    }
}
