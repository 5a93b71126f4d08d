//! Crossover without selection, under which lengths tend to a Lagrange distribution (Poli et al. 2007).

use parsimon_tree::{Grammar, Tree};

use crate::select::Tournament;
use crate::survive::Generational;
use crate::vary::{Exchange, Points};
use crate::{Algorithm, Breeding, Individual, Limits, Poll, Problem, Run, Variation, Workers};

/// A problem on which every program does equally well.
pub struct Flat(Grammar);

impl Problem for Flat {
    type Workspace = ();

    fn grammar(&self) -> &Grammar {
        &self.0
    }

    fn score(&self, candidates: &mut [Individual], _: &mut ()) {
        candidates.iter_mut().for_each(|candidate| candidate.objectives.push(0.0));
    }
}

/// The trees that `initializer` makes, after `rounds` generations of crossover at uniform points, or fewer if stopped.
pub fn without_selection(
    grammar: &Grammar,
    initializer: Box<dyn Variation<Flat>>,
    (population_size, limits): (usize, Limits),
    rounds: usize,
    seed: u64,
    stop: Poll,
) -> Vec<Tree> {
    let mut algorithm = Algorithm {
        population_size,
        limits,
        initializer,
        selection: Box::new(Tournament(1)),
        variation: Box::new(Exchange(Points::Uniform)),
        survival: Box::new(Generational { elites: 0 }),
        gates: Vec::new(),
        skip_repeats: false,
        spare: Vec::new(),
    };
    let (flat, mut run) = (Flat(grammar.clone()), Run::new(seed));
    let mut workers = Workers::new(1).expect("the calling thread needs no starting");
    _ = (0..=rounds).try_for_each(|_| algorithm.step(&flat, &mut run, &mut workers, &[], stop));
    run.population.into_iter().map(|member| member.tree).collect()
}

/// Trees that were made beforehand, one a slot.
pub struct Given(pub Vec<Tree>);

impl<P: Problem> Variation<P> for Given {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        child.assign(&self.0[breeding.place.slot.checked_rem(self.0.len())?]);
        Some(())
    }
}
