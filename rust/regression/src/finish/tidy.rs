//! Making a formula what a textbook would print: no spare constant, and exact numbers where the data support them.

use std::f64::consts::TAU;

use parsimon_numeric::fit::{Effort, Estimate};
use parsimon_tree::Tree;

use super::polish::{Draft, Finisher};
use crate::algebra::Exact;
use crate::problem::snap::Place;

/// A constant is never moved by more than this many variances.
pub const MAX_CHI_SQUARED: f64 = 12.0;
/// The odds, in nats, by which an exact number must beat a coincidence.
const EVIDENCE: f64 = 2.5;
/// Refits that one pass over one formula may take.
const MAX_TRIALS: usize = 24;

/// The values that a pass offers to constants.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// Those at which a constant vanishes. The change must shorten the description.
    Neutral,
    /// Exact numbers. They pass a test of their own, and may then take a few more nodes than a constant did.
    Exact,
}

struct Proposal {
    /// In nats.
    merit: f64,
    constant: usize,
    value: f64,
}

impl Finisher<'_, '_> {
    pub fn tidy(&mut self, draft: &mut Draft) {
        let untidied = draft.tree.clone();
        // Spare constants go first, since they blur the others. Each pass can open the way for the other.
        for pass in [Pass::Neutral, Pass::Exact, Pass::Neutral] {
            let mut trials = 0..MAX_TRIALS;
            while let Some(better) = self.snap_one(draft, pass, &mut trials) {
                *draft =
                    Draft { description_length: better.description_length.min(draft.description_length), ..better };
            }
            self.regroup(draft);
        }
        draft.untidied = Some(untidied).filter(|untidied| *untidied != draft.tree);
    }

    /// The rows that are left to judge the noise on.
    pub fn freedom(&self, estimate: &Estimate) -> usize {
        self.reference.data.sample.rows().saturating_sub(estimate.values().len()).max(1)
    }

    pub fn estimate(&mut self, draft: &Draft) -> Option<Estimate> {
        let mut estimate = Estimate::default();
        self.fitter.fit(&mut draft.tree.clone(), &self.reference.data.sample, Effort::new(0, 0.0))?;
        self.fitter.estimate(&mut estimate);
        Some(estimate)
    }

    /// The first of the proposals, best first, that a refit bears out.
    fn snap_one(&mut self, draft: &Draft, pass: Pass, trials: impl Iterator) -> Option<Draft> {
        let estimate = self.estimate(draft)?;
        let variance = self.reference.data.likelihood.variance(draft.error, self.freedom(&estimate));
        let propose = |constant| proposals(&draft.tree, &estimate, constant, variance, pass);
        let mut proposals: Vec<Proposal> = estimate.free().flat_map(propose).collect();
        proposals.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        let allowed = draft.description_length + if pass == Pass::Exact { 2.0 * EVIDENCE } else { 0.0 };
        proposals.into_iter().zip(trials).find_map(|(Proposal { constant, value, .. }, _)| {
            let (mut estimate, mut snapped) = (estimate.clone(), draft.tree.clone());
            estimate.fix(constant, value);
            estimate.apply(&mut snapped);
            self.fit(&snapped).filter(|new| {
                new.description_length < allowed
                    && new.error < draft.error + 2.0 * MAX_CHI_SQUARED * variance
                    && self.reference.problem.permits(&new.tree)
            })
        })
    }
}

/// The best two values that one constant could take instead.
fn proposals(formula: &Tree, estimate: &Estimate, constant: usize, variance: f64, pass: Pass) -> Vec<Proposal> {
    let (value, place) = (estimate.values()[constant], Place::of(formula, estimate.position(constant)));
    let chi_squared = |target| estimate.cost(constant, target) / variance;
    // How unlikely it is that a number picked at random lands this near to a given one.
    let sharpness = 0.5 * (chi_squared(0.0) / TAU).ln();
    let odds: Vec<(f64, f64)> = match pass {
        Pass::Neutral => {
            let unit = (place == Place::Weight).then_some((sharpness - EVIDENCE / 2.0, value.signum()));
            place.neutral_values(value).into_iter().map(|target| (MAX_CHI_SQUARED, target)).chain(unit).collect()
        }
        Pass::Exact => Exact::near(value.abs())
            .map(|exact| (sharpness - exact.cost() - EVIDENCE, exact.value().copysign(value)))
            .collect(),
    };
    let near = odds.into_iter().filter(|&(_, target)| chi_squared(target) < MAX_CHI_SQUARED);
    let proposals = near.map(|(odds, value)| Proposal { merit: odds - chi_squared(value) / 2.0, constant, value });
    let mut proposals: Vec<Proposal> = proposals.filter(|proposal| proposal.merit > 0.0).collect();
    proposals.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    proposals.dedup_by_key(|proposal| proposal.value);
    proposals.truncate(2);
    proposals
}
