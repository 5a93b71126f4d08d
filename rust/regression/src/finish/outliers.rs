//! Letting a formula name a few rows as outliers, so that a rival gains little from a spike that passes through them.

use parsimon_numeric::{Machine, Sample};
use parsimon_tree::Node;

const MAX_OUTLIERS: usize = 8;

/// The nats that `formula` saves by stating its worst rows apart: which they are, and how far off.
pub fn relief(formula: &[Node], sample: &Sample<f64>, machine: &mut Machine<f64>) -> f64 {
    if !sample.loss.is_quadratic() {
        return 0.0;
    }
    let (rows, most) = (sample.rows() as f64, MAX_OUTLIERS.min(sample.rows() / 12));
    let mut squares = Vec::with_capacity(sample.rows());
    machine
        .loss_roots(formula, sample, |rows, roots| squares.extend(roots[..rows.len()].iter().map(|root| root * root)));
    let variance = squares.iter().sum::<f64>() / rows;
    squares.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
    squares[..most].sort_by(|a, b| b.total_cmp(a));
    let saving = |count: usize| {
        let (worst, rest) = squares.split_at(count);
        let noise = rest.iter().sum::<f64>() / rest.len() as f64;
        let naming: f64 = worst.iter().map(|square| rows.ln() + 1.0 + 0.5 * (square / noise).ln()).sum();
        0.5 * rows * (variance / noise).ln() - naming
    };
    (1..=most).map(saving).filter(|saving| saving.is_finite()).fold(0.0, f64::max)
}
