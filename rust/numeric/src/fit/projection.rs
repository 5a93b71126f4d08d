//! Asks, of many candidate columns, how much each would add to a least-squares fit.

use crate::kernel::{add_products, add_scaled, dot, multiply};
use crate::{Columns, Real};

/// Candidates that are tried together.
const BATCH: usize = 4;
/// The place of the residual, which the basis follows.
const RESIDUAL: usize = 0;

/// An orthogonal basis, and the part of a target that it leaves unexplained. All columns are padded with zeros.
#[derive(Default)]
pub struct Projection<T> {
    columns: Columns<T>,
    /// One over the squared length of each basis column.
    inverse_norms: Vec<f64>,
    batch: Columns<T>,
    products: Vec<f64>,
}

/// What adding one candidate would do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Match {
    pub coefficient: f64,
    /// The fall in the sum of squares.
    pub gain: f64,
}

impl<T: Real> Projection<T> {
    /// Starts with no basis, and with room for `capacity` columns in it.
    pub fn reset(&mut self, target: &[T], capacity: usize) {
        self.columns.reshape(1 + capacity, target.len());
        self.columns.padded_mut(RESIDUAL).copy_from_slice(target);
        self.inverse_norms.clear();
        self.batch.reshape(BATCH, target.len());
    }

    /// Adds `column` to the basis, unless it is already spanned or is not finite.
    pub fn include(&mut self, column: &[T]) {
        let (place, norm) = (1 + self.inverse_norms.len(), dot(column, column));
        self.columns.padded_mut(place).copy_from_slice(column);
        for (earlier, inverse_norm) in (1..).zip(&self.inverse_norms) {
            let (new, earlier) = self.columns.pair(place, earlier);
            add_scaled(new, -dot(new, earlier) * inverse_norm, earlier);
        }
        let (residual, new) = self.columns.pair(RESIDUAL, place);
        let left = dot(new, new);
        if left > 1e-2 * T::EPSILON * norm && left > 1e-30 {
            add_scaled(residual, -dot(residual, new) / left, new);
            self.inverse_norms.push(left.recip());
        }
    }

    /// Calls `report` for each of `count` candidates, which are `candidate(i)` times `factor` row by row.
    pub fn try_each<'a>(
        &mut self,
        factor: &[T],
        (count, candidate): (usize, impl Fn(usize) -> &'a [T]),
        mut report: impl FnMut(usize, Match),
    ) {
        let width = 1 + self.inverse_norms.len();
        for first in (0..count).step_by(BATCH) {
            let size = BATCH.min(count - first);
            let mut norms = [0.0; BATCH];
            for (place, norm) in norms[..size].iter_mut().enumerate() {
                *norm = multiply(factor, candidate(first + place), self.batch.padded_mut(place));
            }
            self.products.clear();
            self.products.resize(size * width, 0.0);
            let (batch, columns) = (|place| self.batch.padded(place), |place| self.columns.padded(place));
            add_products((size, batch), (width, columns), &mut self.products);
            for (place, products) in self.products.chunks_exact(width).enumerate() {
                let spanned: f64 =
                    products[1..].iter().zip(&self.inverse_norms).map(|(p, inverse)| p * p * inverse).sum();
                let novel = (norms[place] - spanned).max(0.0) + 8.0 * T::EPSILON * norms[place];
                let coefficient = products[RESIDUAL] / novel;
                if coefficient.is_finite() {
                    report(first + place, Match { coefficient, gain: coefficient * products[RESIDUAL] });
                }
            }
        }
    }
}
