//! Bringing a fitted formula down to the number of constants that it may have.

use parsimon_numeric::fit::{Estimate, Fitter};
use parsimon_tree::Node;

use crate::algebra::Exact;
use crate::problem::snap::Place;

/// The rise in the error, in residual variances, within which a constant may be an exact number, and the rise that
/// dropping it must cost for that to be no coincidence.
const NEAR: f64 = 9.0;
const SHARP: f64 = 1e4;

/// Fixes the constants that cost least to fix, in the formula that `fitter` has just fitted, until `most` are left.
/// Each takes a value at which it vanishes, or an exact number that the data point to.
pub fn ration(formula: &mut [Node], most: usize, variance: f64, fitter: &mut Fitter<f32>, estimate: &mut Estimate) {
    fitter.estimate(estimate);
    while estimate.free().count() > most {
        let options = |constant: usize| {
            let (estimate, value) = (&*estimate, estimate.values()[constant]);
            let place = Place::of(formula, estimate.position(constant));
            let is_sharp = estimate.cost(constant, 0.0) > SHARP * variance;
            let exact = is_sharp.then(|| Exact::near(value.abs())).into_iter().flatten();
            let exact = exact.filter(move |it| estimate.cost(constant, it.value().copysign(value)) < NEAR * variance);
            let plainest = exact.min_by(|a, b| a.cost().total_cmp(&b.cost())).map(|it| it.value().copysign(value));
            let values = place.neutral_values(value).into_iter().chain([value.signum()]).chain(plainest);
            values.map(move |value| (estimate.cost(constant, value), constant, value))
        };
        let cheapest = estimate.free().flat_map(options).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, constant, value)) = cheapest else { break };
        estimate.fix(constant, value);
    }
    estimate.apply(formula);
}
