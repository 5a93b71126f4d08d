//! Lines across the box of the data. One run of the kernel along them refutes most formulas of the wrong shape.

use parsimon_evolve::stream;
use parsimon_numeric::{Interval, Machine, Sample};
use parsimon_tree::Node;
use rand::RngExt;

use super::Shape;

const LINES: usize = 16;
const POINTS: usize = 16;
/// A fall by less than this share of the values may be rounding.
const ROUNDING: f32 = 1e-3;

#[derive(Default)]
pub struct Probes {
    sample: Sample<f32>,
    /// Of each line: 1 if a formula must rise along it, -1 if it must fall, and 0 if it may do either.
    signs: Vec<f32>,
    bounds: Interval,
}

impl Probes {
    pub fn new(shape: &Shape) -> Self {
        if !shape.prior.binds_shape() {
            return Self::default();
        }
        let (mut sample, mut rng) = (Sample::new(shape.ranges.len(), LINES * POINTS), stream(&[]));
        let direction = |line: usize| shape.prior.monotonic.get(line % shape.prior.monotonic.len().max(1));
        sample.definitions = shape.prior.definitions.clone();
        for (column, range) in shape.ranges.iter().enumerate() {
            let mut share = 0.0;
            let value = |row: usize| {
                share = match (direction(row / POINTS), row % POINTS) {
                    (Some(&(along, _)), point) if along == column => point as f64 / (POINTS - 1) as f64,
                    (Some(_), 1..) => share,
                    // Faults are likeliest at the faces of the box.
                    _ => rng.random_range(-0.5..1.5f64).clamp(0.0, 1.0),
                };
                range.low + share * range.width()
            };
            sample.set_input(column, (0..LINES * POINTS).map(value));
        }
        let signs = (0..LINES).map(|line| direction(line).map_or(0.0, |&(_, sign)| sign as f32)).collect();
        Self { sample, signs, bounds: if shape.can_clip { Interval::ALL } else { shape.bounds } }
    }

    pub fn refute(&self, formula: &[Node], machine: &mut Machine<f32>) -> bool {
        let is_wrong = |(line, sign): (&[f32], &f32)| {
            let slack = ROUNDING * line.iter().fold(0.0, |largest: f32, value| largest.max(value.abs()));
            let bounds = self.bounds + Interval { low: (-slack).into(), high: slack.into() };
            line.windows(2).any(|pair| sign * (pair[0] - pair[1]) > slack)
                || line.iter().any(|&value| !bounds.contains(value.into()))
        };
        !self.signs.is_empty() && machine.values(formula, &self.sample).chunks(POINTS).zip(&self.signs).any(is_wrong)
    }
}
