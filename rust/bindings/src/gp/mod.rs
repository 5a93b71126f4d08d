//! The submodule `parsimon._core.gp`.
//!
//! A user's callables may lead back to their grammar, programs or run, so whatever holds them shows them to Python's
//! collector. It must see each reference once: what several objects share is a `Py`, not an `Arc`. Nothing needs
//! `__clear__`, since every such cycle passes through a mutable object of Python's own.

mod engine;
mod evolution;
mod interpreter;
mod judge;
mod language;
mod problem;
mod program;
mod spaces;
mod watch;

use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::value_error;

/// Reads the variant of an enum that has this name.
fn named<T: DeserializeOwned>(what: &str, name: &str) -> PyResult<T> {
    serde_json::from_value(name.into()).map_err(|error| value_error(format!("{what}: {error}")))
}

#[pymodule(submodule)]
pub mod gp {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::engine::Engine;
    #[pymodule_export]
    use super::evolution::Evolution;
    #[pymodule_export]
    use super::language::{Language, parse_bnf};
    #[pymodule_export]
    use super::problem::Problem;
    #[pymodule_export]
    use super::program::Program;
    #[pymodule_export]
    use super::spaces::{census, count_by_depth, count_programs, permutation_class};
    #[pymodule_export]
    const SANTA_FE: &str = parsimon_problems::SANTA_FE;

    /// Lets `import` find the submodule, as pickle needs.
    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        module.py().import("sys")?.getattr("modules")?.set_item("parsimon._core.gp", module)
    }
}
