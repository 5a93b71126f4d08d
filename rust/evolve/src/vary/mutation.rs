//! Mutations: small random edits of one parent.

use parsimon_tree::{Tree, children, subtree};
use rand::RngExt;
use rand::seq::IteratorRandom;
use rand_distr::StandardNormal;

use super::Points;
use crate::{Breeding, Limits, Problem, Variation};

/// Replaces a subtree with a new one of at most `max_length` nodes.
pub struct SubtreeMutation {
    pub max_length: usize,
}

impl<P: Problem> Variation<P> for SubtreeMutation {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, parent) = (breeding.grammar(), breeding.parent());
        let cut = breeding.rng.random_range(0..parent.len());
        let mut room = breeding.limits.room_at(parent, cut);
        room.length = room.length.min(breeding.rng.random_range(1..=self.max_length));
        breeding.birth.removed = parent[cut].size;
        child.replace_with(parent, cut, |child| {
            breeding.scratch.sprouts.grow(grammar, grammar[parent[cut].symbol].output, room, &mut breeding.rng, child);
        });
        Some(())
    }
}

/// Exchanges one node for another primitive with the same signature.
pub enum Switch {
    Function,
    Terminal,
}

impl<P: Problem> Variation<P> for Switch {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        const DRAWS: usize = 8;
        let (grammar, parent, rng) = (breeding.grammar(), breeding.parent(), &mut breeding.rng);
        let leaf = matches!(self, Self::Terminal);
        let at = Points::Uniform.draw(parent, rng, &mut breeding.scratch.indices, |at| parent[at].is_leaf() == leaf)?;
        let old = &grammar[parent[at].symbol];
        let node = (0..DRAWS).find_map(|_| {
            let symbol =
                if leaf { grammar.draw_terminal(old.output, rng) } else { grammar.draw_function(old.output, rng) }?;
            let node = parsimon_tree::Node { size: parent[at].size, ..grammar.node(symbol, rng) };
            (grammar[symbol].inputs == old.inputs && node != parent[at]).then_some(node)
        })?;
        child.assign(parent);
        child[at] = node;
        Some(())
    }
}

/// Deletes a function node, and puts one of its arguments in its place.
pub struct Truncation;

impl<P: Problem> Variation<P> for Truncation {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, parent, rng) = (breeding.grammar(), breeding.parent(), &mut breeding.rng);
        let kind = |at: usize| grammar[parent[at].symbol].output;
        let heirs = |at| children(parent, at).filter(move |&argument| kind(argument) == kind(at));
        let cut = Points::Uniform.draw(parent, rng, &mut breeding.scratch.indices, |at| heirs(at).next().is_some())?;
        child.splice(parent, cut, subtree(parent, heirs(cut).choose(rng)?));
        Some(())
    }
}

/// Inserts a function node above a subtree. Its other arguments are as short as their types allow.
pub struct Growth;

impl<P: Problem> Variation<P> for Growth {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, parent, rng) = (breeding.grammar(), breeding.parent(), &mut breeding.rng);
        let cut = rng.random_range(0..parent.len());
        let kind = grammar[parent[cut].symbol].output;
        let symbol = grammar.draw_function(kind, rng)?;
        let inputs = &grammar[symbol].inputs;
        let kept = (0..inputs.len()).filter(|&place| inputs[place] == kind).choose(rng)?;
        child.replace_with(parent, cut, |child| {
            let function = child.open(symbol);
            for (place, &input) in inputs.iter().enumerate() {
                if place == kept {
                    child.append(subtree(parent, cut));
                } else {
                    breeding.scratch.sprouts.grow(grammar, input, Limits { length: 1, depth: 1 }, rng, child);
                }
            }
            child.close(function);
        });
        Some(())
    }
}

/// Adds normal noise of this standard deviation to one ephemeral constant.
pub struct GaussianNoise(pub f64);

impl<P: Problem> Variation<P> for GaussianNoise {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, parent, rng) = (breeding.grammar(), breeding.parent(), &mut breeding.rng);
        let is_constant = |at: usize| grammar[parent[at].symbol].ephemeral.is_some();
        let at = Points::Uniform.draw(parent, rng, &mut breeding.scratch.indices, is_constant)?;
        let moved = parent[at].value + self.0 * rng.sample::<f64, _>(StandardNormal);
        child.assign(parent);
        child[at].value = grammar[parent[at].symbol].ephemeral.as_ref()?.settle(moved);
        moved.is_finite().then_some(())
    }
}

/// Exchanges two arguments of one function that have the same type.
pub struct ArgumentSwap;

impl<P: Problem> Variation<P> for ArgumentSwap {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, parent, rng) = (breeding.grammar(), breeding.parent(), &mut breeding.rng);
        let kind = |at: usize| grammar[parent[at].symbol].output;
        let pairs = |at| {
            let all = children(parent, at).flat_map(move |a| children(parent, at).map(move |b| (a, b)));
            all.filter(|&(a, b)| a < b && kind(a) == kind(b))
        };
        let at = Points::Uniform.sample(parent, rng, &mut breeding.scratch.indices, |at| pairs(at).next().is_some())?;
        let (a, b) = pairs(at).choose(rng)?;
        let (left, right) = (subtree(parent, a), subtree(parent, b));
        for part in [&parent[..a], right, &parent[a + left.len()..b], left, &parent[b + right.len()..]] {
            child.append(part);
        }
        Some(())
    }
}

/// Makes one of the parent's proper subtrees the whole child (Kinnear 1993).
pub struct Hoist;

impl<P: Problem> Variation<P> for Hoist {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, parent, rng) = (breeding.grammar(), breeding.parent(), &mut breeding.rng);
        let can_be_root = |at: usize| at > 0 && grammar[parent[at].symbol].output == 0;
        child.assign(subtree(parent, Points::Uniform.sample(parent, rng, &mut breeding.scratch.indices, can_be_root)?));
        Some(())
    }
}

/// An unchanged copy.
pub struct Reproduction;

impl<P: Problem> Variation<P> for Reproduction {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        child.assign(breeding.parent());
        Some(())
    }
}

/// Applies a mutation to the member that has the child's slot, so that each member searches alone.
pub struct OwnParent<V>(pub V);

impl<P: Problem, V: Variation<P>> Variation<P> for OwnParent<V> {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (population, index) = (breeding.population, breeding.place.slot % breeding.population.len());
        breeding.vary_one(&population[index], &self.0, child)?;
        breeding.descend_from(index);
        Some(())
    }
}
