//! Solves with `exp(-g|x-y|^2) = u(x) u(y) exp(2g x.y)` cut to `u(x) u(y) (1 + 2g x.y)`, where
//! `u(x) = exp(-g|x|^2)`. All alphas then add up to one dense vector, and a gradient costs one
//! sparse product with it, where the whole kernel would need one with each support vector.

use super::{Dual, kernel};
use crate::Observer;

/// Passes over all vectors.
const MAX_PASSES: usize = 200;
/// Sweeps over those that were out of place, between two passes.
const MAX_SWEEPS: usize = 200;

struct Series {
    gamma: f64,
    /// `(u - 1) / gamma` for each vector, which keeps its digits where `u` would be 1.
    decays: Vec<f64>,
    alpha_sum: f64,
    decay_sum: f64,
    /// The sum of the vectors, each times its alpha and its `u`.
    centre: Vec<f64>,
}

impl Series {
    fn u(&self, row: usize) -> f64 {
        1.0 + self.gamma * self.decays[row]
    }

    fn add(&mut self, dual: &Dual, row: usize, alpha: f64) {
        self.decay_sum += alpha * self.decays[row];
        let times = alpha * self.u(row);
        dual.rows.get(row).add_to(&mut self.centre, times);
    }

    fn gradient(&self, dual: &Dual, row: usize) -> f64 {
        let product = dual.rows.get(row).dot(&self.centre);
        self.alpha_sum * self.decays[row] + self.u(row) * (self.decay_sum + 2.0 * product)
    }

    fn curvature(&self, dual: &Dual, i: usize, j: usize) -> f64 {
        let (x, y, u, v) = (dual.rows.get(i), dual.rows.get(j), self.u(i), self.u(j));
        let apart = u * u * x.norm + v * v * y.norm - 2.0 * u * v * x.dot_row(y);
        (self.gamma * (self.decays[i] - self.decays[j]).powi(2) + 2.0 * apart).max(1e-12)
    }

    /// Brings these gradients up to date, and keeps the vectors that are out of place. Gives how
    /// far the worst two are.
    fn review(&self, dual: &mut Dual, rows: &mut Vec<usize>) -> f64 {
        rows.iter().for_each(|&row| dual.gradient[row] = self.gradient(dual, row));
        let (least, most) = dual.extremes(rows.iter().copied());
        rows.retain(|&row| {
            let gradient = dual.gradient[row];
            (dual.room(row) > 0.0 && gradient <= most)
                || (dual.alphas[row] > 0.0 && gradient >= least)
        });
        most - least
    }

    /// Pairs the vectors off from both ends, by their gradients, and solves for each pair.
    fn sweep(&mut self, dual: &mut Dual, rows: &[usize]) {
        let mut sorted = rows.to_vec();
        sorted.sort_unstable_by(|&a, &b| {
            dual.gradient[a].total_cmp(&dual.gradient[b]).then(a.cmp(&b))
        });
        let mut rest = &sorted[..];
        while let [to, .., from] = *rest {
            if dual.room(to) > 0.0 && dual.alphas[from] > 0.0 {
                let slope = self.gradient(dual, from) - self.gradient(dual, to);
                if slope > 0.0 {
                    let step = dual.shift(from, to, slope / self.curvature(dual, from, to));
                    self.add(dual, to, step);
                    self.add(dual, from, -step);
                }
            }
            rest = match (dual.room(to) > 0.0, dual.alphas[from] > 0.0) {
                (false, true) => &rest[1..],
                (true, false) => &rest[..rest.len() - 1],
                _ => &rest[1..rest.len() - 1],
            };
        }
    }
}

/// Gives whether it converged, and the most that the rest of the series can add to a score.
pub fn solve(dual: &mut Dual, gamma: f64, observer: &mut dyn Observer) -> (bool, f64) {
    let rows = dual.rows;
    let decays = rows.iter().map(|row| kernel(gamma, row.norm)).collect();
    let (alpha_sum, centre) = (dual.alphas.iter().sum(), vec![0.0; rows.width]);
    let mut series = Series { gamma, decays, alpha_sum, decay_sum: 0.0, centre };
    (0..rows.len()).for_each(|row| series.add(dual, row, dual.alphas[row]));

    let (mut first, mut is_solved) = (None, false);
    for pass in 0..=MAX_PASSES {
        let mut active = Vec::from_iter(0..rows.len());
        let worst = series.review(dual, &mut active);
        is_solved = worst <= dual.tolerance;
        if is_solved || pass == MAX_PASSES {
            break;
        }
        let digits = |worst: f64| ((worst / dual.tolerance).log2() * 10.0) as usize;
        let all = *first.get_or_insert(digits(worst));
        observer.progress("fitting the SVM", all.saturating_sub(digits(worst)), all);
        for _ in 0..MAX_SWEEPS {
            series.sweep(dual, &active);
            if series.review(dual, &mut active) <= (worst / 100.0).max(dual.tolerance / 2.0) {
                break;
            }
        }
    }
    // The rest is at most `(2g x.y)^2 / 2`, and no entry of `y` is above 1.
    let rest = |row: crate::rows::Row| {
        row.entries.iter().map(|entry| entry.value()).sum::<f64>() * row.dot(&series.centre)
    };
    (is_solved, 2.0 * gamma * gamma * rows.iter().map(rest).fold(0.0, f64::max))
}
