//! The ways to score a sequence. With each, lower is more suspect.

use crate::corpus::Sample;
use crate::libsvm::Alphabet;
use crate::names::Symbol;
use crate::rows::{Measure, Rows, Vectoriser};
use crate::surprisal::Ngrams;
use crate::svm::Svm;
use crate::{Observer, neighbours};
use motetrace_events::Scoring;

/// Far beyond what a trace can fill.
pub const MAX_DEPTH: usize = 32;
const USUAL_DEPTH: usize = 2;
/// An SVM's threshold comes from fits that each leave out one part in so many.
const FOLDS: u64 = 5;

/// How sequences are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// The paper's: a one-class SVM on probabilistic suffix trees.
    Svm,
    /// The distance to the nearest sequences, by counts.
    Neighbours,
    /// How unlikely the least likely transition is.
    Surprisal,
}

impl Method {
    fn name(self) -> &'static str {
        match self {
            Self::Svm => "svm",
            Self::Neighbours => "neighbours",
            Self::Surprisal => "surprisal",
        }
    }

    /// A deep SVM sees a wrong order, but only a flat one sees that a sequence lacks something.
    fn default_depths(self, is_trained: bool) -> &'static [usize] {
        match self {
            Self::Svm if !is_trained => &[0, 4],
            Self::Svm | Self::Surprisal => &[USUAL_DEPTH],
            Self::Neighbours => &[0],
        }
    }
}

/// What the user has asked for. What is empty has a default.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Each is used at each depth.
    pub methods: Vec<Method>,
    /// Up to [`MAX_DEPTH`].
    pub depths: Vec<usize>,
    /// The share of sequences that the SVM puts outside its boundary.
    pub nu: Option<f64>,
    /// Of its kernel.
    pub gamma: Option<f64>,
    /// The share of good sequences that a model may flag.
    pub false_alarms: Option<f64>,
}

/// One method at one depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub method: Method,
    pub depth: usize,
    pub nu: f64,
    pub gamma: f64,
}

impl Settings {
    /// Whether an SVM is among the methods, with training data or without.
    pub fn uses_svm(&self, is_trained: bool) -> bool {
        self.methods(is_trained).contains(&Method::Svm)
    }

    /// Makes the scores those of the vectors, if they are the SVM's and no depth is given.
    pub fn fit_to_vectors(&mut self) {
        if self.depths.is_empty() && self.methods(false) == [Method::Svm] {
            self.depths.push(USUAL_DEPTH);
        }
    }

    /// That of the paper's vectors, or the greatest of several.
    pub fn vector_depth(&self) -> usize {
        self.depths.iter().copied().max().unwrap_or(USUAL_DEPTH)
    }

    /// Counts miss a wrong order, and transitions miss a wrong count, so a model has both.
    fn methods(&self, is_trained: bool) -> &[Method] {
        match (&self.methods[..], is_trained) {
            ([], false) => &[Method::Svm],
            ([], true) => &[Method::Neighbours, Method::Surprisal],
            (methods, _) => methods,
        }
    }

    pub(crate) fn plans(&self, is_trained: bool, sample: Sample, alphabet: &Alphabet) -> Vec<Plan> {
        let mut plans = Vec::new();
        for &method in self.methods(is_trained) {
            let is_given = !self.depths.is_empty();
            for &depth in if is_given { &self.depths } else { method.default_depths(is_trained) } {
                let gamma = match (method, self.gamma) {
                    (Method::Svm, None) => 1.0 / alphabet.largest_index(sample, depth),
                    (_, gamma) => gamma.unwrap_or(1.0),
                };
                let plan = Plan { method, depth, nu: self.nu.unwrap_or(0.5), gamma };
                plans.extend((!plans.contains(&plan)).then_some(plan));
            }
        }
        plans
    }
}

impl Plan {
    pub fn describe(self, threshold: Option<f64>) -> Scoring {
        let svm = (self.method == Method::Svm).then_some((self.nu, self.gamma));
        Scoring { method: self.method.name(), depth: self.depth, svm, threshold }
    }

    fn vectorise(self, sample: Sample, observer: &mut dyn Observer) -> (Vectoriser, Rows) {
        let measure =
            if self.method == Method::Svm { Measure::Probability } else { Measure::LogCount };
        let mut vectoriser = Vectoriser::new(measure, self.depth);
        let rows = Rows::new(sample, &mut vectoriser, observer);
        (vectoriser, rows)
    }

    /// Scores the patterns of a sample, which must not be empty, among themselves.
    pub fn rank(self, sample: Sample, observer: &mut dyn Observer) -> Vec<f64> {
        if self.method == Method::Surprisal {
            return negated(Ngrams::new(sample, self.depth, observer).surprisals(sample, observer));
        }
        let rows = self.vectorise(sample, observer).1;
        rows.spread(&match self.method {
            Method::Svm => Svm::fit(&rows, &rows.weights, self.nu, self.gamma, observer).scores,
            _ => negated(neighbours::distances(&rows, neighbours::UNTRAINED_NEIGHBOURS, observer)),
        })
    }

    /// Learns a sample, which must not be empty.
    pub fn learn(self, sample: Sample, observer: &mut dyn Observer) -> Learnt {
        if self.method == Method::Surprisal {
            return Learnt::Transitions(Ngrams::new(sample, self.depth, observer));
        }
        let (vectoriser, rows) = self.vectorise(sample, observer);
        let fit = || Svm::fit(&rows, &rows.weights, self.nu, self.gamma, observer);
        let svm = (self.method == Method::Svm).then(fit);
        Learnt::Vectors(Box::new(Vectors { vectoriser, rows, svm, zeros: Vec::new() }))
    }
}

fn negated(values: Vec<f64>) -> Vec<f64> {
    values.into_iter().map(|value| 0.0 - value).collect()
}

pub struct Vectors {
    vectoriser: Vectoriser,
    rows: Rows,
    /// Without one, the nearest row decides.
    svm: Option<Svm>,
    zeros: Vec<f64>,
}

/// What a method has made of a good run.
pub enum Learnt {
    Vectors(Box<Vectors>),
    Transitions(Ngrams),
}

impl Learnt {
    pub fn score(&mut self, events: &[Symbol]) -> f64 {
        let Vectors { vectoriser, rows, svm, zeros } = match self {
            Self::Transitions(ngrams) => return 0.0 - ngrams.largest_surprisal(events),
            Self::Vectors(vectors) => &mut **vectors,
        };
        let row = vectoriser.row(events, false);
        match svm {
            Some(svm) => svm.score(rows, row, zeros),
            None => 0.0 - neighbours::distance(rows, row, None, 1, zeros),
        }
    }

    /// The scores that the sample's sequences get when they are not learnt from, each with how
    /// many have it. There must be two sequences or more.
    pub fn held_out(
        &mut self,
        plan: Plan,
        sample: Sample,
        observer: &mut dyn Observer,
    ) -> Vec<(f64, u64)> {
        let counted =
            |scores: Vec<f64>, counts: &[u64]| scores.into_iter().zip(counts.to_vec()).collect();
        let Vectors { rows, svm, .. } = match self {
            Self::Transitions(ngrams) => {
                return counted(negated(ngrams.surprisals(sample, observer)), sample.counts);
            }
            Self::Vectors(vectors) => &**vectors,
        };
        if svm.is_none() {
            return counted(negated(neighbours::distances(rows, 1, observer)), &rows.weights);
        }
        let mut scores = Vec::new();
        for fold in 0..FOLDS {
            // The copies of all rows are dealt out in turn.
            let (mut dealt, share) = (0, |dealt: u64| (dealt + fold) / FOLDS);
            let held = Vec::from_iter(rows.weights.iter().map(|weight| {
                dealt += weight;
                share(dealt) - share(dealt - weight)
            }));
            let kept = Vec::from_iter(rows.weights.iter().zip(&held).map(|(all, held)| all - held));
            let scale = dealt as f64 / kept.iter().sum::<u64>() as f64;
            let fitted = Svm::fit(rows, &kept, plan.nu, plan.gamma, observer).scores;
            scores.extend(fitted.into_iter().map(|score| score * scale).zip(held));
        }
        scores
    }
}
