//! Views of the target in which a law may be linear: its logarithm, or a power of it.

use parsimon_numeric::{LossKind, Machine, Sample};
use parsimon_tree::Node;

const ROWS: usize = 256;
/// A view copies its rows, so a wider table has none.
const MAX_COLUMNS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// Of the absolute value.
    Logarithm,
    Power(f64),
}

impl View {
    /// Fills `viewed` with this view of the target over `divisor`, scaled so that its residuals match the original
    /// ones to first order. Returns the prevailing sign of the quotient, which is taken off first.
    pub fn fill(
        self,
        viewed: &mut Sample<f32>,
        sample: &Sample<f32>,
        divisor: &[Node],
        machine: &mut Machine<f32>,
    ) -> Option<f64> {
        // A class has no logarithm or power that says more.
        if sample.inputs() > MAX_COLUMNS || matches!(sample.loss.kind(), LossKind::Logistic) {
            return None;
        }
        viewed.copy_head(sample, ROWS.min(sample.rows()));
        let quotients = sample.target().iter().zip(machine.values(divisor, viewed)).map(|(y, divisor)| y / divisor);
        let sign = quotients.clone().sum::<f32>().signum();
        let mut seen = [(0.0, 0.0); ROWS];
        for (row, (quotient, seen)) in quotients.zip(&mut seen).enumerate() {
            let (value, relative_slope) = match self {
                Self::Logarithm => (quotient.abs().ln(), 1.0),
                Self::Power(power) => {
                    let value = (sign * quotient).powi(power as i32);
                    (value, power as f32 * value)
                }
            };
            let scale =
                (sample.scales().map_or(1.0, |scales| scales[row]) * sample.target()[row] / relative_slope).abs();
            if value.is_finite() && scale.is_finite() {
                *seen = (value.into(), scale.into());
            }
        }
        viewed.set_target(seen.map(|(value, _)| value));
        viewed.set_scales(seen.map(|(_, scale)| scale));
        Some(sign.into())
    }
}
