//! The loop: breed in parallel, drop repeats in slot order, score in parallel, apply the survival rule.

use parsimon_tree::Tree;

use crate::gate::Gate;
use crate::select::Selection;
use crate::survive::Survival;
use crate::{
    Birth, Breeding, Individual, Interrupted, Limits, Memory, Place, Poll, Problem, Run, Scratch, Variation, Workers,
    stream,
};

/// Draws that one slot may spend on finding an acceptable child.
const ATTEMPTS: usize = 8;
/// Times that a generation may breed, to make up for children that the gates refuse.
const ROUNDS: usize = 64;
/// Further slots that [`Algorithm::top_up`] may spend.
const TOP_UP_SLOTS: usize = 2000;

type Crew<P> = Workers<(<P as Problem>::Workspace, Scratch)>;

pub struct Algorithm<P: Problem> {
    pub population_size: usize,
    pub limits: Limits,
    /// Makes the children while the population is empty.
    pub initializer: Box<dyn Variation<P>>,
    pub selection: Box<dyn Selection>,
    pub variation: Box<dyn Variation<P>>,
    pub survival: Box<dyn Survival>,
    pub gates: Vec<Box<dyn Gate>>,
    /// Whether to drop a child, unscored, when its key was tried recently.
    pub skip_repeats: bool,
    /// Individuals that died. Their storage is used again, so that a child allocates nothing.
    pub spare: Vec<Individual>,
}

/// A generation's children, which wait at the front of [`Algorithm::spare`] for the survival rule.
#[derive(Default)]
pub(crate) struct Brood {
    viable: usize,
    /// The slots that have been bred, in all rounds.
    slots: usize,
    evaluations: u64,
}

impl<P: Problem> Algorithm<P> {
    /// Runs one generation. `immigrants` take the first slots, in place of children.
    /// `stop` is asked while the children are bred and scored. If it says so, the generation is dropped, and `run` is
    /// as it was.
    pub fn step(
        &mut self,
        problem: &P,
        run: &mut Run,
        workers: &mut Crew<P>,
        immigrants: &[Tree],
        stop: Poll,
    ) -> Result<(), Interrupted> {
        let brood = self.raise(problem, run, workers, immigrants, stop).inspect_err(|_| run.roll_back())?;
        self.settle(run, brood);
        Ok(())
    }

    /// The part of a generation that may be dropped.
    pub(crate) fn raise(
        &mut self,
        problem: &P,
        run: &mut Run,
        workers: &mut Crew<P>,
        immigrants: &[Tree],
        stop: Poll,
    ) -> Result<Brood, Interrupted> {
        run.population.iter_mut().for_each(|parent| parent.cost = self.survival.cost(parent));
        if !run.population.is_empty() {
            self.selection.prepare(&mut run.population);
        }
        self.gates.iter_mut().for_each(|gate| gate.begin(&run.population));

        let (mut brood, mut wanted) = (Brood::default(), self.population_size.max(immigrants.len()));
        self.spare.resize_with(self.spare.len().max(wanted), Individual::default);
        for _ in 0..ROUNDS {
            if wanted > 0 {
                wanted = self.round(problem, run, workers, immigrants, (&mut brood, wanted), stop)?;
            }
        }
        Ok(brood)
    }

    /// Brings a first generation to its full size, where the limits refuse most draws: by drawing on, and at last
    /// with copies. There is none if no draw fits.
    pub(crate) fn top_up(
        &mut self,
        problem: &P,
        run: &mut Run,
        workers: &mut Crew<P>,
        mut brood: Brood,
        stop: Poll,
    ) -> Result<Option<Brood>, Interrupted> {
        let (size, last_slot) = (self.population_size, brood.slots + TOP_UP_SLOTS);
        while brood.viable < size && brood.slots < last_slot {
            let wanted = size - brood.viable;
            self.round(problem, run, workers, &[], (&mut brood, wanted), stop)?;
        }
        let (drawn, gaps) = self.spare[..size].split_at_mut(brood.viable);
        gaps.iter_mut().zip(drawn.iter().cycle()).for_each(|(gap, child)| gap.copy(child));
        Ok((brood.viable > 0).then_some(Brood { viable: size, ..brood }))
    }

    /// Breeds `wanted` more children for `brood`, and counts those that should be bred again.
    fn round(
        &mut self,
        problem: &P,
        run: &mut Run,
        workers: &mut Crew<P>,
        immigrants: &[Tree],
        (brood, wanted): (&mut Brood, usize),
        stop: Poll,
    ) -> Result<usize, Interrupted> {
        let mut storage = std::mem::take(&mut self.spare);
        let children = &mut storage[brood.viable..][..wanted];
        let bred = self.breed(problem, run, workers, immigrants, (brood.slots, children), stop);
        brood.slots += wanted;
        let outcome = bred.and_then(|()| self.examine(problem, run, workers, (brood, children), stop));
        self.spare = storage;
        outcome
    }

    /// Ends the generation.
    pub(crate) fn settle(&mut self, run: &mut Run, brood: Brood) {
        let parents = run.population.len();
        run.population.extend(self.spare.drain(..brood.viable));
        let survivors = self.survival.arrange(&mut run.population, parents, self.population_size);
        self.spare.extend(run.population.drain(survivors..));
        run.commit(brood.evaluations);
    }

    /// Of the survival rule, and then of each gate.
    pub(crate) fn memories(&self) -> Vec<Memory> {
        [self.survival.memory()].into_iter().chain(self.gates.iter().map(|gate| gate.memory())).collect()
    }

    pub(crate) fn recall(&mut self, memories: &[Memory]) {
        if let [survival, gates @ ..] = memories {
            self.survival.recall(survival);
            self.gates.iter_mut().zip(gates).for_each(|(gate, memory)| gate.recall(memory));
        }
    }

    fn breed(
        &self,
        problem: &P,
        run: &Run,
        workers: &mut Crew<P>,
        immigrants: &[Tree],
        (first_slot, children): (usize, &mut [Individual]),
        stop: Poll,
    ) -> Result<(), Interrupted> {
        workers.try_for_pieces(children, 1, stop, |first, children, (workspace, scratch)| {
            for (slot, child) in (first_slot + first..).zip(children) {
                let mut breeding = Breeding {
                    problem,
                    population: &run.population,
                    selection: &*self.selection,
                    limits: self.limits,
                    rng: stream(&[run.seed, run.generation, slot as u64]),
                    workspace,
                    scratch,
                    place: Place { seed: run.seed, generation: run.generation, slot, attempt: 0 },
                    birth: Birth::default(),
                };
                self.fill(child, immigrants.get(slot), &mut breeding);
            }
        })
    }

    /// Leaves an acceptable tree in `child`, or an empty one.
    fn fill(&self, child: &mut Individual, mut immigrant: Option<&Tree>, breeding: &mut Breeding<P>) {
        let variation = if breeding.population.is_empty() { &self.initializer } else { &self.variation };
        let tree = &mut child.tree;
        let found = (0..ATTEMPTS).find_map(|attempt| {
            tree.clear();
            (breeding.place.attempt, breeding.birth) = (attempt, Birth::default());
            match immigrant.take() {
                Some(immigrant) => tree.assign(immigrant),
                None => variation.vary(breeding, tree)?,
            }
            let key = breeding.problem.admit(tree, breeding.workspace)?;
            let depth = breeding.scratch.shape.depth_of(tree);
            (tree.len() <= self.limits.length && depth <= self.limits.depth).then_some((key, depth as u32))
        });
        child.forget_score();
        child.birth = breeding.birth;
        match found {
            Some(found) => (child.key, child.depth) = found,
            None => child.tree.clear(),
        }
    }

    /// Scores the children, and gathers at the front those that may enter the pool.
    /// Adds them to `brood`, and counts those that should be bred again.
    fn examine(
        &mut self,
        problem: &P,
        run: &mut Run,
        workers: &mut Crew<P>,
        (brood, children): (&mut Brood, &mut [Individual]),
        stop: Poll,
    ) -> Result<usize, Interrupted> {
        let born =
            move_to_front(children, |child| !child.tree.is_empty() && (!self.skip_repeats || run.first_try(child.key)));
        let screened = self.pass(&mut children[..born], |gate, children| gate.screen(children, &run.population));

        let unscored = move_to_front(&mut children[..screened], |child| child.objectives.is_empty());
        workers.try_for_pieces(&mut children[..unscored], problem.batch(), stop, |_, children, (workspace, _)| {
            problem.score(children, workspace);
        })?;
        brood.evaluations += unscored as u64;

        let viable = move_to_front(&mut children[..screened], |child| !child.objectives.is_empty());
        let passed = self.pass(&mut children[..viable], |gate, children| gate.review(children, &run.population));
        // A first generation has no parents to fill its gaps, so it tries again for as long as some draws succeed.
        let gaps = if run.population.is_empty() && !self.skip_repeats && born > 0 { children.len() - born } else { 0 };
        brood.viable += passed;
        Ok(gaps + (born - screened) + (viable - passed))
    }

    /// Shows the children to each gate in turn, and gathers at the front those that none refuses.
    fn pass(&mut self, children: &mut [Individual], show: impl Fn(&mut dyn Gate, &mut [Individual])) -> usize {
        self.gates.iter_mut().fold(children.len(), |count, gate| {
            show(&mut **gate, &mut children[..count]);
            move_to_front(&mut children[..count], |child| !child.tree.is_empty())
        })
    }
}

/// Gathers the individuals that pass `keep` at the front, in their order, and counts them.
pub(crate) fn move_to_front(individuals: &mut [Individual], mut keep: impl FnMut(&Individual) -> bool) -> usize {
    let mut kept = 0;
    for index in 0..individuals.len() {
        if keep(&individuals[index]) {
            if kept < index {
                individuals.swap(kept, index);
            }
            kept += 1;
        }
    }
    kept
}
