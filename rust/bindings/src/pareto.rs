//! The non-dominated sort on its own.

use parsimon_evolve::survive::{Fronts, Ties};
use pyo3::prelude::*;

use crate::value_error;

/// The Pareto front of each point, from 0, with every objective minimised.
#[pyfunction]
pub fn pareto_ranks(points: Vec<Vec<f64>>) -> PyResult<Vec<usize>> {
    if points.iter().any(|point| point.len() != points[0].len() || point.iter().any(|value| value.is_nan())) {
        return Err(value_error("every point needs the same number of objectives, and none may be NaN"));
    }
    let mut ranks = vec![0; points.len()];
    for (rank, front) in Fronts::default().sort(0..points.len(), |index| &points[index], Ties::Share).iter().enumerate()
    {
        front.iter().for_each(|&index| ranks[index] = rank);
    }
    Ok(ranks)
}
