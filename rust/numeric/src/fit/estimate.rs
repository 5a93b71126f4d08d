//! Fitted constants with their covariance, which predicts what it costs to fix one without fitting again.

use parsimon_tree::Node;

use super::Equations;
use crate::constants;

#[derive(Clone, Debug, Default)]
pub struct Estimate {
    pub(super) values: Vec<f64>,
    pub(super) positions: Vec<usize>,
    /// Fully swept, at the optimum.
    pub(super) equations: Equations,
    pub(super) fixed: Vec<bool>,
}

impl Estimate {
    /// Takes one Gauss-Newton step from the constants of `formula`, at which `equations` were summed.
    pub fn after_step(formula: &[Node], mut equations: Equations) -> Self {
        let positions: Vec<usize> = constants(formula).collect();
        (0..positions.len()).for_each(|constant| equations.sweep(constant));
        let step = |(constant, &position): (usize, &usize)| formula[position].value + equations.solution(constant);
        let values = positions.iter().enumerate().map(step).collect();
        Self { values, fixed: vec![false; positions.len()], positions, equations }
    }

    /// In reading order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Where a constant stands in the formula.
    pub fn position(&self, constant: usize) -> usize {
        self.positions[constant]
    }

    /// Copies the values into the formula that was fitted.
    pub fn apply(&self, formula: &mut [Node]) {
        self.positions.iter().zip(&self.values).for_each(|(&position, &value)| formula[position].value = value);
    }

    /// The constants that have not been fixed.
    pub fn free(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.values.len()).filter(|&constant| !self.fixed[constant])
    }

    /// The covariance of two constants, for residuals of variance 1.
    pub fn covariance(&self, first: usize, second: usize) -> f64 {
        -self.equations.row(first)[second]
    }

    /// The rise in the sum of squares if `constant` is held at `value` and the other free ones adapt.
    pub fn cost(&self, constant: usize, value: f64) -> f64 {
        (self.values[constant] - value).powi(2) / self.equations.variance(constant).max(f64::MIN_POSITIVE)
    }

    /// Holds `constant` at `value`, and moves the other free ones to their new optimum.
    pub fn fix(&mut self, constant: usize, value: f64) {
        let pivot = -self.equations.variance(constant).max(f64::MIN_POSITIVE);
        let shift = (self.values[constant] - value) / pivot;
        self.fixed[constant] = true;
        for other in (0..self.values.len()).filter(|&other| !self.fixed[other]) {
            self.values[other] -= self.equations.row(constant)[other] * shift;
        }
        self.values[constant] = value;
        self.equations.eliminate(constant, pivot);
    }
}
