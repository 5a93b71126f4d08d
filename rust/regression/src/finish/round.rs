//! Rounding constants to the digits that matter. The rounded formula is the model.

use parsimon_numeric::fit::Estimate;

use super::polish::{Draft, Finisher};

/// What rounding one constant may cost, in residual variances: a third of a standard error.
pub const ALLOWANCE: f64 = 0.1;
const MIN_DIGITS: usize = 2;

impl Finisher<'_, '_> {
    pub fn round(&mut self, draft: &mut Draft) {
        // Fitting may have turned a constant's sign, which would print as a - -2.0*b.
        let signed = self.simplify(&draft.tree);
        if signed.len() <= draft.tree.len() {
            draft.tree = signed;
        }
        let data = &self.reference.data;
        let mut allowance = None;
        for _ in 0..4 {
            let Some(mut estimate) = self.estimate(draft) else { return };
            let count = estimate.values().len();
            let variance =
                data.likelihood.spread(draft.error, self.freedom(&estimate).max(100)).max(data.likelihood.grain);
            let allowed = *allowance.insert(allowance.map_or(ALLOWANCE * variance, |last: f64| last / 100.0));
            round_constants(&mut estimate, allowed);
            let mut rounded = draft.tree.clone();
            estimate.apply(&mut rounded);
            let error = self.fitter.machine.error(&rounded, &data.sample);
            if error <= draft.error + 2.0 * ALLOWANCE * variance * count as f64 {
                (draft.tree, draft.error) = (rounded, error);
                return;
            }
        }
    }
}

/// Rounds one constant after another, each at a cost within `allowed`, and lets the rest make up for it, so that
/// correlated constants need few digits too. The loosest go first, while there are still others to make up for them.
pub fn round_constants(estimate: &mut Estimate, allowed: f64) {
    while let Some(constant) = estimate.free().min_by(|&a, &b| estimate.cost(a, 0.0).total_cmp(&estimate.cost(b, 0.0)))
    {
        let value = estimate.values()[constant];
        let mut roundings = (MIN_DIGITS..17).filter_map(|digits| format!("{value:.*e}", digits - 1).parse().ok());
        let rounded = roundings.find(|&rounded| estimate.cost(constant, rounded) <= allowed);
        estimate.fix(constant, rounded.unwrap_or(value));
    }
}
