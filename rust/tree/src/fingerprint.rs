//! Hashes that stay the same across platforms and library versions, since stored runs depend on them.

use crate::{Ephemeral, Grammar, Node, Tree};

/// Folds `word` into `hash`. The order of the words matters.
#[inline]
pub const fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash.rotate_left(23) ^ word ^ 0x2545_f491_4f6c_dd1d) as u128 * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl Tree {
    /// Equal for equal trees, constants included.
    pub fn fingerprint(&self) -> u64 {
        let absorb = |hash, node: &Node| mix(hash, u64::from(node.symbol) ^ node.value.to_bits());
        // Four chains side by side, since each link waits for a multiplication.
        let (fours, rest) = self.as_chunks::<4>();
        let chains = fours.iter().fold([0; 4], |chains, four| std::array::from_fn(|at| absorb(chains[at], &four[at])));
        chains.into_iter().fold(rest.iter().fold(0, absorb), mix)
    }
}

impl Grammar {
    /// Equal for grammars that name, type and draw their primitives alike.
    pub fn fingerprint(&self) -> u64 {
        self.primitives().iter().fold(0, |hash, primitive| {
            let numbers = match &primitive.ephemeral {
                Some(Ephemeral::Uniform { low, high }) => &[*low, *high],
                other => other.as_ref().map_or(&[][..], Ephemeral::choices),
            };
            let counts = [primitive.output, primitive.inputs.len(), primitive.variants()];
            let words = counts.iter().chain(&primitive.inputs).map(|&word| word as u64);
            let numbers = numbers.iter().chain([&primitive.weight]).map(|number| number.to_bits());
            words.chain(numbers).chain(primitive.name.bytes().map(u64::from)).fold(hash, mix)
        })
    }
}
