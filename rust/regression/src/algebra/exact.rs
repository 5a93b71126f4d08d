//! Numbers that a textbook would print exactly: integers, small fractions, and those times a power of pi or a root.

use std::f64::consts::PI;

use parsimon_numeric::{Op, Token, Write};
use parsimon_tree::Tree;

const LARGEST_INTEGER: f64 = 1000.0;
const DENOMINATORS: [u32; 12] = [1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 16, 32];

/// The positive number (numerator/denominator * pi^power), or its square root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exact {
    numerator: u32,
    denominator: u32,
    power: i32,
    root: bool,
}

impl Exact {
    pub const ONE: Self = Self { numerator: 1, denominator: 1, power: 0, root: false };

    /// The nearest number of each family to `size`.
    pub fn near(size: f64) -> impl Iterator<Item = Self> {
        let families = [(0, false), (1, false), (-1, false), (2, false), (-2, false), (0, true), (1, true), (-1, true)];
        families.into_iter().flat_map(move |(power, root)| {
            let ratio = if root { size * size } else { size } / PI.powi(power);
            DENOMINATORS.into_iter().filter_map(move |denominator| {
                let numerator = (ratio * f64::from(denominator)).round();
                let exact = Self { numerator: numerator as u32, denominator, power, root };
                let limit = match (denominator, power, root) {
                    (1, 0, false) => LARGEST_INTEGER,
                    (5 | 10, 0, false) => 1.0,
                    (10.., ..) | (.., true) => 3.0,
                    (2 | 4 | 8, 0, false) => 9.0,
                    _ => 32.0,
                };
                (1.0..=limit).contains(&numerator).then_some(exact)
            })
        })
    }

    /// The simplest exact number that equals `size` but for rounding.
    pub fn recognise(size: f64) -> Option<Self> {
        Self::near(size).find(|exact| (exact.value() - size).abs() <= 1e-14 * size)
    }

    pub fn value(self) -> f64 {
        let value = f64::from(self.numerator) / f64::from(self.denominator) * PI.powi(self.power);
        if self.root { value.sqrt() } else { value }
    }

    /// What it takes to name this number among the exact ones, in nats.
    pub fn cost(self) -> f64 {
        let pi = [0.0, 2.0, 4.0][self.power.unsigned_abs() as usize];
        f64::from(self.numerator * self.denominator).ln() + pi + if self.root { 3.0 } else { 0.0 }
    }

    /// Appends what stands above the line, with this `sign`. A lone 1 is written only if it is `needed`.
    pub fn write_numerator(self, sign: f64, needed: bool, tree: &mut Tree) {
        let start = tree.len();
        self.write_side(self.numerator, self.power, tree);
        if tree.len() == start && needed {
            tree.leaf(Token::Literal(1.0));
        }
        let first_leaf = (start..tree.len()).find(|&index| Token::of(&tree[index]) != Token::Call(Op::Mul));
        match first_leaf.filter(|_| sign < 0.0) {
            Some(first) if matches!(Token::of(&tree[first]), Token::Literal(_)) => tree[first].value *= -1.0,
            Some(_) => tree.wrap(start, Op::Neg, |_| ()),
            None => {}
        }
    }

    /// Appends what stands below the line, if anything does.
    pub fn write_denominator(self, tree: &mut Tree) {
        self.write_side(self.denominator, -self.power, tree);
    }

    fn write_side(self, integer: u32, power: i32, tree: &mut Tree) {
        let start = tree.len();
        if integer > 1 {
            tree.leaf(Token::Literal(integer.into()));
        }
        if power > 0 {
            let pi = tree.len();
            tree.leaf(Token::Pi);
            if power > 1 {
                tree.wrap(pi, Op::Pow, |tree| tree.leaf(Token::Literal(power.into())));
            }
            if integer > 1 {
                tree.wrap(start, Op::Mul, |_| ());
            }
        }
        if self.root && tree.len() > start {
            tree.wrap(start, Op::Sqrt, |_| ());
        }
    }
}
