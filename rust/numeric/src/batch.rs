//! Predicting and scoring straight from a caller's table, in any memory layout, a block of rows at a time.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, s};
use parsimon_tree::Node;

use crate::sample::FIRST_INPUT;
use crate::{Machine, Real, Sample, kernel, variables};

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

/// Rows that are predicted at once: enough to hide the cost of starting the kernel, and few enough for the cache.
const TILE: usize = 2048;

fn load_tile(sample: &mut Sample<f64>, columns: &[ArrayView1<f64>], rows: Range<usize>) {
    sample.resize(rows.len());
    for (input, column) in columns.iter().enumerate() {
        let tile = &mut sample.columns[FIRST_INPUT + input];
        match column.to_slice() {
            Some(values) => tile.copy_from_slice(&values[rows.clone()]),
            None => ArrayViewMut1::from(tile).assign(&column.slice_axis(Axis(0), rows.clone().into())),
        }
    }
}

/// Of a padded column. The kernel's sum of squares settles it quickly, unless that overflows.
fn all_finite(values: &[f64]) -> bool {
    kernel::dot(values, values).is_finite() || values.iter().all(|value| value.is_finite())
}

/// Writes the formula's value on each row of `columns`, and tells whether all inputs and values are finite.
pub fn predict(formula: &[Node], columns: &[ArrayView1<f64>], predictions: &mut [f64]) -> bool {
    let (mut sample, mut machine, mut finite) = (Sample::new(columns.len(), 0), Machine::default(), true);
    // On no rows this only compiles the tape, which then serves every tile.
    machine.values(formula, &sample);
    for (start, predictions) in (0..).step_by(TILE).zip(predictions.chunks_mut(TILE)) {
        load_tile(&mut sample, columns, start..start + predictions.len());
        let values = machine.run(&sample, 0..sample.rows());
        finite &= all_finite(values.padded(0));
        finite &= (0..columns.len()).all(|input| all_finite(sample.columns.padded(FIRST_INPUT + input)));
        predictions.copy_from_slice(&values[0]);
    }
    finite
}

/// Writes the derivative by each free constant, in reading order, into a row of `slopes`.
pub fn jacobian(formula: &[Node], columns: &[ArrayView1<f64>], mut slopes: ArrayViewMut2<f64>) {
    let (mut sample, mut machine) = (Sample::new(columns.len(), 0), Machine::default());
    machine.differentiate(formula, &sample, None);
    for (start, mut tile) in (0..).step_by(TILE).zip(slopes.axis_chunks_iter_mut(Axis(1), TILE)) {
        load_tile(&mut sample, columns, start..start + tile.ncols());
        let outputs = machine.run(&sample, 0..sample.rows());
        for (constant, mut row) in tile.rows_mut().into_iter().enumerate() {
            row.assign(&ArrayView1::from(&outputs[constant]));
        }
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
