//! Letting a formula name a few rows as outliers, so that a rival gains little from a spike that passes through them.

use parsimon_numeric::{LossKind, Machine};
use parsimon_tree::Node;

use crate::evidence::safety::doubt;
use crate::table::Data;

const MAX_OUTLIERS: usize = 8;
/// A user who asks for a robust loss expects them.
const MAX_EXPECTED_OUTLIERS: usize = 64;

/// The nats that `formula` saves by stating its worst rows apart: which they are, and how far off.
pub fn relief(formula: &[Node], Data { sample, likelihood }: &Data<f64>, machine: &mut Machine<f64>) -> f64 {
    let most = match sample.loss.kind() {
        LossKind::Squared | LossKind::Relative => MAX_OUTLIERS,
        LossKind::Absolute | LossKind::Huber { .. } | LossKind::Quantile { .. } => MAX_EXPECTED_OUTLIERS,
        _ => return 0.0,
    };
    let (rows, most) = (sample.rows() as f64, most.min(sample.rows() / 12));
    let mut losses = Vec::with_capacity(sample.rows());
    machine
        .loss_roots(formula, sample, |rows, roots| losses.extend(roots[..rows.len()].iter().map(|root| root * root)));
    losses.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
    let (worst, others) = losses.split_at_mut(most);
    worst.sort_by(|a, b| b.total_cmp(a));
    let others: f64 = others.iter().sum();
    // The logarithm of the variance of rows with this mean loss.
    let level = |loss: f64| likelihood.share(loss * rows).ln();
    let whole = level((others + worst.iter().sum::<f64>()) / rows);
    let saving = |count: usize| {
        let noise = level((others + worst[count..].iter().sum::<f64>()) / (rows - count as f64));
        let naming: f64 = worst[..count].iter().map(|&loss| rows.ln() + 1.0 + 0.5 * (level(loss) - noise)).sum();
        0.5 * rows * (whole - noise) - naming
    };
    let trust = if sample.loss.is_quadratic() { doubt(whole.exp()) } else { 1.0 };
    trust * (1..=most).map(saving).filter(|saving| saving.is_finite()).fold(0.0, f64::max)
}
