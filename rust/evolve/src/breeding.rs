//! What an operator has to hand while it makes one child.

use parsimon_tree::{Grammar, Node, Shape, Tree, Type, ancestors};
use serde::{Deserialize, Serialize};

use crate::init::Sprouts;
use crate::select::{Selection, Tournament};
use crate::{Birth, Individual, Problem, Rng};

/// Static limits on every tree. The root has depth 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub length: usize,
    pub depth: usize,
}

impl Limits {
    pub const NONE: Self = Self { length: u32::MAX as usize, depth: u32::MAX as usize };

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
    /// The arguments that a tree under construction still lacks: each one's type, and its length or level.
    pub pending: Vec<(Type, usize)>,
}

pub struct Breeding<'a, P: Problem> {
    pub problem: &'a P,
    pub population: &'a [Individual],
    pub selection: &'a dyn Selection,
    pub limits: Limits,
    pub rng: Rng,
    pub workspace: &'a mut P::Workspace,
    pub scratch: &'a mut Scratch,
    pub place: Place,
    /// What the operators have noted about this draw.
    pub birth: Birth,
}

/// Which child of the run is being made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub seed: u64,
    pub generation: u64,
    /// Counted from 0 in each generation. Children that replace refused ones count on from the last.
    pub slot: usize,
    pub attempt: usize,
}

impl<'a, P: Problem> Breeding<'a, P> {
    pub fn grammar(&self) -> &'a Grammar {
        self.problem.grammar()
    }

    /// Selects a parent; each call selects anew. The child descends from the first, and the others are its mates.
    pub fn parent(&mut self) -> &'a Tree {
        &self.population[self.select()].tree
    }

    /// As [`parent`](Self::parent), but gives its index.
    pub fn select(&mut self) -> usize {
        if let Some(first) = self.birth.parent {
            return self.selection.mate(self.population, first as usize, &mut self.rng);
        }
        let first = self.selection.select(self.population, &mut self.rng);
        self.descend_from(first);
        first
    }

    pub fn descend_from(&mut self, parent: usize) {
        (self.birth.parent, self.birth.seed) = (Some(parent as u32), self.population[parent].birth.seed);
    }

    /// Applies `variation` to a given parent, with no selection.
    pub fn vary_one(&mut self, parent: &Individual, variation: &dyn Variation<P>, child: &mut Tree) -> Option<()> {
        let mut alone = Breeding {
            population: std::slice::from_ref(parent),
            selection: &Tournament(1),
            rng: self.rng.clone(),
            workspace: self.workspace,
            scratch: self.scratch,
            ..*self
        };
        let result = variation.vary(&mut alone, child);
        (self.rng, self.birth.removed) = (alone.rng, alone.birth.removed);
        result
    }
}

/// A way to make a child: an initialiser, a crossover or a mutation.
pub trait Variation<P: Problem>: Send + Sync {
    /// Writes a valid tree into the empty `child`, or returns `None` if this draw has no result.
    /// The loop draws again when that happens, or when the child breaks the limits.
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()>;
}

impl<P: Problem> Variation<P> for Box<dyn Variation<P>> {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        (**self).vary(breeding, child)
    }
}
