//! A regression job, which runs or continues a search, or does one leg of an island's.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parsimon_evolve::checkpoint::Checkpoint;
use parsimon_regression::{self as regression, Budget, Error, Parameter, Request, Settings, Start, State, Survey};
use parsimon_tree::Tree;
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;

use crate::arrays::Rows;
use crate::expression::{Expression, unfitted};
use crate::host::{Display, PythonHost};
use crate::loss_function::{Raised, guard};
use crate::value_error;

/// All that shapes the result, apart from the seed and the budget.
#[derive(FromPyObject)]
struct Description<'py> {
    rows: Rows<'py>,
    validation: Option<Rows<'py>>,
    /// As JSON.
    settings: String,
    function: Option<Py<PyAny>>,
    initial: Vec<Bound<'py, Expression>>,
    insists_on_initial: bool,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Order {
    seed: u64,
    /// Whether a stored run must have begun with the same.
    insists_on_seed: bool,
    /// Of the run to continue. The checkpoint may hold a later one.
    state: Option<Vec<u8>>,
    checkpoint: Option<PathBuf>,
    generations: Option<u64>,
    seconds: Option<f64>,
    patience: Option<u64>,
    threads: usize,
    display: Option<Py<PyAny>>,
    dispatcher: Option<Py<PyAny>>,
}

/// With its loss, complexity and description length, the rows that it was fitted on, its [`unfitted`] constants, and
/// the template's parameters.
type Member = (Py<Expression>, f64, f64, f64, usize, Vec<usize>, Vec<Parameter>);
/// The fields of a [`Record`](regression::Record).
type Row = (u64, f64, Option<f64>, f64, u32, u32, u32);

#[pyclass(frozen, get_all, module = "parsimon._core")]
pub struct Outcome {
    members: Vec<Member>,
    is_relative: bool,
    history: Vec<Row>,
    /// The least and the greatest value of each column.
    ranges: Vec<(f64, f64)>,
    sample: Option<Vec<(usize, f64)>>,
    state: Vec<u8>,
    /// What ended the run early, for the caller to raise once it has kept the result.
    interruption: Option<Py<PyBaseException>>,
}

#[pyclass(frozen, module = "parsimon._core")]
pub struct Job {
    description: Py<PyAny>,
    survey: Survey,
}

impl Job {
    /// Does `work` with the GIL released.
    fn with_job<R: Send>(
        &self,
        py: Python,
        (threads, raised): (usize, &Arc<Raised>),
        work: impl FnOnce(&regression::Job) -> Result<R, Error> + Send,
    ) -> PyResult<Result<R, Error>> {
        let Description { rows, validation, settings, function, initial, insists_on_initial } =
            self.description.bind(py).extract()?;
        let (input, validation) = (rows.input()?, validation.as_ref().map(Rows::input).transpose()?);
        if input.x.width() != self.survey.ranges.len() {
            return Err(value_error("the table has changed"));
        }
        let request = Request {
            validation,
            function: function.map(|function| guard(function, raised.clone())),
            initial: crate::batch::trees(&initial, input.x.width())?.into_iter().map(Tree::from).collect(),
            insists_on_initial,
            threads,
            ..Request::new(input, &self.survey, read_settings(&settings)?)
        };
        let result = py.detach(|| work(&regression::Job::new(request)?));
        raised.failure.get().map_or(Ok(result), |error| Err(error.clone_ref(py)))
    }
}

/// By way of a value, so that an error names no line and column of a text that the user never saw.
fn read_settings(json: &str) -> PyResult<Settings> {
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(value_error)
}

#[pymethods]
impl Job {
    #[new]
    fn new(description: Bound<PyAny>) -> PyResult<Self> {
        let Description { rows, validation, .. } = description.extract()?;
        let (input, validation) = (rows.input()?, validation.as_ref().map(Rows::input).transpose()?);
        let survey =
            description.py().detach(|| validation.into_iter().try_fold(Survey::new(input)?, Survey::with_validation));
        let survey = survey.map_err(value_error)?;
        Ok(Self { description: description.unbind(), survey })
    }

    fn run(&self, py: Python, order: Order) -> PyResult<Outcome> {
        let Order {
            seed,
            insists_on_seed,
            state,
            checkpoint,
            generations,
            seconds,
            patience,
            threads,
            display,
            dispatcher,
        } = order;
        let deadline = seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds.clamp(0.0, 1e9)));
        let budget =
            Budget { generations, deadline, patience, counts_earlier: checkpoint.is_some() && state.is_none() };
        let checkpoint = checkpoint.map(Checkpoint::new);
        let saved = checkpoint.as_ref().and_then(|checkpoint| checkpoint.load().transpose());
        let subject = match (&saved, &checkpoint) {
            (Some(_), Some(checkpoint)) => format!("cannot resume from {}", checkpoint.path().display()),
            _ => "the stored run cannot be continued".into(),
        };
        let explain = |error| match error {
            Error::State(cause) => value_error(format!("{subject}: {cause}")),
            error => value_error(error),
        };
        let saved = saved.transpose().map_err(|error| explain(Error::State(error.to_string())))?;
        let states: Result<Vec<_>, _> = saved.iter().chain(&state).map(|bytes| State::from_bytes(bytes)).collect();
        let start = match states.map_err(explain)? {
            states if states.is_empty() => Start::Seed(seed),
            states => Start::Stored(states, insists_on_seed.then_some(seed)),
        };

        let (display, raised) =
            (display.map(|function| Display::new(function, self.survey.counted, deadline)), Arc::default());
        let mut host = PythonHost {
            display,
            checkpoint,
            dispatcher,
            raised: Arc::clone(&raised),
            polled: Instant::now(),
            interruption: None,
        };
        let run = |job: &regression::Job| {
            let outcome = regression::run(job, start, budget, &mut host)?;
            let state = outcome.state.to_bytes();
            host.save(|| state.clone());
            Ok((outcome, state))
        };
        let (regression::Outcome { front, history, sample, .. }, state) =
            self.with_job(py, (threads, &raised), run)?
                .map_err(|error| host.interruption.take().unwrap_or_else(|| explain(error)))?;

        let members = front.members.into_iter().map(|member| {
            let fixed = unfitted(&member.tree);
            Ok((
                Py::new(py, Expression::from(member.tree))?,
                member.loss,
                member.complexity,
                member.description_length,
                member.rows,
                fixed,
                member.parameters,
            ))
        });
        let history = history.iter().map(|row| {
            (
                row.evaluations,
                row.best_error,
                row.validation_loss,
                row.mean_length,
                row.front_size,
                row.rows,
                row.restarts,
            )
        });
        Ok(Outcome {
            members: members.collect::<PyResult<_>>()?,
            is_relative: front.is_relative,
            history: history.collect(),
            ranges: self.survey.ranges.iter().map(|range| (range.low, range.high)).collect(),
            sample,
            state,
            interruption: host.interruption.map(|error| error.into_value(py)),
        })
    }

    fn run_leg(&self, py: Python, leg: &[u8], threads: usize) -> PyResult<Vec<u8>> {
        self.with_job(py, (threads, &Arc::default()), |job| regression::run_leg(job, leg))?.map_err(value_error)
    }
}
