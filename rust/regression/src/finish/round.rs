//! Rounding constants to the digits that matter. The rounded formula is the model.

use parsimon_numeric::constants;
use parsimon_numeric::fit::Estimate;
use parsimon_tree::Tree;

use super::polish::{Draft, Finisher};

/// What rounding one constant may cost, in residual variances: a third of a standard error.
pub const ALLOWANCE: f64 = 0.1;
const MIN_DIGITS: usize = 2;

impl Finisher<'_, '_> {
    pub fn round(&mut self, draft: &mut Draft) {
        // Fitting may have turned a constant's sign, which would print as a - -2.0*b.
        if let Some(signed) = self.simplify(&draft.tree)
            && signed.len() <= draft.tree.len()
            && self.reference.allows_change(&draft.tree, &signed, &mut self.workspace.algebra)
        {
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
            if self.adopt(draft, rounded, 2.0 * ALLOWANCE * variance * count as f64) {
                return;
            }
        }
        // The best constants may lack the shape. Those that have it are then rounded where they stand.
        let allowed = 2.0 * ALLOWANCE * data.likelihood.variance(draft.error, data.sample.rows());
        for digits in (MIN_DIGITS..10).filter(|_| self.reference.problem.prior.binds_shape()) {
            let mut rounded = draft.tree.clone();
            constants(&draft.tree).for_each(|index| rounded[index].value = to_digits(rounded[index].value, digits));
            if self.adopt(draft, rounded, allowed) {
                return;
            }
        }
    }

    /// Takes the `rounded` formula if it meets the knowledge, and raises the error by no more than is `allowed`.
    fn adopt(&mut self, draft: &mut Draft, rounded: Tree, allowed: f64) -> bool {
        let error = self.fitter.machine.error(&rounded, &self.reference.data.sample);
        let is_adopted = error <= draft.error + allowed
            && self.reference.allows_change(&draft.tree, &rounded, &mut self.workspace.algebra);
        if is_adopted {
            (draft.tree, draft.error) = (rounded, error);
        }
        is_adopted
    }
}

fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// Rounds one constant after another, each at a cost within `allowed`, and lets the rest make up for it, so that
/// correlated constants need few digits too. The loosest go first, while there are still others to make up for them.
pub fn round_constants(estimate: &mut Estimate, allowed: f64) {
    while let Some(constant) = estimate.free().min_by(|&a, &b| estimate.cost(a, 0.0).total_cmp(&estimate.cost(b, 0.0)))
    {
        let value = estimate.values()[constant];
        let mut roundings = (MIN_DIGITS..17).map(|digits| to_digits(value, digits));
        let rounded = roundings.find(|&rounded| estimate.cost(constant, rounded) <= allowed);
        estimate.fix(constant, rounded.unwrap_or(value));
    }
}
