//! Making a formula what a textbook would print: no spare constant, exact numbers.

use parsimon_numeric::fit::{Effort, Estimate};
use parsimon_tree::Tree;

use super::polish::{Draft, Finisher};
use crate::exact::Exact;
use crate::snap::Place;

/// A constant is never moved by more than this many variances.
const MAX_CHI_SQUARED: f64 = 12.0;
/// The odds, in nats, by which an exact number must beat a coincidence.
const EVIDENCE: f64 = 2.5;
/// Refits that tidying one formula may take.
const MAX_TRIALS: usize = 24;

impl Finisher<'_, '_> {
    pub fn tidy(&mut self, draft: &mut Draft) {
        // Spare constants go first, since they blur the others.
        self.snap_constants(draft, false);
        self.regroup(draft);
        let inexact = draft.description_length;
        self.snap_constants(draft, true);
        self.regroup(draft);
        draft.description_length = draft.description_length.min(inexact);
    }

    /// The variance of a residual.
    pub fn variance(&self, draft: &Draft, constants: usize) -> f64 {
        draft.error / self.reference.data.sample.rows().saturating_sub(constants).max(1) as f64
    }

    pub fn estimate(&mut self, draft: &Draft) -> Option<Estimate> {
        let mut estimate = Estimate::default();
        self.fitter.fit(&mut draft.tree.clone(), &self.reference.data.sample, Effort::new(0, 0.0))?;
        self.fitter.estimate(&mut estimate);
        Some(estimate)
    }

    fn snap_constants(&mut self, draft: &mut Draft, exact: bool) {
        let mut trials = 0;
        'changed: while let Some(mut estimate) = self.estimate(draft) {
            let variance = self.variance(draft, estimate.values().len()).max(self.reference.floor);
            let mut options: Vec<(f64, usize, f64)> = estimate
                .free()
                .flat_map(|constant| options(&draft.tree, &estimate, constant, variance, exact))
                .collect();
            options.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (_, constant, value) in options {
                trials += 1;
                if trials > MAX_TRIALS {
                    return;
                }
                estimate.fix(constant, value);
                let mut snapped = draft.tree.clone();
                estimate.apply(&mut snapped);
                // An exact number has passed a test of its own, and may take a few more nodes than a constant.
                let allowed = draft.description_length + if exact { 2.0 * EVIDENCE } else { 0.0 };
                let is_better = |new: &Draft| {
                    new.description_length < allowed
                        && new.error < draft.error + 2.0 * MAX_CHI_SQUARED * variance
                        && self.reference.problem.vocabulary.permits(&new.tree)
                };
                if let Some(better) = self.fit(&snapped).filter(is_better) {
                    *draft = better;
                    continue 'changed;
                }
                let Some(fresh) = self.estimate(draft) else { return };
                estimate = fresh;
            }
            return;
        }
    }
}

/// The values that one constant could take instead, each with its merit in nats.
fn options(formula: &Tree, estimate: &Estimate, constant: usize, variance: f64, exact: bool) -> Vec<(f64, usize, f64)> {
    let (value, place) = (estimate.values()[constant], Place::of(formula, estimate.position(constant)));
    let chi_squared = |target| estimate.cost(constant, target) / variance;
    // How unlikely it is that a number picked at random lands this near to a given one.
    let sharpness = 0.5 * (chi_squared(0.0) / std::f64::consts::TAU).ln();
    let mut targets: Vec<(f64, f64)> = place.neutral_values(value).map(|target| (100.0, target)).into();
    if place == Place::Weight {
        targets.push((sharpness - EVIDENCE / 2.0, value.signum()));
    }
    if exact {
        targets.extend(
            Exact::near(value.abs()).map(|exact| (sharpness - exact.cost() - EVIDENCE, exact.value().copysign(value))),
        );
    }
    let mut options: Vec<_> = targets
        .into_iter()
        .filter(|&(_, target)| chi_squared(target) < MAX_CHI_SQUARED)
        .map(|(odds, target)| (odds - chi_squared(target) / 2.0, constant, target))
        .filter(|option| option.0 > 0.0)
        .collect();
    options.sort_by(|a, b| b.0.total_cmp(&a.0));
    options.dedup_by_key(|option| option.2);
    options.truncate(2);
    options
}
