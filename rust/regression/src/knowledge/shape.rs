//! Monotonicity and bounds, over the box that the data span.

use std::borrow::Cow;
use std::sync::Arc;

use parsimon_numeric::{Interval, Op, Token, Vocabulary, Write, variables};
use parsimon_tree::{Node, Tree};

use super::Prior;
use super::dimensions::{Dimensions, PURE};
use super::proof::Prover;
use crate::algebra::Algebra;

/// In the search's units or in the user's.
pub struct Shape {
    pub(super) prior: Arc<Prior>,
    pub(super) ranges: Vec<Interval>,
    pub bounds: Interval,
    /// Those of the bounds at which a formula cannot be cut off with `max` or `min`.
    pub(super) strict_bounds: Interval,
    max_length: usize,
}

impl Shape {
    /// `convert` brings a range of the target from the user's units into those of the columns' `ranges`.
    pub fn new(
        prior: Arc<Prior>,
        ranges: Vec<Interval>,
        convert: impl Fn(Interval) -> Interval,
        vocabulary: Vocabulary,
        max_length: usize,
    ) -> Self {
        let bounds = prior.bounds;
        // Of the pure numbers, only zero can be compared with a value that has a dimension.
        let may_have_dimension = |dimensions: &Dimensions| dimensions.is_strict && dimensions.target != PURE;
        let needs_zero = prior.dimensions.as_ref().is_some_and(may_have_dimension);
        let can_clip = |op, bound: f64| vocabulary.has(op) && prior.template.is_none() && (bound == 0.0 || !needs_zero);
        let strict = Interval {
            low: if can_clip(Op::Max, bounds.low) { f64::NEG_INFINITY } else { bounds.low },
            high: if can_clip(Op::Min, bounds.high) { f64::INFINITY } else { bounds.high },
        };
        Self { ranges, bounds: convert(bounds), strict_bounds: convert(strict), prior, max_length }
    }

    /// A fitted formula as it may be shown: as it is if it is proved to have the shape, or else cut off at the bounds.
    /// `None` if neither will do, or if it has too many constants.
    pub fn impose<'a>(&self, formula: &'a [Node], algebra: &mut Algebra) -> Option<Cow<'a, [Node]>> {
        let mut shaped = Cow::Borrowed(formula);
        if self.prior.has_too_many_constants(formula) {
            return None;
        } else if !self.prior.binds_shape() {
            return Some(shaped);
        }
        let spelled = self.prior.definitions.spell_out(formula);
        let mut prover = Prover::new(&spelled, &self.ranges, algebra);
        if !(prover.is_finite() && self.prior.monotonic.iter().all(|&(column, sign)| prover.is_monotonic(column, sign)))
        {
            return None;
        }
        let (all, strict) = (self.bounds, self.strict_bounds);
        for (op, sign, bound, strict) in [(Op::Max, 1.0, all.low, strict.low), (Op::Min, -1.0, all.high, strict.high)] {
            if bound.is_finite() && !prover.stays_beyond(bound, sign) {
                let mut clipped = Tree::from(&*shaped);
                clipped.wrap(0, op, |clipped| clipped.leaf(Token::Literal(bound)));
                let is_allowed = bound != strict && clipped.len() <= self.max_length && variables(formula).count() > 0;
                if !is_allowed || self.prior.broken_by(&clipped).is_some() {
                    return None;
                }
                shaped = Cow::Owned(clipped.to_vec());
            }
        }
        Some(shaped)
    }
}
