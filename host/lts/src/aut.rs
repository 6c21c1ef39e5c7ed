//! The Aldebaran format of CADP and mCRL2: a header, and a transition on each line.

use crate::component::States;
use crate::label::{Label, Labels};
use crate::lts::{ERROR, Edge, Lts, State};
use crate::{Error, Graph, Source};
use foldhash::HashMap;
use std::fmt::Write;

/// What a file holds.
pub struct Aut {
    pub lts: Lts,
    pub states: States,
    /// How many lines of the reachable part say what an earlier one has.
    pub repeats: usize,
}

/// Without blank lines and `#` comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// No FSP begins so.
pub fn is_one(text: &str) -> bool {
    let rest = lines(text).next().and_then(|line| line.strip_prefix("des"));
    rest.is_some_and(|rest| rest.trim_start().starts_with('('))
}

struct Reader<'a>(&'a Source);

impl<'a> Reader<'a> {
    /// `part` lies in the text.
    fn error(&self, part: &str, message: impl Into<String>, help: &str) -> Error {
        let start = part.as_ptr().addr() - self.0.text.as_ptr().addr();
        self.0.error(start..start + part.len(), message, help)
    }

    /// A label may have commas of its own.
    fn triple(&self, line: &'a str, what: &str, example: &str) -> Result<[&'a str; 3], Error> {
        let parts = || {
            let inner = line.trim_start().strip_prefix('(')?.strip_suffix(')')?;
            let (first, rest) = inner.split_once(',')?;
            let (second, third) = rest.rsplit_once(',')?;
            Some([first, second, third].map(str::trim))
        };
        parts().ok_or_else(|| self.error(line, format!("expected {what}"), example))
    }

    fn number(&self, part: &str) -> Result<u64, Error> {
        let help = "states and counts are whole numbers from 0; probabilities are not supported";
        part.parse().map_err(|_| self.error(part, "expected a number", help))
    }

    fn state(&self, part: &str, count: u64) -> Result<u64, Error> {
        let state = self.number(part)?;
        let message = || format!("there is no state {state}: the header declares {count}");
        let help = "states count from 0; correct it, or the last number of the header";
        if state < count { Ok(state) } else { Err(self.error(part, message(), help)) }
    }

    fn label(&self, part: &'a str) -> Result<&'a str, Error> {
        let name = part.strip_prefix('"').map_or(Some(part), |rest| rest.strip_suffix('"'));
        let is_curly = part.starts_with(['“', '„', '”', '‘', '\'']);
        let name = name.filter(|name| !name.is_empty() && !is_curly);
        name.ok_or_else(|| self.error(part, "expected a label", "write it as in (0, \"send\", 1)"))
    }
}

pub fn read(source: &Source, labels: &mut Labels) -> Result<Aut, Error> {
    const HEADER: &str = "an .aut file begins with `des (INITIAL, TRANSITIONS, STATES)`";
    let (reader, mut lines) = (Reader(source), lines(&source.text));
    let first = lines.next().unwrap_or(&source.text);
    let header = first.strip_prefix("des");
    let header = header.ok_or_else(|| reader.error(first, "expected the header", HEADER))?;
    let [initial, declared, states] = reader.triple(header, "three numbers in brackets", HEADER)?;
    let count = reader.number(states)?;
    // The header's count of states may be far above what the lines use.
    let mut originals = vec![reader.state(initial, count)?];
    let mut numbers = HashMap::from_iter([(originals[0], 0)]);
    let mut number = |part| {
        let original = reader.state(part, count)?;
        Ok::<State, Error>(*numbers.entry(original).or_insert_with(|| {
            originals.push(original);
            originals.len() as State - 1
        }))
    };
    let mut edges = Vec::new();
    for line in lines {
        let example = "write one on each line, as in (0, \"send\", 1)";
        let [from, label, to] = reader.triple(line, "a transition", example)?;
        let (from, label) = (number(from)?, labels.intern(reader.label(label)?));
        edges.push((from, Edge { label, to: number(to)? }));
    }
    if reader.number(declared)? != edges.len() as u64 {
        let message =
            format!("the header declares {declared} transitions, but {} follow", edges.len());
        return Err(reader.error(
            declared,
            message,
            "the file may be cut off; if not, correct the header",
        ));
    }
    // CADP writes `i` for the silent step. Beside `tau` it is an action of mCRL2.
    let has_tau = edges.iter().any(|(_, edge)| edge.label == Label::TAU);
    let silent = if has_tau { Label::TAU } else { labels.intern("i") };
    let (mut degrees, mut is_error) = (vec![0; originals.len()], vec![false; originals.len()]);
    for &(from, edge) in &edges {
        degrees[from as usize] += 1;
        is_error[from as usize] |= from != 0 && edge == Edge { label: Label::ERROR, to: from };
    }
    edges.retain(|(from, _)| !is_error[*from as usize]);
    for (_, edge) in &mut edges {
        edge.label = if edge.label == silent { Label::TAU } else { edge.label };
        edge.to = if is_error[edge.to as usize] { ERROR } else { edge.to };
    }
    let all = Lts::over(edges.iter().map(|(_, edge)| edge.label)).with(originals.len(), edges);
    let (lts, order) = all.reachable(0);
    let listed: usize = order.iter().map(|state| degrees[*state as usize]).sum();
    let states = States::Numbered(order.iter().map(|state| originals[*state as usize]).collect());
    Ok(Aut { repeats: listed - lts.size().transitions, lts, states })
}

impl Graph {
    /// The error state becomes a last state with a loop labelled `ERROR`, and is read back as such.
    pub fn to_aut(&self) -> String {
        let lts = self.lts().plain();
        let mut text = format!("des (0,{},{})\n", lts.size().transitions, lts.len());
        for (from, Edge { label, to }) in lts.transitions() {
            // A string takes anything.
            let _ = writeln!(text, "({from},\"{}\",{to})", self.labels.name(label));
        }
        text
    }
}
