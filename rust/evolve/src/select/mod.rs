//! Rules that choose a parent.

mod lexicase;
mod marker;
mod pressure;
mod proportionate;
mod sharing;
mod tournament;

pub use lexicase::Lexicase;
pub use marker::MarkerMating;
pub use pressure::{Pressed, Pressure};
pub use proportionate::Proportionate;
pub use sharing::{Distance, measure_kinship};
pub use tournament::{CrowdedTournament, DoubleTournament, LexicographicTournament, Tournament};

use crate::{Individual, Rng};

pub trait Selection: Send + Sync {
    /// Called once a generation, before any choice. May change the costs.
    fn prepare(&mut self, _population: &mut [Individual]) {}

    /// The index of a parent in `population`, which is not empty.
    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize;

    /// The index of a mate for the parent at `first`.
    fn mate(&self, population: &[Individual], _first: usize, rng: &mut Rng) -> usize {
        self.select(population, rng)
    }
}
