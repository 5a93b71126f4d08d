//! A program as Python sees it.

use std::sync::OnceLock;

use parsimon_evolve::Individual;
use parsimon_tree::{Tree, bnf};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{PyTraverseError, PyVisit};

use super::interpreter::Code;
use super::language::Language;
use crate::value_error;

/// Where programs come from: a Python grammar or problem, and its `_language`.
#[pyclass(frozen, module = "parsimon._core.gp")]
pub struct Origin {
    pub language: Py<Language>,
    /// What is pickled with a program, in place of its language.
    pub owner: Py<PyAny>,
    /// For each objective, -1 if the user maximises it. Those beyond the list are minimised.
    pub signs: Vec<f64>,
}

#[pymethods]
impl Origin {
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.language)?;
        visit.call(&self.owner)
    }
}

impl Origin {
    pub fn of(source: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self {
            language: source.getattr("_language")?.extract()?,
            owner: source.getattr("_owner")?.unbind(),
            signs: source.getattr("_signs")?.extract()?,
        })
    }

    /// Turns the user's objectives into ones to minimise, or back.
    pub fn flip(&self, objectives: &mut [f64]) {
        objectives.iter_mut().zip(&self.signs).for_each(|(objective, sign)| *objective *= sign);
    }
}

/// The objectives in the user's sense, the hits, and whether it is a solution.
type Score = (Vec<f64>, u32, bool);

/// An immutable program. `str` gives text that parses back to it, and calling it runs its Python primitives.
#[pyclass(frozen, module = "parsimon.gp")]
pub struct Program {
    origin: Py<Origin>,
    pub tree: Tree,
    score: Option<Score>,
    code: OnceLock<Py<Code>>,
}

impl Program {
    pub fn unscored(origin: &Bound<Origin>, tree: Tree) -> Self {
        Self { origin: origin.clone().unbind(), tree, score: None, code: OnceLock::new() }
    }

    pub fn scored(origin: &Bound<Origin>, individual: &Individual) -> Self {
        let mut objectives = individual.objectives.clone();
        origin.get().flip(&mut objectives);
        let score = Some((objectives, individual.conduct.hits, individual.conduct.solved));
        Self { score, ..Self::unscored(origin, individual.tree.clone()) }
    }

    pub fn language(&self) -> &Language {
        self.origin.get().language.get()
    }
}

#[pymethods]
impl Program {
    #[new]
    #[pyo3(signature = (origin, text, score=None))]
    fn new(origin: &Bound<PyAny>, text: &str, score: Option<Score>) -> PyResult<Self> {
        let origin = Bound::new(origin.py(), Origin::of(origin)?)?;
        let tree = origin.get().language.get().parse(text).map_err(value_error)?;
        Ok(Self { score, ..Self::unscored(&origin, tree) })
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.origin)?;
        visit.call(self.code.get())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (&self.origin.get().owner, self.__str__(), self.score.clone())).into_pyobject(py)
    }

    #[pyo3(signature = (*inputs))]
    fn __call__<'py>(&self, inputs: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let code = match self.code.get() {
            Some(code) => code,
            None => Code::new(inputs.py(), self.language(), &self.tree).map(|code| self.code.get_or_init(|| code))?,
        };
        let (wanted, given) = (self.language().inputs, inputs.len());
        if wanted != given {
            return Err(PyTypeError::new_err(format!("the program takes {wanted} input(s), but was given {given}")));
        }
        Code::run(code, 0, inputs)
    }

    fn __str__(&self) -> String {
        self.language().grammar.print(&self.tree)
    }

    fn __repr__(&self) -> String {
        format!("<Program {}>", self.sentence())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.tree == other.tree && self.__str__() == other.__str__()
    }

    fn __hash__(&self) -> u64 {
        self.tree.fingerprint()
    }

    /// The number of nodes.
    #[getter]
    fn length(&self) -> usize {
        self.tree.len()
    }

    /// The nodes on the longest path from the root, so that a lone terminal has depth 1.
    #[getter]
    fn depth(&self) -> usize {
        parsimon_tree::depth(&self.tree)
    }

    /// The name of each node's primitive, in prefix order.
    #[getter]
    fn primitives(&self) -> Vec<&str> {
        self.tree.iter().map(|node| self.language().grammar[node.symbol].name.as_str()).collect()
    }

    /// The text that it derives, if its grammar came from BNF; otherwise the same as `str`.
    #[getter]
    fn sentence(&self) -> String {
        match &self.language().pieces[..] {
            [] => self.__str__(),
            pieces => bnf::sentence(&self.tree, |symbol| &pieces[symbol as usize]),
        }
    }

    /// The first objective. This and the other scores are None if it has not been scored.
    #[getter]
    fn fitness(&self) -> Option<f64> {
        self.score.as_ref()?.0.first().copied()
    }

    #[getter]
    fn objectives<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        self.score.as_ref().map(|score| PyTuple::new(py, &score.0)).transpose()
    }

    #[getter]
    fn hits(&self) -> Option<u32> {
        Some(self.score.as_ref()?.1)
    }

    #[getter]
    fn solved(&self) -> Option<bool> {
        Some(self.score.as_ref()?.2)
    }
}
