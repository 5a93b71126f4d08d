//! Rows to evaluate formulas on: inputs, a target, perhaps weights, and the loss that compares a formula with them.

use crate::{Columns, Definitions, Loss, Real};

pub(crate) const TARGET: usize = 0;
pub(crate) const SCALE: usize = 1;
pub(crate) const FIRST_INPUT: usize = 2;

#[derive(Debug, Default)]
pub struct Sample<T> {
    pub(crate) columns: Columns<T>,
    pub(crate) weighted: bool,
    pub loss: Loss,
    /// Of the user's own operators, which formulas on this sample may call.
    pub definitions: Definitions,
}

impl<T: Real> Sample<T> {
    pub fn new(inputs: usize, rows: usize) -> Self {
        Self { columns: Columns::new(FIRST_INPUT + inputs, rows), ..Self::default() }
    }

    /// Keeps the storage, and forgets the values.
    pub fn resize(&mut self, rows: usize) {
        self.columns.reshape(self.columns.count(), rows);
        self.weighted = false;
    }

    /// Takes the first `rows` rows of the inputs of `other`.
    pub fn copy_head(&mut self, other: &Self, rows: usize) {
        self.columns.reshape(other.columns.count(), rows);
        (self.weighted, self.definitions) = (false, other.definitions.clone());
        for column in FIRST_INPUT..other.columns.count() {
            let head = self.columns.padded_mut(column);
            head.copy_from_slice(&other.columns.padded(column)[..head.len()]);
        }
    }

    pub fn rows(&self) -> usize {
        self.columns.rows()
    }

    pub fn inputs(&self) -> usize {
        self.columns.count() - FIRST_INPUT
    }

    pub fn input(&self, column: usize) -> &[T] {
        &self.columns[FIRST_INPUT + column]
    }

    pub fn target(&self) -> &[T] {
        &self.columns[TARGET]
    }

    /// With the padding that the kernels need, which repeats the last row.
    pub fn padded_input(&self, column: usize) -> &[T] {
        self.columns.padded(FIRST_INPUT + column)
    }

    pub fn padded_target(&self) -> &[T] {
        self.columns.padded(TARGET)
    }

    /// What each row's residual is multiplied by: the square root of its weight.
    pub fn scales(&self) -> Option<&[T]> {
        self.weighted.then(|| &self.columns[SCALE])
    }

    pub fn set_input(&mut self, column: usize, values: impl IntoIterator<Item = f64>) {
        self.set(FIRST_INPUT + column, values);
    }

    pub fn set_target(&mut self, values: impl IntoIterator<Item = f64>) {
        self.set(TARGET, values);
    }

    pub fn set_scales(&mut self, values: impl IntoIterator<Item = f64>) {
        self.set(SCALE, values);
        self.weighted = true;
    }

    pub(crate) fn copy_row(&mut self, from: usize, to: usize) {
        (0..self.columns.count()).for_each(|column| self.columns[column][to] = self.columns[column][from]);
    }

    pub(crate) fn fill_input(&mut self, column: usize, write: impl FnOnce(&mut [T])) {
        self.columns.fill(FIRST_INPUT + column, write);
    }

    pub(crate) fn fill_target(&mut self, write: impl FnOnce(&mut [T])) {
        self.columns.fill(TARGET, write);
    }

    fn set(&mut self, column: usize, values: impl IntoIterator<Item = f64>) {
        self.columns
            .fill(column, |places| places.iter_mut().zip(values).for_each(|(place, value)| *place = T::of(value)));
    }
}
