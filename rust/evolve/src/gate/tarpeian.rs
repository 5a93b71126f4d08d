//! The Tarpeian method (Poli 2003).

use rand::RngExt;

use super::Gate;
use crate::{Individual, Memory, Rng};

/// With probability `rate`, a child that is longer than the parents' mean gets the worst objectives, unscored.
pub struct Tarpeian {
    pub rate: f64,
    pub rng: Rng,
}

impl Gate for Tarpeian {
    fn screen(&mut self, children: &mut [Individual], parents: &[Individual]) {
        let total: usize = parents.iter().map(|parent| parent.tree.len()).sum();
        for child in children {
            if child.tree.len() * parents.len() > total && self.rng.random_bool(self.rate) {
                child.forget_score();
                child.objectives.resize(parents[0].objectives.len(), f64::INFINITY);
            }
        }
    }

    fn memory(&self) -> Memory {
        Memory::of(&self.rng)
    }

    fn recall(&mut self, memory: &Memory) {
        self.rng = memory.fields().unwrap_or(self.rng.clone());
    }
}
