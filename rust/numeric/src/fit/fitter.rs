//! Levenberg-Marquardt with variable projection (Golub and Pereyra 1973, in Kaufman's form).
//!
//! Each pass over the rows sums the normal equations at the current constants. The weights are then solved exactly,
//! and a damped step is taken in the inner constants alone. The Jacobian is never stored.
//! Under another loss than squares, each pass reweighs the rows, and the weights take several passes to settle.

use parsimon_tree::Node;

use super::roles::{self, Entry, Role};
use super::{Equations, Estimate};
use crate::{Machine, Real, Sample, constants};

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The most steps in the inner constants. Weights are solved even with none.
    pub steps: usize,
    /// Stop when a step promises less than this share of the error.
    pub tolerance: f64,
    /// Give up when the error does not promise to fall below this.
    pub bar: f64,
}

impl Effort {
    pub const fn new(steps: usize, tolerance: f64) -> Self {
        Self { steps, tolerance, bar: f64::INFINITY }
    }
}

#[derive(Default)]
pub struct Fitter<T> {
    pub machine: Machine<T>,
    roles: Vec<Role>,
    positions: Vec<usize>,
    /// The best constants so far, and the equations there with the weights swept.
    best: Vec<f64>,
    at_best: Equations,
    trial: Equations,
    /// The constants before the weights' latest step.
    before: Vec<f64>,
}

impl<T: Real> Fitter<T> {
    /// Moves the free constants to a local optimum, and returns the [error](Machine::error) there.
    /// Returns `None` if the formula is not finite on every row, or does not promise to clear the bar.
    pub fn fit(&mut self, formula: &mut [Node], sample: &Sample<T>, effort: Effort) -> Option<f64> {
        roles::assign(formula, &mut self.roles);
        self.positions.clear();
        self.positions.extend(constants(formula));
        self.machine.differentiate(formula, sample, None);
        let mut error = self.solve_weights(formula, sample, effort)?;
        self.keep(formula);

        let (mut damping, mut bold) = (1e-4, true);
        let steps = if self.roles.iter().all(|&role| role == Role::Weight) { 0 } else { effort.steps };
        for _ in 0..steps {
            let promised = error - self.plan_step(damping);
            // The linear model can fall short of the true gain, so the bar allows for half as much again. Far from the
            // optimum it says little about the end, so a fit that is still falling fast goes on.
            let is_hopeless = error - 1.5 * promised > effort.bar && promised < 0.7 * error;
            if promised.is_nan() || promised <= effort.tolerance * error || is_hopeless || error < sample.loss.enough()
            {
                break;
            }
            self.take_step(formula, bold);
            match self.solve_weights(formula, sample, effort).filter(|&reached| reached < error) {
                Some(reached) => {
                    damping *= if error - reached > 0.25 * promised { 0.2 } else { 2.0 };
                    error = reached;
                    self.keep(formula);
                }
                None => (damping, bold) = ((damping * 10.0).max(0.01), false),
            }
        }
        self.positions.iter().zip(&self.best).for_each(|(&position, &value)| formula[position].value = value);
        // What the equations predict can be spoilt by rounding, so the result is measured.
        (error <= effort.bar).then(|| self.machine.error(formula, sample)).filter(|error| error.is_finite())
    }

    /// The constants and their covariance after a [`fit`](Self::fit) that returned an error.
    pub fn estimate(&mut self, estimate: &mut Estimate) {
        self.plan_step(0.0);
        estimate.equations.copy_from(&self.trial);
        estimate.values.clone_from(&self.best);
        estimate.positions.clone_from(&self.positions);
        estimate.fixed.clear();
        estimate.fixed.resize(self.best.len(), false);
    }

    fn keep(&mut self, formula: &[Node]) {
        self.best.clear();
        self.best.extend(self.positions.iter().map(|&position| formula[position].value));
        std::mem::swap(&mut self.at_best, &mut self.trial);
    }

    /// Leaves a step from the best constants in `trial`, and returns the error that it predicts.
    fn plan_step(&mut self, damping: f64) -> f64 {
        self.trial.copy_from(&self.at_best);
        let inner = (0..self.roles.len()).filter(|&constant| self.roles[constant] != Role::Weight);
        inner.clone().for_each(|constant| self.trial.damp(constant, damping));
        inner.for_each(|constant| self.trial.sweep(constant));
        self.trial.error()
    }

    /// Applies the planned step to the best constants.
    ///
    /// In w*(x + c) the model is linear in w and w*c, so a `bold` step reads the plan in those terms: it is then
    /// exact, and can cross from a large c to a large negative one. A divisor likewise moves as its reciprocal.
    fn take_step(&self, formula: &mut [Node], bold: bool) {
        for (constant, &position) in self.positions.iter().enumerate() {
            let (value, step) = (self.best[constant], self.trial.solution(constant));
            formula[position].value = match self.roles[constant] {
                Role::Inner { weight: Some(weight), entry: Entry::Linear } if bold => {
                    value + step / (1.0 + self.trial.solution(weight) / self.best[weight])
                }
                Role::Inner { entry: Entry::Divisor, .. } if bold => value / (1.0 - step / value),
                _ => value + step,
            };
        }
    }

    /// Sets the weights to their optimum, leaves the equations there in `trial`, and returns the error.
    fn solve_weights(&mut self, formula: &mut [Node], sample: &Sample<T>, effort: Effort) -> Option<f64> {
        const MAX_PASSES: usize = 4;
        if !sample.loss.is_quadratic() {
            return self.descend_weights(formula, sample, effort);
        }
        for _ in 0..MAX_PASSES {
            let before = self.sum_equations(formula, sample)?;
            // When nearly all of the error cancels, what remains is rounding: pass again from the new weights.
            if self.step_weights(formula) && self.trial.error() >= T::EPSILON.sqrt() * before {
                break;
            }
        }
        Some(self.trial.error().max(0.0)).filter(|error| error.is_finite())
    }

    /// The same by Newton's method, which backs off from a step that raises the error.
    fn descend_weights(&mut self, formula: &mut [Node], sample: &Sample<T>, effort: Effort) -> Option<f64> {
        let mut error = self.sum_equations(formula, sample)?;
        if error > sample.loss.plateau() * sample.rows() as f64 {
            let weights = self.positions.iter().zip(&self.roles).filter(|(_, role)| **role == Role::Weight);
            weights.for_each(|(&position, _)| formula[position].value *= 1e-3 * sample.rows() as f64 / error);
            error = self.sum_equations(formula, sample)?;
        }
        for _ in 0..2 + 2 * effort.steps {
            if error <= sample.loss.enough() {
                break;
            }
            self.before.clear();
            self.before.extend(self.positions.iter().map(|&position| formula[position].value));
            let is_current = self.step_weights(formula);
            let promised = error - self.trial.error();
            let is_hopeless = promised < 0.1 * error && error - 4.0 * promised > effort.bar;
            if is_current && (promised <= 2.0 * effort.tolerance * error || is_hopeless) {
                return Some(error - promised);
            }
            let stride = if promised < 0.03 * error { sample.loss.stride() } else { 1.0 };
            let (kept, reached) = [stride, 0.25, 0.25, 0.0].into_iter().find_map(|kept| {
                self.scale_step(formula, kept);
                Some((kept, self.sum_equations(formula, sample).filter(|&reached| reached <= error)?))
            })?;
            error = reached;
            if kept == 0.0 {
                break;
            }
        }
        self.sweep_weights();
        Some(error)
    }

    /// Keeps so much of the weights' latest step.
    fn scale_step(&self, formula: &mut [Node], kept: f64) {
        for (&position, &before) in self.positions.iter().zip(&self.before) {
            let value = &mut formula[position].value;
            *value = if kept == 0.0 { before } else { before + kept * (*value - before) };
        }
    }

    fn sweep_weights(&mut self) {
        let weights = (0..self.roles.len()).filter(|&constant| self.roles[constant] == Role::Weight);
        weights.for_each(|constant| self.trial.sweep(constant));
    }

    /// Moves the weights as the equations in `trial` say, and tells whether those could be brought up to date.
    fn step_weights(&mut self, formula: &mut [Node]) -> bool {
        self.sweep_weights();
        let mut is_current = true;
        for (constant, &role) in self.roles.iter().enumerate() {
            if let Role::Inner { weight: Some(weight), .. } = role {
                match 1.0 + self.trial.solution(weight) / formula[self.positions[weight]].value {
                    growth if growth.is_finite() => self.trial.rescale(constant, growth),
                    _ => is_current = false,
                }
            }
        }
        for constant in (0..self.roles.len()).filter(|&constant| self.roles[constant] == Role::Weight) {
            formula[self.positions[constant]].value += self.trial.solution(constant);
            self.trial.set_solution(constant, 0.0);
        }
        is_current
    }

    fn sum_equations(&mut self, formula: &[Node], sample: &Sample<T>) -> Option<f64> {
        self.machine.update_constants(formula);
        self.trial.sum(self.roles.len(), &mut self.machine, sample)
    }
}
