//! One round: scores a study's sequences, orders them and explains the first.

use crate::combining::{combine, most_suspect_first};
use crate::corpus::Sample;
use crate::explain::Explainer;
use crate::libsvm::Alphabet;
use crate::marks::Marked;
use crate::model::Judgement;
use crate::{Marks, Model, Observer, Settings, Study, change};
use motetrace_events::{Anomaly, Mined, Mining, Occurrence, Scoring};

/// Of one sequence.
const MAX_OCCURRENCES: usize = 1000;

/// What sequences are compared with.
pub enum Basis<'a> {
    /// Each other.
    Themselves(&'a Settings),
    /// A good run. The study must come from this model's collector and recipe.
    Model(&'a mut Model),
}

/// How much of the ranking is wanted.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// So many sequences are explained.
    pub top: usize,
    /// Whether a model's list ends there too, and not with the last that it flags.
    pub is_limit: bool,
    /// Whether every sequence is listed.
    pub all: bool,
}

impl Study {
    /// Ranks the sequences that are not marked harmless.
    pub fn rank(
        &self,
        mut basis: Basis,
        marks: &Marks,
        extent: Extent,
        observer: &mut dyn Observer,
    ) -> Mining {
        let Marked { counts, bugs, harmless } = self.marked(marks);
        let sample = Sample { patterns: &self.corpus.patterns, counts: &counts };
        let alphabet = Alphabet::new(sample, &self.names);
        let (scorings, judgements) = score(&mut basis, sample, &alphabet, observer);
        let mut order = most_suspect_first(sample, |pattern| judgements[pattern].score);
        // Few sequences are often all on the SVM's boundary. One method alone keeps the paper's order.
        if scorings.len() > 1 {
            let tied = order.chunk_by_mut(|&a, &b| judgements[a].score == judgements[b].score);
            tied.for_each(|equals| equals.sort_by_key(|&pattern| counts[pattern]));
        }
        let flagged = Vec::from_iter(
            order.iter().filter(|&&it| judgements[it].flagged).map(|&it| counts[it]),
        );
        let listed = match basis {
            _ if extent.all => order.len(),
            Basis::Model(_) if extent.is_limit => flagged.len().min(extent.top),
            Basis::Model(_) => flagged.len(),
            Basis::Themselves(_) => order.len().min(extent.top),
        };
        let mut ranks = vec![usize::MAX; counts.len()];
        order.iter().enumerate().for_each(|(rank, &pattern)| ranks[pattern] = rank);

        let (explainer, explained) = match &basis {
            Basis::Model(model) => {
                (Explainer::of_good_run(model.sample(), observer), extent.top.min(flagged.len()))
            }
            Basis::Themselves(_) => {
                let unmarked = order.iter().rev().copied().filter(|&pattern| !bugs[pattern]);
                (Explainer::of_itself(sample, unmarked.collect(), observer), extent.top)
            }
        };
        let is_trained = matches!(basis, Basis::Model(_));
        let anomaly = |(rank, occurrences): (usize, Vec<Occurrence>)| {
            observer.progress("explaining", rank, listed);
            let pattern = order[rank];
            let (events, Judgement { score, scores, flagged }) =
                (sample.patterns.get(pattern), judgements[pattern].clone());
            let at = occurrences[0].clone();
            let why = (rank < explained).then(|| {
                let why = explainer.explain(events, counts[pattern], &self.names, |other| {
                    is_trained || ranks[other] > rank
                });
                Box::new(motetrace_events::Why { occurrences, ..why })
            });
            let (events, count, is_bug) =
                (self.names.texts(events), counts[pattern], bugs[pattern]);
            Anomaly {
                rank: Some(rank as u64 + 1),
                score,
                scores,
                count,
                events,
                flagged,
                is_bug,
                at,
                why,
            }
        };
        let anomalies = self
            .occurrences(&ranks, listed, explained)
            .into_iter()
            .enumerate()
            .map(anomaly)
            .collect();
        drop(explainer);

        observer.progress("looking for changes", 0, 1);
        let has_traces = self.corpus.streams.iter().any(|stream| stream.node.is_some());
        let totals = Mined {
            cut: self.recipe.cut.as_ref().filter(|_| has_traces).map(ToString::to_string),
            scorings,
            sequences: sample.total(),
            distinct: Some(order.len() as u64),
            set_aside: self.losses.set_aside,
            unfinished: self.losses.unfinished,
            harmless,
            flagged: is_trained.then(|| flagged.iter().sum()),
            alphabet: alphabet.list(&self.names),
        };
        Mining { anomalies, changes: change::find(&self.corpus, &self.names), totals }
    }

    /// By rank. Those that are not explained get only their first.
    fn occurrences(
        &self,
        ranks: &[usize],
        listed: usize,
        explained: usize,
    ) -> Vec<Vec<Occurrence>> {
        let mut all = vec![Vec::new(); listed];
        for instance in &self.corpus.instances {
            let rank = ranks[instance.pattern as usize];
            let most = if rank < explained { MAX_OCCURRENCES } else { 1 };
            if let Some(known) = all.get_mut(rank).filter(|known| known.len() < most) {
                known.reserve_exact(1);
                known.push(self.corpus.occurrence(instance));
            }
        }
        all
    }
}

/// By pattern.
fn score(
    basis: &mut Basis,
    sample: Sample,
    alphabet: &Alphabet,
    observer: &mut dyn Observer,
) -> (Vec<Scoring>, Vec<Judgement>) {
    match basis {
        Basis::Themselves(_) if sample.total() == 0 => (Vec::new(), Vec::new()),
        Basis::Themselves(settings) => {
            let plans = settings.plans(false, sample, alphabet);
            let scores = plans.iter().map(|plan| plan.rank(sample, observer)).collect();
            (plans.iter().map(|plan| plan.describe(None)).collect(), combine(sample, scores))
        }
        Basis::Model(model) => {
            let judgements = sample.patterns.iter().enumerate().map(|(pattern, events)| {
                observer.progress("scoring", pattern, sample.counts.len());
                model.judge(events)
            });
            let judgements = judgements.collect();
            (model.scorings(), judgements)
        }
    }
}
