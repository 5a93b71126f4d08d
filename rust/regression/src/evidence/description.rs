//! Description length: the nats that it takes to state a formula's form, its constants and its residuals.

use parsimon_numeric::oracle::arguments;
use parsimon_numeric::{Op, Token, constants, variables};
use parsimon_tree::{Node, subtree};

/// What it costs to claim that the target depends on anything at all.
const DEPENDENCE: f64 = 3.0;

/// What a formula costs before it is compared with the data.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub form: f64,
    pub constants: f64,
    pub is_linear: bool,
}

impl Description {
    /// For a table with this many usable `columns`.
    pub fn of(formula: &[Node], columns: usize) -> Self {
        let (columns, used) = (columns.max(1) as f64, variables(formula).count());
        let operators: f64 = (0..formula.len()).map(|index| node_cost(formula, index)).sum();
        let is_linear = is_linear(formula);
        let form = match used {
            0 => 0.0,
            // There are few linear formulas, so one that fits is less likely to be luck: it costs a choice of columns.
            _ if is_linear => {
                let choices = (0..used).map(|taken| ((columns - taken as f64) / (taken + 1) as f64).max(1.0).ln());
                DEPENDENCE + choices.sum::<f64>() + 0.1 * operators
            }
            _ => DEPENDENCE + used as f64 * (0.5 + columns.ln()) + operators,
        };
        Self { form, constants: constants(formula).count() as f64, is_linear }
    }

    /// The whole length, if the formula leaves this `share` of the variance unexplained on so many `rows`.
    ///
    /// Each constant uses up one row, so that it costs more the more precisely the data fix it, and costs a quarter of
    /// the logarithm of the rows besides. That is half of what BIC charges: in a search, forms overfit more than
    /// constants do. A weight of a linear formula costs about what AIC charges, which is best for prediction.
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
        self.form + self.constants * if self.is_linear { 0.6 } else { 0.25 * rows.ln() }
    }
}

/// An operator costs more the more it can imitate.
fn node_cost(formula: &[Node], index: usize) -> f64 {
    match Token::of(&formula[index]) {
        Token::Variable(_) | Token::Constant(_) => 0.0,
        Token::Literal(value) if value.abs() <= 2.0 => 0.5,
        Token::Literal(value) => value.abs().ln() + if value.fract() == 0.0 { 0.0 } else { 1.0 },
        Token::Pi => 1.0,
        Token::Call(Op::Add | Op::Sub | Op::Mul | Op::Neg) => 0.5,
        Token::Call(Op::Sqrt | Op::Square | Op::Cube) => 1.0,
        Token::Call(Op::Div) => 1.5,
        Token::Call(Op::Pow) => exponent_cost(subtree(formula, arguments(formula, index)[1])),
        Token::Call(Op::Log) => 3.0,
        Token::Call(Op::Exp) => 3.5,
        Token::Call(Op::Sin | Op::Cos) => 4.5,
        // The user expects it to be there.
        Token::Call(Op::Defined(_)) => 2.0,
        Token::Call(_) => 7.0,
    }
}

/// A high or free exponent stands in for an exponential or a logarithm. A fraction is paid for by its own nodes.
fn exponent_cost(exponent: &[Node]) -> f64 {
    match Token::of(&exponent[0]) {
        Token::Literal(value) => (value.abs() / 2.0).clamp(1.0, 3.5),
        _ if constants(exponent).chain(variables(exponent)).next().is_some() => 3.5,
        _ => 0.0,
    }
}

pub fn is_linear(formula: &[Node]) -> bool {
    let is_number = |index: usize| Token::of(&formula[index]).number().is_some();
    formula.iter().enumerate().all(|(index, node)| match Token::of(node) {
        Token::Call(Op::Mul) => is_number(index + 1),
        Token::Call(Op::Div) => is_number(arguments(formula, index)[1]),
        Token::Call(op) => matches!(op, Op::Add | Op::Sub | Op::Neg),
        _ => true,
    })
}
