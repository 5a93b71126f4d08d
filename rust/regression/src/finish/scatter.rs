//! Noise that grows with the value, above a floor. Neither the squared nor the relative loss fits it, and under either
//! a spare term can seem to pay by following the noisiest few rows.

use parsimon_numeric::{LossKind, Machine, Sample};
use parsimon_tree::{Node, Tree};

use super::polish::{Finisher, Reference};
use crate::evidence::safety::LAWLIKE;

/// The nats by which it must explain the residuals better than the loss's own noise does.
const DECISIVE: f64 = 4.0;
/// The floors that are tried, as places among the sorted sizes of the targets.
const FLOORS: [f64; 5] = [0.05, 0.15, 0.3, 0.5, 0.75];

/// What each row's loss counts for. Their geometric mean is one, so errors with and without them can be compared.
pub struct Scatter(Vec<f64>);

impl Finisher<'_, '_> {
    /// Judged on the best of a few `formulas`, if that is close to a law. Weights, or any other loss, are left to
    /// speak for the noise.
    pub fn scatter(&mut self, formulas: &[Tree]) -> Option<Scatter> {
        let Reference { table, data, loss, .. } = self.reference;
        if !loss.is_quadratic() || table.input.weights.is_some() {
            return None;
        }
        let few = formulas.iter().rev().step_by(formulas.len() / 4 + 1).filter_map(|formula| self.polish(formula));
        let best = few.min_by(|a, b| a.description_length.total_cmp(&b.description_length))?;
        let is_noisy_law = best.error > 100.0 * data.likelihood.floor && data.likelihood.share(best.error) < LAWLIKE;
        is_noisy_law.then(|| Scatter::of(&best.tree, &data.sample, &mut self.fitter.machine))?
    }
}

impl Scatter {
    /// That of the residuals of an accurate `formula`, if they clearly have one.
    fn of(formula: &[Node], sample: &Sample<f64>, machine: &mut Machine<f64>) -> Option<Self> {
        let mut sizes: Vec<f64> = sample.target().iter().map(|y| y.abs()).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        let above = |place: f64| {
            let floor = sizes[(place * sizes.len() as f64) as usize];
            let own = |y: f64| if matches!(sample.loss.kind(), LossKind::Relative) { y / floor } else { 1.0 };
            let weights = sample.target().iter().map(|&y| own(y).powi(2) / (1.0 + (y / floor).powi(2)));
            let mean = (weights.clone().map(f64::ln).sum::<f64>() / sizes.len() as f64).exp();
            Self(weights.map(|weight| weight / mean).collect())
        };
        let bar = machine.error(formula, sample) * (-2.0 * DECISIVE / sizes.len() as f64).exp();
        let tried = FLOORS.map(above).map(|scatter| (scatter.error(formula, sample, machine), scatter));
        tried.into_iter().filter(|(error, _)| *error < bar).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    pub fn error(&self, formula: &[Node], sample: &Sample<f64>, machine: &mut Machine<f64>) -> f64 {
        let mut error = 0.0;
        machine.loss_roots(formula, sample, |rows, roots| {
            error += self.0[rows].iter().zip(roots).map(|(weight, root)| weight * root * root).sum::<f64>();
        });
        error
    }
}
