//! A problem whose fitness is a Python function.

use std::sync::OnceLock;

use parsimon_evolve::{Individual, Problem};
use parsimon_tree::{Grammar, mix};
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::program::{Origin, Program};
use crate::value_error;

/// The objectives, the hits, the errors on the cases, and whether it is a solution.
type Verdict = (Vec<f64>, u32, Vec<f64>, bool);

/// Serves one run, since it remembers that run's failure.
pub struct Judge {
    origin: Py<Origin>,
    /// Takes a list of programs, and returns a [`Verdict`] for each.
    function: Py<PyAny>,
    /// Whether the user's function takes a whole generation at once.
    is_batched: bool,
    /// How many cases the function reports.
    cases: OnceLock<usize>,
    failure: OnceLock<Py<PyBaseException>>,
}

impl Judge {
    pub fn new(origin: Py<Origin>, function: Py<PyAny>, is_batched: bool) -> Self {
        Self { origin, function, is_batched, cases: OnceLock::new(), failure: OnceLock::new() }
    }

    /// Raises what the function raised, if it did.
    pub fn check(&self, py: Python) -> PyResult<()> {
        self.failure.get().map_or(Ok(()), |error| Err(PyErr::from_value(error.bind(py).clone().into_any())))
    }

    pub fn traverse(&self, visit: &PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.origin)?;
        visit.call(&self.function)?;
        visit.call(self.failure.get())
    }

    fn try_score(&self, py: Python, candidates: &mut [Individual]) -> PyResult<()> {
        let programs: Vec<Program> = candidates
            .iter()
            .map(|candidate| Program::unscored(self.origin.bind(py), candidate.tree.clone()))
            .collect();
        let verdicts: Vec<Verdict> = self.function.call1(py, (programs,))?.extract(py)?;
        for (candidate, (mut objectives, hits, cases, solved)) in candidates.iter_mut().zip(verdicts) {
            let conduct = &mut candidate.conduct;
            if conduct.cases.is_some() && cases.is_empty() {
                let need = "lexicase selection and sharing by behaviour need the error on each case";
                return Err(value_error(format!(
                    "{need}: return gp.Score(fitness, cases=[...]) from the fitness function"
                )));
            }
            if let (found @ 1.., usual) = (cases.len(), &self.cases)
                && let usual = *usual.get_or_init(|| found)
                && usual != found
            {
                let fault = format!("the fitness function gave {usual} cases for one program, {found} for another");
                return Err(value_error(fault));
            }
            self.origin.get().flip(&mut objectives);
            (conduct.hits, conduct.solved) = (hits, solved);
            conduct.behaviour = objectives.iter().chain(&cases).fold(0, |hash, value| mix(hash, value.to_bits()));
            conduct.add_cases(cases.iter().map(|case| case * self.origin.get().signs[0]));
            candidate.objectives.extend(objectives.iter().map(|objective| objective.min(f64::INFINITY)));
        }
        Ok(())
    }
}

impl Problem for Judge {
    type Workspace = ();

    fn grammar(&self) -> &Grammar {
        &self.origin.get().language.get().grammar
    }

    fn batch(&self) -> usize {
        if self.is_batched { 1 << 30 } else { 1 }
    }

    fn score(&self, candidates: &mut [Individual], _: &mut ()) {
        if !self.has_failed() {
            Python::attach(|py| {
                self.try_score(py, candidates).unwrap_or_else(|error| _ = self.failure.set(error.into_value(py)))
            });
        }
    }

    fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }
}
