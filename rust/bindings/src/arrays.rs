//! NumPy arrays as arguments.

use numpy::{PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArray, PyUntypedArrayMethods};
use parsimon_numeric::batch::{Input, Matrix};
use pyo3::prelude::*;

use crate::value_error;

pub type Vector<'py> = PyReadonlyArray1<'py, f64>;

/// An array that is read in place, in either precision.
#[derive(FromPyObject)]
pub enum Table<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

impl<'py> Table<'py> {
    /// `None` for whatever has to be converted first, and for subclasses, since those may have a mask.
    pub fn of(x: &Bound<'py, PyAny>) -> Option<Self> {
        if !x.cast_exact::<PyUntypedArray>().ok()?.is_aligned() {
            return None;
        }
        let double = x.cast::<PyArray2<f64>>().ok().and_then(|x| x.try_readonly().ok()).map(Self::Double);
        double.or_else(|| x.cast::<PyArray2<f32>>().ok()?.try_readonly().ok().map(Self::Single))
    }

    pub fn matrix(&self) -> Matrix<'_> {
        match self {
            Self::Double(x) => Matrix::Double(x.as_array()),
            Self::Single(x) => Matrix::Single(x.as_array()),
        }
    }
}

/// X, y and the weights.
#[derive(FromPyObject)]
pub struct Rows<'py>(Table<'py>, Vector<'py>, Option<Vector<'py>>);

impl Rows<'_> {
    pub fn input(&self) -> PyResult<Input<'_>> {
        let (x, rows) = (self.0.matrix(), self.0.matrix().rows());
        let input = Input { x, y: self.1.as_array(), weights: self.2.as_ref().map(|weights| weights.as_array()) };
        if rows == 0 || input.rows() != rows || input.weights.is_some_and(|weights| weights.len() != rows) {
            return Err(value_error("X, y and the weights need the same number of rows, and at least one"));
        }
        Ok(input)
    }
}
