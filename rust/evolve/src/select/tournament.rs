//! Tournaments, drawn with replacement.

use rand::RngExt;

use super::Selection;
use crate::{Individual, Rng};

/// The lowest cost among this many. A tournament of one is a uniform draw.
pub struct Tournament(pub usize);

impl Selection for Tournament {
    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        winner(population, self.0, rng, |entrant| entrant.cost)
    }
}

/// Lexicographic parsimony (Luke and Panait 2002): a tournament in which the shorter wins a tie.
pub struct LexicographicTournament(pub usize);

impl Selection for LexicographicTournament {
    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        winner(population, self.0, rng, |entrant| (entrant.cost, entrant.tree.len()))
    }
}

/// Of two winners of the `qualifier`, the shorter is chosen with probability `pressure / 2` (Luke and Panait 2002).
pub struct DoubleTournament {
    pub qualifier: Box<dyn Selection>,
    /// From 1, which is none, to 2.
    pub pressure: f64,
}

impl Selection for DoubleTournament {
    fn prepare(&mut self, population: &mut [Individual]) {
        self.qualifier.prepare(population);
    }

    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        let [a, b] = [(); 2].map(|()| self.qualifier.select(population, rng));
        let a_is_shorter = population[a].tree.len() <= population[b].tree.len();
        if a_is_shorter == rng.random_bool(self.pressure / 2.0) { a } else { b }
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
