//! All that a run of classic genetic programming has come to. A stored copy resumes exactly.

use std::cmp::Ordering;

use parsimon_tree::{Grammar, Tree, depth, mix};
use serde::{Deserialize, Serialize};

use crate::checkpoint::{Error, Format};
use crate::gate::Births;
use crate::{Conduct, Individual, Memory, Record, Run};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evolution {
    /// The caller's description of the problem and the settings, by which it knows the run again.
    pub definition: String,
    pub seed: u64,
    /// Programs to start from.
    pub seeds: Vec<Tree>,
    pub(crate) demes: Vec<Deme>,
    /// The latest generation for which the demes have exchanged members.
    pub(crate) migrated: usize,
    pub(crate) best: Option<Individual>,
    pub(crate) solved_at: Option<usize>,
    pub(crate) history: Vec<Record>,
    pub(crate) births: Births,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Deme {
    pub run: Run,
    /// Of each of its parts.
    pub memories: Vec<Memory>,
}

/// What is stored of a member besides the fields that every kind of run needs: its seed program and its conduct.
type Note<C> = (Option<u32>, C);

impl Evolution {
    pub const FORMAT: Format = Format { kind: "gp", version: 1 };

    /// A run that has not begun. The problem's grammar accepts the `seeds`.
    pub fn new(definition: String, seed: u64, seeds: Vec<Tree>) -> Self {
        Self { definition, seed, seeds, ..Self::default() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let notes: Vec<Note<&Conduct>> = self.members().map(|member| (member.birth.seed, &member.conduct)).collect();
        Self::FORMAT.encode(&(self, notes))
    }

    /// The definition alone, to be compared before the run is read against a grammar that may not be its own.
    pub fn definition_in(bytes: &[u8]) -> Result<String, Error> {
        Self::FORMAT.decode_start(bytes)
    }

    pub fn from_bytes(bytes: &[u8], grammar: &Grammar) -> Result<Self, Error> {
        let (mut evolution, notes): (Self, Vec<Note<Conduct>>) = Self::FORMAT.decode(bytes)?;
        let trees = evolution.members().map(|member| &member.tree).chain(&evolution.seeds);
        if notes.len() != evolution.members().count() || !trees.into_iter().all(|tree| grammar.accepts(tree)) {
            return Err(Error::Corrupt);
        }
        let population = evolution.demes.iter_mut().flat_map(|deme| &mut deme.run.population);
        for (member, (seed, conduct)) in evolution.best.iter_mut().chain(population).zip(notes) {
            (member.birth.seed, member.conduct, member.depth) = (seed, conduct, depth(&member.tree) as u32);
        }
        evolution.is_sound().then_some(evolution).ok_or(Error::Corrupt)
    }

    fn is_sound(&self) -> bool {
        let objectives = self.best.as_ref().map_or(0, |best| best.objectives.len());
        let is_sound = |member: &Individual| {
            member.objectives.len() == objectives.max(1)
                && !member.objectives.iter().any(|objective| objective.is_nan())
                && !member.conduct.cases().iter().any(|error| error.is_nan())
                && member.birth.seed.is_none_or(|seed| (seed as usize) < self.seeds.len())
        };
        self.members().all(is_sound)
            && self.history.iter().all(|record| record.descent.len() == self.seeds.len())
            && self.demes.iter().all(|deme| deme.run.generation == self.history.len() as u64)
            && (self.best.is_some() || self.history.is_empty() && self.population().next().is_none())
    }

    /// Takes in the generation that the demes have just ended, unless it is empty. `buffer` is scratch space.
    pub(crate) fn record(&mut self, scores_keep: bool, buffer: &mut Vec<u64>) -> Option<()> {
        let population = self.demes.iter().flat_map(|deme| &deme.run.population);
        let leader = population.clone().min_by(|a, b| by_merit(a, b))?;
        let record = self.best.as_ref().filter(|_| scores_keep && !self.history.is_empty());
        if record.is_none_or(|best| by_merit(leader, best).is_lt()) {
            self.best.get_or_insert_default().copy(leader);
        }
        self.solved_at = self.solved_at.or(leader.conduct.solved.then_some(self.history.len()));
        let evaluations = self.demes.iter().map(|deme| deme.run.evaluations).sum();
        self.history.push(Record::new(population, leader, (evaluations, self.seeds.len()), buffer));
        Some(())
    }

    pub(crate) fn deme_seed(&self, index: usize) -> u64 {
        mix(self.seed, index as u64)
    }

    pub fn population(&self) -> impl Iterator<Item = &Individual> + Clone {
        self.demes.iter().flat_map(|deme| &deme.run.population)
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Individual> + Clone {
        self.best.iter().chain(self.population())
    }

    /// The best of the run; or of the last generation, if scores do not keep.
    /// If the first generation was dropped, it is the best of those that had been scored.
    pub fn best(&self) -> Option<&Individual> {
        self.best.as_ref()
    }

    /// The members that no other dominates, one for each objective vector, by rising first objective.
    pub fn front(&self) -> Vec<&Individual> {
        let covers = |a: &Individual, b: &Individual| a.objectives.iter().zip(&b.objectives).all(|(a, b)| a <= b);
        let mut front: Vec<&Individual> = Vec::new();
        for member in self.members() {
            if !front.iter().any(|other| covers(other, member)) {
                front.retain(|other| !covers(member, other));
                front.push(member);
            }
        }
        front.sort_by(|a, b| a.objectives.partial_cmp(&b.objectives).unwrap_or(Ordering::Equal));
        front
    }

    /// The first generation that held a solution, counted from 0.
    pub fn solved_at(&self) -> Option<usize> {
        self.solved_at
    }

    pub fn history(&self) -> &[Record] {
        &self.history
    }

    pub fn births(&self) -> &Births {
        &self.births
    }
}

/// Solutions first, then by the objectives in their order, then the shorter.
pub(crate) fn by_merit(a: &Individual, b: &Individual) -> Ordering {
    let [a, b] = [a, b].map(|member| (!member.conduct.solved, &member.objectives, member.tree.len()));
    a.partial_cmp(&b).unwrap_or(Ordering::Equal)
}
