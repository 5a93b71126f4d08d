//! The problems, in Rust and in Python.

use std::sync::Arc;

use numpy::PyReadonlyArray2;
use parsimon_evolve::{AnyProblem, Individual, Problem as _};
use parsimon_numeric::Op;
use parsimon_problems::{Ant, Boolean, Connective, Curve, Regression, Scoring, Trail};
use parsimon_tree::{Grammar, Tree};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::judge::Judge;
use super::language::Language;
use super::named;
use super::program::{Origin, Program};
use crate::arrays::Vector;
use crate::expression::Expression;
use crate::value_error;

enum Kind {
    Ant(Arc<Ant>),
    Regression(Arc<Regression>),
    Other(AnyProblem),
    /// The function, and whether the user's takes a whole generation at once.
    Python(Py<PyAny>, bool),
}

#[pyclass(frozen, module = "parsimon._core.gp")]
pub struct Problem(Kind);

/// A Python problem object, made ready for one piece of work.
pub struct Task {
    pub origin: Py<Origin>,
    pub problem: AnyProblem,
    judge: Option<Arc<Judge>>,
}

impl Task {
    pub fn new(owner: &Bound<PyAny>) -> PyResult<Self> {
        let origin = Py::new(owner.py(), Origin::of(owner)?)?;
        let (problem, judge) = match &owner.getattr("_scorer")?.cast::<Problem>()?.get().0 {
            Kind::Ant(ant) => (AnyProblem::new(ant.clone()), None),
            Kind::Regression(regression) => (AnyProblem::new(regression.clone()), None),
            Kind::Other(problem) => (problem.clone(), None),
            Kind::Python(function, is_batched) => {
                let judge =
                    Arc::new(Judge::new(origin.clone_ref(owner.py()), function.clone_ref(owner.py()), *is_batched));
                (AnyProblem::new(judge.clone()), Some(judge))
            }
        };
        Ok(Self { origin, problem, judge })
    }

    /// A Python function runs on the calling thread, where Ctrl-C reaches it.
    pub fn threads(&self, wanted: usize) -> usize {
        if self.judge.is_some() { 1 } else { wanted }
    }

    /// Raises what the fitness function raised, if it did.
    pub fn check(&self, py: Python) -> PyResult<()> {
        self.judge.as_ref().map_or(Ok(()), |judge| judge.check(py))
    }

    /// The judge is shared only within the task's owner, so it is shown from here alone.
    pub fn traverse(&self, visit: &PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.origin)?;
        self.judge.as_ref().map_or(Ok(()), |judge| judge.traverse(visit))
    }
}

/// The program's tree in `grammar`, which need not be the one that it came from.
pub fn tree_in(grammar: &Grammar, program: &Program) -> PyResult<Tree> {
    let text = program.language().grammar.print(&program.tree);
    grammar.parse(&text).map_err(|error| value_error(format!("the program does not fit this problem: {error}")))
}

fn native(problem: impl parsimon_evolve::Problem<Workspace: 'static> + Send + 'static) -> Problem {
    Problem(Kind::Other(AnyProblem::new(Arc::new(problem))))
}

#[pymethods]
impl Problem {
    #[staticmethod]
    fn ant(trail: &str, steps: u32) -> PyResult<Self> {
        Ok(Self(Kind::Ant(Arc::new(Ant::new(Trail::parse(trail).map_err(value_error)?, steps)))))
    }

    #[staticmethod]
    fn boolean(inputs: Vec<String>, functions: Vec<String>, table: Vec<bool>) -> PyResult<Self> {
        let connectives: Result<Vec<_>, _> = functions.iter().map(|name| Connective::named(name)).collect();
        Ok(native(Boolean::new(&inputs, &connectives.map_err(value_error)?, &table).map_err(value_error)?))
    }

    #[staticmethod]
    fn curve(x: Vec<f64>, y: Vec<f64>, constants: Vec<f64>, tolerance: f64) -> PyResult<Self> {
        Ok(native(Curve::new(&x, &y, &constants, tolerance).map_err(value_error)?))
    }

    #[staticmethod]
    fn regression(
        x: PyReadonlyArray2<f64>,
        y: Vector,
        operators: Vec<String>,
        scoring: (bool, usize, Option<String>, f64),
    ) -> PyResult<Self> {
        let (linear_scaling, fitting_steps, complexity, tolerance) = scoring;
        let unknown = |name| {
            let known: Vec<_> = Op::ALL.iter().map(|op| op.name()).collect();
            value_error(format!("there is no operator {name:?}; there are {}", known.join(", ")))
        };
        let operators =
            operators.iter().map(|name| Op::named(name).ok_or_else(|| unknown(name))).collect::<PyResult<_>>()?;
        let complexity = complexity.map(|name| named("complexity", &name)).transpose()?;
        let scoring = Scoring { linear_scaling, fitting_steps, complexity, tolerance };
        let regression = Regression::new(x.as_array(), y.as_array(), operators, scoring).map_err(value_error)?;
        Ok(Self(Kind::Regression(Arc::new(regression))))
    }

    #[staticmethod]
    fn python(function: Py<PyAny>, is_batched: bool) -> Self {
        Self(Kind::Python(function, is_batched))
    }

    /// The grammar of a problem in Rust.
    fn language(&self) -> PyResult<Language> {
        let grammar = match &self.0 {
            Kind::Ant(ant) => ant.grammar(),
            Kind::Regression(regression) => regression.grammar(),
            Kind::Other(problem) => problem.grammar(),
            Kind::Python(..) => return Err(PyTypeError::new_err("a problem in Python has its own grammar")),
        };
        Ok(grammar.clone().into())
    }

    /// A scored copy of `program`, and its error on each case if they are wanted.
    #[staticmethod]
    fn score(owner: &Bound<PyAny>, program: &Program, with_cases: bool) -> PyResult<(Program, Option<Vec<f32>>)> {
        let task = Task::new(owner)?;
        let mut candidates = [Individual::unscored(tree_in(task.problem.grammar(), program)?)];
        candidates[0].conduct.cases = with_cases.then(Vec::new);
        task.problem.score(&mut candidates, &mut None);
        task.check(owner.py())?;
        Ok((Program::scored(task.origin.bind(owner.py()), &candidates[0]), candidates[0].conduct.cases.take()))
    }

    /// The pellets eaten and the steps spent.
    fn walk(&self, program: &Program) -> PyResult<(u32, u32)> {
        let Kind::Ant(ant) = &self.0 else { return Err(PyTypeError::new_err("only an ant walks")) };
        let walk = ant.walk(&tree_in(ant.grammar(), program)?);
        Ok((walk.eaten, walk.steps))
    }

    fn formula(&self, program: &Program) -> PyResult<Expression> {
        let regression = self.as_regression()?;
        Ok(regression.formula(&tree_in(regression.grammar(), program)?).into())
    }

    /// The text of the program that computes `formula`.
    fn program(&self, formula: &Expression) -> PyResult<String> {
        let regression = self.as_regression()?;
        Ok(regression.grammar().print(&regression.program(&formula.tree).map_err(value_error)?))
    }
}

impl Problem {
    fn as_regression(&self) -> PyResult<&Regression> {
        match &self.0 {
            Kind::Regression(regression) => Ok(regression),
            _ => Err(PyTypeError::new_err("only regression has formulas")),
        }
    }
}
