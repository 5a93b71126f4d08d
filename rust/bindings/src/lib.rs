//! The extension module `parsimon._core`. It converts and checks arguments, and holds no logic of its own.

mod arrays;
mod batch;
mod expression;
mod gp;
mod host;
mod loss_function;
mod pareto;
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
    use crate::batch::{fit_constants, jacobian, predict, score};
    #[pymodule_export]
    use crate::expression::{Expression, operators};
    #[pymodule_export]
    use crate::gp::gp;
    #[pymodule_export]
    use crate::pareto::pareto_ranks;
    #[pymodule_export]
    use crate::search::{Job, Outcome};

    /// The instruction set that the kernels use: "avx512", "avx2", "neon" or "portable".
    #[pyfunction]
    fn instruction_set() -> &'static str {
        kernel::level_name()
    }

    /// The cores that the process may use, given its affinity and any container's quota.
    #[pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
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
