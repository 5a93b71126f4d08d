//! The roulette wheel.

use rand::RngExt;

use super::Selection;
use crate::{Individual, Rng};

/// Chooses in proportion to fitness, which is minus the cost: see [`Pressure::Adjusted`](super::Pressure::Adjusted).
/// If any fitness is negative, all are raised until none is.
#[derive(Default)]
pub struct Proportionate {
    cumulative: Vec<f64>,
}

impl Selection for Proportionate {
    fn prepare(&mut self, population: &mut [Individual]) {
        let ceiling = population.iter().map(|member| member.cost).filter(|cost| cost.is_finite()).fold(0.0, f64::max);
        self.cumulative.clear();
        self.cumulative.extend(population.iter().scan(0.0, |sum, member| {
            *sum += (ceiling - member.cost).max(0.0);
            Some(*sum)
        }));
    }

    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        let ticket = rng.random::<f64>() * self.cumulative[population.len() - 1];
        let winner = self.cumulative.partition_point(|&sum| sum <= ticket);
        // No one wins a wheel on which every fitness is zero.
        if winner < population.len() { winner } else { rng.random_range(0..population.len()) }
    }
}
