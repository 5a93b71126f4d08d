//! Between the user's units and the search's.
//!
//! The search computes in `f32`, which needs values near unit size. A column is rescaled or centred only if it is far
//! from that, since doing so puts constants into laws that had none.

use parsimon_numeric::{Interval, Op, Token, Write};
use parsimon_tree::Tree;

use crate::knowledge::Prior;

/// Sizes that `f32` copes with, though the search does better nearer to 1.
pub const MODERATE: Interval = Interval { low: 1e-7, high: 1e7 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scaling {
    User,
    Search,
}

/// The sizes at which values are left alone, and whether they may be centred.
pub struct Leeway {
    pub columns: Interval,
    pub targets: Interval,
    pub may_shift: bool,
}

impl Leeway {
    /// The constants that a conversion brings in could break a template, a limit or the units.
    pub fn under(prior: &Prior) -> Self {
        let (columns, targets) = match prior.max_constants {
            _ if prior.template.is_some() => (Interval::ALL, Interval::ALL),
            Some(_) => (MODERATE, MODERATE),
            None if prior.counts_nodes() => (MODERATE, Interval::point(1.0)),
            None => (Interval { low: 0.05, high: 2000.0 }, Interval::point(1.0)),
        };
        Self {
            columns,
            targets,
            may_shift: prior.template.is_none() && prior.monomials.is_none() && !prior.counts_nodes(),
        }
    }
}

/// user = shift + scale * search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conversion {
    pub shift: f64,
    pub scale: f64,
}

impl Conversion {
    pub const NONE: Self = Self { shift: 0.0, scale: 1.0 };

    pub fn new(range: Interval, left_alone: Interval, may_shift: bool) -> Self {
        let largest = range.low.abs().max(range.high.abs());
        let is_offset = may_shift && largest > 100.0 * range.width() && range.width() > 0.0;
        let (shift, size) =
            if is_offset { (range.low / 2.0 + range.high / 2.0, range.width()) } else { (0.0, largest) };
        // A power of two, so that scaling rounds nothing.
        let scale = if size == 0.0 || left_alone.contains(size) { 1.0 } else { (size.log2().floor() - 1.0).exp2() };
        Self { shift, scale }
    }

    pub fn apply(self, value: f64, scaling: Scaling) -> f64 {
        if scaling == Scaling::Search { (value - self.shift) / self.scale } else { value }
    }

    pub fn apply_to_range(self, range: Interval, scaling: Scaling) -> Interval {
        Interval { low: self.apply(range.low, scaling), high: self.apply(range.high, scaling) }
    }

    /// Appends what `write` appends, converted into `scaling`.
    pub fn write(self, scaling: Scaling, tree: &mut Tree, write: impl FnOnce(&mut Tree)) {
        let start = tree.len();
        write(tree);
        let steps = match scaling {
            Scaling::Search => [(Op::Sub, self.shift, 0.0), (Op::Div, self.scale, 1.0)],
            Scaling::User => [(Op::Mul, self.scale, 1.0), (Op::Add, self.shift, 0.0)],
        };
        for (op, number, _) in steps.into_iter().filter(|(_, number, neutral)| number != neutral) {
            tree.wrap(start, op, |tree| tree.leaf(Token::Constant(number)));
        }
    }
}
