//! The artificial ant on the Santa Fe trail (Koza 1992).

use parsimon_evolve::{Individual, Problem};
use parsimon_tree::{Grammar, Node, Primitive, Symbol};

const SIDE: usize = 32;
const STEPS: u32 = 600;

const PRIMITIVES: [(&str, usize); 6] =
    [("move", 0), ("left", 0), ("right", 0), ("if_food_ahead", 2), ("prog2", 2), ("prog3", 3)];
const MOVE: Symbol = 0;
const LEFT: Symbol = 1;
const RIGHT: Symbol = 2;
const IF_FOOD_AHEAD: Symbol = 3;

/// The columns that hold a pellet, row by row.
#[rustfmt::skip]
const SANTA_FE: [&[u8]; SIDE] = [
    &[1, 2, 3], &[3], &[3, 25, 26, 27], &[3, 24, 29], &[3, 24, 29], &[3, 4, 5, 6, 8, 9, 10, 11, 12, 21, 22],
    &[12, 29], &[12, 20], &[12, 20], &[12, 20, 29], &[20], &[12], &[12, 29], &[12, 20], &[12, 20, 26, 27, 28],
    &[17, 23], &[], &[12], &[12, 16, 24], &[12, 16, 27], &[12, 16], &[12, 16], &[12, 26], &[12, 23],
    &[3, 4, 7, 8, 9, 10, 11, 16], &[1, 16], &[1, 16], &[1, 8, 9, 10, 11, 12, 13, 14], &[1, 7], &[7], &[2, 3, 4, 5], &[],
];

/// One objective: the pellets left when the steps run out.
pub struct Ant {
    grammar: Grammar,
    /// One bit a cell.
    food: [u32; SIDE],
    pellets: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walk {
    pub eaten: u32,
    /// Steps spent when the last pellet was eaten, or all of them.
    pub steps: u32,
}

impl Ant {
    pub fn santa_fe() -> Self {
        let primitives = PRIMITIVES.map(|(name, arity)| Primitive::untyped(name, arity));
        let food = SANTA_FE.map(|columns| columns.iter().fold(0u32, |row, column| row | 1 << column));
        let grammar = Grammar::untyped(primitives.into()).expect("the ant has terminals");
        Self { grammar, food, pellets: food.iter().map(|row| row.count_ones()).sum() }
    }

    /// Repeats `program` until the food or the steps run out. `jumps` is scratch space.
    pub fn walk(&self, program: &[Node], jumps: &mut Vec<usize>) -> Walk {
        link(program, jumps);
        let mut food = self.food;
        let (mut row, mut column, mut down, mut across) = (0usize, 0usize, 0isize, 1isize);
        let mut walk = Walk { eaten: 0, steps: 0 };
        let mut at = 0;
        while walk.steps < STEPS && walk.eaten < self.pellets {
            let ahead = (row.wrapping_add_signed(down) % SIDE, column.wrapping_add_signed(across) % SIDE);
            let food_ahead = food[ahead.0] >> ahead.1 & 1;
            match program[at].symbol {
                MOVE => {
                    (row, column) = ahead;
                    food[row] &= !(1 << column);
                    walk.eaten += food_ahead;
                }
                LEFT => (down, across) = (-across, down),
                RIGHT => (down, across) = (across, -down),
                symbol => {
                    at += 1;
                    if symbol == IF_FOOD_AHEAD && food_ahead == 0 {
                        at += program[at].size as usize;
                    }
                    continue;
                }
            }
            walk.steps += 1;
            at = jumps[at];
        }
        walk
    }
}

/// Finds, for each node, the node that runs once its subtree is done, so that running needs no stack.
fn link(program: &[Node], jumps: &mut Vec<usize>) {
    jumps.clear();
    jumps.resize(program.len(), 0);
    for (parent, node) in program.iter().enumerate() {
        for child in parsimon_tree::children(program, parent) {
            let sibling = child + program[child].size as usize;
            let runs_on = node.symbol != IF_FOOD_AHEAD && sibling < parent + node.size as usize;
            jumps[child] = if runs_on { sibling } else { jumps[parent] };
        }
    }
}

impl Problem for Ant {
    type Workspace = Vec<usize>;

    fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    fn score(&self, candidates: &mut [Individual], jumps: &mut Vec<usize>) {
        for candidate in candidates {
            candidate.objectives.push(f64::from(self.pellets - self.walk(&candidate.tree, jumps).eaten));
        }
    }
}
