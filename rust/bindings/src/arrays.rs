//! NumPy arrays as arguments.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

pub type Vector<'py> = PyReadonlyArray1<'py, f64>;

/// A table that is read in place, in either precision.
#[derive(FromPyObject)]
pub enum Matrix<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

/// Evaluates `$body` with `$view` bound to the matrix, whichever its precision.
macro_rules! with_view {
    ($matrix:expr, |$view:ident| $body:expr) => {
        match &$matrix {
            $crate::arrays::Matrix::Double(array) => {
                let $view = array.as_array();
                $body
            }
            $crate::arrays::Matrix::Single(array) => {
                let $view = array.as_array();
                $body
            }
        }
    };
}

pub(crate) use with_view;
