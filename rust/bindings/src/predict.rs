//! A formula's values and derivatives, from NumPy's arrays to new ones.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use parsimon_evolve::Workers;
use parsimon_numeric::batch::Column;
use parsimon_numeric::{Predictor, constants};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::arrays::{Table, Vector};
use crate::expression::Expression;
use crate::jobs::{Jobs, cores};
use crate::value_error;

/// The fewest rows that a thread takes at once. So many are predicted without releasing the GIL.
const PIECE: usize = 4096;
const FIRST_PIECE: usize = PIECE / 2;
/// Less work does not pay for starting a thread.
const WORK_A_THREAD: Duration = Duration::from_micros(100);
/// Counting them takes as long as predicting 100,000 rows.
static CORES: LazyLock<usize> = LazyLock::new(cores);

/// The values, and whether they and the columns that were read are all finite.
type Predictions<'py> = (Bound<'py, PyArray1<f64>>, bool);

/// From the formula's own `columns`, in rising order.
#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    expression: &Expression,
    columns: Vec<Vector<'py>>,
    rows: usize,
    n_jobs: Jobs,
) -> PyResult<Predictions<'py>> {
    predictions(py, expression.predictor(), &views(expression, &columns, rows)?, rows, n_jobs)
}

/// `None` unless `x` is a table of floats that has the formula's columns, and the `width` if one is given.
#[pyfunction]
pub fn predict_array<'py>(
    expression: &Expression,
    x: &Bound<'py, PyAny>,
    width: Option<usize>,
    n_jobs: Jobs,
) -> PyResult<Option<Predictions<'py>>> {
    let Some(table) = Table::of(x) else { return Ok(None) };
    let (matrix, predictor) = (table.matrix(), expression.predictor());
    if matrix.width() < expression.width || width.is_some_and(|width| width != matrix.width()) {
        return Ok(None);
    }
    let columns: Vec<_> = predictor.columns().iter().map(|&column| matrix.column(column)).collect();
    predictions(x.py(), predictor, &columns, matrix.rows(), n_jobs).map(Some)
}

fn predictions<'py>(
    py: Python<'py>,
    predictor: &Predictor,
    columns: &[Column],
    rows: usize,
    n_jobs: Jobs,
) -> PyResult<Predictions<'py>> {
    // NumPy's own allocation gets huge pages, and `empty` spares a pass over them.
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let array = EMPTY.import(py, "numpy", "empty")?.call1((rows,))?.cast_into::<PyArray1<f64>>()?;
    let mut writable = array.readwrite();
    let is_finite = match writable.as_slice_mut()? {
        values if rows <= PIECE => predictor.predict(columns, 0, values),
        values => py.detach(|| share_out(predictor, columns, values, n_jobs))?,
    };
    Ok((array, is_finite))
}

/// The time that the first piece takes tells how many threads the rest is worth.
fn share_out(predictor: &Predictor, columns: &[Column], values: &mut [f64], n_jobs: Jobs) -> PyResult<bool> {
    // The rest starts on a cache line. NumPy's columns then mostly do so too, and no vector straddles two.
    let head = FIRST_PIECE + values.as_ptr().align_offset(64) % 8;
    let ((first, rest), start) = (values.split_at_mut(head), Instant::now());
    let is_finite = AtomicBool::new(predictor.predict(columns, 0, first));
    let worth = (start.elapsed().div_duration_f64(WORK_A_THREAD) * (rest.len() / head) as f64) as usize;
    let threads = if worth > 1 { worth.min(n_jobs.threads(|| *CORES)) } else { 1 };
    let share = rest.len().div_ceil(16 * threads).next_multiple_of(PIECE);
    let pieces = (head..).step_by(share).zip(rest.chunks_mut(share));
    Workers::<()>::new(threads).map_err(value_error)?.for_each(pieces, |(start, values), ()| {
        is_finite.fetch_and(predictor.predict(columns, start, values), Relaxed);
    });
    Ok(is_finite.into_inner())
}

/// One row for each free constant.
#[pyfunction]
pub fn jacobian<'py>(
    py: Python<'py>,
    expression: &Expression,
    columns: Vec<Vector<'py>>,
    rows: usize,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let columns = views(expression, &columns, rows)?;
    let slopes = PyArray2::zeros(py, [constants(&expression.tree).count(), rows], false);
    let mut writable = slopes.readwrite();
    let view = writable.as_array_mut();
    py.detach(|| parsimon_numeric::jacobian(&expression.tree, &columns, view));
    Ok(slopes)
}

fn views<'a>(expression: &Expression, columns: &'a [Vector], rows: usize) -> PyResult<Vec<Column<'a>>> {
    let views = columns.iter().map(|column| column.as_array());
    if columns.len() != expression.predictor().columns().len() || views.clone().any(|view| view.len() != rows) {
        return Err(value_error("every column needs the same number of rows"));
    }
    Ok(views.map(Column::Double).collect())
}
