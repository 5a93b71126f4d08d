//! Rules that make the next population out of parents and children.

mod crowding;
mod fronts;
mod generational;
mod metropolis;
mod nsga2;

pub use fronts::{Fronts, Ties};
pub use generational::Generational;
pub use metropolis::Metropolis;
pub use nsga2::Nsga2;

use crate::{Individual, Memory};

pub trait Survival: Send + Sync {
    /// Moves at most `size` survivors to the front of `pool`, and counts them.
    /// On entry the first `parents` of the pool are the old population, and the rest are its children.
    fn arrange(&mut self, pool: &mut [Individual], parents: usize, size: usize) -> usize;

    /// A survivor's standing as one number, the lower the better.
    fn cost(&self, survivor: &Individual) -> f64 {
        survivor.objectives[0]
    }

    /// Whatever it carries from one generation to the next, and cannot work out from the population.
    fn memory(&self) -> Memory {
        Memory::default()
    }

    fn recall(&mut self, _memory: &Memory) {}
}
