//! A function with a shift and a scale that put its bend among some values.

use std::f64::consts::TAU;

use parsimon_evolve::Rng;
use parsimon_numeric::{Definitions, Interval, Op, Token, Vocabulary, Write};
use parsimon_tree::{Node, Tree};
use rand::RngExt;
use rand::seq::IndexedRandom;

/// op(slope*(v - anchor)), or of the square of that. A binary operator has `other` as its other argument.
pub struct Curve {
    op: Op,
    slope: f64,
    anchor: f64,
    squared: bool,
    other: f64,
}

impl Curve {
    /// Draws a curve that is finite and not flat over `values`, which span `range`.
    pub fn draw(
        vocabulary: Vocabulary,
        definitions: &Definitions,
        values: &[f32],
        range: Interval,
        rng: &mut Rng,
    ) -> Option<Self> {
        if !(range.is_finite() && range.width() > 0.0) {
            return None;
        }
        let mut curved = vocabulary.operators().filter(|op| !matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Neg));
        let op = curved.nth(rng.random_range(0..curved.clone().count().max(1)))?;
        let op = if vocabulary.has(Op::Exp) && rng.random_bool(0.15) { Op::Exp } else { op };
        (0..8).find_map(|_| {
            let gap = range.width() * log_uniform(rng, 0.02, 3.0);
            let inside = f64::from(*values.choose(rng)?);
            let anchor = *[0.0, 0.0, 0.0, 0.0, inside, inside, range.low - gap, range.high + gap].choose(rng)?;
            let turns = match op {
                Op::Sin | Op::Cos => log_uniform(rng, 2.0, 8.0 * TAU),
                _ => log_uniform(rng, 0.5, 8.0),
            };
            let slope = turns / range.width() * if rng.random() { 1.0 } else { -1.0 };
            let squared = matches!(op, Op::Exp | Op::Div) && vocabulary.has_exponent(2.0) && rng.random_bool(0.3);
            let curve = Self {
                op,
                slope,
                anchor,
                squared,
                other: if matches!(op, Op::Pow | Op::Defined(_)) { rng.random_range(-2.5..3.0) } else { 0.0 },
            };
            let image = definitions.range(op, curve.arguments(range, Interval::point, Op::range));
            (image.is_finite() && image.width() > 0.0).then_some(curve)
        })
    }

    /// The operator's arguments at `v`, in any kind of number.
    fn arguments<V: Copy>(&self, v: V, number: fn(f64) -> V, apply: fn(Op, [V; 2]) -> V) -> [V; 2] {
        let line = apply(Op::Mul, [apply(Op::Sub, [v, number(self.anchor)]), number(self.slope)]);
        let square = apply(Op::Square, [line; 2]);
        match (self.op, self.squared) {
            (Op::Div, true) => [number(1.0), apply(Op::Add, [square, number(1.0)])],
            (Op::Div | Op::Aq, _) => [number(1.0), line],
            (_, true) => [apply(Op::Neg, [square; 2]); 2],
            _ => [line, number(self.other)],
        }
    }

    pub fn value(&self, v: f64, definitions: &Definitions) -> f64 {
        definitions.scalar(self.op, self.arguments(v, |number| number, Op::scalar))
    }

    pub fn write(&self, argument: &[Node], tree: &mut Tree) {
        tree.call(self.op, |tree| {
            if matches!(self.op, Op::Div | Op::Aq) {
                tree.leaf(Token::Constant(1.0));
            }
            let start = tree.len();
            write_line(tree, self.slope, -self.slope * self.anchor, |tree| tree.append(argument));
            if self.squared {
                tree.wrap(start, Op::Square, |_| ());
                match self.op {
                    Op::Div => tree.wrap(start, Op::Add, |tree| tree.leaf(Token::Constant(1.0))),
                    _ => tree.wrap(start, Op::Neg, |_| ()),
                }
            }
            if self.op.arity() == 2 && !matches!(self.op, Op::Div | Op::Aq) {
                tree.leaf(Token::Constant(self.other));
            }
        });
    }
}

/// Appends `slope` times what `write` appends, plus `offset`.
pub fn write_line(tree: &mut Tree, slope: f64, offset: f64, write: impl FnOnce(&mut Tree)) {
    let start = tree.len();
    write(tree);
    tree.wrap(start, Op::Mul, |tree| tree.leaf(Token::Constant(slope)));
    if offset != 0.0 {
        tree.wrap(start, Op::Add, |tree| tree.leaf(Token::Constant(offset)));
    }
}

pub fn hull(values: &[f32]) -> Interval {
    Interval::hull(values.iter().map(|&value| value.into()))
}

pub fn log_uniform(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low * (high / low).powf(rng.random())
}
