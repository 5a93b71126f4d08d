//! Local search: each child contends with its own parent.

use rand::RngExt;

use super::Survival;
use crate::{Individual, Memory, Rng};

/// Simulated annealing, which at temperature zero is hill climbing.
pub struct Metropolis {
    /// A child that is worse by `d` is taken with probability `exp(-d / temperature)`.
    pub temperature: f64,
    /// What the temperature is multiplied by after each generation of children.
    pub cooling: f64,
    /// Whether a child that is only as good as its parent is refused.
    pub strict: bool,
    pub rng: Rng,
}

impl Survival for Metropolis {
    fn arrange(&mut self, pool: &mut [Individual], parents: usize, size: usize) -> usize {
        if parents == 0 {
            return pool.len().min(size);
        }
        for child in parents..pool.len() {
            let Some(parent) = pool[child].birth.parent.map(|parent| parent as usize) else { continue };
            let (new, old) = (pool[child].error(), pool[parent].error());
            let is_taken = if new == old {
                !self.strict
            } else {
                new < old || self.rng.random::<f64>() < ((old - new) / self.temperature).exp()
            };
            if is_taken {
                pool.swap(parent, child);
            }
        }
        self.temperature *= self.cooling;
        parents
    }

    fn memory(&self) -> Memory {
        Memory::of((self.temperature, &self.rng))
    }

    fn recall(&mut self, memory: &Memory) {
        (self.temperature, self.rng) = memory.fields().unwrap_or((self.temperature, self.rng.clone()));
    }
}
