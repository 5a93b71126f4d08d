//! Counts of trees by type and length.

use std::collections::HashMap;

use num_bigint::BigUint;

use super::{Count, Wide};
use crate::{Grammar, Primitive, Symbol, Type};

/// The index of a list of argument types. Lists share their tails.
pub(super) type List = usize;
pub(super) const EMPTY: List = 0;

pub struct Space<N> {
    /// For each type, its primitives: the symbol, its arguments, and how many times it counts.
    pub(super) roots: Vec<Vec<(Symbol, List, N)>>,
    /// Each list's first type and the list of the rest.
    pub(super) lists: Vec<(Type, List)>,
    /// By type and length.
    pub(super) trees: Vec<Vec<N>>,
    /// The ways to fill a list, by list and total length.
    pub(super) fillings: Vec<Vec<N>>,
}

impl<N: Count> Space<N> {
    /// Every program up to `max_length` counts once. Takes time in the square of `max_length`.
    pub fn new(grammar: &Grammar, max_length: usize) -> Self {
        Self::unfilled(grammar, max_length, variants).filled()
    }

    fn unfilled(grammar: &Grammar, max_length: usize, times: impl Fn(&Primitive) -> N) -> Self {
        let (mut lists, mut known) = (vec![(0, EMPTY)], HashMap::new());
        let mut root = |symbol: Symbol| {
            let arguments = grammar[symbol].inputs.iter().rfold(EMPTY, |tail, &head| {
                *known.entry((head, tail)).or_insert_with(|| {
                    lists.push((head, tail));
                    lists.len() - 1
                })
            });
            (symbol, arguments, times(&grammar[symbol]))
        };
        let roots = (0..grammar.type_count()).map(|kind| grammar.symbols(kind).map(&mut root).collect()).collect();
        let zeros = |rows| vec![vec![N::from(0); max_length + 1]; rows];
        let mut fillings = zeros(lists.len());
        fillings[EMPTY][0] = N::from(1);
        Self { roots, lists, trees: zeros(grammar.type_count()), fillings }
    }

    fn filled(mut self) -> Self {
        for length in 1..=self.max_length() {
            self.count_trees(length);
            self.count_fillings(length);
        }
        self
    }

    fn count_trees(&mut self, length: usize) {
        for (trees, roots) in self.trees.iter_mut().zip(&self.roots) {
            let ways = roots.iter().map(|(_, arguments, times)| (times, &self.fillings[*arguments][length - 1]));
            trees[length] = N::sum_of_products(ways);
        }
    }

    fn count_fillings(&mut self, length: usize) {
        for (list, &(head, tail)) in self.lists.iter().enumerate().skip(1) {
            let splits = self.trees[head][1..=length].iter().zip(self.fillings[tail][..length].iter().rev());
            self.fillings[list][length] = N::sum_of_products(splits.filter(|(a, b)| !a.is_zero() && !b.is_zero()));
        }
    }

    pub fn max_length(&self) -> usize {
        self.trees[0].len() - 1
    }

    /// The number of trees of a type, by length.
    pub fn counts(&self, kind: Type) -> &[N] {
        &self.trees[kind]
    }

    /// Whether the table holds a tree of this type and length.
    pub fn has(&self, kind: Type, length: usize) -> bool {
        self.trees[kind].get(length).is_some_and(|count| !count.is_zero())
    }
}

impl Space<Wide> {
    /// Every program counts as the product of its primitives' weights, so that a variable is not lost among hundreds
    /// of constants. With equal weights this is uniform.
    pub fn weighted(grammar: &Grammar, max_length: usize) -> Self {
        Self::unfilled(grammar, max_length, |primitive| Wide::new(primitive.weight)).filled()
    }
}

fn variants<N: Count>(primitive: &Primitive) -> N {
    N::from(primitive.variants() as u32)
}

/// Yields, for depth 1, 2 and so on while there are any, the number of programs of that depth by length.
pub fn count_by_depth(grammar: &Grammar, max_length: usize) -> impl Iterator<Item = Vec<BigUint>> + use<> {
    let mut space = Space::<BigUint>::unfilled(grammar, max_length, variants);
    std::iter::from_fn(move || {
        // Each round builds on the trees of the last, and so allows one more level.
        let shallower = space.trees.clone();
        (1..=max_length).for_each(|length| space.count_fillings(length));
        (1..=max_length).for_each(|length| space.count_trees(length));
        let gained = space.trees[0].iter().zip(&shallower[0]).map(|(now, before)| now - before);
        (space.trees != shallower).then(|| gained.collect())
    })
}
