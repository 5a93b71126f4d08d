//! Koza's symbolic regression in one variable, as in the sextic and quintic polynomials.

use fearless_simd::{Level, dispatch};
use parsimon_evolve::{Individual, Problem};
use parsimon_tree::{Ephemeral, Grammar, Node, Primitive, Symbol, mix};

use crate::Error;

/// Points in a block, which stays in vector registers. The published problems have 50.
const POINTS: usize = 56;

const X: Symbol = 0;
const ADD: Symbol = 1;
const SUB: Symbol = 2;
const MUL: Symbol = 3;
const DIV: Symbol = 4;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block([f64; POINTS]);

/// One objective: the mean absolute error. A hit is a point whose error is under the tolerance.
/// Its division gives 1 for a zero divisor.
pub struct Curve {
    grammar: Grammar,
    x: Vec<Block>,
    y: Vec<f64>,
    tolerance: f64,
    level: Level,
}

impl Curve {
    /// The `constants`, if there are any, are together as likely to be drawn as `x` is.
    pub fn new(x: &[f64], y: &[f64], constants: &[f64], tolerance: f64) -> Result<Self, Error> {
        if x.is_empty() || x.len() != y.len() {
            return Err(Error(format!("x and y need the same number of points, not {} and {}", x.len(), y.len())));
        }
        let mut primitives = vec![Primitive::untyped("x", 0)];
        primitives.extend(["add", "sub", "mul", "div"].map(|name| Primitive::untyped(name, 2)));
        let ephemeral = (!constants.is_empty()).then(|| Ephemeral::Choice(constants.into()));
        primitives.extend(ephemeral.is_some().then(|| Primitive { ephemeral, ..Primitive::untyped("constant", 0) }));
        let grammar = Grammar::untyped(primitives).map_err(|error| Error(error.to_string()))?;
        let x = x.chunks(POINTS).map(|x| Block(std::array::from_fn(|point| x[point.min(x.len() - 1)]))).collect();
        Ok(Self { grammar, x, y: y.into(), tolerance, level: Level::new() })
    }

    #[inline(always)]
    fn score_one(&self, Individual { tree, objectives, conduct, .. }: &mut Individual, stack: &mut Vec<Block>) {
        let mut total = 0.0;
        for (x, y) in self.x.iter().zip(self.y.chunks(POINTS)) {
            let mut errors = evaluate(tree, x, stack).0;
            errors.iter_mut().zip(y).for_each(|(value, y)| *value = (*value - y).abs());
            conduct.hits += errors[..y.len()].iter().map(|&error| u32::from(error < self.tolerance)).sum::<u32>();
            conduct.add_cases(errors[..y.len()].iter().copied());
            // Eight sums side by side fill a vector, and come to the same on every processor.
            errors[y.len()..].fill(0.0);
            let add = |sums: [f64; 8], errors: &[f64; 8]| std::array::from_fn(|lane| sums[lane] + errors[lane]);
            let sums = errors.as_chunks().0.iter().fold([0.0; 8], add);
            total += sums.iter().sum::<f64>();
            conduct.behaviour =
                sums.iter().fold(conduct.behaviour, |hash, &sum| mix(hash, (sum as f32).to_bits().into()));
        }
        objectives.push((total / self.y.len() as f64).min(f64::INFINITY));
        conduct.solved = conduct.hits as usize == self.y.len();
    }
}

/// Runs the program backwards, so that a function finds its first argument in hand and its second on the stack.
#[inline(always)]
fn evaluate(program: &[Node], x: &Block, stack: &mut Vec<Block>) -> Block {
    let mut top = *x;
    stack.resize(stack.len().max(program.len() / 2 + 2), top);
    let mut height = 0;
    for node in program.iter().rev() {
        if node.is_leaf() {
            stack[height] = top;
            height += 1;
            top = if node.symbol == X { *x } else { Block([node.value; POINTS]) };
            continue;
        }
        height -= 1;
        let pairs = top.0.iter_mut().zip(&stack[height].0);
        match node.symbol {
            ADD => pairs.for_each(|(a, b)| *a += b),
            SUB => pairs.for_each(|(a, b)| *a -= b),
            MUL => pairs.for_each(|(a, b)| *a *= b),
            DIV => pairs.for_each(|(a, &b)| *a = if b == 0.0 { 1.0 } else { *a / b }),
            _ => unreachable!("the grammar has no other function"),
        }
    }
    top
}

impl Problem for Curve {
    type Workspace = Vec<Block>;

    fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    fn score(&self, candidates: &mut [Individual], stack: &mut Vec<Block>) {
        dispatch!(self.level, _simd => for candidate in candidates {
            self.score_one(candidate, stack);
        });
    }
}
