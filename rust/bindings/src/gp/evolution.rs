//! A run that Python advances, and reads between generations.

use std::sync::{Mutex, MutexGuard};

use parsimon_evolve::Problem;
use parsimon_evolve::recipe::Recipe;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::problem::{Task, tree_in};
use super::program::Program;
use super::watch::Watch;
use crate::value_error;

#[pyclass(frozen, module = "parsimon._core.gp")]
pub struct Evolution {
    task: Task,
    run: Mutex<parsimon_evolve::Evolution>,
}

impl Evolution {
    fn run(&self) -> PyResult<MutexGuard<'_, parsimon_evolve::Evolution>> {
        self.run.try_lock().map_err(|_| PyRuntimeError::new_err("a run cannot be read in the middle of a generation"))
    }
}

fn read_recipe(json: &str) -> PyResult<Recipe> {
    let value: serde_json::Value = serde_json::from_str(json).map_err(value_error)?;
    serde_path_to_error::deserialize(value).map_err(value_error)
}

#[pymethods]
impl Evolution {
    #[new]
    fn new(
        problem: &Bound<PyAny>,
        recipe: &str,
        seeds: Vec<Bound<Program>>,
        seed: u64,
        threads: usize,
    ) -> PyResult<Self> {
        let (task, recipe) = (Task::new(problem)?, read_recipe(recipe)?);
        let seeds: Vec<_> =
            seeds.iter().map(|seed| tree_in(task.problem.grammar(), seed.get())).collect::<PyResult<_>>()?;
        let start =
            || parsimon_evolve::Evolution::new(task.problem.clone(), recipe, &seeds, seed, task.threads(threads));
        Ok(Self { run: problem.py().detach(start).map_err(value_error)?.into(), task })
    }

    /// Runs this many generations, or fewer if `until_solved` or the `seconds` pass.
    fn advance(&self, py: Python, generations: u64, until_solved: bool, seconds: f64) -> PyResult<()> {
        let (run, start) = (&mut *self.run()?, std::time::Instant::now());
        let steps = |watch: &Watch| {
            for _ in 0..generations {
                run.step()?;
                let is_done = until_solved && run.solved_at().is_some() || start.elapsed().as_secs_f64() >= seconds;
                if is_done || self.task.problem.has_failed() || watch.is_interrupted() {
                    break;
                }
            }
            Ok(())
        };
        Watch::over(py, steps)?.map_err(|error: parsimon_evolve::recipe::Error| value_error(error))?;
        self.task.check(py)
    }

    /// Generations completed, the initial one included.
    #[getter]
    fn generations(&self) -> PyResult<usize> {
        Ok(self.run()?.history().len())
    }

    #[getter]
    fn solved_at(&self) -> PyResult<Option<usize>> {
        Ok(self.run()?.solved_at())
    }

    fn best(&self) -> PyResult<Program> {
        Ok(self.task.origin.scored(self.run()?.best().ok_or_else(|| value_error("no generation has been scored"))?))
    }

    fn front(&self) -> PyResult<Vec<Program>> {
        Ok(self.run()?.front().into_iter().map(|member| self.task.origin.scored(member)).collect())
    }

    fn population(&self) -> PyResult<Vec<Program>> {
        Ok(self.run()?.population().map(|member| self.task.origin.scored(member)).collect())
    }

    fn champions(&self, count: usize) -> PyResult<Vec<Program>> {
        let trees = self.run()?.champions(count).map_err(value_error)?;
        Ok(trees.into_iter().map(|tree| self.task.origin.unscored(tree)).collect())
    }

    /// The columns of the history from generation `first` on.
    fn history(&self, first: usize) -> PyResult<Vec<(String, Vec<f64>)>> {
        let run = self.run()?;
        let records = run.history().get(first..).unwrap_or_default();
        let Some(sample) = records.first() else { return Ok(Vec::new()) };
        let measures = sample.measures.iter().enumerate().map(|(index, (name, _))| {
            let sign = if name.ends_with("fitness") { *self.task.origin.signs.first().unwrap_or(&1.0) } else { 1.0 };
            (name.to_string(), records.iter().map(|record| sign * record.measures[index].1).collect())
        });
        let descent = (0..sample.descent.len())
            .map(|seed| (format!("descent_{seed}"), records.iter().map(|record| record.descent[seed]).collect()));
        Ok(measures.chain(descent).collect())
    }

    fn births(&self) -> PyResult<[Vec<[u64; 3]>; 2]> {
        let births = self.run()?.births();
        Ok([births.by_length, births.exchanges.into()])
    }
}
