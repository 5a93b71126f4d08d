//! A run so far, which Python reads between generations, and pickles.

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use parsimon_evolve::{Record, checkpoint};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::problem::tree_in;
use super::program::{Origin, Program};
use crate::value_error;

type State = parsimon_evolve::Evolution;

#[pyclass(frozen, module = "parsimon._core.gp")]
pub struct Evolution {
    origin: Py<Origin>,
    state: RwLock<State>,
}

fn busy<Error>(_: Error) -> PyErr {
    PyRuntimeError::new_err("a run cannot be used in the middle of a generation")
}

impl Evolution {
    fn of(py: Python, origin: Origin, state: State) -> PyResult<Self> {
        Ok(Self { origin: Py::new(py, origin)?, state: state.into() })
    }

    pub fn read(&self) -> PyResult<RwLockReadGuard<'_, State>> {
        self.state.try_read().map_err(busy)
    }

    pub fn write(&self) -> PyResult<RwLockWriteGuard<'_, State>> {
        self.state.try_write().map_err(busy)
    }
}

#[pymethods]
impl Evolution {
    /// Reads a stored run whose programs belong to `origin`.
    #[new]
    #[pyo3(signature = (origin, stored, signs=None))]
    fn new(
        py: Python,
        #[pyo3(from_py_with = Origin::of)] mut origin: Origin,
        stored: &[u8],
        signs: Option<Vec<f64>>,
    ) -> PyResult<Self> {
        origin.signs = signs.unwrap_or(origin.signs);
        let state = py.detach(|| State::from_bytes(stored, &origin.language.get().grammar));
        Self::of(py, origin, state.map_err(value_error)?)
    }

    #[staticmethod]
    fn begin(
        py: Python,
        #[pyo3(from_py_with = Origin::of)] origin: Origin,
        definition: String,
        seed: u64,
        seeds: Vec<Bound<Program>>,
    ) -> PyResult<Self> {
        let seeds = seeds.iter().map(|seed| tree_in(&origin.language.get().grammar, seed.get()));
        let state = State::new(definition, seed, seeds.collect::<PyResult<_>>()?);
        Self::of(py, origin, state)
    }

    /// What is in a checkpoint, if there is such a file.
    #[staticmethod]
    fn load(path: std::path::PathBuf) -> PyResult<Option<Vec<u8>>> {
        checkpoint::Checkpoint::new(path).load().map_err(|error| match error {
            checkpoint::Error::Io(error) => error.into(),
            error => value_error(error),
        })
    }

    #[staticmethod]
    fn definition_in(stored: &[u8]) -> PyResult<String> {
        State::definition_in(stored).map_err(value_error)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.read()?.to_bytes()))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (&self.origin.get().owner, self.to_bytes(py)?, &self.origin.get().signs))
            .into_pyobject(py)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.origin)
    }

    #[getter]
    fn seed(&self) -> PyResult<u64> {
        Ok(self.read()?.seed)
    }

    #[getter]
    fn seeds(&self, py: Python) -> PyResult<Vec<Program>> {
        Ok(self.read()?.seeds.iter().map(|tree| Program::unscored(self.origin.bind(py), tree.clone())).collect())
    }

    /// Generations completed, the initial one included.
    #[getter]
    fn generations(&self) -> PyResult<usize> {
        Ok(self.read()?.history().len())
    }

    #[getter]
    fn solved_at(&self) -> PyResult<Option<usize>> {
        Ok(self.read()?.solved_at())
    }

    #[getter]
    fn is_scored(&self) -> PyResult<bool> {
        Ok(self.read()?.best().is_some())
    }

    fn best(&self, py: Python) -> PyResult<Program> {
        Ok(Program::scored(
            self.origin.bind(py),
            self.read()?.best().ok_or_else(|| value_error("no program has been scored"))?,
        ))
    }

    fn front(&self, py: Python) -> PyResult<Vec<Program>> {
        Ok(self.read()?.front().into_iter().map(|member| Program::scored(self.origin.bind(py), member)).collect())
    }

    fn population(&self, py: Python) -> PyResult<Vec<Program>> {
        Ok(self.read()?.population().map(|member| Program::scored(self.origin.bind(py), member)).collect())
    }

    /// The columns of the history from generation `first` on.
    fn history(&self, first: usize) -> PyResult<Vec<(String, Vec<f64>)>> {
        let state = self.read()?;
        let records = state.history().get(first..).unwrap_or_default();
        let measures = Record::NAMES.iter().enumerate().map(|(index, name)| {
            let sign = if name.ends_with("fitness") { *self.origin.get().signs.first().unwrap_or(&1.0) } else { 1.0 };
            (name.to_string(), records.iter().map(|record| sign * record.measures[index]).collect())
        });
        let descent = (0..state.seeds.len())
            .map(|seed| (format!("descent_{seed}"), records.iter().map(|record| record.descent[seed]).collect()));
        Ok(measures.chain(descent).collect())
    }

    fn births(&self) -> PyResult<[Vec<[u64; 3]>; 2]> {
        let births = self.read()?.births().clone();
        Ok([births.by_length, births.exchanges.into()])
    }
}
