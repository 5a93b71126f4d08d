//! A loss that is a Python function. The search's threads call it, and what it raises waits for the caller's thread.

use std::sync::{Arc, OnceLock};

use numpy::{PyArray1, PyReadonlyArray1};
use parsimon_numeric::LossFunction;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

#[derive(Default)]
pub struct Raised {
    /// From then on every loss is zero, so that the search ends quickly. Its result is worthless.
    pub failure: OnceLock<PyErr>,
    /// Ctrl-C spoils nothing, since the call that it broke is made again.
    pub interruption: OnceLock<PyErr>,
}

pub fn guard(function: Py<PyAny>, raised: Arc<Raised>) -> LossFunction {
    Arc::new(move |targets, predictions| {
        let call = |py: Python| -> PyResult<Vec<f64>> {
            let arguments = (PyArray1::from_slice(py, targets), PyArray1::from_slice(py, predictions));
            Ok(function.bind(py).call1(arguments)?.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
        };
        let mut losses = None;
        while losses.is_none() && raised.failure.get().is_none() {
            Python::attach(|py| match call(py) {
                Ok(values) => losses = Some(values),
                Err(error)
                    if error.is_instance_of::<PyKeyboardInterrupt>(py) && raised.interruption.get().is_none() =>
                {
                    _ = raised.interruption.set(error);
                }
                Err(error) => _ = raised.failure.set(error),
            });
        }
        let mut losses = losses.unwrap_or_default();
        losses.resize(targets.len(), 0.0);
        losses
    })
}
