//! Sequential minimal optimisation with the whole kernel. Pairs are chosen by their second-order
//! gain (Fan, Chen and Lin, 2005), as in LIBSVM.

use super::{Dual, kernel};
use crate::Observer;
use crate::rows::Rows;
use foldhash::HashMap;
use std::collections::VecDeque;
use std::rc::Rc;

const CACHE_BYTES: usize = 256 << 20;
/// So many support vectors share one pass over the others.
const LANES: usize = 8;

struct Columns<'a> {
    rows: &'a Rows,
    gamma: f64,
    kept: HashMap<usize, Rc<Vec<f64>>>,
    oldest_first: VecDeque<usize>,
    zeros: Vec<f64>,
}

impl Columns<'_> {
    fn get(&mut self, row: usize) -> Rc<Vec<f64>> {
        if let Some(column) = self.kept.get(&row) {
            return column.clone();
        }
        if self.kept.len() * self.rows.len() * size_of::<f64>() > CACHE_BYTES {
            self.oldest_first.pop_front().map(|oldest| self.kept.remove(&oldest));
        }
        let mut column = Vec::with_capacity(self.rows.len());
        let each = |_, distance| column.push(kernel(self.gamma, distance));
        self.rows.distances(self.rows.get(row), &mut self.zeros, each);
        self.oldest_first.push_back(row);
        self.kept.entry(row).or_insert(Rc::new(column)).clone()
    }
}

fn set_gradient(dual: &mut Dual, gamma: f64, observer: &mut dyn Observer) {
    let rows = dual.rows;
    let supports = Vec::from_iter((0..rows.len()).filter(|&row| dual.alphas[row] > 0.0));
    let mut dense = vec![[0.0; LANES]; rows.width];
    dual.gradient.fill(0.0);
    for (done, block) in supports.chunks(LANES).enumerate() {
        observer.progress("summing the kernel", done * LANES, supports.len());
        let entries = || {
            let lane = |(lane, &row)| rows.get(row).entries.iter().map(move |&entry| (lane, entry));
            block.iter().enumerate().flat_map(lane)
        };
        entries().for_each(|(lane, entry)| dense[entry.feature()][lane] = entry.value());
        for (row, gradient) in rows.iter().zip(&mut dual.gradient) {
            let mut products = [0.0; LANES];
            for entry in row.entries {
                let (value, others) = (entry.value(), &dense[entry.feature()]);
                products.iter_mut().zip(others).for_each(|(sum, other)| *sum += value * other);
            }
            for (&support, product) in block.iter().zip(products) {
                let distance = (row.norm + rows.get(support).norm - 2.0 * product).max(0.0);
                *gradient += dual.alphas[support] * kernel(gamma, distance);
            }
        }
        entries().for_each(|(lane, entry)| dense[entry.feature()][lane] = 0.0);
    }
}

/// Goes on from the alphas as they are, and gives whether it converged.
pub fn solve(dual: &mut Dual, gamma: f64, observer: &mut dyn Observer) -> bool {
    set_gradient(dual, gamma, observer);
    let (rows, kept, oldest_first) = (dual.rows, HashMap::default(), VecDeque::new());
    let mut columns = Columns { rows, gamma, kept, oldest_first, zeros: Vec::new() };
    let (all, mut first) = (0..rows.len(), None);
    for _ in 0..(100 * rows.len()).max(1_000_000) {
        let (least, most) = dual.extremes(all.clone());
        let to = all.clone().find(|&row| dual.gradient[row] == least && dual.room(row) > 0.0);
        let Some(to) = to.filter(|_| most - least > dual.tolerance) else { return true };
        let left = (((most - least) / dual.tolerance).log2() * 10.0) as usize;
        let whole = *first.get_or_insert(left);
        observer.progress("refining the SVM", whole.saturating_sub(left), whole);

        let gains = columns.get(to);
        let slope = |row: usize| dual.gradient[row] - least;
        let ideal = |row: usize| slope(row) / (-2.0 * gains[row]).max(1e-12 / gamma.max(1.0));
        let givers = all.clone().filter(|&row| dual.alphas[row] > 0.0 && slope(row) > 0.0);
        let best =
            givers.map(|row| (row, slope(row) * ideal(row))).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((from, _)) = best else { return true };
        let (step, losses) = (dual.shift(from, to, ideal(from)), columns.get(from));
        for (gradient, (gain, loss)) in
            dual.gradient.iter_mut().zip(gains.iter().zip(losses.iter()))
        {
            *gradient += step * (gain - loss);
        }
    }
    false
}
