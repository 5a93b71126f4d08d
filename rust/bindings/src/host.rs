//! What a regression run needs from Python as it goes: Ctrl-C, a display, a checkpoint, and an executor for islands.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parsimon_evolve::checkpoint::Checkpoint;
use parsimon_regression::{Front, Host, Progress, State};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::expression::Expression;
use crate::loss_function::Raised;

/// How often the search takes the GIL to look for Ctrl-C.
const POLL: Duration = Duration::from_millis(25);
/// How often the display is told. A search that ends sooner shows nothing.
const REFRESH: Duration = Duration::from_millis(250);
/// The search runs this many times as long as finishing the front took before the front is finished again.
const REST: u32 = 15;

/// Calls a function with the generations, evaluations and share of the default work, and now and then with the front.
pub struct Display {
    function: Py<PyAny>,
    deadline: Option<Instant>,
    /// When it first saw the run, and the evaluations by then.
    first: Option<(Instant, u64)>,
    shown: Instant,
    next_front: Instant,
    front_cost: Duration,
}

impl Display {
    pub fn new(function: Py<PyAny>, rows: usize, deadline: Option<Instant>) -> Self {
        // A cautious guess, until it has been measured.
        let front_cost = Duration::from_millis(50) + Duration::from_nanos(100 * rows as u64);
        Self { function, deadline, first: None, shown: Instant::now(), next_front: Instant::now(), front_cost }
    }

    fn show(&mut self, progress: Progress, front: &mut dyn FnMut() -> Option<Front>) -> PyResult<()> {
        let now = Instant::now();
        let (since, before) = *self.first.get_or_insert((now, progress.evaluations));
        if now < self.shown + REFRESH {
            return Ok(());
        }
        let is_due = now >= self.next_front && self.deadline.is_none_or(|end| now + 3 * self.front_cost < end);
        let front = is_due.then(front).flatten().map(|front| {
            self.front_cost = now.elapsed();
            self.next_front = now + REST * self.front_cost;
            let members = front.members.into_iter().map(|member| (Expression::from(member.tree), member.loss));
            (members.collect::<Vec<_>>(), front.chosen, front.is_relative)
        });
        let rate = (progress.evaluations - before) as f64 / (now - since).as_secs_f64().max(1e-3);
        self.shown = Instant::now();
        Python::attach(|py| self.function.call1(py, (progress.generations, rate, progress.work, front)).map(drop))
    }
}

pub struct PythonHost {
    pub display: Option<Display>,
    pub checkpoint: Option<Checkpoint>,
    /// From a list of legs to the list of their results.
    pub dispatcher: Option<Py<PyAny>>,
    pub raised: Arc<Raised>,
    pub polled: Instant,
    /// The first error, which stops the run.
    pub interruption: Option<PyErr>,
}

impl PythonHost {
    fn note<R>(&mut self, result: PyResult<R>) -> Option<R> {
        result.map_err(|error| _ = self.interruption.get_or_insert(error)).ok()
    }

    /// Saves nothing that a failed loss function may have spoilt.
    pub fn save(&mut self, state: impl FnOnce() -> Vec<u8>) {
        let Some(checkpoint) = self.checkpoint.as_mut().filter(|_| self.raised.failure.get().is_none()) else { return };
        let saved = checkpoint.save(state);
        let path = checkpoint.path().display().to_string();
        self.note(saved.map_err(|error| PyOSError::new_err(format!("cannot save the checkpoint {path}: {error}"))));
    }
}

impl Host for PythonHost {
    fn must_stop(&mut self) -> bool {
        if self.polled.elapsed() >= POLL && self.interruption.is_none() {
            self.polled = Instant::now();
            self.note(Python::attach(|py| {
                self.raised.interruption.get().map_or_else(|| py.check_signals(), |error| Err(error.clone_ref(py)))
            }));
        }
        self.interruption.is_some() || self.raised.failure.get().is_some()
    }

    fn show(&mut self, progress: Progress, front: &mut dyn FnMut() -> Option<Front>) {
        let shown = self.display.as_mut().map_or(Ok(()), |display| display.show(progress, front));
        self.note(shown);
    }

    fn keep(&mut self, state: &dyn Fn() -> State) {
        if self.checkpoint.as_ref().is_some_and(Checkpoint::is_due) {
            self.save(|| state().to_bytes());
        }
    }

    fn dispatch(&mut self, legs: &dyn Fn() -> Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>> {
        let (dispatcher, legs) = (self.dispatcher.as_ref()?, legs());
        let results = Python::attach(|py| dispatcher.bind(py).call1((legs,))?.extract());
        self.note(results)
    }
}
