//! The distance to the nearest sequences, by how often each run of events is in them.

use crate::Observer;
use crate::rows::{Row, Rows};

/// Without a good run to compare with, two instances of one fault must not vouch for each other.
pub const UNTRAINED_NEIGHBOURS: u64 = 5;

/// The mean distance to the nearest `count` sequences, but for one copy of the row `itself`.
pub fn distance(
    rows: &Rows,
    to: Row,
    itself: Option<usize>,
    count: u64,
    zeros: &mut Vec<f64>,
) -> f64 {
    let mut nearest: Vec<f64> = Vec::new();
    rows.distances(to, zeros, |row, distance| {
        if nearest.get(count as usize - 1).is_none_or(|&furthest| distance < furthest) {
            let copies = (rows.weights[row] - u64::from(itself == Some(row))).min(count);
            nearest.extend(std::iter::repeat_n(distance, copies as usize));
            nearest.sort_by(f64::total_cmp);
            nearest.truncate(count as usize);
        }
    });
    nearest.iter().map(|squared| squared.sqrt()).sum::<f64>() / nearest.len().max(1) as f64
}

/// For each row, from all other sequences.
pub fn distances(rows: &Rows, count: u64, observer: &mut dyn Observer) -> Vec<f64> {
    let mut zeros = Vec::new();
    let of_row = |row| {
        observer.progress("finding neighbours", row, rows.len());
        match rows.weights[row] > count {
            true => 0.0,
            false => distance(rows, rows.get(row), Some(row), count, &mut zeros),
        }
    };
    (0..rows.len()).map(of_row).collect()
}
