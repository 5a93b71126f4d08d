//! The extension module `parsimon._core`. It converts and checks arguments, and holds no logic of its own.

mod arrays;
mod batch;
mod cells;
mod expression;
mod gp;
mod host;
mod jobs;
mod loss_function;
mod pareto;
mod predict;
mod search;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymodule]
mod _core {
    use parsimon_numeric::kernel;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::batch::{fit_constants, score};
    #[pymodule_export]
    use crate::cells::{Delimited, decimals};
    #[pymodule_export]
    use crate::expression::{Expression, operators};
    #[pymodule_export]
    use crate::gp::gp;
    #[pymodule_export]
    use crate::jobs::thread_count;
    #[pymodule_export]
    use crate::pareto::pareto_ranks;
    #[pymodule_export]
    use crate::predict::{jacobian, predict, predict_array};
    #[pymodule_export]
    use crate::search::{Job, Outcome};

    /// The instruction set that the kernels use: "avx512", "avx2", "neon" or "portable".
    #[pyfunction]
    fn instruction_set() -> &'static str {
        kernel::level_name()
    }

    #[pymodule_init]
    fn init(_module: &Bound<PyModule>) -> PyResult<()> {
        match std::env::var("PARSIMON_SIMD") {
            Ok(name) => {
                kernel::force_level(&name).map_err(|error| crate::value_error(format!("PARSIMON_SIMD: {error}")))
            }
            Err(_) => Ok(()),
        }
    }
}
