//! Column-major storage in the shape that the kernels need.

use crate::Real;

/// Every column is padded to a multiple of this many rows, which is a whole number of vectors at any level.
pub(crate) const ROW_STEP: usize = 16;
const CACHE_LINE: usize = 64;

/// Columns of equal length, each starting on a cache line.
#[derive(Debug, Default)]
pub struct Columns<T> {
    storage: Vec<T>,
    start: usize,
    rows: usize,
    stride: usize,
    count: usize,
}

impl<T: Real> Columns<T> {
    pub fn new(count: usize, rows: usize) -> Self {
        let mut columns = Self::default();
        columns.reshape(count, rows);
        columns
    }

    /// Keeps the storage if it is large enough. The columns that remain keep their values only if `rows` is unchanged
    /// and the storage is kept.
    pub fn reshape(&mut self, count: usize, rows: usize) {
        // An odd number of steps, so that the columns of a long table do not all compete for one cache set.
        (self.count, self.rows, self.stride) = (count, rows, (rows.div_ceil(ROW_STEP) | 1) * ROW_STEP);
        let needed = count * self.stride + CACHE_LINE;
        if self.storage.len() < needed {
            self.storage = vec![T::default(); needed];
            self.start = self.storage.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    /// A column with its padding, which kernels that sum over rows need to be zero.
    #[inline]
    pub fn padded(&self, column: usize) -> &[T] {
        &self.all()[column * self.stride..][..self.rows.next_multiple_of(ROW_STEP)]
    }

    #[inline]
    pub fn padded_mut(&mut self, column: usize) -> &mut [T] {
        let (start, length) = (column * self.stride, self.rows.next_multiple_of(ROW_STEP));
        &mut self.all_mut()[start..][..length]
    }

    /// One column to change and another to read, both padded.
    #[inline]
    pub fn pair(&mut self, changed: usize, read: usize) -> (&mut [T], &[T]) {
        let (stride, length) = (self.stride, self.rows.next_multiple_of(ROW_STEP));
        let ranges = [changed, read].map(|column| column * stride..column * stride + length);
        let [changed, read] = self.all_mut().get_disjoint_mut(ranges).expect("two different columns");
        (changed, read)
    }

    /// Fills a column from `values`, and its padding with zeros.
    pub fn set(&mut self, column: usize, values: impl IntoIterator<Item = T>) {
        self[column].iter_mut().zip(values).for_each(|(place, value)| *place = value);
        self.clear_padding(column);
    }

    /// Has `write` fill a column, and repeats its last row in the padding: zeros would send that down the slow paths
    /// of the elementary functions, as in sin(1/x).
    pub(crate) fn fill(&mut self, column: usize, write: impl FnOnce(&mut [T])) {
        let rows = self.rows;
        let (values, padding) = self.padded_mut(column).split_at_mut(rows);
        write(values);
        padding.fill(values.last().copied().unwrap_or_default());
    }

    pub(crate) fn clear_padding(&mut self, column: usize) {
        let rows = self.rows;
        self.padded_mut(column)[rows..].fill(T::default());
    }

    #[inline]
    pub(crate) fn all(&self) -> &[T] {
        &self.storage[self.start..][..self.count * self.stride]
    }

    #[inline]
    pub(crate) fn all_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..][..self.count * self.stride]
    }
}

impl<T: Real> std::ops::Index<usize> for Columns<T> {
    type Output = [T];

    #[inline]
    fn index(&self, column: usize) -> &[T] {
        &self.padded(column)[..self.rows]
    }
}

impl<T: Real> std::ops::IndexMut<usize> for Columns<T> {
    #[inline]
    fn index_mut(&mut self, column: usize) -> &mut [T] {
        let rows = self.rows;
        &mut self.padded_mut(column)[..rows]
    }
}
