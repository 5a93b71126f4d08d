//! Subtree crossover.

use parsimon_tree::{Tree, subtree};
use rand::RngExt;

use super::Points;
use crate::{Breeding, Problem, Scratch, Variation, stream};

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

/// Koza's form: the points are drawn without a look at the limits, which spares a pass over both parents.
pub struct Exchange(pub Points);

impl Exchange {
    /// Writes one of the two children: the one that has the first parent's root, or the second's.
    fn cross<P: Problem>(&self, breeding: &mut Breeding<P>, side: usize, child: &mut Tree) -> Option<()> {
        let (grammar, parents) = (breeding.grammar(), [breeding.select(), breeding.select()]);
        let trees = parents.map(|parent| &breeding.population[parent].tree);
        let (rng, indices) = (&mut breeding.rng, &mut breeding.scratch.indices);
        let first = self.0.sample(trees[0], rng, indices, |_| true)?;
        let kind = grammar[trees[0][first].symbol].output;
        let cuts = [first, self.0.sample(trees[1], rng, indices, |at| grammar[trees[1][at].symbol].output == kind)?];
        child.splice(trees[side], cuts[side], subtree(trees[1 - side], cuts[1 - side]));
        breeding.descend_from(parents[side]);
        breeding.birth.removed = trees[side][cuts[side]].size;
        Some(())
    }
}

impl<P: Problem> Variation<P> for Exchange {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        self.cross(breeding, 0, child)
    }
}

/// With probability `rate`, two neighbouring slots get the two children of one exchange.
/// They agree on it by sharing a random stream, so neither waits for the other.
pub struct Twins<V> {
    pub exchange: Exchange,
    pub rate: f64,
    pub otherwise: V,
}

impl<P: Problem, V: Variation<P>> Variation<P> for Twins<V> {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let place = breeding.place;
        let mut shared = stream(&[place.seed, place.generation, place.slot as u64 / 2, place.attempt as u64]);
        if !shared.random_bool(self.rate) {
            return self.otherwise.vary(breeding, child);
        }
        breeding.rng = shared;
        let result = self.exchange.cross(breeding, place.slot % 2, child);
        // If this child is refused, its next draw must not copy its twin's.
        breeding.rng = stream(&[breeding.rng.random(), place.slot as u64]);
        result
    }
}
