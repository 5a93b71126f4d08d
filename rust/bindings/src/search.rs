//! One call that runs or continues a regression search.

use std::time::{Duration, Instant};

use parsimon_regression::{Budget, Input, Loss, Search, Settings, State};
use parsimon_tree::Tree;
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;

use crate::arrays::Vector;
use crate::expression::Expression;
use crate::observer::Observer;
use crate::value_error;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request<'py> {
    x: numpy::PyReadonlyArray2<'py, f64>,
    y: Vector<'py>,
    weights: Option<Vector<'py>>,
    /// As JSON.
    settings: String,
    seed: u64,
    initial: Vec<Bound<'py, Expression>>,
    /// Of the run to continue.
    state: Option<Vec<u8>>,
    generations: Option<u64>,
    seconds: Option<f64>,
    threads: usize,
    /// Shows the progress; see [`Observer`].
    display: Option<Py<PyAny>>,
}

#[pyclass(frozen, get_all, module = "parsimon._core")]
pub struct Outcome {
    /// Each with its loss, complexity and description length.
    members: Vec<(Py<Expression>, f64, f64, f64)>,
    chosen: usize,
    loss: &'static str,
    history: Vec<(u64, f64, f64, u32, u32, u32)>,
    state: Vec<u8>,
    /// What a signal handler or the display raised, for the caller to raise once it has kept the result.
    interruption: Option<Py<PyBaseException>>,
}

pub fn loss_name(loss: Loss) -> &'static str {
    if loss == Loss::Relative { "relative" } else { "squared" }
}

#[pyfunction]
pub fn search(py: Python, request: Request) -> PyResult<Outcome> {
    let start = Instant::now();
    let Request { x, y, weights, settings, seed, initial, state, generations, seconds, threads, display } = &request;
    let input = Input { x: x.as_array(), y: y.as_array(), weights: weights.as_ref().map(|weights| weights.as_array()) };
    let settings: serde_json::Value = serde_json::from_str(settings).map_err(value_error)?;
    let has_default_operators = settings.get("operators").is_none();
    let mut settings: Settings = serde_json::from_value(settings).map_err(value_error)?;
    let initial: Vec<Tree> = crate::batch::trees(initial, input.x.ncols())?.into_iter().map(Tree::from).collect();
    if has_default_operators {
        settings.allow_operators_of(&initial);
    }
    let deadline = seconds.map(|seconds| start + Duration::from_secs_f64(seconds.clamp(0.0, 1e9)));
    let budget = Budget { generations: *generations, deadline };

    let run = || {
        let mut search = match state {
            Some(bytes) => Search::resume(input, &settings, State::from_bytes(bytes)?, *threads)?,
            None => Search::new(input, settings, *seed, &initial, *threads)?,
        };
        let mut observer = Observer::new(display.as_ref(), &search, input.y.len(), deadline);
        let interruption = search.run(budget, |search| observer.observe(search));
        Ok((search.front(), search.state().history.clone(), search.state().to_bytes(), interruption))
    };
    let (front, history, state, interruption) =
        py.detach(run).map_err(|error: parsimon_regression::Error| value_error(error))?;

    let members = front.members.into_iter().map(|member| {
        Ok((Py::new(py, Expression::from(member.tree))?, member.loss, member.complexity, member.description_length))
    });
    let history = history
        .iter()
        .map(|row| (row.evaluations, row.best_error, row.mean_length, row.front_size, row.rows, row.restarts));
    Ok(Outcome {
        members: members.collect::<PyResult<_>>()?,
        chosen: front.chosen,
        loss: loss_name(front.loss),
        history: history.collect(),
        state,
        interruption: interruption.map(|error| error.into_value(py)),
    })
}
