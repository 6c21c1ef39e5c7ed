//! The one-class SVM with a Gaussian kernel, in which a vector seen `w` times has the bound `w`.
//!
//! LIBSVM's default gamma is one over the dimension, which at depth 5 is about 1e-8. Each kernel
//! value is then 1 to the precision of LIBSVM's floats, and any solution is within its tolerance.
//! So this solves for the kernel `(K - 1) / gamma`, which has the same solution since the alphas'
//! sum is fixed, and to a tolerance that follows the scale of the scores.
//!
//! A small gamma also makes the kernel nearly linear. [`series`] uses that to solve without it,
//! and [`exact`] goes on from there if the rest of the series matters.

mod exact;
mod series;

use crate::Observer;
use crate::rows::{Row, Rows};
use motetrace_events::Severity;

/// On LIBSVM's scale, whose own tolerance is four times this.
const TOLERANCE: f64 = 2.5e-4;
/// Of the range that the scores can have.
const RELATIVE_TOLERANCE: f64 = 1e-6;
/// With more distinct vectors, the kernel of each pair would take many minutes.
const MAX_EXACT: usize = 50_000;
/// Up to this product of gamma and a squared length, two terms of the series are within 1%.
const NEARLY_LINEAR: f64 = 0.01;

/// The alphas, while they are being solved for.
struct Dual<'a> {
    rows: &'a Rows,
    bounds: &'a [u64],
    alphas: Vec<f64>,
    /// The sum over each vector's kernel values, times their alphas.
    gradient: Vec<f64>,
    tolerance: f64,
}

impl Dual<'_> {
    #[inline]
    fn room(&self, row: usize) -> f64 {
        self.bounds[row] as f64 - self.alphas[row]
    }

    /// Moves weight from one vector to another, as far as `ideal` and the bounds allow.
    fn shift(&mut self, from: usize, to: usize, ideal: f64) -> f64 {
        let (room, step) = (self.room(to), ideal.min(self.room(to)).min(self.alphas[from]));
        self.alphas[from] -= step;
        self.alphas[to] =
            if step == room { self.bounds[to] as f64 } else { self.alphas[to] + step };
        step
    }

    /// The least gradient of those that can gain weight, and the greatest of those that can lose.
    fn extremes(&self, rows: impl Iterator<Item = usize>) -> (f64, f64) {
        rows.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), row| {
            let gradient = self.gradient[row];
            let least = if self.room(row) > 0.0 { least.min(gradient) } else { least };
            (least, if self.alphas[row] > 0.0 { most.max(gradient) } else { most })
        })
    }
}

#[inline]
fn kernel(gamma: f64, squared_distance: f64) -> f64 {
    (-gamma * squared_distance).exp_m1() / gamma
}

/// A fitted SVM.
pub struct Svm {
    gamma: f64,
    alphas: Vec<f64>,
    rho: f64,
    tolerance: f64,
    /// Of the rows that it was fitted to, on LIBSVM's scale.
    pub scores: Vec<f64>,
}

impl Svm {
    /// At least one of the weights must be above 0. Rows without weight are scored all the same.
    pub fn fit(
        rows: &Rows,
        weights: &[u64],
        nu: f64,
        gamma: f64,
        observer: &mut dyn Observer,
    ) -> Self {
        let sum = nu * weights.iter().sum::<u64>() as f64;
        let longest = rows.iter().map(|row| row.norm).fold(f64::MIN_POSITIVE, f64::max);
        let usual = rows.iter().map(|row| row.norm).sum::<f64>() / rows.len() as f64;
        let tolerance = (TOLERANCE / gamma).min(RELATIVE_TOLERANCE * sum * usual.min(1.0 / gamma));
        let alphas = weights.iter().map(|&weight| nu * weight as f64).collect();
        let mut dual =
            Dual { rows, bounds: weights, alphas, gradient: vec![0.0; rows.len()], tolerance };

        let is_nearly_linear = gamma * usual <= NEARLY_LINEAR;
        let first_gamma = if is_nearly_linear { gamma } else { NEARLY_LINEAR / longest };
        let (mut is_solved, error) = series::solve(&mut dual, first_gamma, observer);
        if !is_nearly_linear || (rows.len() <= MAX_EXACT && (error > TOLERANCE || !is_solved)) {
            is_solved = exact::solve(&mut dual, gamma, observer);
        } else if error > 2.0 * TOLERANCE {
            observer.notice(Severity::Note.notice(format!(
                "for {} distinct vectors the kernel is cut to two terms of its series, which are \
                 within {error:.1e} of each sum",
                rows.len()
            )));
        }
        if !is_solved {
            let warning = Severity::Warning
                .notice("the SVM has not converged, so close scores may be in the wrong order");
            observer.notice(warning.help("try a smaller --gamma or --nu"));
        }
        let rho = match dual.extremes(0..rows.len()) {
            (f64::INFINITY, most) => most,
            (least, most) => least.midpoint(most),
        };
        let mut svm = Self { gamma, alphas: dual.alphas, rho, tolerance, scores: Vec::new() };
        svm.scores = dual.gradient.iter().map(|&sum| svm.decide(sum)).collect();
        svm
    }

    /// Those on the boundary get 0, so that rounding does not decide their order.
    fn decide(&self, sum: f64) -> f64 {
        if (sum - self.rho).abs() <= self.tolerance { 0.0 } else { self.gamma * (sum - self.rho) }
    }

    /// Scores another vector. `rows` are those of the fit.
    pub fn score(&self, rows: &Rows, row: Row, zeros: &mut Vec<f64>) -> f64 {
        let mut sum = 0.0;
        rows.distances(row, zeros, |other, distance| {
            sum += self.alphas[other] * kernel(self.gamma, distance)
        });
        self.decide(sum)
    }
}
