//! Runs a loss on a block of predictions.

use std::ops::Range;

use super::shapes::{BLUR, INPUTS, PREDICTION, SAMPLED, SCALE, TARGET};
use super::{LossFunction, LossKind};
use crate::kernel::{self, Scratch};
use crate::{Columns, Real, Sample};

/// The blur, as a share of the median residual, and the rows that this is judged on.
const BLUR_SHARE: f64 = 0.1;
const BLUR_ROWS: usize = 31;

#[derive(Default)]
pub(crate) struct Weigher<T> {
    inputs: Columns<T>,
    outputs: Columns<T>,
    scratch: Scratch<T>,
}

impl<T: Real> Weigher<T> {
    /// The roots of the weighted losses of `predictions` for these `rows`, both padded.
    pub fn measure(&mut self, predictions: &[T], sample: &Sample<T>, rows: Range<usize>) -> &[T] {
        self.run(false, predictions, sample, rows);
        self.outputs.padded(0)
    }

    /// The scales and the scaled residuals of the least squares that approximate the loss, both padded.
    pub fn approximate(&mut self, predictions: &[T], sample: &Sample<T>, rows: Range<usize>) -> [&[T]; 2] {
        self.run(true, predictions, sample, rows);
        // A loss such as sqrt(abs(r)) has no slope where a row is met exactly. That row then pulls at nothing.
        let residuals = &self.outputs[2];
        if matches!(sample.loss.kind(), LossKind::Expression(_))
            && !self.outputs[1].iter().chain(residuals).fold(true, |all, &value| all & value.into().is_finite())
        {
            for row in 0..residuals.len() {
                if !(self.outputs[1][row].into() + self.outputs[2][row].into()).is_finite() {
                    (self.outputs[1][row], self.outputs[2][row]) = (T::default(), T::default());
                }
            }
        }
        [self.scales(), self.outputs.padded(2)]
    }

    /// Of the latest block.
    pub fn error(&self) -> f64 {
        kernel::dot(self.outputs.padded(0), self.outputs.padded(0))
    }

    pub fn scales(&self) -> &[T] {
        self.outputs.padded(1)
    }

    fn run(&mut self, approximates: bool, predictions: &[T], sample: &Sample<T>, rows: Range<usize>) {
        let tape = &sample.loss.tapes.as_ref().expect("squares are not weighed")[usize::from(approximates)];
        self.inputs.reshape(INPUTS, rows.len());
        self.inputs.padded_mut(PREDICTION).copy_from_slice(predictions);
        self.inputs[TARGET].copy_from_slice(&sample.target()[rows.clone()]);
        match sample.scales() {
            Some(scales) => self.inputs[SCALE].copy_from_slice(&scales[rows.clone()]),
            None => self.inputs[SCALE].fill(T::of(1.0)),
        }
        let blur = approximates.then(|| self.blur());
        blur.inspect(|&blur| self.inputs[BLUR].fill(T::of(blur)));
        if let LossKind::Function(function) = sample.loss.kind() {
            self.sample(function, blur);
        }
        self.outputs.reshape(tape.outputs, rows.len());
        kernel::run(tape, &self.inputs, 0, &mut self.scratch, &mut self.outputs);
        self.outputs.clear_padding(0);
    }

    fn blur(&self) -> f64 {
        let (mut distances, mut size) = ([0.0; BLUR_ROWS], 0.0);
        let distances = &mut distances[..BLUR_ROWS.min(self.inputs.rows())];
        for ((distance, &y), &value) in distances.iter_mut().zip(&self.inputs[TARGET]).zip(&self.inputs[PREDICTION]) {
            *distance = (y.into() - value.into()).abs();
            size += value.into().abs() / BLUR_ROWS as f64;
        }
        let median = *distances.select_nth_unstable_by(distances.len() / 2, f64::total_cmp).1;
        (BLUR_SHARE * median).max(8.0 * T::EPSILON * size).max(T::SMALLEST.sqrt())
    }

    /// Calls a function once: at the predictions, and for its derivatives a `step` to either side.
    fn sample(&mut self, function: &LossFunction, step: Option<f64>) {
        let offsets = step.map_or(vec![0.0], |step| vec![0.0, -step, step]);
        let shifted = |column: usize, offset: f64| self.inputs[column].iter().map(move |&value| value.into() + offset);
        let targets: Vec<f64> = offsets.iter().flat_map(|_| shifted(TARGET, 0.0)).collect();
        let predictions: Vec<f64> = offsets.iter().flat_map(|&offset| shifted(PREDICTION, offset)).collect();
        let (losses, rows) = (function(&targets, &predictions), self.inputs.rows());
        self.inputs.set(SAMPLED, losses.iter().map(|&loss| T::of(loss)));
        let Some(step) = step else { return };
        for row in 0..rows {
            let [middle, below, above] = [0, 1, 2].map(|side| losses[side * rows + row]);
            self.inputs[SAMPLED + 1][row] = T::of((above - below) / (2.0 * step));
            self.inputs[SAMPLED + 2][row] = T::of((above - 2.0 * middle + below) / (step * step));
        }
    }
}
