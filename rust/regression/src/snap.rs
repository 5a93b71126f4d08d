//! Moving constants to values at which they vanish from the formula: a weight to 0 or 1, an exponent to a half.

use std::f64::consts::FRAC_PI_2;

use parsimon_numeric::fit::Estimate;
use parsimon_numeric::oracle::arguments;
use parsimon_numeric::{Op, Token};
use parsimon_tree::{Node, ancestors};

/// What a constant does in its formula.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Exponent,
    Phase,
    /// A factor of an outermost term.
    Weight,
    Factor,
    Offset,
}

impl Place {
    pub fn of(formula: &[Node], position: usize) -> Self {
        let op = |index: usize| if let Token::Call(op) = Token::of(&formula[index]) { Some(op) } else { None };
        let mut above = ancestors(formula, position).filter_map(|index| Some((index, op(index)?))).peekable();
        match above.peek() {
            Some(&(parent, Op::Pow)) if arguments(formula, parent)[1] == position => Self::Exponent,
            Some((_, Op::Mul | Op::Div)) => {
                let mut outside = above.skip_while(|(_, op)| matches!(op, Op::Mul | Op::Div));
                if outside.all(|(_, op)| matches!(op, Op::Add | Op::Sub)) { Self::Weight } else { Self::Factor }
            }
            _ => match above.find(|(_, op)| !matches!(op, Op::Add | Op::Sub)) {
                Some((_, Op::Sin | Op::Cos)) => Self::Phase,
                _ => Self::Offset,
            },
        }
    }

    /// The values near `value` at which the constant vanishes. Outermost weights stay, since they are solved anyway.
    pub fn neutral_values(self, value: f64) -> [f64; 2] {
        match self {
            Self::Exponent => [value.round(), (2.0 * value).round() / 2.0],
            Self::Phase => [0.0, (value / FRAC_PI_2).round() * FRAC_PI_2],
            Self::Factor => [0.0, value.signum()],
            Self::Weight | Self::Offset => [0.0; 2],
        }
    }
}

/// Snaps constants one by one, cheapest first, while `accept` takes the rise in the sum of squares that the next one
/// would cost. The others adapt by their covariance. Tells whether any was snapped.
pub fn snap(
    formula: &mut [Node],
    estimate: &mut Estimate,
    eligible: impl Fn(Place) -> bool,
    mut accept: impl FnMut(f64) -> bool,
) -> bool {
    let mut snapped = false;
    loop {
        let options = estimate.free().flat_map(|constant| {
            let place = Place::of(formula, estimate.position(constant));
            let values = place.neutral_values(estimate.values()[constant]);
            values.into_iter().take(if eligible(place) { 2 } else { 0 }).map(move |value| (constant, value))
        });
        let costs = options.map(|(constant, value)| (estimate.cost(constant, value), constant, value));
        match costs.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((cost, constant, value)) if accept(cost) => estimate.fix(constant, value),
            _ => break,
        }
        snapped = true;
    }
    if snapped {
        estimate.apply(formula);
    }
    snapped
}
