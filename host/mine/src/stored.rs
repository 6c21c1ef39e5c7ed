//! A model's file. It holds the good sequences by name, and what is made of them is made afresh.

use crate::corpus::{Patterns, Sample};
use crate::method::{MAX_DEPTH, Method, Plan};
use crate::model::Limit;
use crate::names::Names;
use crate::{Error, Model, Observer, Recipe};
use serde::{Deserialize, Serialize};
use std::io::Write;

const FORMAT: &str = "motetrace-model";
const VERSION: u64 = 1;
/// Counts are exact as floats, and their sums cannot overflow.
const MAX_SEQUENCES: u64 = 1 << 40;

#[derive(Deserialize)]
struct Head {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u64,
    cut: Option<String>,
    only: Vec<String>,
    ignore: Vec<String>,
    collapse: bool,
    merge: Vec<Vec<String>>,
    methods: Vec<Judge>,
    events: Vec<String>,
    /// Each one's count, and its events as places in `events`.
    sequences: Vec<(u64, Vec<usize>)>,
}

#[derive(Serialize, Deserialize)]
struct Judge {
    method: Method,
    depth: usize,
    nu: f64,
    gamma: f64,
    threshold: f64,
    scale: f64,
}

impl Judge {
    fn limit(&self) -> Option<Limit> {
        let Self { method, depth, nu, gamma, threshold, scale } = *self;
        let is_sound = depth <= MAX_DEPTH && nu > 0.0 && nu <= 1.0 && gamma > 0.0 && scale > 0.0;
        is_sound.then_some(Limit { plan: Plan { method, depth, nu, gamma }, threshold, scale })
    }
}

impl Model {
    /// Whether a file that begins with this text is meant to be a model.
    pub fn is_one(start: &str) -> bool {
        start.trim_start().starts_with('{') && start.contains(&format!("\"{FORMAT}\""))
    }

    /// Writes it as JSON.
    pub fn write(&self, output: &mut dyn Write) -> Result<(), Error> {
        let (recipe, symbols) = (self.recipe(), self.names.symbols());
        let judge = |Limit { plan: Plan { method, depth, nu, gamma }, threshold, scale }| Judge {
            method,
            depth,
            nu,
            gamma,
            threshold,
            scale,
        };
        let sequences = self.sample().iter().map(|(_, events, count)| {
            (count, events.iter().map(|symbol| (symbol - symbols.start) as usize).collect())
        });
        let file = File {
            format: FORMAT.into(),
            version: VERSION,
            cut: recipe.cut.map(|cut| cut.to_string()),
            only: recipe.names,
            ignore: recipe.ignored,
            collapse: recipe.collapse,
            merge: recipe.groups,
            methods: self.judges.iter().map(|(limit, _)| judge(*limit)).collect(),
            sequences: sequences.collect(),
            events: symbols.map(|symbol| self.names.text(symbol).to_string()).collect(),
        };
        serde_json::to_writer(&mut *output, &file).map_err(std::io::Error::from)?;
        Ok(writeln!(output).and_then(|()| output.flush())?)
    }

    /// Reads what [`Model::write`] wrote. `name` is for messages.
    pub fn read(name: &str, text: &str, observer: &mut dyn Observer) -> Result<Self, Error> {
        let bad = |cause: &dyn ToString| Error::Model(name.into(), cause.to_string());
        match serde_json::from_str(text).map_err(|error| bad(&error))? {
            Head { format, .. } if format != FORMAT => return Err(bad(&"it has another format")),
            Head { version, .. } if version > VERSION => {
                return Err(Error::Newer(name.into(), version));
            }
            _ => {}
        }
        let file: File = serde_json::from_str(text).map_err(|error| bad(&error))?;
        let recipe = Recipe {
            cut: file
                .cut
                .map(|cut| cut.parse())
                .transpose()
                .map_err(|error| bad(&format!("for its cut, {error}")))?,
            cut_of_marks: None,
            names: file.only,
            ignored: file.ignore,
            collapse: file.collapse,
            merge: false,
            groups: file.merge,
        };
        let (mut names, mut patterns, mut counts) =
            (Names::default(), Patterns::default(), Vec::new());
        let symbols = Vec::from_iter(file.events.iter().map(|name| names.add(name)));
        let mut total = 0_u64;
        for (number, (count, events)) in (1..).zip(file.sequences) {
            total = total.saturating_add(count);
            let events =
                Option::<Vec<_>>::from_iter(events.iter().map(|&it| symbols.get(it).copied()));
            let events =
                events.filter(|events| !events.is_empty() && count > 0 && total <= MAX_SEQUENCES);
            let pattern =
                patterns.add(&events.ok_or_else(|| bad(&format!("sequence {number} is damaged")))?);
            counts.resize(patterns.len(), 0);
            counts[pattern] += count;
        }
        let limits = Option::<Vec<_>>::from_iter(file.methods.iter().map(Judge::limit));
        let limits = limits.ok_or_else(|| bad(&"a method's settings are out of range"))?;
        if limits.is_empty() || total == 0 {
            return Err(bad(&"it has no methods, or no sequences"));
        }
        let sample = Sample { patterns: &patterns, counts: &counts };
        let judges =
            limits.into_iter().map(|limit| (limit, limit.plan.learn(sample, observer))).collect();
        Ok(Self { names, recipe, patterns, counts, judges })
    }
}
