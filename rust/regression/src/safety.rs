//! Whether a formula stays tame between and just beyond the training points.

use std::f64::consts::TAU;

use parsimon_evolve::stream;
use parsimon_numeric::{Bounds, Interval, Machine, Op, Sample, Token};
use parsimon_tree::Node;
use rand::RngExt;

use crate::guided::terms;

const PROBES: usize = 256;
/// How far beyond the data a formula should hold, as a share of each column's range.
const MARGIN: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Risk {
    None,
    /// It may have a pole just outside the box that the data span, or it leaves the target's range by far.
    Nearby,
    /// It may have a pole inside that box.
    Inside,
}

pub struct Safety {
    ranges: Vec<Interval>,
    widened: Vec<Interval>,
    /// Points on lines through pairs of rows, each pushed a little aside.
    probes: Sample<f32>,
    /// The target's range, with as much again on each side.
    plausible: Interval,
}

impl Safety {
    pub fn new(sample: &Sample<f32>, ranges: &[Interval]) -> Self {
        // A column that keeps its sign is taken to keep it beyond the data too.
        let widen = |range: &Interval| Interval {
            low: (range.low - MARGIN * range.width()).max(if range.low >= 0.0 { range.low / 2.0 } else { f64::MIN }),
            high: (range.high + MARGIN * range.width()).min(if range.high <= 0.0 {
                range.high / 2.0
            } else {
                f64::MAX
            }),
        };
        let widened: Vec<Interval> = ranges.iter().map(widen).collect();
        let mut rng = stream(&[]);
        let mut line =
            || (rng.random_range(0..sample.rows()), rng.random_range(0..sample.rows()), rng.random_range(-0.3..0.7));
        let lines: Vec<(usize, usize, f64)> = (0..PROBES).map(|_| line()).collect();
        let mut probes = Sample::new(sample.inputs(), PROBES);
        for (column, range) in widened.iter().enumerate() {
            let values = sample.input(column);
            let probe = |&(from, to, along): &(usize, usize, f64)| {
                let (from, to) = (f64::from(values[from]), f64::from(values[to]));
                (from + (along + rng.random_range(-MARGIN..MARGIN)) * (to - from)).clamp(range.low, range.high)
            };
            probes.set_input(column, lines.iter().map(probe));
        }
        let target = Interval::hull(sample.target().iter().map(|&y| y.into()));
        let plausible = Interval { low: target.low - target.width(), high: target.high + target.width() };
        Self { ranges: ranges.to_vec(), widened, probes, plausible }
    }

    /// The risk, and the nats that two other faults cost. A wave with many cycles across the data can pass through any
    /// few points, as a hash of its argument would. Huge terms that cancel need many digits, and mean nothing.
    pub fn assess(&self, formula: &[Node], bounds: &mut Bounds, machine: &mut Machine<f32>) -> (Risk, f64) {
        let intervals = bounds.measure(formula, &self.widened);
        let waves = formula
            .iter()
            .zip(&intervals[1..])
            .filter(|(node, _)| matches!(Token::of(node), Token::Call(Op::Sin | Op::Cos)));
        let cycles = waves.map(|(_, argument)| argument.width() / TAU).filter(|cycles| cycles.is_finite());
        let ripples: f64 = cycles.map(|cycles| 3.0 * cycles.max(1.0).ln()).sum();
        let least_size = |term: usize| intervals[term].low.max(-intervals[term].high);
        let large = 10.0 * self.plausible.high.max(-self.plausible.low);
        let cancellation: f64 = terms(formula).map(|term| 2.0 * (least_size(term) / large).max(1.0).ln()).sum();
        (self.risk(formula, intervals[0], bounds, machine), (ripples + cancellation).min(1e3))
    }

    fn risk(&self, formula: &[Node], reach: Interval, bounds: &mut Bounds, machine: &mut Machine<f32>) -> Risk {
        if !reach.is_finite() {
            return if bounds.measure(formula, &self.ranges)[0].is_finite() { Risk::Nearby } else { Risk::Inside };
        }
        // Intervals overestimate, so a wide one is checked on points.
        let is_tame = self.plausible.contains(reach.low) && self.plausible.contains(reach.high)
            || machine.values(formula, &self.probes).iter().all(|&value| self.plausible.contains(value.into()));
        if is_tame { Risk::None } else { Risk::Nearby }
    }
}
