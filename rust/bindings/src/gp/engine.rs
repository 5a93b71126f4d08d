//! Advances a run without the GIL, watches for Ctrl-C and the clock, and saves the run as it goes.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use parsimon_evolve::checkpoint::Checkpoint;
use parsimon_evolve::recipe::Recipe;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use super::evolution::Evolution;
use super::problem::Task;
use super::program::Program;
use super::watch::Watch;
use crate::value_error;

#[pyclass(module = "parsimon._core.gp")]
pub struct Engine {
    task: Task,
    evolution: Py<Evolution>,
    /// Exclusive access comes from `&mut self`; the lock only makes the class `Sync`.
    engine: std::sync::Mutex<parsimon_evolve::Engine>,
    saver: Saver,
}

struct Saver {
    checkpoint: Option<Checkpoint>,
    /// The generations that the file holds.
    saved: Option<usize>,
}

impl Saver {
    fn save(&mut self, evolution: &parsimon_evolve::Evolution, only_if_due: bool) -> std::io::Result<()> {
        let generations = Some(evolution.history().len());
        if let Some(checkpoint) = &mut self.checkpoint
            && self.saved != generations
            && (!only_if_due || checkpoint.is_due())
        {
            self.saved = generations;
            checkpoint.save(|| evolution.to_bytes()).map_err(|error| {
                std::io::Error::new(error.kind(), format!("cannot save to {}: {error}", checkpoint.path().display()))
            })?;
        }
        Ok(())
    }
}

fn read_recipe(json: &str) -> PyResult<Recipe> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(value_error)?;
    serde_path_to_error::deserialize(value).map_err(value_error)
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        problem: &Bound<PyAny>,
        recipe: &str,
        evolution: Py<Evolution>,
        threads: usize,
        checkpoint: Option<PathBuf>,
    ) -> PyResult<Self> {
        let (py, task, recipe) = (problem.py(), Task::new(problem)?, read_recipe(recipe)?);
        let engine = {
            let (state, threads) = (&mut *evolution.get().write()?, task.threads(threads));
            Watch::over(py, |watch| {
                parsimon_evolve::Engine::new(task.problem.clone(), recipe, state, threads, &|| watch.is_interrupted())
            })?
        };
        task.check(py)?;
        let saver = Saver { checkpoint: checkpoint.map(Checkpoint::new), saved: None };
        Ok(Self { engine: engine.map_err(value_error)?.into(), task, evolution, saver })
    }

    /// Runs this many generations, or fewer if `until_solved` or the `seconds` pass.
    fn advance(&mut self, py: Python, generations: u64, until_solved: bool, seconds: f64) -> PyResult<()> {
        let deadline = Instant::now() + Duration::from_secs_f64(seconds.clamp(0.0, 1e9));
        let (engine, state) = (self.engine.get_mut().map_err(value_error)?, &mut *self.evolution.get().write()?);
        let steps = |watch: &Watch| -> PyResult<()> {
            let mut stop = || watch.is_interrupted() || Instant::now() >= deadline;
            for _ in 0..generations {
                self.saver.save(state, true)?;
                let is_whole = engine.step(state, &mut stop).map_err(value_error)?;
                if !is_whole || until_solved && state.solved_at().is_some() || stop() {
                    break;
                }
            }
            Ok(())
        };
        Watch::over(py, steps)??;
        self.task.check(py)
    }

    /// Brings the checkpoint, if there is one, up to date.
    fn save(&mut self, py: Python) -> PyResult<()> {
        let state = &*self.evolution.get().read()?;
        Ok(py.detach(|| self.saver.save(state, false))?)
    }

    fn champions(&mut self, py: Python, count: usize) -> PyResult<Vec<Program>> {
        let trees = self.engine.get_mut().map_err(value_error)?.champions(&*self.evolution.get().read()?, count);
        Ok(trees
            .map_err(value_error)?
            .into_iter()
            .map(|tree| Program::unscored(self.task.origin.bind(py), tree))
            .collect())
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.evolution)?;
        self.task.traverse(&visit)
    }
}
