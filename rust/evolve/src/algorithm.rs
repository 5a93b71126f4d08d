//! The loop: breed in parallel, drop repeats in slot order, score in parallel, apply the survival rule.

use parsimon_tree::Tree;

use crate::select::Selection;
use crate::survive::Survival;
use crate::{Breeding, Individual, Limits, Problem, Run, Scratch, Variation, Workers, stream};

/// Draws that one slot may spend on finding an acceptable child.
const ATTEMPTS: usize = 8;
/// Pieces of work for each thread in a phase: enough to even out slow children.
const CHUNKS_PER_THREAD: usize = 32;

pub struct Algorithm<P: Problem> {
    pub population_size: usize,
    pub limits: Limits,
    /// Makes the children while the population is empty.
    pub initializer: Box<dyn Variation<P>>,
    pub selection: Box<dyn Selection>,
    pub variation: Box<dyn Variation<P>>,
    pub survival: Box<dyn Survival>,
    /// Whether to drop a child, unscored, when its key was tried recently.
    pub skip_repeats: bool,
    /// Individuals that died. Their storage is used again, so that a child allocates nothing.
    pub spare: Vec<Individual>,
}

impl<P: Problem> Algorithm<P> {
    /// Runs one generation. `immigrants` take the first slots, in place of children.
    pub fn step(
        &mut self,
        problem: &P,
        run: &mut Run,
        workers: &mut Workers<(P::Workspace, Scratch)>,
        immigrants: &[Tree],
    ) {
        let mut brood = std::mem::take(&mut self.spare);
        brood.resize_with(brood.len().max(self.population_size).max(immigrants.len()), Individual::default);
        let slots = self.population_size.max(immigrants.len());
        let chunk = slots.div_ceil(workers.threads() * CHUNKS_PER_THREAD);

        workers.for_each(brood[..slots].chunks_mut(chunk).enumerate(), |(index, children), (workspace, scratch)| {
            for (slot, child) in (index * chunk..).zip(children) {
                let mut breeding = Breeding {
                    problem,
                    population: &run.population,
                    selection: &*self.selection,
                    limits: self.limits,
                    rng: stream(&[run.seed, run.generation, slot as u64]),
                    workspace,
                    scratch,
                };
                self.fill(child, immigrants.get(slot), &mut breeding);
            }
        });
        let born = move_to_front(&mut brood[..slots], |child| {
            !child.tree.is_empty() && (!self.skip_repeats || run.first_try(child.key))
        });

        workers.for_each(brood[..born].chunks_mut(chunk), |children, (workspace, _)| {
            problem.score(children, workspace);
        });
        let viable = move_to_front(&mut brood[..born], |child| !child.objectives.is_empty());

        let parents = run.population.len();
        run.population.extend(brood.drain(..viable));
        let survivors = self.survival.arrange(&mut run.population, parents, self.population_size);
        brood.extend(run.population.drain(survivors..));
        self.spare = brood;
        run.generation += 1;
        run.evaluations += born as u64;
    }

    /// Leaves an acceptable tree in `child`, or an empty one.
    fn fill(&self, child: &mut Individual, mut immigrant: Option<&Tree>, breeding: &mut Breeding<P>) {
        let variation = if breeding.population.is_empty() { &self.initializer } else { &self.variation };
        let tree = &mut child.tree;
        let key = (0..ATTEMPTS).find_map(|_| {
            tree.clear();
            match immigrant.take() {
                Some(immigrant) => tree.assign(immigrant),
                None => variation.vary(breeding, tree)?,
            }
            let key = breeding.problem.admit(tree, breeding.workspace)?;
            self.limits.allow(tree, &mut breeding.scratch.shape).then_some(key)
        });
        child.objectives.clear();
        match key {
            Some(key) => child.key = key,
            None => child.tree.clear(),
        }
    }
}

/// Gathers the individuals that pass `keep` at the front, in their order, and counts them.
pub(crate) fn move_to_front(individuals: &mut [Individual], mut keep: impl FnMut(&Individual) -> bool) -> usize {
    let mut kept = 0;
    for index in 0..individuals.len() {
        if keep(&individuals[index]) {
            individuals.swap(kept, index);
            kept += 1;
        }
    }
    kept
}
