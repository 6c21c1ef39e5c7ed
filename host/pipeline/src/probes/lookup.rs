//! Finds what the name of a probe stands for, or why it stands for nothing.

use motetrace_image::program::names::{dotted, ends_in};
use motetrace_image::program::{Absence, Function, Program, Variable};
use std::collections::BTreeSet;

pub const DWARF_FLAGS: &str =
    "build with -gdwarf-2 (avr-gcc's plain -g may give stabs), or in Rust with `debug = 2`";
pub const NO_INLINING: &str =
    "build with -fno-inline, or mark it `__attribute__((noinline))` or `#[inline(never)]`";
/// Each write is stored with all of the variable.
const MAX_VARIABLE_BYTES: u16 = 256;
const MAX_LISTED: usize = 8;

/// Why a name cannot be probed.
#[derive(Debug, thiserror::Error)]
#[error("cannot probe `{name}` in {image}: {cause}\n  help: {help}")]
pub struct Refusal {
    pub(crate) name: String,
    pub(super) image: String,
    pub(super) cause: String,
    help: String,
    /// Whether the image simply has no such name.
    pub(crate) unknown: bool,
}

pub enum Found<'a> {
    Interrupt(u8),
    /// All have one name.
    Symbols(Vec<&'a Function>, Vec<&'a Variable>),
}

/// One image on one chip.
pub struct Firmware {
    pub image: String,
    pub mcu: String,
    /// From vector 1 on.
    pub vectors: Vec<String>,
    pub program: Program,
}

impl Firmware {
    pub fn find(&self, name: &str) -> Result<Found<'_>, Refusal> {
        if let Some(vector) = self.vector(name)? {
            return Ok(Found::Interrupt(vector));
        }
        if name.trim().is_empty() {
            return Err(self.refuse(name, "the name is empty", "look for a stray comma"));
        }
        let Program { functions, variables, .. } = &self.program;
        let wanted = dotted(name);
        let mut matches: BTreeSet<String> =
            self.names().map(dotted).filter(|known| ends_in(known, &wanted)).collect();
        // A function with this very name that has no code must not give way to another's method.
        let gone = (wanted.clone(), Absence::NoCode);
        if matches.contains(&wanted) || self.absent().any(|absent| absent == gone) {
            matches.retain(|known| *known == wanted);
        }
        if matches.len() > 1 {
            let cause = format!("{} names end so", matches.len());
            return Err(self.refuse(name, cause, format!("choose among {}", list(&matches))));
        }
        let full = matches.first().ok_or_else(|| self.explain(name))?;
        let functions = Vec::from_iter(functions.iter().filter(|f| dotted(&f.name) == *full));
        let variables = Vec::from_iter(variables.iter().filter(|v| dotted(&v.name) == *full));
        if let Some(large) = variables.iter().find(|v| v.ty.size > MAX_VARIABLE_BYTES) {
            let size = large.ty.size;
            let cause = format!("it has {size} bytes, and a probe takes {MAX_VARIABLE_BYTES}");
            return Err(self.refuse(name, cause, "probe its index, or the function that fills it"));
        }
        Ok(Found::Symbols(functions, variables))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let functions = self.program.functions.iter().map(|function| &*function.name);
        functions.chain(self.program.variables.iter().map(|variable| &*variable.name))
    }

    fn absent(&self) -> impl Iterator<Item = (String, Absence)> {
        self.program.absent.iter().map(|(name, absence)| (dotted(name), *absence))
    }

    fn vector(&self, name: &str) -> Result<Option<u8>, Refusal> {
        let digits = name.strip_prefix("vector_").filter(|digits| !digits.is_empty());
        let number = match digits.filter(|digits| digits.bytes().all(|c| c.is_ascii_digit())) {
            Some(digits) => digits.parse().unwrap_or(0),
            None => {
                let is_it = |known: &String| !known.is_empty() && name == format!("{known}_vect");
                return Ok(self.vectors.iter().zip(1..).find(|(v, _)| is_it(v)).map(|(_, n)| n));
            }
        };
        if (1..=self.vectors.len()).contains(&usize::from(number)) {
            return Ok(Some(number));
        }
        let cause = format!("the {} has the vectors 1 to {}", self.mcu, self.vectors.len());
        let refusal = self.refuse(name, cause, "count as avr-libc does, where the reset is 0");
        Err(Refusal { unknown: true, ..refusal })
    }

    fn explain(&self, name: &str) -> Refusal {
        let wanted = dotted(name);
        let absences = self.absent().filter(|(known, _)| ends_in(known, &wanted));
        let (cause, help) = match absences.map(|(_, absence)| absence).min() {
            Some(Absence::NoCode) => (
                "the compiler has left no instruction of this function: it is never called, or \
                 has dissolved in its callers",
                NO_INLINING,
            ),
            Some(Absence::NoStorage) => (
                "this variable has been optimised away",
                "make it `volatile`, or in Rust `#[used]`",
            ),
            Some(Absence::Local) => (
                "it is a local variable with no fixed address",
                "make it `static volatile`, or probe a function that it is passed to",
            ),
            Some(Absence::NotInRam) => (
                "it is in flash or EEPROM, where no store instruction reaches",
                "probe the function that reads or writes it",
            ),
            None => return Refusal { unknown: true, ..self.explain_unknown(name) },
        };
        self.refuse(name, cause, help)
    }

    fn explain_unknown(&self, name: &str) -> Refusal {
        let near = self.near(name);
        let guess = (!near.is_empty()).then(|| format!("did you mean {}?", list(&near)));
        let (cause, advice) = match self.program {
            _ if name.ends_with("_vect") => (
                format!("the {} has no such vector", self.mcu),
                "spell it as avr-libc does, or give its number, as in `vector_1`",
            ),
            Program { has_symbols: false, .. } => {
                ("the file has no symbols".into(), "link without -s, and do not strip it")
            }
            Program { has_dwarf: false, .. } => (
                "no symbol has that name, and without DWARF an inlined function cannot be seen"
                    .into(),
                DWARF_FLAGS,
            ),
            _ => (
                "no function, variable or vector has that name".into(),
                "if the compiler has removed it without a trace, -fno-inline or `volatile` keeps \
                 it; if it is in a library or crate without DWARF, build that with it too",
            ),
        };
        let help = Vec::from_iter(guess.into_iter().chain([advice.into()]));
        self.refuse(name, cause, help.join("\n  help: "))
    }

    /// The names most like this one, the nearest first.
    fn near(&self, name: &str) -> Vec<String> {
        let wanted = dotted(name).to_lowercase();
        let vectors = self.vectors.iter().filter(|vector| !vector.is_empty());
        let vectors = vectors.map(|vector| format!("{vector}_vect"));
        let scored = self.names().map(dotted).chain(vectors).filter_map(|known| {
            let lower = known.to_lowercase();
            let ends = lower.match_indices('.').map(|(at, _)| &lower[at + 1..]).chain([&*lower]);
            let distance = ends.map(|end| strsim::osa_distance(end, &wanted)).min()?;
            let limit = wanted.len().div_ceil(4);
            let is_part = wanted.len() >= 3 && lower.contains(&wanted);
            (distance <= limit || is_part).then(|| (distance.min(limit + 1), known))
        });
        let scored = BTreeSet::from_iter(scored);
        let best = scored.first().map(|(distance, _)| *distance);
        let nearest = scored.into_iter().take_while(|(distance, _)| Some(*distance) == best);
        nearest.map(|(_, known)| known).collect()
    }

    fn refuse(&self, name: &str, cause: impl Into<String>, help: impl Into<String>) -> Refusal {
        let (name, image) = (name.into(), self.image.clone());
        Refusal { name, image, cause: cause.into(), help: help.into(), unknown: false }
    }
}

/// The first few names, in backticks.
pub fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let mut names = Vec::from_iter(names.into_iter().map(|name| format!("`{name}`")));
    if names.len() > MAX_LISTED {
        let more = names.split_off(MAX_LISTED).len();
        names.push(format!("and {more} more"));
    }
    names.join(", ")
}
