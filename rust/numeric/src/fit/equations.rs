//! Normal equations, solved by the sweep operator (Goodnight 1979).
//!
//! Sweeping a column moves it into the regression. One symmetric matrix then holds the solution for the swept columns,
//! their negated inverse Gram matrix, and what is left of the other columns and of the target, which comes last.

use crate::kernel::add_gram;
use crate::machine::blocks;
use crate::{Columns, Machine, Real, Sample};

#[derive(Clone, Debug, Default)]
pub struct Equations {
    size: usize,
    matrix: Vec<f64>,
    /// Added to each pivot, so that columns that depend on each other, within rounding error, do no harm.
    ridge: Vec<f64>,
    pivot_row: Vec<f64>,
}

impl Equations {
    pub fn new(unknowns: usize) -> Self {
        let mut equations = Self::default();
        equations.reset(unknowns);
        equations
    }

    fn reset(&mut self, unknowns: usize) {
        self.ridge.clear();
        self.size = unknowns + 1;
        self.matrix.clear();
        self.matrix.resize(self.size * self.size, 0.0);
    }

    /// One pass over the rows, of a formula with so many `unknowns` that `machine` has differentiated.
    /// Returns the error at the formula's own constants, if it is finite.
    pub fn sum<T: Real>(&mut self, unknowns: usize, machine: &mut Machine<T>, sample: &Sample<T>) -> Option<f64> {
        // A finite formula can lack a derivative on some rows, as sqrt(c*x) does at x = 0. Those count as zero.
        for mend in [false, true] {
            self.reset(unknowns);
            for rows in blocks(sample) {
                let (earlier, columns) = (self.error(), machine.run(sample, rows));
                for constant in (0..unknowns).filter(|_| mend) {
                    let undefined = columns[constant].iter_mut().filter(|slope| !(**slope).into().is_finite());
                    undefined.for_each(|slope| *slope = T::default());
                }
                self.add_rows(columns);
                if !sample.loss.is_quadratic() && self.error().is_finite() {
                    self.set_error(earlier + machine.weigher.error());
                }
                if !self.error().is_finite() {
                    return None;
                }
            }
            if self.is_finite() {
                return Some(self.error());
            }
        }
        None
    }

    /// Adds rows from `columns`, which begin with one column an unknown and then the target.
    fn add_rows<T: Real>(&mut self, columns: &Columns<T>) {
        add_gram(self.size, |column| columns.padded(column), &mut self.matrix);
        self.ridge.clear();
        self.ridge.extend(self.matrix.iter().step_by(self.size + 1).map(|norm| 4.0 * T::EPSILON * norm));
    }

    /// Adds the rows of other equations that have not been swept.
    pub fn add(&mut self, other: &Self) {
        self.matrix.iter_mut().zip(&other.matrix).for_each(|(sum, term)| *sum += term);
        self.ridge.resize(self.size, 0.0);
        self.ridge.iter_mut().zip(&other.ridge).for_each(|(sum, term)| *sum += term);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.size = other.size;
        self.matrix.clone_from(&other.matrix);
        self.ridge.clone_from(&other.ridge);
    }

    pub fn unknowns(&self) -> usize {
        self.size - 1
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.matrix[row * self.size..][..self.size]
    }

    pub fn is_finite(&self) -> bool {
        (0..self.size).all(|index| self.row(index)[index].is_finite())
    }

    /// The error that the swept columns leave unexplained.
    pub fn error(&self) -> f64 {
        self.matrix[self.matrix.len() - 1]
    }

    /// Under another loss than squares, the equations predict changes only. This says from where.
    fn set_error(&mut self, error: f64) {
        self.matrix[self.size * self.size - 1] = error;
    }

    /// The coefficient of a swept column.
    pub fn solution(&self, unknown: usize) -> f64 {
        self.row(unknown)[self.size - 1]
    }

    /// The diagonal of the inverse Gram matrix, for a swept column.
    pub fn variance(&self, unknown: usize) -> f64 {
        -self.row(unknown)[unknown]
    }

    /// Stiffens an unswept column by a share of what is left of it (Marquardt).
    pub(super) fn damp(&mut self, unknown: usize, damping: f64) {
        self.matrix[unknown * (self.size + 1)] *= 1.0 + damping;
    }

    /// Multiplies an unswept column by `factor`.
    pub(super) fn rescale(&mut self, unknown: usize, factor: f64) {
        for other in 0..self.size {
            self.matrix[unknown * self.size + other] *= factor;
            self.matrix[other * self.size + unknown] *= factor;
        }
        self.ridge[unknown] *= factor * factor;
    }

    /// Takes the solution for a swept column as applied, so that it now counts from there.
    pub(super) fn set_solution(&mut self, unknown: usize, value: f64) {
        let last = self.size - 1;
        self.matrix[unknown * self.size + last] = value;
        self.matrix[last * self.size + unknown] = value;
    }

    pub fn sweep(&mut self, unknown: usize) {
        self.eliminate(unknown, self.row(unknown)[unknown].max(0.0) + self.ridge[unknown] + 1e-290);
    }

    pub(super) fn eliminate(&mut self, unknown: usize, pivot: f64) {
        let inverse = pivot.recip();
        self.pivot_row.clear();
        self.pivot_row.extend_from_slice(&self.matrix[unknown * self.size..][..self.size]);
        for (row, &entry) in self.matrix.chunks_exact_mut(self.size).zip(&self.pivot_row) {
            let factor = entry * inverse;
            row.iter_mut().zip(&self.pivot_row).for_each(|(value, above)| *value -= factor * above);
            row[unknown] = factor;
        }
        let row = &mut self.matrix[unknown * self.size..][..self.size];
        row.iter_mut().zip(&self.pivot_row).for_each(|(value, entry)| *value = entry * inverse);
        row[unknown] = -inverse;
    }
}
