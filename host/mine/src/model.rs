//! What a good run is like, and how far from it a sequence may be.

use crate::corpus::{Patterns, Sample};
use crate::libsvm::Alphabet;
use crate::method::{Learnt, Plan};
use crate::names::{Names, Symbol};
use crate::{Collector, Error, Observer, Recipe, Settings, Study};
use motetrace_events::{Node, Scoring, Severity};

const FALSE_ALARMS: f64 = 0.001;
/// A score that differs from the threshold only by rounding is not beyond it.
const SLACK: f64 = 1e-6;

/// Where one method draws the line.
#[derive(Clone, Copy)]
pub struct Limit {
    pub plan: Plan,
    pub threshold: f64,
    /// The unit in which its scores are compared with other methods'.
    pub scale: f64,
}

/// What a model makes of a sequence.
#[derive(Clone)]
pub struct Judgement {
    pub score: f64,
    /// By method, if there are several.
    pub scores: Vec<f64>,
    pub flagged: bool,
}

/// The sequences of a good run, how they were made, and a threshold for each method.
pub struct Model {
    pub(crate) names: Names,
    pub(crate) recipe: Recipe,
    pub(crate) patterns: Patterns,
    pub(crate) counts: Vec<u64>,
    pub(crate) judges: Vec<(Limit, Learnt)>,
}

/// A new good sequence is as likely as any of the `n` held-out ones to have each rank among them.
/// So it falls below the `k`th lowest with a chance of at most `k / (n + 1)`.
fn calibrate(plan: Plan, mut scores: Vec<(f64, u64)>, chance: f64) -> Limit {
    scores.retain(|(_, count)| *count > 0);
    scores.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: u64 = scores.iter().map(|(_, count)| count).sum();
    let mut left = (((total + 1) as f64 * chance + SLACK) as u64).clamp(1, total);
    let kth = scores.iter().find(|(_, count)| {
        left = left.saturating_sub(*count);
        left == 0
    });
    let (kth, best) = (kth.map_or(0.0, |it| it.0), scores.last().map_or(0.0, |it| it.0));
    // Where all good sequences score alike, one step of this method's own scale must do.
    let step = if plan.method == crate::Method::Svm {
        plan.gamma.min(1.0) * plan.nu * total as f64
    } else {
        1.0
    };
    let scale = (best - kth).max(step / 10.0);
    Limit { plan, threshold: kth - SLACK * scale, scale }
}

impl Model {
    /// Learns from a good run.
    pub fn train(
        study: Study,
        settings: &Settings,
        observer: &mut dyn Observer,
    ) -> Result<Self, Error> {
        let Study { input, mut names, recipe, corpus, .. } = study;
        names.forget_locations();
        let (counts, patterns) = (corpus.counts(), corpus.patterns);
        let sample = Sample { patterns: &patterns, counts: &counts };
        if sample.total() < 2 {
            return Err(Error::TooFew(input));
        }
        let plans = settings.plans(true, sample, &Alphabet::new(sample, &names));
        let wanted = settings.false_alarms.unwrap_or(FALSE_ALARMS);
        let least = plans.len() as f64 / (sample.total() + 1) as f64;
        if least > wanted * (1.0 + SLACK) {
            let message = format!(
                "{input} has {} sequences, so up to {:.2}% of good ones may be flagged",
                sample.total(),
                (1e4 * least.min(1.0) - SLACK).ceil() / 100.0
            );
            let help = format!(
                "{:.0} would be needed for {}%",
                (plans.len() as f64 / wanted).ceil() - 1.0,
                (1e8 * wanted).round() / 1e6
            );
            observer.notice(Severity::Note.notice(message).help(help));
        }
        let judge = |&plan: &Plan| {
            let mut learnt = plan.learn(sample, observer);
            let scores = learnt.held_out(plan, sample, observer);
            (calibrate(plan, scores, wanted / plans.len() as f64), learnt)
        };
        let judges = plans.iter().map(judge).collect();
        Ok(Self { names, recipe, patterns, counts, judges })
    }

    /// How the sequences that it judges must be made.
    pub fn recipe(&self) -> Recipe {
        self.recipe.clone()
    }

    /// One for the input that it is to judge.
    pub fn collector(&self, nodes: Vec<Node>) -> Collector {
        let mut collector = Collector::new(nodes);
        collector.names = self.names.clone();
        collector
    }

    /// How many sequences it has learnt from, and how many of them differ.
    pub fn size(&self) -> (u64, usize) {
        (self.sample().total(), self.patterns.len())
    }

    pub(crate) fn sample(&self) -> Sample<'_> {
        Sample { patterns: &self.patterns, counts: &self.counts }
    }

    pub(crate) fn scorings(&self) -> Vec<Scoring> {
        self.judges.iter().map(|(limit, _)| limit.plan.describe(Some(limit.threshold))).collect()
    }

    /// With several methods, the score is the least margin to a threshold. A sequence of the good
    /// run is never flagged, so its score is raised to the threshold if need be.
    pub(crate) fn judge(&mut self, events: &[Symbol]) -> Judgement {
        let is_known = self.patterns.find(events).is_some();
        let mut scores = Vec::from_iter(self.judges.iter_mut().map(|(limit, learnt)| {
            let score = learnt.score(events);
            if is_known { score.max(limit.threshold) } else { score }
        }));
        let margins = self
            .judges
            .iter()
            .zip(&scores)
            .map(|((limit, _), score)| (score - limit.threshold) / limit.scale);
        let margin = margins.fold(f64::INFINITY, f64::min);
        let score = if scores.len() == 1 { scores.remove(0) } else { margin };
        Judgement { score, scores, flagged: margin < 0.0 }
    }
}
