//! Monotonicity and bounds, over the box that the data span.

use std::borrow::Cow;
use std::sync::Arc;

use parsimon_numeric::{Interval, Op, Token, Vocabulary, Write, variables};
use parsimon_tree::{Node, Tree};

use super::Prior;
use super::proof::Prover;
use crate::Settings;
use crate::algebra::Algebra;
use crate::table::{Table, Units};

/// In the search's units or in the user's.
pub struct Shape {
    pub(super) prior: Arc<Prior>,
    pub(super) ranges: Vec<Interval>,
    pub bounds: Interval,
    /// Whether a formula that passes a bound may be cut off there.
    pub(super) can_clip: bool,
    max_length: usize,
}

impl Shape {
    pub fn new(table: &Table, units: Units, settings: &Settings, vocabulary: Vocabulary) -> Self {
        let (prior, bounds) = (table.prior.clone(), table.prior.bounds);
        let has_operators = (vocabulary.has(Op::Max) || bounds.low.is_infinite())
            && (vocabulary.has(Op::Min) || bounds.high.is_infinite());
        Self {
            ranges: table.ranges(units),
            bounds: table.target_range(bounds, units),
            can_clip: has_operators && prior.template.is_none(),
            prior,
            max_length: settings.max_length,
        }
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
        for (op, sign, bound) in [(Op::Max, 1.0, self.bounds.low), (Op::Min, -1.0, self.bounds.high)] {
            if bound.is_finite() && !prover.stays_beyond(bound, sign) {
                let mut clipped = Tree::from(&*shaped);
                clipped.wrap(0, op, |clipped| clipped.leaf(Token::Literal(bound)));
                let is_allowed = self.can_clip && clipped.len() <= self.max_length && variables(formula).count() > 0;
                if !is_allowed || self.prior.broken_by(&clipped).is_some() {
                    return None;
                }
                shaped = Cow::Owned(clipped.to_vec());
            }
        }
        Some(shaped)
    }
}
