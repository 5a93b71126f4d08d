//! Predicting, scoring and fitting, with the GIL released.

use ndarray::{ArrayView1, s};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use parsimon_evolve::Workers;
use parsimon_numeric::batch::{self, Target};
use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::{Real, Sample, constants};
use parsimon_tree::{Node, Tree};
use pyo3::prelude::*;

use crate::arrays::{Matrix, Vector, with_view};
use crate::expression::Expression;
use crate::value_error;

/// The trees, once it is certain that a table of this `width` has their columns.
pub fn trees<'a>(expressions: &'a [Bound<Expression>], width: usize) -> PyResult<Vec<&'a [Node]>> {
    let tree = |expression: &'a Bound<Expression>| match expression.get() {
        Expression { tree, width: needed } if *needed <= width => Ok(&tree[..]),
        Expression { width: needed, .. } => {
            Err(value_error(format!("the formula reads x{}, but X has {width} column(s)", needed - 1)))
        }
    };
    expressions.iter().map(tree).collect()
}

fn target<'a>(rows: usize, y: &'a Vector, scales: &'a Option<Vector>) -> PyResult<Target<'a>> {
    let target = Target { y: y.as_array(), scales: scales.as_ref().map(|scales| scales.as_array()) };
    if rows == 0 || target.y.len() != rows || target.scales.is_some_and(|scales| scales.len() != rows) {
        return Err(value_error("X, y and the weights need the same number of rows, and at least one"));
    }
    Ok(target)
}

/// The formula renumbered to read `columns`, which are its own columns in rising order, and views of them.
fn compact<'a>(
    expression: &Expression,
    columns: &'a [Vector],
    rows: usize,
) -> PyResult<(Tree, Vec<ArrayView1<'a, f64>>)> {
    let views: Vec<_> = columns.iter().map(|column| column.as_array()).collect();
    if views.len() != expression.columns().len() || views.iter().any(|view| view.len() != rows) {
        return Err(value_error("every column needs the same number of rows"));
    }
    Ok((expression.compact().tree, views))
}

/// The predictions, and whether they and the columns are all finite.
#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    expression: &Expression,
    columns: Vec<Vector<'py>>,
    rows: usize,
    threads: usize,
) -> PyResult<(Bound<'py, PyArray1<f64>>, bool)> {
    let (tree, columns) = compact(expression, &columns, rows)?;
    // NumPy's own allocation gets huge pages, and `empty` spares a pass over them.
    let predictions = py.import("numpy")?.call_method1("empty", (rows,))?.cast_into::<PyArray1<f64>>()?;
    let mut writable = predictions.readwrite();
    let values = writable.as_slice_mut()?;
    let (share, mut finite) = (rows.div_ceil(threads.max(1)).max(1), vec![true; threads.max(1)]);
    let mut workers = Workers::<()>::new(finite.len()).map_err(value_error)?;
    let jobs = values.chunks_mut(share).zip(&mut finite).enumerate();
    py.detach(|| {
        workers.for_each(jobs, |(part, (values, finite)), ()| {
            let rest: Vec<_> = columns.iter().map(|column| column.slice(s![part * share..])).collect();
            *finite = batch::predict(&tree, &rest, values);
        });
    });
    Ok((predictions, !finite.contains(&false)))
}

/// One row for each free constant.
#[pyfunction]
pub fn jacobian<'py>(
    py: Python<'py>,
    expression: &Expression,
    columns: Vec<Vector<'py>>,
    rows: usize,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (tree, columns) = compact(expression, &columns, rows)?;
    let slopes = PyArray2::zeros(py, [constants(&tree).count(), rows], false);
    let mut writable = slopes.readwrite();
    let view = writable.as_array_mut();
    py.detach(|| batch::jacobian(&tree, &columns, view));
    Ok(slopes)
}

#[pyfunction]
pub fn score<'py>(
    py: Python<'py>,
    expressions: Vec<Bound<'py, Expression>>,
    x: Matrix<'py>,
    y: Vector<'py>,
    single: bool,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let mut errors = vec![0.0; expressions.len()];
    let threads = threads.clamp(1, expressions.len().max(1));
    let (mut workers, share) =
        (Workers::<()>::new(threads).map_err(value_error)?, expressions.len().div_ceil(threads).max(1));
    with_view!(x, |x| {
        let (trees, target) = (trees(&expressions, x.ncols())?, target(x.nrows(), &y, &None)?);
        let score = if single { batch::score::<f32, _> } else { batch::score::<f64, _> };
        let jobs = trees.chunks(share).zip(errors.chunks_mut(share));
        py.detach(|| workers.for_each(jobs, |(trees, errors), ()| score(trees, x, target, errors)));
    });
    Ok(PyArray1::from_vec(py, errors))
}

/// The refitted formula and its mean squared error.
type Fit = Option<(Expression, f64)>;

/// A formula that is not finite on every row gives `None`.
#[pyfunction]
pub fn fit_constants<'py>(
    expressions: Vec<Bound<'py, Expression>>,
    x: Matrix<'py>,
    y: Vector<'py>,
    scales: Option<Vector<'py>>,
    single: bool,
    steps: usize,
    tolerance: f64,
) -> PyResult<Vec<Fit>> {
    let effort = Effort::new(steps, tolerance);
    with_view!(x, |x| {
        let (trees, target) = (trees(&expressions, x.ncols())?, target(x.nrows(), &y, &scales)?);
        Ok(y.py().detach(|| match single {
            true => fit_each::<f32>(&trees, &batch::sample(&trees, x, target), effort),
            false => fit_each::<f64>(&trees, &batch::sample(&trees, x, target), effort),
        }))
    })
}

fn fit_each<T: Real>(trees: &[&[Node]], sample: &Sample<T>, effort: Effort) -> Vec<Fit> {
    let mut fitter = Fitter::default();
    let fit = |&nodes: &&[Node]| {
        let mut tree = Tree::from(nodes);
        let error = fitter.fit(&mut tree, sample, effort)?;
        Some((tree.into(), error / sample.rows() as f64))
    };
    trees.iter().map(fit).collect()
}
