//! Scoring straight from a caller's table, in any memory layout, a block of rows at a time.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, Axis, Slice, Zip};
use parsimon_tree::{Node, Tree};

use crate::{Definitions, Loss, LossKind, Machine, Real, Sample, columns_of, compact};

/// Values in one block: it should fit the second-level cache.
const BLOCK_VALUES: usize = 1 << 16;

/// A caller's columns, which are never copied whole.
#[derive(Clone, Copy)]
pub enum Matrix<'a> {
    Single(ArrayView2<'a, f32>),
    Double(ArrayView2<'a, f64>),
}

impl<'a> Matrix<'a> {
    pub fn rows(&self) -> usize {
        match self {
            Self::Single(x) => x.nrows(),
            Self::Double(x) => x.nrows(),
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Single(x) => x.ncols(),
            Self::Double(x) => x.ncols(),
        }
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::Single(x) => x[[row, column]].into(),
            Self::Double(x) => x[[row, column]],
        }
    }

    pub fn column(self, column: usize) -> Column<'a> {
        match self {
            Self::Single(x) => Column::Single(x.index_axis_move(Axis(1), column)),
            Self::Double(x) => Column::Double(x.index_axis_move(Axis(1), column)),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Column<'a> {
    Single(ArrayView1<'a, f32>),
    Double(ArrayView1<'a, f64>),
}

impl Column<'_> {
    /// Fills `values` from the rows that begin at `start`.
    pub fn read<T: Real>(self, start: usize, values: &mut [T]) {
        match self {
            Self::Single(column) => read(column, start, values),
            Self::Double(column) => read(column, start, values),
        }
    }

    pub(crate) fn as_slice(&self) -> Option<&[f64]> {
        match self {
            Self::Single(_) => None,
            Self::Double(column) => column.as_slice(),
        }
    }
}

fn read<T: Real, X: Copy + Into<f64>>(column: ArrayView1<X>, start: usize, values: &mut [T]) {
    let column = column.slice_axis(Axis(0), (start..start + values.len()).into());
    match column.to_slice() {
        Some(column) => values.iter_mut().zip(column).for_each(|(place, &value)| *place = T::of(value.into())),
        None => Zip::from(values).and(column).for_each(|place, &value| *place = T::of(value.into())),
    }
}

/// A caller's table. Its parts have the same number of rows.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub x: Matrix<'a>,
    pub y: ArrayView1<'a, f64>,
    pub weights: Option<ArrayView1<'a, f64>>,
}

impl Input<'_> {
    pub fn rows(&self) -> usize {
        self.y.len()
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// What a sum of weighted losses is divided by to give their mean.
    pub fn total_weight(&self) -> f64 {
        self.weights.map_or(self.rows() as f64, |weights| weights.sum())
    }

    /// At most so many `rows`, evenly spaced.
    pub fn spread(self, rows: usize) -> Self {
        self.slice(Slice::new(0, None, self.rows().div_ceil(rows).max(1) as isize))
    }

    pub fn slice(mut self, rows: impl Into<Slice>) -> Self {
        let rows = rows.into();
        match &mut self.x {
            Matrix::Single(x) => x.slice_axis_inplace(Axis(0), rows),
            Matrix::Double(x) => x.slice_axis_inplace(Axis(0), rows),
        }
        self.weights.iter_mut().chain([&mut self.y]).for_each(|vector| vector.slice_axis_inplace(Axis(0), rows));
        self
    }
}

/// Some formulas, and the sample that each block of the columns that they read is copied into.
pub struct Blocks<'a, T> {
    formulas: &'a [&'a [Node]],
    /// Their copies, renumbered to read the sample, if the table has many columns that they do not read.
    renumbered: Option<Vec<Tree>>,
    /// For each column that is read, its place in the sample and in the table.
    used: Vec<(usize, usize)>,
    sample: Sample<T>,
}

impl<'a, T: Real> Blocks<'a, T> {
    pub fn new(formulas: &'a [&'a [Node]], width: usize, loss: &Loss, definitions: &Definitions) -> Self {
        let columns = columns_of(formulas.iter().copied());
        let is_sparse = width > 16 + 2 * columns.len();
        let copy = |formula: &&[Node]| compact(formula, &columns);
        let renumbered = is_sparse.then(|| formulas.iter().map(copy).collect());
        let used = (0..).zip(&columns).map(|(rank, &column)| (if is_sparse { rank } else { column }, column)).collect();
        let mut sample = Sample::new(if is_sparse { columns.len() } else { width }, 0);
        (sample.loss, sample.definitions) = (loss.clone(), definitions.clone());
        Self { formulas, renumbered, used, sample }
    }

    /// Shows each formula, by its index, each block and the row where that begins.
    /// All of them pass over a block before the next is read.
    pub fn visit(&mut self, input: Input, visit: impl FnMut(usize, &[Node], &Sample<T>, usize)) {
        let rows = (BLOCK_VALUES / (self.sample.inputs() + 2)).next_multiple_of(1024).max(1024);
        self.visit_by(rows, input, visit);
    }

    /// The same, in blocks of so many `rows`.
    pub fn visit_by(&mut self, rows: usize, input: Input, mut visit: impl FnMut(usize, &[Node], &Sample<T>, usize)) {
        for start in (0..input.rows()).step_by(rows) {
            let block = start..input.rows().min(start + rows);
            let Some(counted) = block.clone().find(|&row| input.weight(row) > 0.0) else { continue };
            self.load(input, block, counted);
            for index in 0..self.formulas.len() {
                let formula = self.renumbered.as_ref().map_or(self.formulas[index], |trees| &trees[index]);
                visit(index, formula, &self.sample, start);
            }
        }
    }

    /// Adds each formula's weighted losses to its place in `errors`.
    pub fn add_errors(&mut self, input: Input, errors: &mut [f64]) {
        let mut machine = Machine::default();
        self.visit(input, |index, formula, sample, _| errors[index] += machine.error(formula, sample));
    }

    /// A formula may be undefined on a row without weight, so a `counted` row stands in for those.
    fn load(&mut self, input: Input, rows: Range<usize>, counted: usize) {
        let Self { sample, used, .. } = self;
        sample.resize(rows.len());
        used.iter().for_each(|&(place, column)| {
            sample.fill_input(place, |values| input.x.column(column).read(rows.start, values))
        });
        sample.fill_target(|values| read(input.y, rows.start, values));
        for ignored in rows.clone().filter(|&row| input.weights.is_some() && input.weight(row) == 0.0) {
            sample.copy_row(counted - rows.start, ignored - rows.start);
        }
        if input.weights.is_some() || matches!(sample.loss.kind(), LossKind::Relative) {
            let loss = sample.loss.clone();
            sample.set_scales(rows.map(|row| loss.row_scale(input.weight(row), input.y[row])));
        }
    }
}
