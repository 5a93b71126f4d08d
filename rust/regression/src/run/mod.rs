//! A whole run: started or resumed, taken to its budget on one island or several, and finished.

mod fallback;
pub mod islands;
pub mod state;

use parsimon_tree::mix;

use self::islands::Archipelago;
use self::state::State;
use crate::finish::{Front, Pace};
use crate::search::Search;
use crate::search::budget::{Budget, Goal};
use crate::search::island::{Island, Record};
use crate::{Error, Job};

/// What a run needs from its caller, on the caller's own thread.
pub trait Host {
    /// Asked many times a second. Once it has said so, it goes on saying so.
    fn must_stop(&mut self) -> bool;

    /// Called between generations. `front` costs time, so a host asks for it only now and then.
    fn show(&mut self, progress: Progress, front: &mut dyn FnMut() -> Option<Front>);

    /// The same for the state, from which the run could be resumed.
    fn keep(&mut self, state: &dyn Fn() -> State);

    /// Has [`run_leg`](crate::run_leg) called elsewhere on each of the `legs`, and returns the results in order.
    /// `None` leaves them to be run here, unless the run must stop.
    fn dispatch(&mut self, legs: &dyn Fn() -> Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>>;
}

#[derive(Clone, Copy)]
pub struct Progress {
    /// The generations, and the share of the default work, that the budget has seen.
    pub generations: u64,
    pub work: f64,
    /// Since the run began.
    pub evaluations: u64,
}

impl Progress {
    pub(crate) fn of(islands: &[Island], goal: &Goal) -> Self {
        let (generations, work) = goal.spent(&islands[0]);
        Self { generations, work, evaluations: islands.iter().map(|island| island.run.evaluations).sum() }
    }
}

pub enum Start {
    Seed(u64),
    /// States of one run, at least one, of which the latest is continued. With the seed that it must have begun with,
    /// if the caller insists on one.
    Stored(Vec<State>, Option<u64>),
}

pub struct Outcome {
    pub front: Front,
    pub history: Vec<Record>,
    pub state: State,
    /// The rows that were searched, each with the number that it stands for, if they are not the whole table.
    pub sample: Option<Vec<(usize, f64)>>,
}

pub fn run(job: &Job, start: Start, budget: Budget, host: &mut impl Host) -> Result<Outcome, Error> {
    let mut job = job.clone();
    job.fallback = fallback::find(&job, &mut || host.must_stop())?;
    let job = &job;
    let (mut search, others) = begin(job, start)?;
    let end = budget.deadline.map(|deadline| {
        deadline.checked_sub(search.time_to_finish() + Archipelago::time_to_gather(job)).unwrap_or(deadline)
    });
    let state = if others.is_empty() {
        let goal = budget.goal(&search.island);
        search.run((goal, end), host, Host::must_stop, |host, search| {
            host.keep(&|| State::of(job, std::slice::from_ref(&search.island)));
            host.show(Progress::of(std::slice::from_ref(&search.island), &goal), &mut || {
                Some(search.front(Pace::Hasty))
            });
        });
        State::of(job, std::slice::from_ref(&search.island))
    } else {
        let mut archipelago =
            Archipelago::new(job, [search.island.clone()].into_iter().chain(others).collect(), budget);
        archipelago.run(end, host)?;
        search = archipelago.gathered()?;
        State::of(job, &archipelago.islands)
    };
    let front =
        search.front(if host.must_stop() || budget.generations == Some(0) { Pace::Hasty } else { Pace::Careful });
    let sample = search.table.is_sampled().then(|| search.table.sample(search.table.rows()).collect());
    Ok(Outcome { front, history: search.island.history, state, sample })
}

/// The search of the first island, and the other islands.
fn begin<'a>(job: &Job<'a>, start: Start) -> Result<(Search<'a>, Vec<Island>), Error> {
    match start {
        Start::Seed(seed) => {
            let search = Search::new(job, seed)?;
            let other = |number| {
                let mut island = search.island.clone();
                island.run.seed = mix(seed, number as u64);
                island
            };
            let others = (1..job.settings.islands).map(other).collect();
            Ok((search, others))
        }
        Start::Stored(states, mut seed) => {
            for state in &states {
                state.check(job, seed)?;
                seed = Some(state.islands[0].run.seed);
            }
            let generations = |state: &State| state.islands.iter().map(|island| island.run.generation).sum::<u64>();
            let mut state = states.into_iter().max_by_key(generations).expect("at least one state");
            Ok((Search::resume(job, state.islands.remove(0))?, state.islands))
        }
    }
}
