//! A run's own threads, each with its own state. A private pool, unlike a global one, is safe after `fork`.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use rayon::ThreadPoolBuildError as ThreadError;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Pieces of a slice for each thread, at the least: enough to even out slow items.
const PIECES_PER_THREAD: usize = 32;
/// A thread's pieces grow while they take less than this, and shrink while they take more.
const PIECE_TIME: Duration = Duration::from_millis(4);

/// Says whether to stop. It is asked often, and only on the calling thread.
pub type Poll<'a> = &'a mut dyn FnMut() -> bool;

/// A [`Poll`] said to stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interrupted;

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
        self.on_each_thread(drain, drain);
    }

    /// Shares out `items` in pieces, each a multiple of `unit` but for the last. `work` is told where its piece starts.
    /// Pieces are kept short, so that all threads stop within a few milliseconds, or one unit, of `stop` saying so.
    /// It is asked only between pieces, so work that is complete is never dropped.
    pub fn try_for_pieces<Item: Send>(
        &mut self,
        items: &mut [Item],
        unit: usize,
        stop: Poll,
        work: impl Fn(usize, &mut [Item], &mut State) + Sync,
    ) -> Result<(), Interrupted> {
        let (count, is_stopped) = (items.len(), AtomicBool::new(false));
        let most = count.div_ceil(self.threads() * PIECES_PER_THREAD).div_ceil(unit);
        let rest = Mutex::new(items);
        let next = |size: usize| {
            let mut rest = rest.lock().unwrap_or_else(PoisonError::into_inner);
            let (first, size) = (count - rest.len(), size.min(rest.len()));
            rest.split_off_mut(..size).filter(|piece| !piece.is_empty()).map(|piece| (first, piece))
        };
        let drain = |state: &mut State, stop: Poll| {
            let (mut units, mut start) = (1, Instant::now());
            while !is_stopped.load(Ordering::Relaxed)
                && let Some((first, piece)) = next(units * unit)
            {
                if first > 0 && stop() {
                    return is_stopped.store(true, Ordering::Relaxed);
                }
                work(first, piece, state);
                let end = Instant::now();
                (units, start) = (if end - start < PIECE_TIME { most.min(units * 4) } else { units.div_ceil(4) }, end);
            }
        };
        self.on_each_thread(|state| drain(state, stop), |state| drain(state, &mut || false));
        if is_stopped.into_inner() { Err(Interrupted) } else { Ok(()) }
    }

    fn on_each_thread(&mut self, on_caller: impl FnOnce(&mut State), on_others: impl Fn(&mut State) + Sync) {
        let (local, others) = self.states.split_first_mut().expect("at least one state");
        match &self.pool {
            None => on_caller(&mut local.0),
            Some(pool) => pool.in_place_scope(|scope| {
                for state in others {
                    scope.spawn(|_| on_others(&mut state.0));
                }
                on_caller(&mut local.0);
            }),
        }
    }
}
