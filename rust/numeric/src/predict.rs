//! A formula's values and derivatives on a caller's columns, which are read in place where they are contiguous.

use std::cell::RefCell;

use ndarray::{ArrayView1, ArrayViewMut2, Axis};
use parsimon_tree::{Node, children};

use crate::batch::Column;
use crate::columns::ROW_STEP;
use crate::kernel::{self, Scratch};
use crate::lowering::forward;
use crate::tape::{Draft, Tape};
use crate::{Columns, Definitions, Machine, Op, Sample, Token, columns_of, compact};

/// Rows that are run at once: enough to hide the cost of starting the kernel, and few enough for the nearest cache.
const TILE: usize = 1024;
/// With no copies to keep in that cache, longer runs stream faster.
const TILE_IN_PLACE: usize = 8 * TILE;

/// A formula that is compiled once, for any number of calls and threads.
pub struct Predictor {
    tape: Tape,
    columns: Vec<usize>,
    /// Places among them of those that could be infinite or NaN where the formula is finite, as in exp(-x).
    hidden: Vec<usize>,
}

#[derive(Default)]
struct Workspace {
    scratch: Scratch<f64>,
    /// Padded copies of the columns that cannot be read in place.
    copies: Columns<f64>,
    values: Vec<f64>,
}

thread_local! {
    /// Kept, as allocating it takes longer than predicting a few rows.
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

impl Predictor {
    pub fn new(formula: &[Node]) -> Self {
        let (columns, mut tape) = (columns_of([formula]), Tape::default());
        let (draft, formula) = (Draft::new(&mut tape), compact(formula, &columns));
        draft.output(forward(&draft, &formula, Definitions::NONE, |rank| draft.input(rank).operand, &mut Vec::new()));
        draft.finish();
        Self { tape, hidden: hidden(&formula, columns.len()), columns }
    }

    /// Those that the formula reads, in rising order. `predict` takes them in that order.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// Writes the values of the rows that begin at `start`, and tells whether they and their inputs are all finite.
    pub fn predict(&self, columns: &[Column], mut start: usize, predictions: &mut [f64]) -> bool {
        let is_contiguous = columns.iter().all(|column| column.as_slice().is_some());
        let (whole, rest) = predictions.split_at_mut(if is_contiguous { predictions.len() / TILE * TILE } else { 0 });
        let mut is_finite = true;
        WORKSPACE.with_borrow_mut(|workspace| {
            for tile in whole.chunks_mut(TILE_IN_PLACE).chain(rest.chunks_mut(TILE)) {
                is_finite &= self.predict_tile(columns, start, tile, workspace);
                start += tile.len();
            }
        });
        is_finite
    }

    fn predict_tile(&self, columns: &[Column], start: usize, tile: &mut [f64], workspace: &mut Workspace) -> bool {
        let Workspace { scratch, copies, values } = workspace;
        let (rows, padded) = (tile.len(), tile.len().next_multiple_of(ROW_STEP));
        let in_place = |place: usize| columns[place].as_slice()?.get(start..start + padded).filter(|_| rows == padded);
        copies.reshape(columns.len(), rows.min(TILE));
        for place in (0..columns.len()).filter(|&place| in_place(place).is_none()) {
            copies.fill(place, |copy| columns[place].read(start, copy));
        }
        let inputs: Vec<_> =
            (0..columns.len()).map(|place| in_place(place).unwrap_or_else(|| copies.padded(place))).collect();
        let output = if rows == padded { &mut *tile } else { resized(values, padded) };
        kernel::run_on_slices(&self.tape, &inputs, scratch, output);
        let is_finite = all_finite(output) && self.hidden.iter().all(|&place| all_finite(inputs[place]));
        if rows < padded {
            tile.copy_from_slice(&values[..rows]);
        }
        is_finite
    }
}

/// The columns that no chain of sums, products and numerators leads to from the root.
fn hidden(formula: &[Node], columns: usize) -> Vec<usize> {
    let (mut is_exposed, mut open) = (vec![false; columns], vec![0]);
    while let Some(index) = open.pop() {
        match Token::of(&formula[index]) {
            Token::Variable(column) => is_exposed[column] = true,
            Token::Call(Op::Add | Op::Sub | Op::Mul | Op::Neg) => open.extend(children(formula, index)),
            Token::Call(Op::Div) => open.push(index + 1),
            _ => (),
        }
    }
    (0..columns).filter(|&column| !is_exposed[column]).collect()
}

fn resized(values: &mut Vec<f64>, length: usize) -> &mut [f64] {
    values.resize(length, 0.0);
    values
}

/// Of a padded column. The kernel's sum of squares settles it quickly, unless that overflows.
fn all_finite(values: &[f64]) -> bool {
    kernel::dot(values, values).is_finite() || values.iter().all(|value| value.is_finite())
}

/// Writes the derivative by each free constant, in reading order, into a row of `slopes`.
/// `columns` are those that the formula reads, in rising order.
pub fn jacobian(formula: &[Node], columns: &[Column], mut slopes: ArrayViewMut2<f64>) {
    let (mut sample, mut machine) = (Sample::new(columns.len(), 0), Machine::<f64>::default());
    machine.differentiate(&compact(formula, &columns_of([formula])), &sample, None);
    for (start, mut tile) in (0..).step_by(TILE).zip(slopes.axis_chunks_iter_mut(Axis(1), TILE)) {
        sample.resize(tile.ncols());
        (0..).zip(columns).for_each(|(place, column)| sample.fill_input(place, |values| column.read(start, values)));
        let outputs = machine.run(&sample, 0..sample.rows());
        for (constant, mut row) in tile.rows_mut().into_iter().enumerate() {
            row.assign(&ArrayView1::from(&outputs[constant]));
        }
    }
}
