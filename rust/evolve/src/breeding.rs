//! What an operator has to hand while it makes one child.

use parsimon_tree::{Grammar, Node, Shape, Tree, ancestors};
use serde::{Deserialize, Serialize};

use crate::init::Sprouts;
use crate::select::Selection;
use crate::{Individual, Problem, Rng};

/// Static limits on every tree. The root has depth 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub length: usize,
    pub depth: usize,
}

impl Limits {
    pub const NONE: Self = Self { length: u32::MAX as usize, depth: u32::MAX as usize };

    pub fn allow(&self, nodes: &[Node], shape: &mut Shape) -> bool {
        nodes.len() <= self.length && (nodes.len() <= self.depth || shape.measure(nodes).depth() <= self.depth)
    }

    /// The limits on a subtree that replaces the one at `index`.
    pub fn room_at(&self, nodes: &[Node], index: usize) -> Self {
        Self {
            length: self.length.saturating_sub(nodes.len() - nodes[index].size as usize),
            depth: self.depth.saturating_sub(ancestors(nodes, index).count()),
        }
    }
}

/// Buffers that the built-in operators keep between children.
#[derive(Default)]
pub struct Scratch {
    pub shape: Shape,
    pub sprouts: Sprouts,
    pub indices: Vec<usize>,
}

pub struct Breeding<'a, P: Problem> {
    pub problem: &'a P,
    pub population: &'a [Individual],
    pub selection: &'a dyn Selection,
    pub limits: Limits,
    pub rng: Rng,
    pub workspace: &'a mut P::Workspace,
    pub scratch: &'a mut Scratch,
}

impl<'a, P: Problem> Breeding<'a, P> {
    pub fn grammar(&self) -> &'a Grammar {
        self.problem.grammar()
    }

    /// Selects a parent; each call selects anew.
    pub fn parent(&mut self) -> &'a Tree {
        &self.population[self.selection.select(self.population, &mut self.rng)].tree
    }
}

/// A way to make a child: an initialiser, a crossover or a mutation.
pub trait Variation<P: Problem>: Send + Sync {
    /// Writes a valid tree into the empty `child`, or returns `None` if this draw has no result.
    /// The loop draws again when that happens, or when the child breaks the limits.
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()>;
}
