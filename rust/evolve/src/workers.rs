//! A run's own threads, each with its own state. A private pool, unlike a global one, is safe after `fork`.

use std::sync::{Mutex, PoisonError};

pub use rayon::ThreadPoolBuildError as ThreadError;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub struct Workers<State> {
    /// The calling thread works too, so this holds one thread fewer than there are states.
    pool: Option<ThreadPool>,
    states: Vec<Padded<State>>,
}

/// Keeps two threads' states off the same cache line.
#[derive(Default)]
#[repr(align(128))]
struct Padded<State>(State);

impl<State: Default + Send> Workers<State> {
    pub fn new(threads: usize) -> Result<Self, ThreadError> {
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads - 1).build()).transpose()?;
        Ok(Self { pool, states: (0..threads.max(1)).map(|_| Padded::default()).collect() })
    }

    pub fn threads(&self) -> usize {
        self.states.len()
    }

    /// The calling thread's state.
    pub fn local(&mut self) -> &mut State {
        &mut self.states[0].0
    }

    /// Gives each job to the first thread that is free.
    pub fn for_each<Job>(&mut self, jobs: impl Iterator<Item = Job> + Send, work: impl Fn(Job, &mut State) + Sync) {
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let drain = |state: &mut State| std::iter::from_fn(next).for_each(|job| work(job, state));
        let (local, others) = self.states.split_first_mut().expect("at least one state");
        match &self.pool {
            None => drain(&mut local.0),
            Some(pool) => pool.in_place_scope(|scope| {
                for state in others {
                    scope.spawn(|_| drain(&mut state.0));
                }
                drain(&mut local.0);
            }),
        }
    }
}
