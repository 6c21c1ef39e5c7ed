//! The ways to score a sequence. With each, lower is more suspect.

use crate::corpus::Sample;
use crate::libsvm::Alphabet;
use crate::names::Symbol;
use crate::order::Precedences;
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
    /// How seldom two of its events come in the order that it has.
    Order,
}

impl Method {
    fn name(self) -> &'static str {
        match self {
            Self::Svm => "svm",
            Self::Neighbours => "neighbours",
            Self::Surprisal => "surprisal",
            Self::Order => "order",
        }
    }

    /// A deep SVM sees an odd run of events, but only a flat one sees that a sequence lacks something.
    fn depths(self, given: &[usize], is_trained: bool) -> &[usize] {
        match (self, given) {
            (Self::Order, _) | (Self::Neighbours, []) => &[0],
            (Self::Svm, []) if !is_trained => &[0, 4],
            (Self::Svm | Self::Surprisal, []) => &[USUAL_DEPTH],
            _ => given,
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

    /// Whether any of the methods has a depth.
    pub fn uses_depth(&self) -> bool {
        self.methods.is_empty() || self.methods.iter().any(|method| *method != Method::Order)
    }

    /// Makes the scores those of the vectors, if they are the SVM's and no depth is given.
    pub fn fit_to_vectors(&mut self) {
        if self.depths.is_empty() && matches!(self.methods[..], [] | [Method::Svm]) {
            self.depths.push(USUAL_DEPTH);
        }
    }

    /// That of the paper's vectors, or the greatest of several.
    pub fn vector_depth(&self) -> usize {
        self.depths.iter().copied().max().unwrap_or(USUAL_DEPTH)
    }

    /// Counts miss a wrong order, and transitions miss a wrong count, so a model has both. With no
    /// model, a depth asks for the paper's method as it is.
    fn methods(&self, is_trained: bool) -> &[Method] {
        match (&self.methods[..], is_trained) {
            ([], false) if self.depths.is_empty() => &[Method::Svm, Method::Order],
            ([], false) => &[Method::Svm],
            ([], true) => &[Method::Neighbours, Method::Surprisal],
            (methods, _) => methods,
        }
    }

    pub(crate) fn plans(&self, is_trained: bool, sample: Sample, alphabet: &Alphabet) -> Vec<Plan> {
        let mut plans = Vec::new();
        for &method in self.methods(is_trained) {
            for &depth in method.depths(&self.depths, is_trained) {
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
        let depth = (self.method != Method::Order).then_some(self.depth);
        Scoring { method: self.method.name(), depth, svm, threshold }
    }

    fn vectorise(self, sample: Sample, observer: &mut dyn Observer) -> (Vectoriser, Rows) {
        let measure =
            if self.method == Method::Svm { Measure::Probability } else { Measure::LogCount };
        let mut vectoriser = Vectoriser::new(measure, self.depth);
        let rows = Rows::new(sample, &mut vectoriser, observer);
        (vectoriser, rows)
    }

    fn fit(self, rows: &Rows, observer: &mut dyn Observer) -> Svm {
        Svm::fit(rows, &rows.weights, self.nu, self.gamma, observer)
    }

    /// Scores the patterns of a sample, which must not be empty, among themselves.
    pub fn rank(self, sample: Sample, observer: &mut dyn Observer) -> Vec<f64> {
        match self.method {
            Method::Surprisal => {
                negated(Ngrams::new(sample, self.depth, observer).surprisals(sample, observer))
            }
            Method::Order => Precedences::new(sample, observer).scores(sample, observer),
            Method::Svm => {
                let rows = self.vectorise(sample, observer).1;
                rows.spread(&self.fit(&rows, observer).scores)
            }
            Method::Neighbours => {
                let (rows, count) =
                    (self.vectorise(sample, observer).1, neighbours::UNTRAINED_NEIGHBOURS);
                rows.spread(&negated(neighbours::distances(&rows, count, observer)))
            }
        }
    }

    /// Learns a sample, which must not be empty.
    pub fn learn(self, sample: Sample, observer: &mut dyn Observer) -> Learnt {
        match self.method {
            Method::Surprisal => Learnt::Transitions(Ngrams::new(sample, self.depth, observer)),
            Method::Order => Learnt::Orders(Precedences::new(sample, observer)),
            Method::Svm | Method::Neighbours => {
                let (vectoriser, rows) = self.vectorise(sample, observer);
                let svm = (self.method == Method::Svm).then(|| self.fit(&rows, observer));
                Learnt::Vectors(Box::new(Vectors { vectoriser, rows, svm, zeros: Vec::new() }))
            }
        }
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
    Orders(Precedences),
}

impl Learnt {
    pub fn score(&mut self, events: &[Symbol]) -> f64 {
        let Vectors { vectoriser, rows, svm, zeros } = match self {
            Self::Transitions(ngrams) => return 0.0 - ngrams.largest_surprisal(events),
            Self::Orders(precedences) => return precedences.score(events, false),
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
            Self::Orders(precedences) => {
                return counted(precedences.scores(sample, observer), sample.counts);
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
