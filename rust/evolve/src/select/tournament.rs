//! Tournaments, drawn with replacement.

use rand::RngExt;

use super::Selection;
use crate::{Individual, Rng};

/// The best of this many on the first objective.
pub struct Tournament(pub usize);

impl Selection for Tournament {
    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        winner(population, self.0, rng, |entrant| entrant.objectives[0])
    }
}

/// NSGA-II's choice among this many: the better front, and on one front the less crowded.
pub struct CrowdedTournament(pub usize);

impl Selection for CrowdedTournament {
    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        winner(population, self.0, rng, |entrant| (entrant.rank, -entrant.crowding))
    }
}

fn winner<Cost: PartialOrd>(
    population: &[Individual],
    entrants: usize,
    rng: &mut Rng,
    cost: impl Fn(&Individual) -> Cost,
) -> usize {
    let mut draw = || rng.random_range(0..population.len());
    (1..entrants).fold(draw(), |best, _| {
        let rival = draw();
        if cost(&population[rival]) < cost(&population[best]) { rival } else { best }
    })
}
