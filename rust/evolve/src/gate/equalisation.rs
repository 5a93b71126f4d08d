//! Operator equalisation (Dignum and Poli 2008), with bins that open as the run needs them (Silva and Dignum 2009).

use super::Gate;
use crate::{Individual, Memory};

/// Lengths are binned, and each bin that holds parents has a quota. A child is kept if its bin has room or if it is
/// the bin's best. Only the best of the run opens a bin beyond the last.
pub struct Equalisation {
    width: usize,
    /// Whether the quotas are equal, rather than in proportion to each bin's mean adjusted fitness.
    flat: bool,
    bins: Vec<Bin>,
    best: f64,
}

#[derive(Clone, Copy)]
struct Bin {
    parents: usize,
    fitness: f64,
    /// What is left of its quota.
    room: f64,
    /// The lowest error among this generation's children.
    best: f64,
}

impl Bin {
    const EMPTY: Self = Self { parents: 0, fitness: 0.0, room: 0.0, best: f64::INFINITY };
}

impl Equalisation {
    pub fn new(width: usize, flat: bool) -> Self {
        Self { width, flat, bins: Vec::new(), best: f64::INFINITY }
    }

    fn place(&self, individual: &Individual) -> usize {
        (individual.tree.len() - 1) / self.width
    }

    fn open(&mut self, place: usize) -> &mut Bin {
        self.bins.resize(self.bins.len().max(place + 1), Bin::EMPTY);
        &mut self.bins[place]
    }
}

impl Gate for Equalisation {
    fn begin(&mut self, parents: &[Individual]) {
        self.bins.clear();
        self.best = parents.iter().map(Individual::error).fold(self.best, f64::min);
        for parent in parents {
            let fitness = if self.flat { 1.0 } else { 1.0 / (1.0 + parent.error() - self.best.min(0.0)) };
            let bin = self.open(self.place(parent));
            bin.parents += 1;
            bin.fitness += fitness.max(f64::MIN_POSITIVE);
        }
        let mean = |bin: &Bin| bin.fitness / bin.parents.max(1) as f64;
        let total: f64 = self.bins.iter().map(mean).sum();
        self.bins.iter_mut().for_each(|bin| bin.room = mean(bin) / total * parents.len() as f64);
    }

    fn review(&mut self, children: &mut [Individual], parents: &[Individual]) {
        for child in children.iter_mut().filter(|_| !parents.is_empty()) {
            let (place, error) = (self.place(child), child.error());
            if self.bins.get(place).map_or(error < self.best, |bin| bin.room > 0.0 || error < bin.best) {
                self.best = self.best.min(error);
                let bin = self.open(place);
                (bin.room, bin.best) = (bin.room - 1.0, bin.best.min(error));
            } else {
                child.tree.clear();
            }
        }
    }

    fn memory(&self) -> Memory {
        Memory::of(self.best)
    }

    fn recall(&mut self, memory: &Memory) {
        self.best = memory.fields().unwrap_or(self.best);
    }
}
