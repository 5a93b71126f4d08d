//! Luke's PTC2, which grows a tree to a chosen length by filling open arguments in random order.

use parsimon_tree::{Grammar, Symbol, Tree, Type};
use rand::RngExt;

use crate::{Breeding, Limits, Problem, Rng, Variation};

/// Trees whose target length is uniform from 1 to `max_length`.
pub struct Ptc2 {
    pub max_length: usize,
}

impl<P: Problem> Variation<P> for Ptc2 {
    fn vary(&self, breeding: &mut Breeding<P>, child: &mut Tree) -> Option<()> {
        let length = breeding.rng.random_range(1..=self.max_length.min(breeding.limits.length).max(1));
        let room = Limits { length, ..breeding.limits };
        breeding.scratch.sprouts.grow(breeding.problem.grammar(), 0, room, &mut breeding.rng, child);
        Some(())
    }
}

#[derive(Clone, Copy)]
struct Sprout {
    kind: Type,
    level: usize,
    /// Its function and the first of its arguments, which lie side by side. `None` while it is open.
    function: Option<(Symbol, usize)>,
}

/// A tree under construction, in the order of its growth.
#[derive(Default)]
pub struct Sprouts {
    sprouts: Vec<Sprout>,
    open: Vec<usize>,
    pending: Vec<Step>,
}

enum Step {
    Write(usize),
    Close(usize),
}

impl Sprouts {
    /// Appends a tree of type `kind` that fills as much of `room` as the arities allow.
    pub fn grow(&mut self, grammar: &Grammar, kind: Type, room: Limits, rng: &mut Rng, tree: &mut Tree) {
        self.sprouts.clear();
        self.sprouts.push(Sprout { kind, level: 1, function: None });
        self.open.clear();
        self.open.push(0);
        // The length that the tree would have if every open argument ended as soon as it can.
        let mut length = grammar.min_length(kind);
        while length < room.length && !self.open.is_empty() {
            let index = self.open.swap_remove(rng.random_range(0..self.open.len()));
            let Sprout { kind, level, .. } = self.sprouts[index];
            let Some(symbol) = grammar.draw_function(kind, rng) else { continue };
            let arguments: usize = grammar[symbol].inputs.iter().map(|&input| grammar.min_length(input)).sum();
            let grown = length + 1 + arguments - grammar.min_length(kind);
            if grown <= room.length && level < room.depth {
                length = grown;
                let first = self.branch(grammar, index, symbol);
                self.open.extend(first..self.sprouts.len());
            }
        }
        self.write(grammar, rng, tree);
    }

    fn branch(&mut self, grammar: &Grammar, index: usize, symbol: Symbol) -> usize {
        let (first, level) = (self.sprouts.len(), self.sprouts[index].level + 1);
        self.sprouts[index].function = Some((symbol, first));
        self.sprouts.extend(grammar[symbol].inputs.iter().map(|&kind| Sprout { kind, level, function: None }));
        first
    }

    /// Appends the tree in prefix order, ending each argument that is still open.
    fn write(&mut self, grammar: &Grammar, rng: &mut Rng, tree: &mut Tree) {
        self.pending.push(Step::Write(0));
        while let Some(step) = self.pending.pop() {
            match step {
                Step::Close(position) => tree.close(position),
                Step::Write(index) => {
                    let (symbol, first) = self.sprouts[index].function.unwrap_or_else(|| {
                        let symbol = grammar.draw_ending(self.sprouts[index].kind, rng);
                        (symbol, self.branch(grammar, index, symbol))
                    });
                    self.pending.push(Step::Close(tree.len()));
                    self.pending.extend((first..first + grammar[symbol].inputs.len()).rev().map(Step::Write));
                    tree.push(grammar.node(symbol, rng));
                }
            }
        }
    }
}
