//! Whether a formula stays tame between and just beyond the training points.

use std::f64::consts::TAU;

use parsimon_evolve::stream;
use parsimon_numeric::{Bounds, Interval, LossKind, Machine, Op, Sample, Token};
use parsimon_tree::{Node, subtree};
use rand::RngExt;

use crate::algebra::terms;
use crate::evidence::description::is_linear;
use crate::evidence::likelihood::reach;

const PROBES: usize = 512;
/// How far beyond the data a formula should hold, as a share of each column's range.
const MARGIN: f64 = 0.1;
/// A formula whose interval is this many times the target's range counts as having a pole.
const PEAK: f64 = 100.0;
/// A formula that leaves less than this share of the variance unexplained earns trust beyond the data.
pub const LAWLIKE: f64 = 0.02;

/// Stands for the target's range when formulas give log-odds, which do no harm by being large.
const LOG_ODDS: Interval = Interval { low: -1e4, high: 1e4 };

/// On data as noisy as this, a formula has to beat the linear ones by so many nats: its curves may not hold for rows
/// that lie far out, and it is the winner of a far larger search.
const NOISY: f64 = 0.2;
const CURVATURE: f64 = 4.0;

pub struct Safety {
    ranges: Vec<Interval>,
    widened: Vec<Interval>,
    /// Training rows with some of their values taken from other rows, or from anywhere in the widened ranges.
    probes: Sample<f32>,
    target: Interval,
}

/// What counts against a formula, besides its length and its error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hazards {
    /// Whether a pole may lie in the box that the data span, and whether in the widened one.
    pole_inside: bool,
    pole_nearby: bool,
    /// The mean square of how far the probes' values lie outside the target's range, in widths of that range, beyond the
    /// first 0.4.
    overshoot: f64,
    is_curved: bool,
    /// In nats.
    flaws: f64,
}

/// From 0 for an exact formula to 1 for one that leaves a `share` of the variance unexplained as empirical ones do.
pub fn doubt(share: f64) -> f64 {
    (share / LAWLIKE).min(1.0)
}

impl Hazards {
    /// The nats that they add to the description of a formula that leaves this `share` unexplained on so many `rows`.
    /// They are finite, so that the data can still demand a pole.
    pub fn cost(self, share: f64, rows: f64) -> f64 {
        let doubt = doubt(share);
        let poles = f64::from(self.pole_nearby) * (8.0 + doubt * 0.1 * rows)
            + f64::from(self.pole_inside) * (4.0 + doubt * 0.1 * rows);
        let overshoot = (100.0 * self.overshoot).ln_1p();
        poles
            + f64::from(self.is_curved) * (share / NOISY).min(1.0) * CURVATURE
            + self.flaws
            + doubt * overshoot * (4.0 + 0.02 * rows)
    }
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
        let origins: Vec<(usize, f64)> =
            (0..PROBES).map(|_| (rng.random_range(0..sample.rows()), rng.random_range(0.2..1.0))).collect();
        let mut probes = Sample::new(sample.inputs(), PROBES);
        for (column, range) in widened.iter().enumerate() {
            let values = sample.input(column);
            let probe = |&(row, chance): &(usize, f64)| match rng.random::<f64>() / chance {
                1.0.. => values[row].into(),
                0.4.. => values[rng.random_range(0..values.len())].into(),
                _ => range.low + range.width() * rng.random_range(-0.1..1.1f64).clamp(0.0, 1.0),
            };
            probes.set_input(column, origins.iter().map(probe));
        }
        let targets: Vec<f64> = sample.target().iter().map(|&y| y.into()).collect();
        Self {
            ranges: ranges.to_vec(),
            widened,
            probes,
            target: match sample.loss.kind() {
                LossKind::Logistic => LOG_ODDS,
                // Wild targets are no reason to let a formula run wild.
                _ if sample.loss.is_tempered() => reach(&targets).map_or(Interval::hull(targets), |(_, tame)| tame),
                _ => Interval::hull(targets),
            },
        }
    }

    pub fn assess(&self, formula: &[Node], bounds: &mut Bounds, machine: &mut Machine<f32>) -> Hazards {
        if is_linear(formula) {
            return Hazards::default();
        }
        // A peak too narrow for the probes to meet is as bad as a pole.
        let has_pole = |reach: Interval| !reach.is_finite() || reach.width() > PEAK * self.target.width();
        let intervals = bounds.measure(formula, &self.widened);
        let (flaws, pole_nearby) = (self.flaws(formula, intervals), has_pole(intervals[0]));
        let pole_inside = pole_nearby && has_pole(bounds.measure(formula, &self.ranges)[0]);

        let (middle, width) =
            ((self.target.low + self.target.high) as f32 / 2.0, self.target.width().max(1e-30) as f32);
        let excess = |value: &f32| {
            if value.is_nan() { 100.0 } else { ((value - middle).abs() / width - 0.9).clamp(0.0, 100.0) }
        };
        let overshoot: f32 = machine.values(formula, &self.probes).iter().map(|value| excess(value).powi(2)).sum();
        Hazards { pole_inside, pole_nearby, overshoot: f64::from(overshoot) / PROBES as f64, is_curved: true, flaws }
    }

    /// A wave with many cycles across the data can pass through any few points, as a hash of its argument would.
    /// Huge terms that cancel need many digits, and mean nothing. A power of columns that are counted from a far origin
    /// stands in for any gentle curve.
    fn flaws(&self, formula: &[Node], intervals: &[Interval]) -> f64 {
        let waves = formula
            .iter()
            .zip(&intervals[1..])
            .filter(|(node, _)| matches!(Token::of(node), Token::Call(Op::Sin | Op::Cos)));
        let cycles = waves.map(|(_, argument)| argument.width() / TAU).filter(|cycles| cycles.is_finite());
        let large = 20.0 * self.target.high.max(-self.target.low).max(1e-30);
        let sizes = terms(formula).map(|term| intervals[term].low.max(-intervals[term].high) / large);
        let excess = |ratio: f64| if ratio > 1.0 { ratio.ln().min(100.0) } else { 0.0 };
        let is_far_power = |&base: &usize| {
            let (line, Interval { low, high }) = (subtree(formula, base), intervals[base]);
            Token::of(&formula[base - 1]) == Token::Call(Op::Pow)
                && line.len() > 1
                && intervals[base].width() < low.max(-high)
                && is_linear(line)
                && terms(line).any(|term| Token::of(&line[term]).number().is_some())
        };
        let far_powers = (1..formula.len()).filter(is_far_power).count() as f64;
        3.0 * cycles.map(excess).sum::<f64>() + 2.0 * (sizes.map(excess).sum::<f64>() + far_powers)
    }
}
