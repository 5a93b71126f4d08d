//! Guessing at the function through which a law depends on one expression, its core.

use parsimon_evolve::Rng;
use parsimon_numeric::{Interval, Op, Token, Write};
use parsimon_tree::{Node, Tree};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::library::Curve;
use crate::problem::Regression;

/// What laws apply to a pure number, about as often as they do.
const PLAIN: [Op; 9] = [Op::Exp, Op::Exp, Op::Exp, Op::Tanh, Op::Sin, Op::Cos, Op::Log, Op::Square, Op::Sqrt];

pub struct Guesses<'a> {
    pub problem: &'a Regression,
    pub core: &'a [Node],
    /// Of the core.
    pub values: &'a [f32],
    pub range: Interval,
}

impl Guesses<'_> {
    /// Appends a function of the core, alone, or plus or minus one, a column or another such function.
    pub fn write(&self, rng: &mut Rng, guess: &mut Tree) {
        let (start, is_plain, sign) = (guess.len(), rng.random(), if rng.random() { Op::Add } else { Op::Sub });
        let function = if is_plain { Self::write_plain } else { Self::write_curve };
        function(self, rng, guess);
        let column = self.problem.stocks[0].columns.choose(rng).map_or(Token::Pi, |&column| Token::Variable(column));
        match (is_plain, rng.random_range(0..10)) {
            (true, 0) | (false, 0..4) => {}
            (true, 1..5) => guess.wrap(start, sign, |guess| guess.leaf(Token::Literal(1.0))),
            (false, 4..9) => guess.wrap(start, sign, |guess| guess.leaf(Token::Constant(1.0))),
            (true, 8..) => guess.wrap(start, sign, |guess| guess.leaf(column)),
            _ => guess.wrap(start, sign, |guess| function(self, rng, guess)),
        }
    }

    /// Without a constant, for a core that is the law's own argument.
    fn write_plain(&self, rng: &mut Rng, guess: &mut Tree) {
        let start = guess.len();
        guess.append(self.core);
        if rng.random_bool(0.3) {
            guess.wrap(start, Op::Neg, |_| ());
        }
        if let Some(&op) = PLAIN.choose(rng).filter(|&&op| self.problem.vocabulary.has(op) && rng.random_bool(0.8)) {
            guess.wrap(start, op, |_| ());
        }
    }

    /// With a scale and a shift to fit.
    fn write_curve(&self, rng: &mut Rng, guess: &mut Tree) {
        match Curve::draw(self.problem.vocabulary, self.problem.definitions(), self.values, self.range, rng) {
            Some(curve) if rng.random_bool(0.9) => curve.write(self.core, guess),
            _ => guess.append(self.core),
        }
    }
}
