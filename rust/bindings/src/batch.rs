//! Scoring and fitting, with the GIL released.

use numpy::PyArray1;
use parsimon_evolve::Workers;
use parsimon_numeric::batch::{Blocks, Input};
use parsimon_numeric::fit::{Effort, Fitter};
use parsimon_numeric::{Definitions, Loss, LossKind, Real};
use parsimon_tree::{Node, Tree};
use pyo3::prelude::*;

use crate::arrays::Rows;
use crate::expression::Expression;
use crate::value_error;

/// The trees, once it is certain that a table of this `width` has their columns.
pub fn trees<'a>(expressions: &'a [Bound<Expression>], width: usize) -> PyResult<Vec<&'a [Node]>> {
    let tree = |expression: &'a Bound<Expression>| match expression.get() {
        Expression { tree, width: needed, .. } if *needed <= width => Ok(&tree[..]),
        Expression { width: needed, .. } => {
            Err(value_error(format!("the formula reads x{}, but X has {width} column(s)", needed - 1)))
        }
    };
    expressions.iter().map(tree).collect()
}

/// Each formula's mean loss.
#[pyfunction]
pub fn score<'py>(
    py: Python<'py>,
    expressions: Vec<Bound<'py, Expression>>,
    rows: Rows<'py>,
    loss: &str,
    single: bool,
    threads: usize,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let input = rows.input()?;
    let (trees, loss) = (trees(&expressions, input.x.width())?, read_loss(loss, input)?);
    let (mut errors, threads) = (vec![0.0; trees.len()], threads.clamp(1, trees.len().max(1)));
    let (mut workers, share) =
        (Workers::<()>::new(threads).map_err(value_error)?, trees.len().div_ceil(threads).max(1));
    let jobs = trees.chunks(share).zip(errors.chunks_mut(share));
    py.detach(|| {
        workers.for_each(jobs, |(trees, errors), ()| match single {
            true => blocks::<f32>(trees, input, &loss).add_errors(input, errors),
            false => blocks::<f64>(trees, input, &loss).add_errors(input, errors),
        });
    });
    let weight = input.total_weight();
    errors.iter_mut().for_each(|error| *error /= weight);
    Ok(PyArray1::from_vec(py, errors))
}

fn read_loss(text: &str, input: Input) -> PyResult<Loss> {
    let loss = Loss::parse(text).map_err(value_error)?;
    if matches!(loss.kind(), LossKind::Squared) {
        return Ok(loss);
    }
    let counted = (0..input.rows()).filter(|&row| input.weight(row) > 0.0);
    let objection = counted.filter_map(|row| loss.objection(input.y[row])).next();
    objection.map_or(Ok(loss), |objection| Err(value_error(objection)))
}

fn blocks<'a, T: Real>(trees: &'a [&'a [Node]], input: Input, loss: &Loss) -> Blocks<'a, T> {
    Blocks::new(trees, input.x.width(), loss, &Definitions::default())
}

/// The refitted formula and its mean loss.
type Fit = Option<(Expression, f64)>;

/// A formula that is not finite on every row gives `None`.
#[pyfunction]
pub fn fit_constants<'py>(
    py: Python<'py>,
    expressions: Vec<Bound<'py, Expression>>,
    rows: Rows<'py>,
    loss: &str,
    single: bool,
    steps: usize,
    tolerance: f64,
) -> PyResult<Vec<Fit>> {
    let input = rows.input()?;
    let (trees, loss) = (trees(&expressions, input.x.width())?, read_loss(loss, input)?);
    let fit_each = if single { fit_each::<f32> } else { fit_each::<f64> };
    Ok(py.detach(|| fit_each(&trees, input, &loss, Effort::new(steps, tolerance))))
}

fn fit_each<T: Real>(trees: &[&[Node]], input: Input, loss: &Loss, effort: Effort) -> Vec<Fit> {
    let (mut fitter, mut fits, weight) = (Fitter::<T>::default(), Vec::new(), input.total_weight());
    let size = input.y.fold(0.0, |size: f64, y| size.max(y.abs()));
    blocks(trees, input, &loss.rescaled(1.0, size)).visit_by(input.rows(), input, |index, renumbered, sample, _| {
        let mut tree = Tree::from(renumbered);
        fits.push(fitter.fit(&mut tree, sample, effort).map(|error| {
            tree.iter_mut().zip(trees[index]).for_each(|(node, own)| node.symbol = own.symbol);
            (tree.into(), error / weight)
        }));
    });
    fits
}
