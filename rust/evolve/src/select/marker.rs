//! Mating restricted to parents that are alike.

use parsimon_tree::{Shape, mix};

use super::Selection;
use crate::{Individual, Rng};

/// Candidates that a parent turns down before it mates with itself.
const SUITORS: usize = 64;

/// A mate must have the same genetic marker: the primitives in the top `levels` of its tree.
pub struct MarkerMating {
    levels: usize,
    rule: Box<dyn Selection>,
    markers: Vec<u64>,
    shape: Shape,
}

impl MarkerMating {
    pub fn new(levels: usize, rule: Box<dyn Selection>) -> Self {
        Self { levels, rule, markers: Vec::new(), shape: Shape::default() }
    }
}

impl Selection for MarkerMating {
    fn prepare(&mut self, population: &mut [Individual]) {
        self.rule.prepare(population);
        self.markers.clear();
        self.markers.extend(population.iter().map(|member| {
            let nodes = member.tree.iter().zip(&self.shape.measure(&member.tree).levels);
            let top = nodes.filter(|&(_, &level)| level as usize <= self.levels);
            top.fold(0, |hash, (node, _)| mix(hash, node.symbol.into()))
        }));
    }

    fn select(&self, population: &[Individual], rng: &mut Rng) -> usize {
        self.rule.select(population, rng)
    }

    fn mate(&self, population: &[Individual], first: usize, rng: &mut Rng) -> usize {
        let mut suitors = (0..SUITORS).map(|_| self.select(population, rng));
        suitors.find(|&suitor| self.markers[suitor] == self.markers[first]).unwrap_or(first)
    }
}
