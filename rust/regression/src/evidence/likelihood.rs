//! What an error on a sample is worth as evidence.
//!
//! The search and the choice reason about Gaussian noise of unknown size, whose likelihood depends on the share of the
//! variance that a formula leaves unexplained. Under any other loss, an error counts as the share that is as likely.

use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::{Interval, Loss, LossKind, Machine, Real, Sample, Token};

/// A residual is wild if it is this many times the width of the middle three quarters of the targets.
const WILD: f64 = 4.0;

#[derive(Clone, Copy)]
enum Noise {
    /// Of unknown size. The error counts as a sum of the residuals to this power.
    Estimated { order: f64 },
    /// The error is the negative log-likelihood itself. Less than `enough` of it is no gain.
    Known { rows: f64, enough: f64 },
}

#[derive(Clone, Copy)]
pub struct Likelihood {
    /// The best constant, and its error.
    pub constant: f64,
    pub total: f64,
    /// The sum of the squares of the scaled targets.
    pub energy: f64,
    /// The error of a fit that is exact, as far as the data and the sample's precision can tell.
    pub floor: f64,
    /// The error of rounding alone.
    pub grain: f64,
    noise: Noise,
}

impl Likelihood {
    /// For fits in `T`, to targets with this relative `precision`.
    pub fn new<T: Real>(loss: &Loss, targets: &[f64], scales: Option<&[f64]>, precision: f64) -> Self {
        let scales = || (0..targets.len()).map(|row| scales.map_or(1.0, |scales| scales[row]));
        let squares = |centre: f64| scales().zip(targets).map(|(scale, y)| (scale * (y - centre)).powi(2)).sum::<f64>();
        let heaviest = scales().fold(0.0, f64::max);
        let weights = scales().map(|scale| (scale / heaviest).powi(2));
        let offsets = weights.clone().zip(targets).map(|(weight, y)| weight * (y - targets[0]));
        let mean = targets[0] + offsets.sum::<f64>() / weights.sum::<f64>();

        let (total, energy) = (squares(mean), squares(0.0));
        let grain = (1e-30 * energy).max(f64::MIN_POSITIVE);
        let floor = match T::EPSILON > f64::EPSILON {
            true => 2e-12 * energy,
            false => (precision.powi(2) * energy).max(1e-22 * total).min(1e-10 * total),
        };
        let gaussian = Self {
            constant: mean,
            total,
            energy,
            floor: floor.max(grain),
            grain,
            noise: Noise::Estimated { order: 2.0 },
        };
        if loss.is_quadratic() {
            return gaussian;
        }
        let mut sample = Sample::new(0, targets.len());
        sample.set_target(targets.iter().copied());
        sample.set_scales(scales());
        sample.loss = loss.clone();
        gaussian.under(sample)
    }

    /// The counterpart of this Gaussian likelihood under the sample's loss.
    fn under(self, sample: Sample<f64>) -> Self {
        let (kind, rows) = (sample.loss.kind().clone(), sample.rows() as f64);
        let start = match kind {
            LossKind::Logistic => (self.constant / (1.0 - self.constant)).ln().clamp(-20.0, 20.0),
            LossKind::Absolute | LossKind::Huber { .. } => quantiles(sample.target(), [0.5])[0],
            LossKind::Quantile { level } => quantiles(sample.target(), [level])[0],
            _ => self.constant,
        };
        let mut formula = [Token::Constant(start).node()];
        let total = Fitter::default().fit(&mut formula, &sample, Effort::new(100, 1e-9)).unwrap_or(f64::NAN);
        // How fast the loss grows with a small residual, and the order that makes its evidence right.
        let (growth, order) = match kind {
            LossKind::Absolute => (1.0, 1.0),
            // Few rows bear on an outer quantile. This follows the ratio of likelihoods under Gaussian noise.
            LossKind::Quantile { level } => (1.0, 1.2 * (4.0 * level * (1.0 - level)).powf(-0.66)),
            LossKind::Huber { .. } => (2.0, 1.4),
            LossKind::Expression(_) | LossKind::Function(_) => [growth(&sample, (self.total / rows).sqrt()); 2].into(),
            _ => (2.0, 2.0),
        };
        let noise = match kind {
            LossKind::Logistic => Noise::Known { rows, enough: sample.loss.enough() },
            _ => Noise::Estimated { order },
        };
        let [floor, grain] = [self.floor, self.grain]
            .map(|squares| (total * (squares / self.total.max(self.floor)).powf(growth / 2.0)).max(f64::MIN_POSITIVE));
        Self { constant: formula[0].value, total, floor, grain, noise, ..self }
    }

    /// The share of the variance that an error leaves unexplained.
    pub fn share(&self, error: f64) -> f64 {
        match self.noise {
            Noise::Known { rows, enough } => (2.0 * (error.max(enough) - self.total.max(enough)) / rows).exp(),
            Noise::Estimated { order } => {
                let ratio = error.max(self.floor) / self.total.max(self.floor);
                if order == 2.0 { ratio } else { ratio.powf(2.0 / order) }
            }
        }
    }

    /// The inverse of [`share`](Self::share).
    pub fn error(&self, share: f64) -> f64 {
        match self.noise {
            Noise::Known { rows, enough } => self.total.max(enough) + 0.5 * rows * share.ln(),
            Noise::Estimated { order } => self.total * if order == 2.0 { share } else { share.powf(order / 2.0) },
        }
    }

    /// The rise in an error that one unit of chi-squared stands for, with so many rows left to judge the noise on.
    /// Under squares, it is the variance of a residual.
    pub fn spread(&self, error: f64, freedom: usize) -> f64 {
        match self.noise {
            Noise::Known { .. } => 0.5,
            Noise::Estimated { order } => order / 2.0 * error / freedom as f64,
        }
    }

    /// The same, but no less than an exact fit leaves.
    pub fn variance(&self, error: f64, freedom: usize) -> f64 {
        self.spread(error, freedom).max(self.floor)
    }
}

/// The power of the residual that the loss grows as, for residuals that are small beside the target's `spread`.
fn growth(sample: &Sample<f64>, spread: f64) -> f64 {
    let mut probe = Sample::<f64>::new(1, sample.rows());
    probe.set_target(sample.target().iter().copied());
    probe.loss = sample.loss.clone();
    let [near, far] = [0.02, 0.04].map(|share| {
        probe.set_input(0, sample.target().iter().map(|y| y + share * spread));
        Machine::default().error(&[Token::Variable(0).node()], &probe)
    });
    Some((far / near).log2()).filter(|power| (0.5..=8.0).contains(power)).unwrap_or(2.0)
}

/// The size from which a residual is wild, if any target lies that far from the middle, and the range of the others.
pub fn reach(targets: &[f64]) -> Option<(f64, Interval)> {
    let [least, low, high, greatest] = quantiles(targets, [0.0, 0.125, 0.875, 1.0]);
    let reach = WILD * (high - low);
    let tame = Interval { low: least.max(low - reach), high: greatest.min(high + reach) };
    (reach > 0.0 && (least < tame.low || greatest > tame.high)).then_some((reach, tame))
}

fn quantiles<const COUNT: usize>(values: &[f64], levels: [f64; COUNT]) -> [f64; COUNT] {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    levels.map(|level| sorted[(level * (sorted.len() - 1) as f64).round() as usize])
}
