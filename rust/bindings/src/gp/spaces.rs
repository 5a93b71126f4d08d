//! Counting programs, and taking their census.

use std::collections::BTreeMap;

use parsimon_evolve::Problem;
use parsimon_evolve::census::Source;
use parsimon_evolve::recipe::MAX_UNIFORM_LENGTH;
use parsimon_tree::space::{BigUint, Space};
use pyo3::prelude::*;

use super::language::Language;
use super::named;
use super::problem::Task;
use super::watch::Watch;
use crate::value_error;

/// The greatest lengths for exact counts, which take about a second there.
const MAX_COUNTED: usize = 1001;
const MAX_COUNTED_BY_DEPTH: usize = 401;

fn within(length: usize, limit: usize) -> PyResult<usize> {
    Some(length)
        .filter(|_| length <= limit)
        .ok_or_else(|| value_error(format!("length must be at most {limit}, not {length}")))
}

/// Little-endian.
fn to_bytes(counts: &[BigUint]) -> Vec<Vec<u8>> {
    counts.iter().map(BigUint::to_bytes_le).collect()
}

/// By length, from 0.
#[pyfunction]
pub fn count_programs(py: Python, language: &Language, max_length: usize) -> PyResult<Vec<Vec<u8>>> {
    let max_length = within(max_length, MAX_COUNTED)?;
    Ok(py.detach(|| to_bytes(Space::new(&language.grammar, max_length).counts(0))))
}

/// By depth, from 1, and then by length, from 0.
#[pyfunction]
pub fn count_by_depth(py: Python, language: &Language, max_length: usize) -> PyResult<Vec<Vec<Vec<u8>>>> {
    let depths = parsimon_tree::space::count_by_depth(&language.grammar, within(max_length, MAX_COUNTED_BY_DEPTH)?);
    Watch::over(py, |watch| depths.take_while(|_| !watch.is_interrupted()).map(|counts| to_bytes(&counts)).collect())
}

/// Of every program; or of a `sample`: its size, its seed, and whether it follows the primitives' weights.
#[pyfunction]
pub fn census(
    problem: &Bound<PyAny>,
    length: usize,
    by: &str,
    sample: Option<(u64, u64, bool)>,
    threads: usize,
) -> PyResult<BTreeMap<u64, u64>> {
    let (task, length, by) = (Task::new(problem)?, within(length, MAX_UNIFORM_LENGTH)?, named("by", by)?);
    let grammar = task.problem.grammar();
    let source = match sample {
        Some((size, seed, true)) => Source::Sample { space: Space::weighted(grammar, length), size, seed },
        Some((size, seed, false)) => Source::Sample { space: Space::new(grammar, length), size, seed },
        None => Source::every(grammar, length).map_err(value_error)?,
    };
    let take = |watch: &Watch| {
        let threads = task.threads(threads);
        parsimon_evolve::census::census(&task.problem, &source, (length, by), threads, || watch.is_interrupted())
    };
    let counts = Watch::over(problem.py(), take)?.map_err(value_error)?;
    task.check(problem.py()).map(|()| counts)
}

/// The least truth table that renaming the inputs can turn `table` into. Bit `r` of a table is its value on row `r`.
#[pyfunction]
pub fn permutation_class(table: u64, inputs: usize) -> PyResult<u64> {
    if !(1..=6).contains(&inputs) || u128::from(table) >> (1 << inputs) != 0 {
        return Err(value_error(format!("{table} is not a truth table of {inputs} inputs; there may be 1 to 6")));
    }
    Ok(parsimon_problems::permutation_class(table, inputs))
}
