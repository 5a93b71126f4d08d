//! Points in the box of the data. One run of the kernel on them refutes most formulas of the wrong shape, and their
//! derivatives tell how to move the constants so that it comes right at the least cost.

use parsimon_evolve::stream;
use parsimon_numeric::fit::Estimate;
use parsimon_numeric::{Interval, Machine, Sample};
use parsimon_tree::Node;
use rand::RngExt;

use super::Shape;

/// Each pair of rows is a short step along a monotonic column, of this share of its range.
const PAIRS: usize = 128;
const STEP: f64 = 1.0 / 128.0;
/// A fault of less than this share of the values may be rounding.
const ROUNDING: f32 = 1e-5;
/// The faults that are put right for one linearisation, and by how much more than they need, to leave room for a proof.
const CORRECTIONS: usize = 10;
const MARGIN: f64 = 0.1;

#[derive(Default)]
pub struct Probes {
    sample: Sample<f32>,
    conditions: Vec<Condition>,
}

/// The sum of the formula's values on two rows, each times its weight, is at least `least`.
struct Condition {
    rows: [(usize, f64); 2],
    least: f64,
}

impl Condition {
    fn sum(&self, values: &[f32]) -> f64 {
        self.rows.iter().map(|&(row, weight)| weight * f64::from(values[row])).sum()
    }

    /// Positive if it is broken.
    fn shortfall(&self, values: &[f32]) -> f64 {
        let rounding = f64::from(ROUNDING * values[self.rows[0].0].abs()) * self.rows[0].1.abs();
        self.least - self.sum(values) - rounding
    }
}

impl Probes {
    pub fn new(shape: &Shape) -> Self {
        let Shape { prior, ranges, .. } = shape;
        if !prior.binds_shape() {
            return Self::default();
        }
        let (mut sample, mut rng) = (Sample::new(ranges.len(), 2 * PAIRS), stream(&[]));
        let direction = |pair: usize| prior.monotonic.get(pair % prior.monotonic.len().max(1));
        for (column, range) in ranges.iter().enumerate() {
            let pair = |pair| {
                // Faults are likeliest at the faces of the box.
                let share = rng.random_range(-0.4..1.4f64).clamp(0.0, 1.0);
                let step = if direction(pair).is_some_and(|&(along, _)| along == column) { STEP } else { 0.0 };
                [0.0, step].map(|taken| range.low + (share * (1.0 - step) + taken) * range.width())
            };
            sample.set_input(column, (0..PAIRS).flat_map(pair));
        }
        sample.definitions = prior.definitions.clone();

        let rise = |pair: usize| {
            let weight = direction(pair)?.1 / STEP;
            Some(Condition { rows: [(2 * pair, -weight), (2 * pair + 1, weight)], least: 0.0 })
        };
        let Interval { low, high } = shape.strict_bounds;
        let sides = [(1.0, low), (-1.0, -high)].into_iter().filter(|(_, least)| least.is_finite());
        let bound = |(sign, least)| (0..2 * PAIRS).map(move |row| Condition { rows: [(row, sign), (row, 0.0)], least });
        Self { sample, conditions: (0..PAIRS).filter_map(rise).chain(sides.flat_map(bound)).collect() }
    }

    pub fn refute(&self, formula: &[Node], machine: &mut Machine<f32>) -> bool {
        !self.conditions.is_empty() && self.worst(machine.values(formula, &self.sample)).is_some()
    }

    fn worst(&self, values: &[f32]) -> Option<(&Condition, f64)> {
        let shortfalls = self.conditions.iter().map(|condition| (condition, condition.shortfall(values)));
        shortfalls.filter(|&(_, shortfall)| shortfall > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Moves the constants until the linearised formula passes, each time the way that their covariance in `estimate`
    /// makes cheapest. Gives up once that would raise the error by more than is `affordable`.
    pub fn correct(
        &self,
        formula: &mut [Node],
        estimate: &Estimate,
        mut affordable: f64,
        machine: &mut Machine<f32>,
    ) -> Option<()> {
        let count = estimate.values().len();
        machine.differentiate(formula, &self.sample, None);
        let outputs = &*machine.run(&self.sample, 0..self.sample.rows());
        // The targets are zero, so a residual is minus the value.
        let mut values: Vec<f32> = outputs[count].iter().map(|residual| -residual).collect();
        let mut margin = None;
        for _ in 0..CORRECTIONS {
            let Some((condition, shortfall)) = self.worst(&values) else { break };
            let gradient: Vec<f64> = (0..count).map(|constant| condition.sum(&outputs[constant])).collect();
            let move_of =
                |constant| (0..count).map(|other| estimate.covariance(constant, other) * gradient[other]).sum();
            let moves: Vec<f64> = (0..count).map(move_of).collect();
            let variance: f64 = moves.iter().zip(&gradient).map(|(moved, slope)| moved * slope).sum();
            let needed = condition.least - condition.sum(&values) + *margin.get_or_insert(MARGIN * shortfall);
            affordable -= needed * needed / variance;
            if !(variance > 0.0 && affordable >= 0.0) {
                return None;
            }
            for (constant, step) in moves.iter().map(|moved| moved * needed / variance).enumerate() {
                formula[estimate.position(constant)].value += step;
                values.iter_mut().zip(&outputs[constant]).for_each(|(value, slope)| *value += step as f32 * slope);
            }
        }
        formula.iter().all(|node| node.value.is_finite()).then_some(())
    }
}
