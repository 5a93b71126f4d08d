//! Uniform sampling of the programs of a length.

use std::ops::RangeInclusive;

use parsimon_tree::space::{Space, Wide};
use parsimon_tree::{Grammar, Tree};
use rand::seq::IndexedRandom;

use crate::{Breeding, Problem, Variation};

/// Draws a length uniformly, and then a program uniformly among those of that length. See [`Space::weighted`].
pub struct Uniform {
    space: Space<Wide>,
    lengths: Vec<usize>,
}

impl Uniform {
    /// `None` if no program has any of the lengths.
    pub fn new(grammar: &Grammar, lengths: RangeInclusive<usize>) -> Option<Self> {
        let space = Space::weighted(grammar, *lengths.end());
        let lengths: Vec<usize> = lengths.filter(|&length| space.has(0, length)).collect();
        (!lengths.is_empty()).then_some(Self { space, lengths })
    }
}

impl<P: Problem> Variation<P> for Uniform {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let length = *self.lengths.choose(&mut breeding.rng)?;
        self.space.draw(breeding.grammar(), (0, length), &mut breeding.rng, &mut breeding.scratch.pending, child);
        Some(())
    }
}
