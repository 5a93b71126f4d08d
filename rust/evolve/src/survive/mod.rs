//! Rules that make the next population out of parents and children.

mod crowding;
mod fronts;
mod generational;
mod nsga2;

pub use fronts::{Fronts, Ties};
pub use generational::Generational;
pub use nsga2::Nsga2;

use crate::Individual;

pub trait Survival: Send + Sync {
    /// Moves at most `size` survivors to the front of `pool`, and counts them.
    /// On entry the first `parents` of the pool are the old population, and the rest are its children.
    fn arrange(&mut self, pool: &mut [Individual], parents: usize, size: usize) -> usize;
}
