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
        self.guess_then_list(0, nodes, rng, buffer, eligible)
    }

    /// The same distribution as [`draw`](Self::draw), in constant time if most nodes are eligible.
    pub fn sample(
        self,
        nodes: &[Node],
        rng: &mut Rng,
        buffer: &mut Vec<usize>,
        eligible: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        self.guess_then_list(nodes.len().min(16), nodes, rng, buffer, eligible)
    }

    fn guess_then_list(
        self,
        guesses: usize,
        nodes: &[Node],
        rng: &mut Rng,
        buffer: &mut Vec<usize>,
        eligible: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let leaf = match self {
            Self::Uniform => None,
            Self::Internal(probability) => Some(!rng.random_bool(probability)),
        };
        let preferred = |&at: &usize| leaf.is_none_or(|leaf| leaf == nodes[at].is_leaf()) && eligible(at);
        if let Some(at) = (0..guesses).map(|_| rng.random_range(0..nodes.len())).find(preferred) {
            return Some(at);
        }
        buffer.clear();
        buffer.extend((0..nodes.len()).filter(preferred));
        if buffer.is_empty() {
            buffer.extend((0..nodes.len()).filter(|&at| eligible(at)));
        }
        buffer.choose(rng).copied()
    }
}
