//! Description length: the nats that it takes to state a formula's form, its constants and its residuals.

use parsimon_numeric::oracle::arguments;
use parsimon_numeric::{Op, Token};
use parsimon_tree::{Node, subtree};

use crate::tune;

/// What a formula costs before it is compared with the data.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub form: f64,
    pub constants: f64,
}

impl Description {
    /// For a table with this many usable `columns`.
    pub fn of(formula: &[Node], columns: usize) -> Self {
        let variable = tune("dvar", 0.5) + (columns.max(1) as f64).ln();
        let mut description = Self { form: 0.0, constants: 0.0 };
        for (index, node) in formula.iter().enumerate() {
            description.form += match Token::of(node) {
                Token::Variable(_) => variable,
                Token::Call(Op::Add | Op::Sub | Op::Mul | Op::Neg) => 0.5,
                Token::Call(Op::Pow) if is_transcendental(subtree(formula, arguments(formula, index)[1])) => 3.5,
                Token::Call(Op::Pow | Op::Sqrt | Op::Square | Op::Cube) => 1.0,
                Token::Call(Op::Div) => tune("ddiv", 1.5),
                Token::Call(Op::Exp | Op::Log | Op::Sin | Op::Cos) => tune("dfun", 4.0),
                Token::Call(_) => tune("dfun", 4.0) + 3.0,
                Token::Literal(value) if value.abs() <= 2.0 => 0.5,
                Token::Literal(value) => value.abs().ln() + if value.fract() == 0.0 { 0.0 } else { 1.0 },
                Token::Pi => 1.0,
                Token::Constant(_) => {
                    description.constants += 1.0;
                    0.0
                }
            };
        }
        description
    }

    /// The whole length, if the formula leaves this `share` of the variance unexplained on so many `rows`.
    ///
    /// Each constant uses up one row, so that it costs more the more precisely the data fix it, and costs half the
    /// logarithm of the rows besides. This is close to the marginal likelihood under a unit-information prior.
    pub fn length(self, share: f64, rows: f64) -> f64 {
        0.5 * self.spare(rows) * (share * rows / self.spare(rows)).ln() + self.model(rows)
    }

    /// The inverse of [`length`](Self::length).
    pub fn share(self, length: f64, rows: f64) -> f64 {
        (2.0 * (length - self.model(rows)) / self.spare(rows)).exp() * self.spare(rows) / rows
    }

    fn spare(self, rows: f64) -> f64 {
        (rows - self.constants).max(1e-9)
    }

    fn model(self, rows: f64) -> f64 {
        self.form + tune("kc", 0.25) * self.constants * rows.ln()
    }
}

/// Whether a power with this exponent is as flexible as the exponential of a logarithm.
fn is_transcendental(exponent: &[Node]) -> bool {
    exponent.iter().any(|node| matches!(Token::of(node), Token::Constant(_) | Token::Variable(_)))
}
