//! Koza's subtree crossover.

use parsimon_tree::{Tree, subtree};

use super::Points;
use crate::{Breeding, Problem, Scratch, Variation};

/// Replaces a subtree with one of a second parent, drawn among those of the same type that fit the limits.
pub struct SubtreeCrossover(pub Points);

impl<P: Problem> Variation<P> for SubtreeCrossover {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, receiver, donor) = (breeding.grammar(), breeding.parent(), breeding.parent());
        let Scratch { shape, indices, .. } = breeding.scratch;
        let cut = self.0.draw(receiver, &mut breeding.rng, indices, |_| true)?;
        let (kind, room) = (grammar[receiver[cut].symbol].output, breeding.limits.room_at(receiver, cut));
        let heights = (donor.len() > room.depth).then(|| &shape.measure(donor).heights);
        let branch = self.0.draw(donor, &mut breeding.rng, indices, |at| {
            donor[at].size as usize <= room.length
                && grammar[donor[at].symbol].output == kind
                && heights.is_none_or(|heights| heights[at] as usize <= room.depth)
        })?;
        child.splice(receiver, cut, subtree(donor, branch));
        Some(())
    }
}
