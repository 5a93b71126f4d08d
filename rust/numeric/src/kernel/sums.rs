//! Sums and products over the rows of padded columns.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::level::level;
use crate::Real;

/// Columns on each side of a block of inner products, whose sums all stay in registers.
const SIDE: usize = 4;

pub fn dot<T: Real>(a: &[T], b: &[T]) -> f64 {
    dispatch!(level(), simd => dot_at(simd, a, b))
}

#[inline(always)]
fn dot_at<S: Simd, T: Real>(simd: S, a: &[T], b: &[T]) -> f64 {
    let lanes = T::Native::<S>::LEN;
    // Independent sums, since each has to wait for its last addition.
    let mut sums = [T::splat(simd, 0.0); 4];
    let (mut a, mut b) = (a.chunks_exact(sums.len() * lanes), b[..a.len()].chunks_exact(sums.len() * lanes));
    for (a, b) in a.by_ref().zip(b.by_ref()) {
        for (index, sum) in sums.iter_mut().enumerate() {
            let a = T::Native::<S>::from_slice(simd, &a[index * lanes..][..lanes]);
            *sum = a.mul_add(T::Native::<S>::from_slice(simd, &b[index * lanes..][..lanes]), *sum);
        }
    }
    for (a, b) in a.remainder().chunks_exact(lanes).zip(b.remainder().chunks_exact(lanes)) {
        sums[0] = T::Native::<S>::from_slice(simd, a).mul_add(T::Native::<S>::from_slice(simd, b), sums[0]);
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum().into()
}

/// Writes the row-by-row product of `a` and `b`, and returns the sum of its squares.
pub fn multiply<T: Real>(a: &[T], b: &[T], product: &mut [T]) -> f64 {
    dispatch!(level(), simd => multiply_at(simd, a, b, product))
}

#[inline(always)]
fn multiply_at<S: Simd, T: Real>(simd: S, a: &[T], b: &[T], product: &mut [T]) -> f64 {
    let lanes = T::Native::<S>::LEN;
    for ((product, a), b) in product.chunks_exact_mut(lanes).zip(a.chunks_exact(lanes)).zip(b.chunks_exact(lanes)) {
        (T::Native::<S>::from_slice(simd, a) * T::Native::<S>::from_slice(simd, b)).store_slice(product);
    }
    dot_at(simd, product, product)
}

/// Multiplies each row of `column` by that of `factors`.
pub fn scale_rows<T: Real>(column: &mut [T], factors: &[T]) {
    dispatch!(level(), simd => scale_rows_at(simd, column, factors));
}

#[inline(always)]
fn scale_rows_at<S: Simd, T: Real>(simd: S, column: &mut [T], factors: &[T]) {
    let lanes = T::Native::<S>::LEN;
    for (column, factors) in column.chunks_exact_mut(lanes).zip(factors.chunks_exact(lanes)) {
        (T::Native::<S>::from_slice(simd, column) * T::Native::<S>::from_slice(simd, factors)).store_slice(column);
    }
}

/// Adds `factor` times `column` to `sum`.
pub fn add_scaled<T: Real>(sum: &mut [T], factor: f64, column: &[T]) {
    dispatch!(level(), simd => add_scaled_at(simd, sum, factor, column));
}

#[inline(always)]
fn add_scaled_at<S: Simd, T: Real>(simd: S, sum: &mut [T], factor: f64, column: &[T]) {
    let (lanes, factor) = (T::Native::<S>::LEN, T::splat(simd, factor));
    for (sum, column) in sum.chunks_exact_mut(lanes).zip(column.chunks_exact(lanes)) {
        let (before, values) = (T::Native::<S>::from_slice(simd, sum), T::Native::<S>::from_slice(simd, column));
        values.mul_add(factor, before).store_slice(sum);
    }
}

/// Adds the inner product of `left(i)` and `right(j)` to `sums[i * rights + j]`.
pub fn add_products<'a, T: Real>(
    (lefts, left): (usize, impl Fn(usize) -> &'a [T]),
    (rights, right): (usize, impl Fn(usize) -> &'a [T]),
    sums: &mut [f64],
) {
    for i in (0..lefts).step_by(SIDE) {
        for j in (0..rights).step_by(SIDE) {
            let block = block(four(i, lefts, &left), four(j, rights, &right));
            for (row, products) in (i..lefts).zip(block) {
                let sums = &mut sums[row * rights..][j..rights];
                sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product.into());
            }
        }
    }
}

/// Adds the inner products of `count` columns with each other to the symmetric matrix `sums`.
pub fn add_gram<'a, T: Real>(count: usize, column: impl Fn(usize) -> &'a [T], sums: &mut [f64]) {
    for i in (0..count).step_by(SIDE) {
        for j in (0..=i).step_by(SIDE) {
            for (row, products) in (i..count).zip(block(four(i, count, &column), four(j, count, &column))) {
                for (column, product) in (j..=row).zip(products) {
                    sums[row * count + column] += product.into();
                    sums[column * count + row] = sums[row * count + column];
                }
            }
        }
    }
}

/// The columns from `first` on. The last one repeats if there are too few.
fn four<'a, T>(first: usize, count: usize, column: impl Fn(usize) -> &'a [T]) -> [&'a [T]; SIDE] {
    std::array::from_fn(|offset| column((first + offset).min(count - 1)))
}

fn block<T: Real>(left: [&[T]; SIDE], right: [&[T]; SIDE]) -> [[T; SIDE]; SIDE] {
    dispatch!(level(), simd => block_at(simd, left, right))
}

#[inline(always)]
fn block_at<S: Simd, T: Real>(simd: S, left: [&[T]; SIDE], right: [&[T]; SIDE]) -> [[T; SIDE]; SIDE] {
    let (lanes, rows) = (T::Native::<S>::LEN, left[0].len());
    assert!(left.iter().chain(&right).all(|column| column.len() == rows));
    let mut sums = [T::splat(simd, 0.0); SIDE * SIDE];
    for vector in 0..rows / lanes {
        for i in 0..SIDE {
            let a = T::Native::<S>::from_slice(simd, &left[i][..rows][vector * lanes..][..lanes]);
            for j in 0..SIDE {
                let b = T::Native::<S>::from_slice(simd, &right[j][..rows][vector * lanes..][..lanes]);
                sums[i * SIDE + j] = a.mul_add(b, sums[i * SIDE + j]);
            }
        }
    }
    // Adding neighbouring lanes of two vectors at once halves their number, until each lane holds one whole sum.
    let mut vectors = SIDE * SIDE;
    for _ in 0..lanes.ilog2() {
        vectors /= 2;
        for index in 0..vectors {
            let (even, odd) = sums[2 * index].deinterleave(sums[2 * index + 1]);
            sums[index] = even + odd;
        }
    }
    let mut block = [[T::default(); SIDE]; SIDE];
    for (index, place) in block.as_flattened_mut().chunks_exact_mut(lanes).enumerate() {
        sums[index].store_slice(place);
    }
    block
}
