//! Several operators as one.

use parsimon_tree::Tree;
use rand::RngExt;

use crate::{Breeding, Problem, Variation};

/// Draws one of its operators, by weight, for each child.
pub struct Mixture<P: Problem>(Vec<(f64, Box<dyn Variation<P>>)>);

impl<P: Problem> Default for Mixture<P> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<P: Problem> Mixture<P> {
    pub fn with(mut self, weight: f64, operator: impl Variation<P> + 'static) -> Self {
        if weight > 0.0 {
            self.0.push((self.0.last().map_or(0.0, |last| last.0) + weight, Box::new(operator)));
        }
        self
    }
}

impl<P: Problem> Variation<P> for Mixture<P> {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let ticket = breeding.rng.random::<f64>() * self.0.last()?.0;
        self.0.iter().find(|(cumulative, _)| ticket < *cumulative)?.1.vary(breeding, child)
    }
}
