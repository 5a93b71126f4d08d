//! NSGA-II's survival: whole fronts while they fit, then the least crowded members of the next.

use super::crowding::assign_crowding;
use super::{Fronts, Survival, Ties};
use crate::Individual;
use crate::algorithm::move_to_front;

pub struct Nsga2 {
    ties: Ties,
    distinct: bool,
    fronts: Fronts,
    entrants: Vec<usize>,
}

impl Nsga2 {
    pub fn new(ties: Ties) -> Self {
        Self { ties, distinct: false, fronts: Fronts::default(), entrants: Vec::new() }
    }

    /// Keeps only the best individual of each key, and only the first of each objective vector.
    pub fn distinct(self) -> Self {
        Self { distinct: true, ..self }
    }

    fn drop_copies(&mut self, pool: &[Individual]) {
        let by_objectives = |&a: &usize, &b: &usize| {
            pool[a].objectives.partial_cmp(&pool[b].objectives).unwrap_or(std::cmp::Ordering::Equal).then(a.cmp(&b))
        };
        self.entrants.sort_unstable_by(|a, b| pool[*a].key.cmp(&pool[*b].key).then_with(|| by_objectives(a, b)));
        self.entrants.dedup_by_key(|index| pool[*index].key);
        self.entrants.sort_unstable_by(by_objectives);
        self.entrants.dedup_by_key(|index| &pool[*index].objectives);
    }
}

impl Survival for Nsga2 {
    fn arrange(&mut self, pool: &mut [Individual], _parents: usize, size: usize) -> usize {
        const DEAD: u32 = u32::MAX;
        self.entrants.clear();
        self.entrants.extend(0..pool.len());
        if self.distinct {
            self.drop_copies(pool);
        }
        pool.iter_mut().for_each(|individual| individual.rank = DEAD);
        let fronts = self.fronts.sort(self.entrants.iter().copied(), |index| &pool[index].objectives, self.ties);
        let mut room = size;
        for (rank, front) in (0..).zip(fronts) {
            if room == 0 {
                break;
            }
            assign_crowding(pool, front);
            if front.len() > room {
                front.sort_unstable_by(|&a, &b| pool[b].crowding.total_cmp(&pool[a].crowding).then(a.cmp(&b)));
                front.truncate(room);
            }
            front.iter().for_each(|&member| pool[member].rank = rank);
            room -= front.len();
        }
        move_to_front(pool, |individual| individual.rank != DEAD)
    }

    /// The crowded comparison: the front, plus a fraction that falls as the neighbours draw away.
    fn cost(&self, survivor: &Individual) -> f64 {
        f64::from(survivor.rank) + 1.0 / (2.0 + survivor.crowding)
    }
}
