//! Noticing Ctrl-C while the GIL is released.

use std::sync::{Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(40);

pub struct Watch {
    caller: ThreadId,
    polled: Mutex<Instant>,
    raised: OnceLock<PyErr>,
}

impl Watch {
    /// Runs `work` without the GIL. If a signal handler raised meanwhile, that is the result.
    pub fn over<T: Send>(py: Python, work: impl FnOnce(&Self) -> T + Send) -> PyResult<T> {
        let watch = Self { caller: thread::current().id(), polled: Instant::now().into(), raised: OnceLock::new() };
        let result = py.detach(|| work(&watch));
        watch.raised.into_inner().map_or(Ok(result), Err)
    }

    /// Any thread may ask, and often. Only the calling thread can run Python's signal handlers.
    pub fn is_interrupted(&self) -> bool {
        if thread::current().id() == self.caller
            && let Ok(mut polled) = self.polled.lock()
            && polled.elapsed() >= POLL
        {
            *polled = Instant::now();
            Python::attach(|py| py.check_signals()).unwrap_or_else(|error| _ = self.raised.set(error));
        }
        self.raised.get().is_some()
    }
}
