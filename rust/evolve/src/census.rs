//! The scores of all the programs of a length, or of a uniform sample of them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use parsimon_tree::space::{Space, Wide};
use parsimon_tree::{Grammar, Primitive, Tree};
use serde::Deserialize;

use crate::{Individual, Problem, ThreadError, Workers, stream};

/// Nodes in one piece of work: about a millisecond's worth.
const CHUNK_NODES: usize = 1 << 14;
/// The most distinct scores that a census keeps.
pub const MAX_SCORES: usize = 5_000_000;

/// What programs are grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Score {
    Hits,
    /// The bits of the first objective.
    Fitness,
    Behaviour,
    Depth,
    /// 1 for a solution, and otherwise 0.
    Solved,
}

pub enum Source {
    /// Each program once. See [`every`](Self::every).
    Every(Space<u64>),
    Sample {
        space: Space<Wide>,
        size: u64,
        seed: u64,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the programs have more than {MAX_SCORES} distinct scores; group them by hits, or sample fewer")]
    TooManyScores,
    #[error("the programs are too many to list; take a sample")]
    TooManyPrograms,
    #[error("`{0}` is drawn from a range, so the programs cannot be listed; take a sample")]
    Uncountable(String),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] ThreadError),
}

#[derive(Default)]
struct Desk<W> {
    workspace: W,
    programs: Vec<Individual>,
    pending: Vec<(usize, usize)>,
    scores: Vec<u64>,
}

impl Source {
    pub fn every(grammar: &Grammar, length: usize) -> Result<Self, Error> {
        let has_range = |it: &&Primitive| it.ephemeral.as_ref().is_some_and(|it| it.choices().is_empty());
        if let Some(constant) = grammar.primitives().iter().filter(|it| it.weight > 0.0).find(has_range) {
            return Err(Error::Uncountable(constant.name.clone()));
        }
        let space = Space::new(grammar, length);
        if space.counts(0)[length] < u64::MAX { Ok(Self::Every(space)) } else { Err(Error::TooManyPrograms) }
    }

    fn size(&self, length: usize) -> u64 {
        match self {
            Self::Every(space) => space.counts(0)[length],
            Self::Sample { space, size, .. } => u64::from(space.has(0, length)) * size,
        }
    }

    fn write(
        &self,
        problem: &impl Problem,
        length: usize,
        index: u64,
        pending: &mut Vec<(usize, usize)>,
        tree: &mut Tree,
    ) {
        tree.clear();
        match self {
            Self::Every(space) => space.unrank(problem.grammar(), length, index, pending, tree),
            Self::Sample { space, seed, .. } => {
                space.draw(problem.grammar(), (0, length), &mut stream(&[*seed, length as u64, index]), pending, tree);
            }
        }
    }
}

/// Counts the programs that have each score. Ends early, with a part of the counts, once `stop` is true.
pub fn census<P: Problem>(
    problem: &P,
    source: &Source,
    (length, by): (usize, Score),
    threads: usize,
    stop: impl Fn() -> bool + Sync,
) -> Result<BTreeMap<u64, u64>, Error> {
    let (size, chunk) = (source.size(length), (CHUNK_NODES / length.max(1)).next_multiple_of(8).max(8));
    let counts = Mutex::new(BTreeMap::new());
    let lock = || counts.lock().unwrap_or_else(PoisonError::into_inner);
    let starts =
        (0..size).step_by(chunk).take_while(|_| !stop() && !problem.has_failed() && lock().len() <= MAX_SCORES);
    Workers::<Desk<P::Workspace>>::new(threads)?.for_each(starts, |start, desk| {
        desk.programs.resize_with((size - start).min(chunk as u64) as usize, Individual::default);
        for (index, program) in (start..).zip(&mut desk.programs) {
            source.write(problem, length, index, &mut desk.pending, &mut program.tree);
            program.forget_score();
        }
        if by != Score::Depth {
            problem.score(&mut desk.programs, &mut desk.workspace);
        }
        desk.scores.clear();
        desk.scores.extend(desk.programs.iter().map(|program| match by {
            Score::Hits => program.conduct.hits.into(),
            Score::Fitness => program.objectives.first().map_or(f64::INFINITY, |error| error + 0.0).to_bits(),
            Score::Behaviour => program.conduct.behaviour,
            Score::Depth => parsimon_tree::depth(&program.tree) as u64,
            Score::Solved => program.conduct.solved.into(),
        }));
        desk.scores.sort_unstable();
        let mut counts = lock();
        desk.scores.chunk_by(u64::eq).for_each(|equals| *counts.entry(equals[0]).or_insert(0) += equals.len() as u64);
    });
    Some(std::mem::take(&mut *lock())).filter(|counts| counts.len() <= MAX_SCORES).ok_or(Error::TooManyScores)
}
