//! Reads a table that `export` has written with an outline, by making our JSONL of each row.
//!
//! Its columns are [`FIRST`], the arguments, `about`, and the rest of our fields.

use super::cell::{Fault, Notation};
use super::header::Header;
use super::record::Record;
use crate::jsonl;
use crate::log::line;
use crate::log::time::Scale;
use crate::log::timeline::Timeline;
use motetrace_events::Value;

/// Each exported table begins with these columns.
pub const FIRST: [&str; 8] =
    ["kind", "time_ns", "node", "event", "until_ns", "lost", "where", "error_ns"];
/// The kinds of its rows that are neither events nor gaps.
const OTHER_KINDS: [&str; 9] =
    ["run", "only", "member", "heard", "boot", "text", "packet", "alarm", "summary"];

pub struct Exported {
    /// As the JSONL has them.
    names: Vec<String>,
    about: usize,
    notation: Notation,
}

/// Whether it has all of [`FIRST`], wherever a user has moved them.
pub fn was_ours(header: &Header) -> bool {
    FIRST.iter().all(|name| header.find(&[name]).is_some())
}

fn is_ours(header: &Header) -> bool {
    header.names.iter().take(FIRST.len()).map(|name| name.to_ascii_lowercase()).eq(FIRST)
}

pub fn is_other_kind(cell: &[u8]) -> bool {
    OTHER_KINDS.iter().any(|kind| cell.trim_ascii().eq_ignore_ascii_case(kind.as_bytes()))
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Those of `[00 1e]`.
fn bytes(text: &str) -> Option<Vec<u8>> {
    let pairs = text.strip_prefix('[')?.strip_suffix(']')?.split_whitespace();
    pairs.map(|pair| u8::from_str_radix(pair, 16).ok().filter(|_| pair.len() == 2)).collect()
}

/// Puts arguments in their event's own order. `order` has, for each, its place among the columns.
fn arrange(arguments: Vec<String>, order: &str) -> Vec<String> {
    let argument = |place: &str| arguments.get(place.parse::<usize>().ok()?).cloned();
    let places = order.split('/').take(arguments.len() + 1);
    let arranged: Option<Vec<String>> = places.map(argument).collect();
    arranged.filter(|it| it.len() == arguments.len()).unwrap_or(arguments)
}

impl Exported {
    /// Nothing unless the table is ours, and its `first` row is the run's.
    pub fn new(header: &Header, first: Record) -> Option<Self> {
        let is_run = first.cell(0).trim_ascii().eq_ignore_ascii_case(b"run");
        let ours =
            |name: &str| name.to_ascii_lowercase().trim_start_matches("motetrace_").to_owned();
        let about = header.names.iter().rposition(|name| ours(name) == "about");
        let about = about.filter(|_| is_run && is_ours(header))?;
        let name = |(column, name): (usize, &String)| {
            if !(FIRST.len()..about).contains(&column) {
                return ours(name);
            }
            let was_taken =
                |bare: &&str| header.names[..column].iter().any(|it| it.eq_ignore_ascii_case(bare));
            name.strip_prefix("arg_").filter(was_taken).unwrap_or(name).to_owned()
        };
        let names = header.names.iter().enumerate().map(name).collect();
        Some(Self { names, about, notation: Notation::new(header.delimiter) })
    }

    /// The row as a JSON object.
    pub fn translate(&mut self, row: Record, into: &mut Timeline) -> Result<String, Box<Fault>> {
        super::rows::check_width(row, self.names.len(), self.names.len())?;
        let kind = line::text(row.cell(0).trim_ascii()).to_ascii_lowercase();
        if !matches!(&*kind, "" | "event" | "gap") && !is_other_kind(kind.as_bytes()) {
            let cause = format!("its kind is `{}`", line::excerpt(kind.as_bytes()));
            return Err(Fault::new(cause, "keep the kinds as `export` writes them"));
        }
        let (mut fields, mut arguments, mut order) = (Vec::new(), Vec::new(), String::new());
        let cells = row.cells().zip(&self.names).enumerate();
        for (column, (cell, name)) in cells.filter(|(_, (cell, _))| !cell.is_empty()) {
            let (text, member) =
                (line::text(cell), |name, value| format!("{}:{value}", quoted(name)));
            if (FIRST.len()..self.about).contains(&column) {
                let value = bytes(&text).map(Value::Bytes).unwrap_or_else(|| {
                    let cell = self.notation.value(cell, &mut into.cells);
                    into.cells.value(cell)
                });
                arguments.push(member(name, jsonl::value(&value)));
                continue;
            }
            match name.as_str() {
                "about" => {
                    for (name, value) in text.split_whitespace().filter_map(|it| it.split_once('='))
                    {
                        match (name, value) {
                            ("order", _) => order = value.into(),
                            (_, "true") => fields.push(format!("{}:true", quoted(name))),
                            _ => fields.push(format!("{}:{}", quoted(name), quoted(value))),
                        }
                    }
                }
                "time_ns" | "until_ns" | "error_ns" => {
                    fields.push(member(
                        name,
                        self.notation.time(cell, Scale::Decimal(0))?.to_string(),
                    ));
                }
                "late" | "inferred" | "before_first_frame" => {
                    fields.push(member(name, text.eq_ignore_ascii_case("true").to_string()));
                }
                "event" => fields.push(member("name", quoted(&text))),
                "bytes" => fields.push(member("hex", quoted(&text.replace(['[', ' ', ']'], "")))),
                "reset" => {
                    fields.push(member(
                        name,
                        serde_json::Value::from_iter(text.split(", ")).to_string(),
                    ));
                }
                _ => fields.push(member(name, quoted(&text))),
            }
        }
        let arguments = arrange(arguments, &order);
        match kind.as_str() {
            "packet" => fields.extend(arguments),
            _ => fields.push(format!(r#""args":{{{}}}"#, arguments.join(","))),
        }
        // Of two members with one name, the first counts.
        Ok(format!(r#"{{{},"kind":"event","time_ns":null,"text":"","hex":""}}"#, fields.join(",")))
    }
}
