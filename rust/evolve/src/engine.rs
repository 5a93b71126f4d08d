//! The parts and threads that advance an [`Evolution`]. They keep nothing of it from one generation to the next.

use parsimon_tree::{Tree, mix};
use rand::seq::IteratorRandom;

use crate::algorithm::Brood;
use crate::demes::migrate;
use crate::evolution::{Deme, by_merit};
use crate::gate::Registry;
use crate::recipe::{Assembly, Error, Recipe};
use crate::select::measure_kinship;
use crate::{Algorithm, AnyProblem, Evolution, Individual, Interrupted, Poll, Problem, Run, Scratch, Workers, stream};

/// Members of a stored run that are scored again, to tell whether the problem is still the same.
const WITNESSES: usize = 5;

pub struct Engine {
    problem: AnyProblem,
    recipe: Recipe,
    /// One for each deme.
    algorithms: Vec<Algorithm<AnyProblem>>,
    workers: Workers<(<AnyProblem as Problem>::Workspace, Scratch)>,
    registry: Registry,
    buffer: Vec<u64>,
}

impl Engine {
    /// For a new run, or a stored one that had this problem and recipe. It is of no use if `stop` said so meanwhile.
    pub fn new(
        mut problem: AnyProblem,
        recipe: Recipe,
        evolution: &mut Evolution,
        threads: usize,
        stop: &dyn Fn() -> bool,
    ) -> Result<Self, Error> {
        recipe.check(problem.grammar(), &evolution.seeds)?;
        (problem.size, problem.decimals) = recipe.search.objectives();
        let (registry, count) = (Registry::default(), recipe.demes.map_or(1, |demes| demes.count.get()));
        let algorithm = |index: usize| {
            let (size, seed) = ((recipe.population_size.get() + index) / count, evolution.deme_seed(index));
            let assembly = Assembly { recipe: &recipe, grammar: problem.grammar(), size, seed, stop };
            assembly.algorithm(&evolution.seeds, &registry)
        };
        let algorithms: Vec<_> = (0..count).map(algorithm).collect::<Result<_, _>>()?;
        if evolution.history.is_empty() {
            let deme =
                |index| Deme { run: Run::new(evolution.deme_seed(index)), memories: algorithms[index].memories() };
            evolution.demes = (0..count).map(deme).collect();
        }
        let workers = Workers::new(threads)?;
        let mut engine = Self { problem, recipe, algorithms, workers, registry, buffer: Vec::new() };
        engine.recognise(evolution).map(|()| engine)
    }

    /// A fitness function cannot be compared with the one that made a stored run, but its results can.
    fn recognise(&mut self, evolution: &Evolution) -> Result<(), Error> {
        if evolution.demes.len() != self.algorithms.len() {
            return Err(Error::Stranger("it has another number of demes"));
        }
        let finite = evolution.population().filter(|member| member.error().is_finite());
        for stored in evolution.best.iter().chain(finite).take(WITNESSES) {
            let Some(now) = self.score(&stored.tree) else { break };
            if now.objectives.len() != stored.objectives.len() {
                return Err(Error::Stranger("it has another number of objectives"));
            }
            let is_comparable = !self.recipe.rescore && now.key == stored.key;
            if is_comparable && differ(&now, stored) && self.score(&stored.tree).is_some_and(|again| again == now) {
                return Err(Error::Stranger("it was made with another fitness function, which gave other scores"));
            }
        }
        Ok(())
    }

    fn score(&mut self, tree: &Tree) -> Option<Individual> {
        let mut candidate = [Individual::unscored(tree.clone())];
        self.problem.score(&mut candidate, &mut self.workers.local().0);
        candidate.into_iter().find(|candidate| !candidate.objectives.is_empty())
    }

    /// Runs one generation, and tells whether it did. It is dropped if `stop` says so, or the problem fails.
    pub fn step(&mut self, evolution: &mut Evolution, stop: Poll) -> Result<bool, Error> {
        let generation = evolution.history.len();
        if let Some(demes) = self.recipe.demes
            && generation > evolution.migrated.max(1)
            && (generation - 1).is_multiple_of(demes.interval.get())
        {
            migrate(&mut evolution.demes, &self.algorithms, demes.topology, demes.migration.0);
            evolution.migrated = generation;
        }
        let (broods, births) = (self.raise(&mut evolution.demes, stop), self.registry.take());
        let (Ok(broods), false) = (broods, self.problem.has_failed()) else {
            if evolution.best.is_none() {
                evolution.best = self.salvage();
            }
            return Ok(false);
        };
        let broods = broods.ok_or(Error::NothingFits)?;
        for ((algorithm, deme), brood) in self.algorithms.iter_mut().zip(&mut evolution.demes).zip(broods) {
            algorithm.settle(&mut deme.run, brood);
            deme.memories = algorithm.memories();
        }
        evolution.births.add(&births);
        evolution.record(!self.recipe.rescore, &mut self.buffer).map(|()| true).ok_or(Error::NothingFits)
    }

    /// Every deme's children, so that either all demes move on or none does.
    /// There are none if no program fits the limits.
    fn raise(&mut self, demes: &mut [Deme], stop: Poll) -> Result<Option<Vec<Brood>>, Interrupted> {
        let Self { problem, recipe, algorithms, workers, .. } = self;
        let mut stop = || problem.has_failed() || stop();
        let raise = |(algorithm, Deme { run, memories }): (&mut Algorithm<AnyProblem>, &mut Deme)| {
            algorithm.recall(memories);
            if let Some(sharing) = recipe.sharing {
                let shape = (sharing.radius.0, sharing.alpha.0);
                measure_kinship(&mut run.population, sharing.distance, shape, workers, &mut stop)?;
            }
            let brood = algorithm.raise(problem, run, workers, &[], &mut stop)?;
            match run.population.is_empty() {
                true => algorithm.top_up(problem, run, workers, brood, &mut stop),
                false => Ok(Some(brood)),
            }
        };
        algorithms.iter_mut().zip(demes).map(raise).collect()
    }

    /// The best child of a first generation that was dropped. If none had been scored, one is now.
    fn salvage(&mut self) -> Option<Individual> {
        let children = self.algorithms.iter().flat_map(|it| &it.spare).filter(|child| !child.tree.is_empty());
        match children.clone().filter(|child| !child.objectives.is_empty()).min_by(|a, b| by_merit(a, b)) {
            Some(best) => Some(best.clone()),
            None => children.map(|child| child.tree.clone()).next().and_then(|tree| self.score(&tree)),
        }
    }

    /// Opponents for competitive coevolution: the best member and random others; before the run, new random programs.
    pub fn champions(&self, evolution: &Evolution, count: usize) -> Result<Vec<Tree>, Error> {
        let (recipe, grammar) = (&self.recipe, self.problem.grammar());
        let seed = mix(evolution.seed, !(evolution.history.len() as u64));
        let Some(best) = &evolution.best else {
            return Assembly { recipe, grammar, size: count, seed, stop: &|| false }.random_trees();
        };
        let others = evolution.population().sample(&mut stream(&[seed]), count.saturating_sub(1));
        Ok([best].into_iter().chain(others).map(|member| member.tree.clone()).collect())
    }
}

/// By more than another processor's rounding could explain.
fn differ(a: &Individual, b: &Individual) -> bool {
    let is_close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() <= 1e-6 * a.abs().min(b.abs());
    !a.objectives.iter().zip(&b.objectives).all(is_close)
}
