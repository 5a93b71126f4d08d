//! NumPy arrays as arguments.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use parsimon_numeric::batch::{Input, Matrix};
use pyo3::prelude::*;

use crate::value_error;

pub type Vector<'py> = PyReadonlyArray1<'py, f64>;

/// A table that is read in place, in either precision.
#[derive(FromPyObject)]
enum Columns<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

/// X, y and the weights.
#[derive(FromPyObject)]
pub struct Rows<'py>(Columns<'py>, Vector<'py>, Option<Vector<'py>>);

impl Rows<'_> {
    pub fn input(&self) -> PyResult<Input<'_>> {
        let (rows, x) = match &self.0 {
            Columns::Double(x) => (x.as_array().nrows(), Matrix::Double(x.as_array())),
            Columns::Single(x) => (x.as_array().nrows(), Matrix::Single(x.as_array())),
        };
        let input = Input { x, y: self.1.as_array(), weights: self.2.as_ref().map(|weights| weights.as_array()) };
        if rows == 0 || input.rows() != rows || input.weights.is_some_and(|weights| weights.len() != rows) {
            return Err(value_error("X, y and the weights need the same number of rows, and at least one"));
        }
        Ok(input)
    }
}
