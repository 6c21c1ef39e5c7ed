use crate::budget::TooLarge;
use motetrace_text::Diagnostic;

/// Why a model cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A mistake at one place of a file, and what to do about it.
    #[error("{0}\n  help: {1}")]
    Source(Box<Diagnostic>, String),
    /// What was asked for does not fit the model, and what to do about it.
    #[error("{0}\n  help: {1}")]
    Request(String, String),
    /// The model may be right, but is too large to tell.
    #[error(transparent)]
    Overflow(#[from] Overflow),
}

/// A state space has passed the memory limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{step} passed the memory limit at {states} state{}", if *states == 1 { "" } else { "s" })]
pub struct Overflow {
    /// What was being built.
    pub step: String,
    /// How far it got.
    pub states: usize,
}

impl TooLarge {
    pub(crate) fn during(self, step: impl Into<String>) -> Overflow {
        Overflow { step: step.into(), states: self.0 }
    }
}

/// Help for a name that is none of the `known`, which are `plural`.
pub fn choices<'a>(name: &str, plural: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 12;
    let mut known = Vec::from_iter(known);
    known.sort_unstable();
    known.dedup();
    let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    let candidates = known.iter().filter(|other| other.len().max(name.len()) < 100);
    let nearest = candidates.map(|other| (distance(other), other)).min();
    match nearest {
        Some((distance, other)) if distance <= name.len() / 3 => format!("did you mean `{other}`?"),
        _ if known.is_empty() => format!("there are no {plural}"),
        _ if known.len() > LISTED => {
            format!(
                "the {plural} are {} and {} more",
                known[..LISTED].join(", "),
                known.len() - LISTED
            )
        }
        _ => format!("the {plural} are {}", known.join(", ")),
    }
}
