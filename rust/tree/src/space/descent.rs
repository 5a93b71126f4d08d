//! Writing one tree of a space from the root down, each choice in proportion to the trees that it leaves open.

use rand::{Rng, RngExt};

use super::table::{EMPTY, List};
use super::{Count, Space, Wide};
use crate::{Grammar, Node, Symbol, Tree, Type};

trait Guide<N> {
    /// Picks one of the options, each of which stands for the product of two counts. Together they make `total`.
    fn choose<'a, T>(&mut self, total: &N, options: impl Iterator<Item = (T, &'a N, &'a N)>) -> T
    where
        N: 'a;

    fn node(&mut self, grammar: &Grammar, symbol: Symbol) -> Node;
}

struct Chance<'a, R>(&'a mut R);

impl<R: Rng> Guide<Wide> for Chance<'_, R> {
    fn choose<'a, T>(&mut self, total: &Wide, options: impl Iterator<Item = (T, &'a Wide, &'a Wide)>) -> T {
        let (mut ticket, mut chosen) = (self.0.random::<f64>(), None);
        // Rounding may leave a little of the ticket, and then the last option takes it.
        for (option, &a, &b) in options.filter(|(_, a, b)| !a.is_zero() && !b.is_zero()) {
            (ticket, chosen) = (ticket - total.share(a, b), Some(option));
            if ticket < 0.0 {
                break;
            }
        }
        chosen.expect("the total is not zero")
    }

    fn node(&mut self, grammar: &Grammar, symbol: Symbol) -> Node {
        grammar.node(symbol, self.0)
    }
}

/// A position among the `span` trees that agree with the choices so far.
struct Rank {
    rank: u64,
    span: u64,
}

impl Guide<u64> for Rank {
    fn choose<'a, T>(&mut self, total: &u64, options: impl Iterator<Item = (T, &'a u64, &'a u64)>) -> T {
        let unit = self.span / total;
        for (option, a, b) in options {
            self.span = a * b * unit;
            if self.rank < self.span {
                return option;
            }
            self.rank -= self.span;
        }
        unreachable!("the rank is less than the count")
    }

    fn node(&mut self, grammar: &Grammar, symbol: Symbol) -> Node {
        let values = grammar[symbol].ephemeral.as_ref().map_or(&[][..], |ephemeral| ephemeral.choices());
        if values.is_empty() {
            return Node::leaf(symbol, 0.0);
        }
        self.span /= values.len() as u64;
        let value = values[(self.rank / self.span) as usize];
        self.rank %= self.span;
        Node::leaf(symbol, value)
    }
}

impl<N: Count> Space<N> {
    fn descend(
        &self,
        grammar: &Grammar,
        (mut kind, mut length): (Type, usize),
        mut guide: impl Guide<N>,
        pending: &mut Vec<(List, usize)>,
        tree: &mut Tree,
    ) {
        pending.clear();
        loop {
            let roots = self.roots[kind].iter().map(|root| (root, &root.2, &self.fillings[root.1][length - 1]));
            let &(symbol, arguments, _) = guide.choose(&self.trees[kind][length], roots);
            tree.push(Node { size: length as u32, ..guide.node(grammar, symbol) });

            let next = if arguments == EMPTY { pending.pop() } else { Some((arguments, length - 1)) };
            let Some((list, room)) = next else { return };
            let (head, tail) = self.lists[list];
            (kind, length) = (head, room);
            if tail != EMPTY {
                // Lopsided splits are the likeliest, so trying them first takes O(n log n) over the tree.
                let firsts = (0..room).map(|turn| if turn % 2 == 0 { 1 + turn / 2 } else { room - turn / 2 });
                let splits = firsts.map(|first| (first, &self.trees[head][first], &self.fillings[tail][room - first]));
                length = guide.choose(&self.fillings[list][room], splits);
                pending.push((tail, room - length));
            }
        }
    }
}

impl Space<Wide> {
    /// Appends a random tree of a type and length that the space [`has`](Self::has). `pending` is scratch space.
    pub fn draw(
        &self,
        grammar: &Grammar,
        (kind, length): (Type, usize),
        rng: &mut impl Rng,
        pending: &mut Vec<(usize, usize)>,
        tree: &mut Tree,
    ) {
        self.descend(grammar, (kind, length), Chance(rng), pending, tree);
    }
}

impl Space<u64> {
    /// Appends program number `rank` of a length whose count has not saturated. `pending` is scratch space.
    pub fn unrank(
        &self,
        grammar: &Grammar,
        length: usize,
        rank: u64,
        pending: &mut Vec<(usize, usize)>,
        tree: &mut Tree,
    ) {
        self.descend(grammar, (0, length), Rank { rank, span: self.trees[0][length] }, pending, tree);
    }
}
