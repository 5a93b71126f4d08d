//! Predicting, scoring and fitting, with the GIL released.

use numpy::{PyArray1, PyArrayMethods};
use parsimon_evolve::Workers;
use parsimon_numeric::batch::{self, Target};
use parsimon_numeric::fit::{Effort, Estimate, Fitter};
use parsimon_numeric::{Real, Sample};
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

#[pyfunction]
pub fn predict<'py>(expression: Bound<'py, Expression>, x: Matrix<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let py = expression.py();
    with_view!(x, |x| {
        let tree = trees(std::slice::from_ref(&expression), x.ncols())?[0];
        let predictions = PyArray1::zeros(py, x.nrows(), false);
        let mut writable = predictions.readwrite();
        let values = writable.as_slice_mut()?;
        py.detach(|| batch::predict(tree, x, values));
        Ok(predictions)
    })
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

/// The refitted formula, its mean squared error, and its constants' variances for residuals of variance 1.
type Fit = Option<(Expression, f64, Vec<f64>)>;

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
    let (mut fitter, mut estimate) = (Fitter::default(), Estimate::default());
    let fit = |&nodes: &&[Node]| {
        let mut tree = Tree::from(nodes);
        let error = fitter.fit(&mut tree, sample, effort)?;
        fitter.estimate(&mut estimate);
        let variances = estimate.free().map(|constant| estimate.covariance(constant, constant)).collect();
        Some((tree.into(), error / sample.rows() as f64, variances))
    };
    trees.iter().map(fit).collect()
}
