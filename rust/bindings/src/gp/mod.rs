//! The submodule `parsimon._core.gp`.

use pyo3::prelude::*;

#[pymodule(submodule)]
pub mod gp {}
