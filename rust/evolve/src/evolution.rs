//! A whole run of classic genetic programming: its demes, its best program and its history.

use std::cmp::Ordering;

use parsimon_tree::{Tree, mix};
use rand::seq::IteratorRandom;

use crate::demes::{Deme, migrate};
use crate::gate::{Births, Registry};
use crate::recipe::{Assembly, Error, Recipe};
use crate::survive::{Fronts, Ties};
use crate::{AnyProblem, Individual, Problem, Record, Run, Scratch, Workers, stream};

pub struct Evolution {
    problem: AnyProblem,
    recipe: Recipe,
    seed: u64,
    seeds: usize,
    demes: Vec<Deme<AnyProblem>>,
    workers: Workers<(<AnyProblem as Problem>::Workspace, Scratch)>,
    registry: Registry,
    best: Option<Individual>,
    solved_at: Option<usize>,
    history: Vec<Record>,
    buffer: Vec<u64>,
}

impl Evolution {
    /// `seeds` are programs to start from, which the problem's grammar accepts.
    pub fn new(
        mut problem: AnyProblem,
        recipe: Recipe,
        seeds: &[Tree],
        seed: u64,
        threads: usize,
    ) -> Result<Self, Error> {
        recipe.check(problem.grammar(), seeds)?;
        (problem.size, problem.decimals) = recipe.search.objectives();
        let (registry, count) = (Registry::default(), recipe.demes.map_or(1, |demes| demes.count.get()));
        let deme = |index: usize| {
            let (size, seed) = ((recipe.population_size.get() + index) / count, mix(seed, index as u64));
            let assembly = Assembly { recipe: &recipe, grammar: problem.grammar(), size, seed };
            Ok(Deme { algorithm: assembly.algorithm(seeds, &registry)?, run: Run::new(seed) })
        };
        Ok(Self {
            demes: (0..count).map(deme).collect::<Result<_, Error>>()?,
            workers: Workers::new(threads)?,
            seeds: seeds.len(),
            best: None,
            solved_at: None,
            history: Vec::new(),
            buffer: Vec::new(),
            problem,
            recipe,
            seed,
            registry,
        })
    }

    /// Runs one generation. If the problem fails on the way, nothing is recorded.
    pub fn step(&mut self) -> Result<(), Error> {
        if let Some(demes) = self.recipe.demes
            && self.history.len() > 1
            && (self.history.len() - 1).is_multiple_of(demes.interval.get())
        {
            migrate(&mut self.demes, demes.topology, demes.migration.0);
        }
        for Deme { algorithm, run } in &mut self.demes {
            algorithm.step(&self.problem, run, &mut self.workers, &[]);
        }
        if self.problem.has_failed() {
            return Ok(());
        }
        let population = self.demes.iter().flat_map(|deme| &deme.run.population);
        let leader = population.clone().min_by(|a, b| by_merit(a, b)).ok_or(Error::NothingFits)?;
        if self.recipe.rescore || self.best.as_ref().is_none_or(|best| by_merit(leader, best).is_lt()) {
            self.best.get_or_insert_default().copy(leader);
        }
        self.solved_at = self.solved_at.or(leader.conduct.solved.then_some(self.history.len()));
        let evaluations = self.demes.iter().map(|deme| deme.run.evaluations).sum();
        self.history.push(Record::new(population, leader, (evaluations, self.seeds), &mut self.buffer));
        Ok(())
    }

    pub fn population(&self) -> impl Iterator<Item = &Individual> + Clone {
        self.demes.iter().flat_map(|deme| &deme.run.population)
    }

    /// The best of the run; or of the last generation, if scores do not keep.
    pub fn best(&self) -> Option<&Individual> {
        self.best.as_ref()
    }

    /// The members that no other dominates, one for each objective vector, by rising first objective.
    pub fn front(&self) -> Vec<&Individual> {
        let members: Vec<&Individual> = self.best.iter().chain(self.population()).collect();
        let mut fronts = Fronts::default();
        let sorted = fronts.sort(0..members.len(), |index| &members[index].objectives, Ties::EarlierDominates);
        sorted.first().into_iter().flatten().map(|&index| members[index]).collect()
    }

    /// The first generation that held a solution, counted from 0.
    pub fn solved_at(&self) -> Option<usize> {
        self.solved_at
    }

    pub fn history(&self) -> &[Record] {
        &self.history
    }

    pub fn births(&self) -> Births {
        self.registry.births().clone()
    }

    /// Opponents for competitive coevolution: the best member and random others; before the run, new random programs.
    pub fn champions(&self, count: usize) -> Result<Vec<Tree>, Error> {
        let seed = mix(self.seed, !(self.history.len() as u64));
        let Some(best) = &self.best else {
            return Assembly { recipe: &self.recipe, grammar: self.problem.grammar(), size: count, seed }
                .random_trees();
        };
        let others = self.population().sample(&mut stream(&[seed]), count.saturating_sub(1));
        Ok([best].into_iter().chain(others).map(|member| member.tree.clone()).collect())
    }
}

/// Solutions first, then by the objectives in their order, then the shorter.
fn by_merit(a: &Individual, b: &Individual) -> Ordering {
    let [a, b] = [a, b].map(|member| (!member.conduct.solved, &member.objectives, member.tree.len()));
    a.partial_cmp(&b).unwrap_or(Ordering::Equal)
}
