//! The argument `n_jobs`.

use pyo3::prelude::*;

use crate::value_error;

const MOST: i64 = 1024;

/// As in scikit-learn, -1 is every core and -2 all but one. `None` is every core too.
#[derive(Clone, Copy)]
pub struct Jobs(i64);

impl FromPyObject<'_, '_> for Jobs {
    type Error = PyErr;

    fn extract(n_jobs: Borrowed<PyAny>) -> PyResult<Self> {
        match n_jobs.extract::<Option<i64>>() {
            Ok(None) => Ok(Self(-1)),
            Ok(Some(count @ ..=MOST)) if count != 0 => Ok(Self(count)),
            _ => Err(value_error(format!(
                "n_jobs must be None, a number of threads up to {MOST}, or negative, not {}",
                n_jobs.repr()?
            ))),
        }
    }
}

impl Jobs {
    /// The `cores` are counted only if they matter, since that is slow.
    pub fn threads(self, cores: impl FnOnce() -> usize) -> usize {
        (if self.0 > 0 { self.0 } else { (cores() as i64 + 1 + self.0).max(1) }) as usize
    }
}

/// Those that the process may use, given its affinity and any container's quota.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The threads that `n_jobs` asks for.
#[pyfunction]
pub fn thread_count(n_jobs: Jobs) -> usize {
    n_jobs.threads(cores)
}
