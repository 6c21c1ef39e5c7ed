//! What the subcommands print, and the files that they write.

use crate::options::OutputFormat;
use crate::printer::{is_closed, status};
use anyhow::{bail, ensure};
use motetrace_events::Verdict;
use motetrace_formats::{Printable, jsonl};
use motetrace_lts::{Overflow, Size};
use motetrace_pipeline::{Draft, Error};
use serde_json::{Value, json};
use std::io::{self, BufWriter, Stdout, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Format {
    /// Print lines for people, or one JSON object a line
    #[arg(long, value_enum, default_value_t = OutputFormat::Text)]
    pub format: OutputFormat,
}

/// Takes both lines and objects, and prints one of the two.
pub struct Page {
    format: OutputFormat,
    output: BufWriter<Stdout>,
    /// It waits for the end, so that a closed pipe cannot change a verdict.
    failure: Option<io::Error>,
}

impl Page {
    pub fn new(format: OutputFormat) -> Self {
        Self { format, output: BufWriter::new(io::stdout()), failure: None }
    }

    pub fn write(
        &mut self,
        format: OutputFormat,
        write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
    ) {
        if self.format == format && self.failure.is_none() {
            self.failure = write(&mut self.output).err();
        }
    }

    pub fn text(&mut self, line: impl AsRef<str>) {
        self.write(OutputFormat::Text, |output| {
            writeln!(output, "{}", Printable(line.as_ref().trim_end()))
        });
    }

    pub fn object(&mut self, object: Value) {
        self.write(OutputFormat::Jsonl, |output| jsonl::line(output, &object));
    }

    /// Lines of text in columns, of which those in `right` are set flush right.
    pub fn table<const N: usize>(&mut self, indent: &str, right: &[usize], rows: &[[String; N]]) {
        // The last column is not padded, and one long cell does not move all other rows.
        let width = |column: usize| {
            rows.iter().map(|row| row[column].chars().count()).filter(|it| *it <= 60).max()
        };
        let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or_default());
        for row in rows {
            let cells =
                row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
                    match right.contains(&column) {
                        true => format!("{cell:>width$}  "),
                        false => format!("{cell:width$}  "),
                    }
                });
            self.text(String::from_iter([indent.to_owned()].into_iter().chain(cells)));
        }
    }

    pub fn flush(mut self) -> Result<(), Error> {
        self.failure.take().map_or_else(|| self.output.flush(), Err).map_err(Error::View)
    }

    /// Adds the last line of JSONL, with these fields.
    pub fn finish(mut self, verdict: Option<Verdict>, fields: Value) -> anyhow::Result<ExitCode> {
        let start = json!({ "kind": "summary" });
        self.object(joined(
            joined(start, verdict.map_or(json!({}), |it| json!({ "verdict": it.name() }))),
            fields,
        ));
        match self.flush() {
            Err(error) if is_closed(&error) => {}
            other => other?,
        }
        Ok(status(verdict.unwrap_or_default()))
    }
}

/// The fields of two objects.
pub fn joined(mut first: Value, second: Value) -> Value {
    if let (Some(first), Value::Object(second)) = (first.as_object_mut(), second) {
        first.extend(second);
    }
    first
}

pub fn size(size: Size) -> Value {
    json!({ "states": size.states, "transitions": size.transitions })
}

pub fn overflow(overflow: &Overflow) -> Value {
    json!({ "step": overflow.step.trim_end_matches(','), "states": overflow.states })
}

pub fn counted(count: usize, noun: &str) -> String {
    motetrace_formats::listing::counted(count as u64, noun)
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Notation {
    /// Aldebaran, for CADP and mCRL2
    Aut,
    /// Graphviz
    Dot,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Writing")]
pub struct Writing {
    /// Also write the result to a file that ends in .aut, or in .dot for Graphviz
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write it in this notation; without -o, to standard output and with nothing else
    #[arg(long, value_enum, value_name = "NOTATION")]
    to: Option<Notation>,
    /// Overwrite the file
    #[arg(long, requires = "output")]
    force: bool,
}

impl Writing {
    /// Finds what is wrong with these options, before any work is done.
    pub fn notation(&self) -> anyhow::Result<Option<Notation>> {
        let Some(path) = &self.output else { return Ok(self.to) };
        vacant(path, self.force)?;
        match (
            self.to,
            path.extension().map(|it| it.to_ascii_lowercase()).as_ref().and_then(|it| it.to_str()),
        ) {
            (Some(notation), _) => Ok(Some(notation)),
            (_, Some("aut")) => Ok(Some(Notation::Aut)),
            (_, Some("dot" | "gv")) => Ok(Some(Notation::Dot)),
            _ => bail!(
                "the name {} does not say what to write\n  help: end it in .aut or .dot, or pass --to; \
                 `dot -Tsvg` makes a picture of a .dot file",
                path.display()
            ),
        }
    }

    /// Says whether it has gone to standard output.
    pub fn write(&self, text: &str) -> Result<bool, Error> {
        match self.output.as_deref().filter(|path| *path != Path::new("-")) {
            Some(path) => save(path, text.as_bytes()).map(|()| false),
            None => io::stdout().write_all(text.as_bytes()).map(|()| true).map_err(Error::View),
        }
    }
}

pub fn vacant(path: &Path, may_overwrite: bool) -> anyhow::Result<()> {
    ensure!(may_overwrite || !path.is_file(), Error::Exists(path.display().to_string()));
    Ok(())
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let saved = Draft::of(path).and_then(|draft| draft.replace(|file| file.write_all(bytes)));
    saved.map(drop).map_err(|cause| Error::Unwritable(path.display().to_string(), cause))
}
