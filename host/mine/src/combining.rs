//! Makes one ranking of the scores of several methods or depths.

use crate::corpus::Sample;
use crate::model::Judgement;

/// Harmless things meet by chance, and seldom twice alike. So a sequence that is seen `n` times
/// loses this share of its distance, divided by `n`.
const CHANCE: f64 = 0.3;
/// One method's outliers may all be far out. Beyond so many they count half, then a third, and so on.
const AT_FULL_WEIGHT: usize = 3;

pub fn most_suspect_first(sample: Sample, score: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut order = Vec::from_iter(sample.iter().map(|(pattern, ..)| pattern));
    order.sort_by(|&a, &b| score(a).total_cmp(&score(b)));
    order
}

/// In standard deviations from the mean of all sequences.
fn standardised(sample: Sample, scores: &[f64]) -> Vec<f64> {
    let own = || sample.iter().map(|(pattern, _, count)| (scores[pattern], count as f64));
    // From one of the scores, so that equal ones give exactly 0.
    let origin = own().next().map_or(0.0, |(score, _)| score);
    let mean_of = |term: &dyn Fn(f64) -> f64| {
        own().map(|(score, count)| count * term(score - origin)).sum::<f64>()
            / sample.total() as f64
    };
    let mean = mean_of(&|score| score);
    let deviation = mean_of(&|score| (score - mean).powi(2)).sqrt().max(f64::MIN_POSITIVE);
    scores.iter().map(|score| (score - origin - mean) / deviation).collect()
}

fn discounted(sample: Sample, mut scores: Vec<f64>) -> Vec<f64> {
    let discount = |score: &mut f64, factor: f64| *score = score.max(*score * factor);
    for (pattern, _, count) in sample.iter() {
        discount(&mut scores[pattern], 1.0 - CHANCE / count as f64);
    }
    let (order, mut before) = (most_suspect_first(sample, |pattern| scores[pattern]), 0);
    let mut discounted = scores.clone();
    for equals in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
        let factor = 1.0 / (before / AT_FULL_WEIGHT + 1) as f64;
        equals.iter().for_each(|&pattern| discount(&mut discounted[pattern], factor));
        before += equals.len();
    }
    discounted
}

/// One method keeps its scores. Of several, a sequence gets that of the one which suspects it most.
pub fn combine(sample: Sample, all: Vec<Vec<f64>>) -> Vec<Judgement> {
    let several = if all.len() > 1 { &all[..] } else { &[] };
    let comparable =
        Vec::from_iter(several.iter().map(|it| discounted(sample, standardised(sample, it))));
    let judgement = |pattern: usize| Judgement {
        score: comparable.iter().map(|it| it[pattern]).reduce(f64::min).unwrap_or(all[0][pattern]),
        scores: several.iter().map(|it| it[pattern]).collect(),
        flagged: false,
    };
    (0..sample.counts.len()).map(judgement).collect()
}
