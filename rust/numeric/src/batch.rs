//! Predicting and scoring straight from a caller's table, in any memory layout, a block of rows at a time.

use ndarray::{ArrayView1, ArrayView2, s};
use parsimon_tree::Node;

use crate::{Machine, Real, Sample, variables};

/// Values in one block: it should fit the second-level cache.
const BLOCK_VALUES: usize = 1 << 16;

/// The columns that some formulas use, and the sample that each block of their rows is copied into.
struct Blocks<T> {
    used: Vec<usize>,
    sample: Sample<T>,
    rows: usize,
}

impl<T: Real> Blocks<T> {
    fn new(formulas: &[&[Node]], (rows, width): (usize, usize)) -> Self {
        let mut is_used = vec![false; width];
        formulas.iter().flat_map(|formula| variables(formula)).for_each(|column| is_used[column] = true);
        let used: Vec<usize> = (0..width).filter(|&column| is_used[column]).collect();
        let rows = (BLOCK_VALUES / (width + 2)).next_multiple_of(1024).clamp(1024, rows.max(1024));
        Self { sample: Sample::new(used.last().map_or(0, |last| last + 1), 0), used, rows }
    }

    fn load<X: Copy + Into<f64>>(&mut self, x: ArrayView2<X>, start: usize) -> &mut Sample<T> {
        let block = x.slice(s![start..x.nrows().min(start + self.rows), ..]);
        self.sample.resize(block.nrows());
        for &column in &self.used {
            match block.column(column).to_slice() {
                Some(values) => self.sample.set_input(column, values.iter().map(|&value| value.into())),
                None => self.sample.set_input(column, (0..block.nrows()).map(|row| block[[row, column]].into())),
            }
        }
        &mut self.sample
    }
}

/// Writes the formula's value for each row of `x`, which has every column that it uses.
pub fn predict<X: Copy + Into<f64>>(formula: &[Node], x: ArrayView2<X>, predictions: &mut [f64]) {
    let (mut blocks, mut machine) = (Blocks::<f64>::new(&[formula], x.dim()), Machine::default());
    for (start, predictions) in (0..).step_by(blocks.rows).zip(predictions.chunks_mut(blocks.rows)) {
        predictions.copy_from_slice(machine.values(formula, blocks.load(x, start)));
    }
}

/// What predictions are compared with.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub y: ArrayView1<'a, f64>,
    /// What each residual is multiplied by before it is squared.
    pub scales: Option<ArrayView1<'a, f64>>,
}

impl Target<'_> {
    fn load<T: Real>(&self, sample: &mut Sample<T>, start: usize) {
        let rows = start..start + sample.rows();
        sample.set_target(rows.clone().map(|row| self.y[row]));
        if let Some(scales) = self.scales {
            sample.set_scales(rows.map(|row| scales[row]));
        }
    }
}

/// Writes each formula's mean squared error, computed in `T`. All of them pass over a block before the next is read.
pub fn score<T: Real, X: Copy + Into<f64>>(formulas: &[&[Node]], x: ArrayView2<X>, target: Target, errors: &mut [f64]) {
    let (mut blocks, mut machine) = (Blocks::<T>::new(formulas, x.dim()), Machine::default());
    errors.fill(0.0);
    for start in (0..x.nrows()).step_by(blocks.rows) {
        let sample = blocks.load(x, start);
        target.load(sample, start);
        for (formula, error) in formulas.iter().zip(&mut *errors) {
            *error += machine.squared_error(formula, sample) / x.nrows() as f64;
        }
    }
}

/// All the rows of a caller's table, for fitting.
pub fn sample<T: Real, X: Copy + Into<f64>>(formulas: &[&[Node]], x: ArrayView2<X>, target: Target) -> Sample<T> {
    let mut blocks = Blocks { rows: x.nrows(), ..Blocks::new(formulas, x.dim()) };
    target.load(blocks.load(x, 0), 0);
    blocks.sample
}
