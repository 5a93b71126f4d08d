//! Moving constants to values at which they vanish from the formula: a weight to 0 or 1, an exponent to a half.

use std::f64::consts::FRAC_PI_2;

use parsimon_numeric::fit::{Estimate, Fitter};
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

#[derive(Default)]
pub struct Snapper {
    estimate: Estimate,
    /// Each a constant, and a value that it could take.
    options: Vec<(usize, f64)>,
}

impl Snapper {
    /// Snaps the constants of the formula that `fitter` has just fitted: one by one, cheapest first, while `accept`
    /// takes the rise in the sum of squares that the next would cost. The others adapt by their covariance.
    /// Tells whether any was snapped.
    pub fn snap(
        &mut self,
        formula: &mut [Node],
        fitter: &mut Fitter<f32>,
        eligible: impl Fn(Place) -> bool,
        mut accept: impl FnMut(f64) -> bool,
    ) -> bool {
        let Self { estimate, options } = self;
        fitter.estimate(estimate);
        options.clear();
        for (constant, &value) in estimate.values().iter().enumerate() {
            let place = Place::of(formula, estimate.position(constant));
            if eligible(place) {
                options.extend(place.neutral_values(value).map(|neutral| (constant, neutral)));
            }
        }
        options.dedup();
        let count = options.len();
        loop {
            let costs = options.iter().map(|&(constant, value)| (estimate.cost(constant, value), constant, value));
            let cheapest = costs.min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, constant, value)) = cheapest.filter(|cheapest| accept(cheapest.0)) else { break };
            estimate.fix(constant, value);
            options.retain(|option| option.0 != constant);
        }
        estimate.apply(formula);
        options.len() < count
    }
}
