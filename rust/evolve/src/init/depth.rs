//! Koza's initialisers: full, grow, and ramped half-and-half.

use std::ops::RangeInclusive;

use parsimon_tree::{Tree, children};
use rand::RngExt;

use crate::{Breeding, Problem, Variation};

/// Draws a depth uniformly from `depths`, and makes a full tree of that depth or grows one no deeper.
///
/// Every tree's depth lies within `depths` if the grammar has such trees. A branch of a type that cannot reach the
/// least depth ends early.
pub struct ByDepth {
    pub depths: RangeInclusive<usize>,
    /// The share of full trees.
    pub full: f64,
}

impl<P: Problem> Variation<P> for ByDepth {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let (grammar, rng, pending) = (breeding.grammar(), &mut breeding.rng, &mut breeding.scratch.pending);
        let shallowest = grammar.symbols(0).map(|symbol| grammar.depth_range(symbol).0).min()?;
        let ceiling = rng.random_range(self.depths.clone()).min(breeding.limits.depth).max(shallowest);
        let floor = if rng.random_bool(self.full) { ceiling } else { ceiling.min(*self.depths.start()) };
        pending.clear();
        pending.push((0, 0));
        while let Some((kind, above)) = pending.pop() {
            let fits = |symbol| grammar.depth_range(symbol).0 <= ceiling - above;
            let reaches = |symbol| grammar.depth_range(symbol).1 >= floor.saturating_sub(above);
            let deep_enough = grammar.draw_where(kind, rng, |symbol| fits(symbol) && reaches(symbol));
            let symbol = deep_enough.or_else(|| grammar.draw_where(kind, rng, fits))?;
            child.push(grammar.node(symbol, rng));
            pending.extend(grammar[symbol].inputs.iter().rev().map(|&input| (input, above + 1)));
            if child.len() + pending.len() > breeding.limits.length {
                return None;
            }
        }
        for index in (0..child.len()).rev() {
            // Left open to the end of the tree, a node finds its arguments as its first children.
            child.close(index);
            let arguments = children(child, index).take(grammar[child[index].symbol].inputs.len());
            child[index].size = 1 + arguments.map(|argument| child[argument].size).sum::<u32>();
        }
        Some(())
    }
}
