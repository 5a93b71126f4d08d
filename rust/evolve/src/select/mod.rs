//! Rules that choose a parent.

mod tournament;

pub use tournament::{CrowdedTournament, Tournament};

use crate::{Individual, Rng};

pub trait Selection: Send + Sync {
    /// The index of a parent in `population`, which is not empty.
    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize;
}
