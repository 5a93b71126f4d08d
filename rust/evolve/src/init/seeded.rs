//! Starting from given programs.

use parsimon_tree::Tree;

use crate::{Breeding, Individual, Problem, Variation};

/// The first `copies` slots go to the seeds in turn, and the others to `rest`.
pub struct Seeded<P: Problem> {
    pub seeds: Vec<Individual>,
    pub copies: usize,
    /// Applied to every copy but the first of each seed.
    pub mutation: Option<Box<dyn Variation<P>>>,
    pub rest: Box<dyn Variation<P>>,
}

impl<P: Problem> Variation<P> for Seeded<P> {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let slot = breeding.place.slot;
        if slot >= self.copies {
            return self.rest.vary(breeding, child);
        }
        let index = slot % self.seeds.len();
        match &self.mutation {
            Some(mutation) if slot > index => breeding.vary_one(&self.seeds[index], mutation, child)?,
            _ => child.assign(&self.seeds[index].tree),
        }
        breeding.birth.seed = Some(index as u32);
        Some(())
    }
}
