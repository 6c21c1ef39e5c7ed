//! Writes out the labels that indices and sets stand for.

use super::values::{Meaning, Scope, Value};
use super::{Builder, Built};
use crate::fsp::syntax::{Expr, ExprKind, Labels, Part, Relabel, Span};
use foldhash::{HashMap, HashSet};

/// Of the labels or states that one expression stands for.
pub const MAX_VALUES: usize = 1_000_000;
const MAX_VARIABLES: usize = 100;
const MAX_LABEL_BYTES: usize = 1000;

/// For each old label, the new ones.
pub type Relation = HashMap<String, Vec<String>>;

impl<'a> Builder<'a> {
    /// Each label, with the variables that it binds.
    pub fn expand(&self, labels: &'a Labels, scope: &Scope<'a>) -> Built<Vec<(String, Scope<'a>)>> {
        let mut all = vec![(String::new(), scope.clone())];
        for part in &labels.parts {
            let mut longer = Vec::new();
            for (start, scope) in &all {
                let values = self.values(part, scope, &labels.span)?;
                self.fits((longer.len() + values.len()) as u128, &labels.span)?;
                for value in values {
                    let scope = match part {
                        Part::Binding(name, _) if scope.bindings().count() >= MAX_VARIABLES => {
                            let message =
                                format!("more than {MAX_VARIABLES} variables are bound here");
                            return Err(self.error(&name.span, message, "begin a new state"));
                        }
                        Part::Binding(name, _) => scope.with(&name.text, Value::of(&value)),
                        _ => scope.clone(),
                    };
                    longer.push((self.joined(start, &value, &labels.span)?, scope));
                }
            }
            all = longer;
        }
        if let Some(except) = &labels.except {
            let except = HashSet::from_iter(self.set(except, scope)?);
            all.retain(|(label, _)| !except.contains(label));
        }
        Ok(all)
    }

    pub fn joined(&self, start: &str, end: &str, span: &Span) -> Built<String> {
        let length = start.len() + end.len();
        if length > MAX_LABEL_BYTES {
            let message = format!("this makes a label of more than {MAX_LABEL_BYTES} bytes");
            return Err(self.error(span, message, "use shorter names, or fewer indices"));
        }
        self.spend(4 + length / 8, span)?;
        Ok([start, if start.is_empty() || end.is_empty() { "" } else { "." }, end].concat())
    }

    /// Each label once, in the order written.
    pub fn set(&self, labels: &'a Labels, scope: &Scope<'a>) -> Built<Vec<String>> {
        Ok(distinct(self.expand(labels, scope)?.into_iter().map(|it| it.0).collect()))
    }

    pub fn fits(&self, count: u128, span: &Span) -> Built<()> {
        if count <= MAX_VALUES as u128 {
            return Ok(());
        }
        let message = format!("this stands for more than {MAX_VALUES} labels or states");
        Err(self.error(
            span,
            message,
            "use smaller ranges, or several processes with one index each",
        ))
    }

    fn values(&self, part: &'a Part, scope: &Scope<'a>, span: &Span) -> Built<Vec<String>> {
        let meaning = match part {
            Part::Word(word) => return Ok(vec![word.clone()]),
            Part::Binding(_, values) => return self.values(values, scope, span),
            Part::Set(elements) => {
                let mut all = Vec::new();
                for element in elements {
                    all.extend(self.expand(element, scope)?.into_iter().map(|it| it.0));
                    self.fits(all.len() as u128, span)?;
                }
                return Ok(distinct(all));
            }
            Part::Range(low, high) => {
                Meaning::Range(self.number(low, scope)?, self.number(high, scope)?)
            }
            Part::Value(Expr { kind: ExprKind::Name(name), .. }) => self.meaning(name, scope)?,
            Part::Value(expr) => Meaning::Value(self.value(expr, scope)?),
        };
        Ok(match meaning {
            Meaning::Value(value) => vec![value.to_string()],
            Meaning::Set(set) => set.to_vec(),
            Meaning::Range(low, high) => {
                self.fits((i128::from(high) - i128::from(low) + 1).max(0) as u128, span)?;
                (low..=high).map(|number| number.to_string()).collect()
            }
        })
    }

    pub fn relate(
        &self,
        relabels: &'a [Relabel],
        scope: &Scope<'a>,
        relation: &mut Relation,
    ) -> Built<()> {
        for relabel in relabels {
            let (Relabel::Pair { new: labels, .. } | Relabel::ForAll(labels, _)) = relabel;
            for (new, scope) in self.expand(labels, scope)? {
                match relabel {
                    Relabel::ForAll(_, inner) => self.relate(inner, &scope, relation)?,
                    Relabel::Pair { old, .. } => {
                        for old in self.set(old, &scope)? {
                            relation.entry(old).or_default().push(new.clone());
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn distinct(labels: Vec<String>) -> Vec<String> {
    if labels.len() < 2 {
        return labels;
    }
    let mut seen = HashSet::default();
    labels.iter().filter(|label| seen.insert(*label)).cloned().collect()
}
