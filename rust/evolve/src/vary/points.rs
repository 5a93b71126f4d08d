//! Choosing the node at which an operator acts.

use parsimon_tree::Node;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Points {
    Uniform,
    /// An internal node with this probability, and otherwise a leaf. Koza used 0.9.
    Internal(f64),
}

impl Points {
    /// Draws among the indices that pass `eligible`. `buffer` is scratch space.
    pub fn draw(
        self,
        nodes: &[Node],
        rng: &mut Rng,
        buffer: &mut Vec<usize>,
        eligible: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let leaf = match self {
            Self::Uniform => None,
            Self::Internal(probability) => Some(!rng.random_bool(probability)),
        };
        buffer.clear();
        buffer
            .extend((0..nodes.len()).filter(|&at| leaf.is_none_or(|leaf| leaf == nodes[at].is_leaf()) && eligible(at)));
        if buffer.is_empty() {
            buffer.extend((0..nodes.len()).filter(|&at| eligible(at)));
        }
        buffer.choose(rng).copied()
    }
}
